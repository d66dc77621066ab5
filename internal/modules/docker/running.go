package docker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/value"
)

type runningArgs struct {
	Name string `arg:"name,required" doc:"The container."`
	specArgs
	Force       bool   `arg:"force" doc:"Replace the container on every run."`
	WatchAction string `arg:"watch_action" default:"force" doc:"What a watch does: force, or the signal to send."`
	Start       bool   `arg:"start" default:"true" doc:"Start an existing container that is stopped."`
	shutdownArg
}

// upkeep is the work on one container that should run.
type upkeep struct {
	*runningArgs
	docker *engine
	wanted *spec
	old    *value.Dict // nil if there is none
}

func planRunning(ctx context.Context, env *module.Env, a runningArgs) (module.Plan, error) {
	wanted, err := a.spec()
	if err != nil {
		return module.Plan{}, err
	}
	docker, subject := engineOf(env), "container '"+a.Name+"'"
	plan := module.Plan{Pending: "Container '" + a.Name + "' would be replaced", Comment: "Replaced " + subject}
	old, containerErr := docker.find(ctx, "containers", a.Name)
	image, imageErr := docker.find(ctx, "images", a.Image)
	if old == nil {
		plan.Pending, plan.Comment = "Container '"+a.Name+"' would be created", "Created "+subject
	}
	if err := cmp.Or(containerErr, imageErr); err != nil {
		return tool.Doubtful(plan.Pending, err), nil
	}
	u := &upkeep{&a, docker, wanted, old}
	if image == nil {
		plan.Do(func(ctx context.Context, _ *host.Writer, out *module.Outcome) error {
			pulled, err := docker.pull(ctx, a.Image)
			if err == nil {
				out.Changes.Set("image", pulled)
			}
			return err
		})
	} else if old != nil {
		if plan.Changes = u.reasonsToReplace(image); plan.Changes == nil {
			return u.planKeeping(), nil
		}
	}
	plan.Do(func(ctx context.Context, _ *host.Writer, out *module.Outcome) error {
		if err := u.install(ctx, out.Changes); err != nil {
			return err
		}
		out.Changes.Update(plan.Changes.Copy())
		if old != nil && !a.Start {
			return nil
		}
		return u.start(ctx, "start", out)
	})
	return plan, nil
}

func (u *upkeep) reasonsToReplace(image *value.Dict) *value.Dict {
	switch {
	case u.Force:
		return value.DictOf("forced_update", true)
	case u.old.Text("Image") != image.Text("Id"):
		return value.DictOf("image", tool.Change(u.old.Text("Image"), image.Text("Id")))
	}
	if found := u.wanted.differences(u.old, image); found.Len() > 0 {
		return value.DictOf("container", found)
	}
	return nil
}

// planKeeping is for a container that may stay, in the right networks and running.
func (u *upkeep) planKeeping() module.Plan {
	plan := module.Unchanged("Container '%s' is already configured as specified", u.Name)
	plan.Pending = plan.Comment + "."
	if changes := u.wanted.networkChanges(u.old); changes.Len() > 0 {
		plan.Pending += " Network configuration would be updated."
		plan.Comment += ". Network configuration was updated"
		plan.Add("container", value.DictOf("Networks", changes), func(ctx context.Context, _ *host.Writer) error {
			return u.docker.rewire(ctx, u.wanted, u.old)
		})
	}
	if state := stateOf(u.old); state != "running" && u.Start {
		verb := map[string]string{"paused": "unpause", "stopped": "start"}[state]
		plan.Pending += " Container would be started."
		plan.Do(func(ctx context.Context, _ *host.Writer, out *module.Outcome) error { return u.start(ctx, verb, out) })
	}
	return plan
}

// install removes the old container only once the daemon has accepted the new one.
func (u *upkeep) install(ctx context.Context, changes *value.Dict) error {
	if u.old == nil {
		created, err := u.docker.create(ctx, u.Name, u.wanted)
		if err == nil {
			changes.Child("container_id").Set("added", created.Get("Id"))
		}
		return err
	}
	created, err := u.docker.create(ctx, "", u.wanted)
	if err != nil {
		return err
	}
	oldID, id := u.old.Text("Id"), created.Text("Id")
	if err = u.docker.stop(ctx, u.old, u.Timeout); err == nil {
		err = u.docker.discard(ctx, oldID, "")
	}
	if err != nil {
		return errors.Join(err, u.docker.discard(ctx, id, ""))
	}
	changes.Set("container_id", value.DictOf("removed", []string{oldID}, "added", id))
	return u.docker.tell(ctx, id, "rename?name="+url.QueryEscape(u.Name))
}

func (u *upkeep) start(ctx context.Context, verb string, out *module.Outcome) error {
	if err := u.docker.tell(ctx, u.Name, verb); err != nil {
		return fmt.Errorf("Failed to start container '%s': %w", u.Name, err)
	}
	now, err := u.docker.find(ctx, "containers", u.Name)
	if err != nil {
		return err
	}
	before, after := stateOf(u.old), stateOf(now)
	if before != after {
		out.Changes.Set("state", tool.Change(before, after))
	}
	if before != after && before != "" {
		out.Comment += fmt.Sprintf(". State changed from '%s' to '%s'.", before, after)
	}
	if u.Start && after != "running" {
		return errors.New("Container is not running")
	}
	return nil
}

type watchArgs struct {
	runningArgs
	stopOptions
	runOptions
	Function string `arg:"sfun" doc:"The function of the watching state."`
	failArg
}

func planWatch(ctx context.Context, env *module.Env, a watchArgs) (module.Plan, error) {
	switch {
	case a.Function == "stopped":
		return planStopped(ctx, env, stoppedArgs{a.Name, a.stopOptions, a.shutdownArg})
	case a.Function == "absent":
		return planContainerAbsent(ctx, env, absentArgs{a.Name, a.Force})
	case a.Function == "run":
		return planRun(ctx, env, runStateArgs{runArgs{a.specArgs, a.Name, a.runOptions, a.Force}, a.failArg})
	case a.WatchAction == "force":
		a.Force = true
		return planRunning(ctx, env, a.runningArgs)
	}
	return tool.OneStep("Signal "+a.WatchAction+" would be sent to container", "Sent signal "+a.WatchAction+" to container",
		value.DictOf("signal", a.WatchAction), tool.Calls(env, signal, signalArgs{nameArg{a.Name}, a.WatchAction})), nil
}
