package docker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/sysfile"
	"github.com/brine-cm/brine/internal/value"
)

type container struct {
	ID, Name, Image string
	State           struct{ Running, Paused bool }
	Config          settings
	HostConfig      hostSettings
}

func (e engine) container(ctx context.Context, name string) (*container, error) {
	found, err := inspect[container](ctx, e, pathOf("containers", name)+"/json")
	if found == nil || (found.Name != "/"+name && found.ID != name) { // The daemon also matches the start of an id.
		return nil, err
	}
	return found, nil
}

// state is "" for a container that does not exist.
func (c *container) state() string {
	switch {
	case c == nil:
		return ""
	case c.State.Paused:
		return "paused"
	case c.State.Running:
		return "running"
	}
	return "stopped"
}

func (e engine) tell(ctx context.Context, name, verb string) error {
	return e.do(ctx, http.MethodPost, pathOf("containers", name)+"/"+verb, nil)
}

type shutdownArg struct {
	Timeout *int `arg:"shutdown_timeout" doc:"Seconds to wait before the container is killed."`
}

func (a shutdownArg) stop(ctx context.Context, docker engine, c *container) error {
	if c.State.Paused {
		if err := docker.tell(ctx, c.ID, "unpause"); err != nil {
			return err
		}
	}
	if a.Timeout != nil {
		return docker.tell(ctx, c.ID, "stop?t="+strconv.Itoa(*a.Timeout))
	}
	return docker.tell(ctx, c.ID, "stop")
}

type stopOptions struct {
	Containers []string `arg:"containers" doc:"Several containers, in place of the name."`
	Unpause    bool     `arg:"unpause" doc:"Stop a paused container too."`
	MustExist  bool     `arg:"error_on_absent" default:"true" doc:"Fail if a container does not exist."`
}

type stoppedArgs struct {
	Name string `arg:"name,required" doc:"The container."`
	stopOptions
	shutdownArg
}

func planStopped(ctx context.Context, env *module.Env, a stoppedArgs) (module.Plan, error) {
	if a.Containers == nil {
		a.Containers = []string{a.Name}
	}
	docker, plan, subject, absent := engineOf(env), module.Plan{}, "All specified containers are ", ""
	var running []string
	for _, name := range a.Containers {
		switch found, err := docker.container(ctx, name); {
		case err != nil:
			return plan, err
		case found == nil && a.MustExist:
			return plan, errors.New("The following container(s) are absent: " + name)
		case found == nil:
			absent = "absent or "
		case found.State.Paused && !a.Unpause:
			return plan, errors.New("The following container(s) are paused: " + name)
		case found.state() != "stopped":
			running = append(running, name)
			change := value.DictOf("result", true, "state", value.DictOf("old", found.state(), "new", "stopped"))
			plan.Add(name, change, func(ctx context.Context, _ *host.Writer) error { return a.stop(ctx, docker, found) })
		}
	}
	if len(a.Containers) == 1 {
		subject = "Container '" + a.Containers[0] + "' is "
	}
	if len(running) == 0 {
		return module.Plan{Comment: subject + absent + "not running"}, nil
	}
	plan.Changes, plan.Pending = nil, "The following container(s) will be stopped: "+strings.Join(running, ", ")
	plan.Comment = "The following container(s) were stopped: " + strings.Join(running, ", ")
	return plan, nil
}

type absentArgs struct {
	Name  string `arg:"name,required" doc:"The container."`
	Force bool   `arg:"force" doc:"Remove it even if it runs."`
}

func planContainerAbsent(ctx context.Context, env *module.Env, a absentArgs) (module.Plan, error) {
	docker, manner := engineOf(env), "Successfully"
	found, err := docker.container(ctx, a.Name)
	if found == nil {
		return module.Unchanged("Container '%s' does not exist", a.Name), err
	}
	if found.state() != "stopped" {
		if manner = "Forcibly"; !a.Force {
			return module.Plan{}, errors.New("Container is running, set force to True to forcibly remove it")
		}
	}
	return sysfile.Change("Container '"+a.Name+"' will be removed", manner+" removed container '"+a.Name+"'",
		value.DictOf("removed", []string{found.ID}), func(ctx context.Context, _ *host.Writer) error {
			return docker.do(ctx, http.MethodDelete, pathOf("containers", found.ID)+"?force="+strconv.FormatBool(a.Force), nil)
		}), nil
}

type runningArgs struct {
	Name string `arg:"name,required" doc:"The container."`
	specArgs
	Force       bool   `arg:"force" doc:"Replace the container on every run."`
	WatchAction string `arg:"watch_action" default:"force" doc:"What a watch does: force, or the signal to send."`
	Start       bool   `arg:"start" default:"true" doc:"Start an existing container that is stopped."`
	shutdownArg
}

func planRunning(ctx context.Context, env *module.Env, a runningArgs) (module.Plan, error) {
	wanted, err := a.spec()
	if a.Image == "" || err != nil {
		return module.Plan{}, cmp.Or(err, errors.New("The 'image' argument is required"))
	}
	docker := engineOf(env)
	old, containerErr := docker.container(ctx, a.Name)
	base, imageErr := docker.image(ctx, a.Image)
	if err := cmp.Or(containerErr, imageErr); err != nil {
		return module.Plan{}, err
	}
	plan := module.Plan{Pending: "Container '" + a.Name + "' would be replaced", Comment: "Replaced container '" + a.Name + "'"}
	if base == nil {
		plan.Do(func(ctx context.Context, _ *host.Writer, out *module.Outcome) error {
			_, status, err := docker.pull(ctx, a.Image)
			if err == nil {
				out.Changes.Set("image", value.DictOf("Status", status))
			}
			return err
		})
	}
	switch reasons := a.reasonsToReplace(old, base, wanted); {
	case old == nil:
		plan.Pending, plan.Comment = "Container '"+a.Name+"' would be created", "Created container '"+a.Name+"'"
	case reasons.Len() > 0 || base == nil:
		plan.Changes = reasons
	default:
		return a.planStart(docker, old), nil
	}
	plan.Do(func(ctx context.Context, _ *host.Writer, out *module.Outcome) error {
		if err := a.install(ctx, docker, old, wanted, out.Changes); err != nil {
			return err
		}
		out.Changes.Update(plan.Changes.Copy())
		if old != nil && !a.Start {
			return nil
		}
		return a.start(ctx, docker, "start", old, out)
	})
	return plan, nil
}

func (a runningArgs) reasonsToReplace(old *container, base *image, wanted spec) *value.Dict {
	switch {
	case old == nil || base == nil:
	case a.Force:
		return value.DictOf("forced_update", true)
	case old.Image != base.ID:
		return value.DictOf("image", value.DictOf("old", old.Image, "new", base.ID))
	default:
		if found := differences(spec{old.Config, old.HostConfig}, spec{wanted.over(base.Config), wanted.HostConfig}); found.Len() > 0 {
			return value.DictOf("container", found)
		}
	}
	return value.NewDict()
}

func (a runningArgs) planStart(docker engine, old *container) module.Plan {
	plan := module.Unchanged("Container '%s' is already configured as specified", a.Name)
	if old.state() == "running" || !a.Start {
		return plan
	}
	verb := "start"
	if old.State.Paused {
		verb = "unpause"
	}
	plan.Pending = plan.Comment + ". Container would be started."
	plan.Do(func(ctx context.Context, _ *host.Writer, out *module.Outcome) error {
		return a.start(ctx, docker, verb, old, out)
	})
	return plan
}

// install removes the old container only once the daemon has accepted the new one.
func (a runningArgs) install(ctx context.Context, docker engine, old *container, wanted spec, changes *value.Dict) error {
	query := "?name=" + url.QueryEscape(a.Name)
	if old == nil {
		created, err := ask[container](ctx, docker, http.MethodPost, "/containers/create"+query, wanted)
		if err == nil {
			changes.Child("container_id").Set("added", value.Str(created.ID))
		}
		return err
	}
	created, err := ask[container](ctx, docker, http.MethodPost, "/containers/create", wanted)
	if err != nil {
		return err
	}
	if err = a.stop(ctx, docker, old); err == nil {
		err = docker.do(ctx, http.MethodDelete, pathOf("containers", old.ID), nil)
	}
	if err != nil && !errors.Is(err, errNotFound) { // A container may remove itself when it stops.
		return errors.Join(err, docker.do(ctx, http.MethodDelete, pathOf("containers", created.ID), nil))
	}
	changes.Set("container_id", value.DictOf("removed", []string{old.ID}, "added", created.ID))
	return docker.tell(ctx, created.ID, "rename"+query)
}

func (a runningArgs) start(ctx context.Context, docker engine, verb string, old *container, out *module.Outcome) error {
	if err := docker.tell(ctx, a.Name, verb); err != nil {
		return fmt.Errorf("Failed to start container '%s': %w", a.Name, err)
	}
	now, err := docker.container(ctx, a.Name)
	switch {
	case err != nil:
		return err
	case old == nil:
		out.Changes.Set("state", value.DictOf("old", value.None, "new", now.state()))
	case old.state() != now.state():
		out.Changes.Set("state", value.DictOf("old", old.state(), "new", now.state()))
		out.Comment += fmt.Sprintf(". State changed from '%s' to '%s'.", old.state(), now.state())
	}
	if a.Start && now.state() != "running" {
		return errors.New("Container is not running")
	}
	return nil
}

type watchArgs struct {
	runningArgs
	stopOptions
	Function string `arg:"sfun" doc:"The function of the watching state."`
}

func planWatch(ctx context.Context, env *module.Env, a watchArgs) (module.Plan, error) {
	switch a.Function {
	case "stopped":
		return planStopped(ctx, env, stoppedArgs{a.Name, a.stopOptions, a.shutdownArg})
	case "absent":
		return planContainerAbsent(ctx, env, absentArgs{a.Name, a.Force})
	}
	if a.WatchAction == "force" {
		a.Force = true
		return planRunning(ctx, env, a.runningArgs)
	}
	return sysfile.Change("Signal "+a.WatchAction+" would be sent to container", "Sent signal "+a.WatchAction+" to container",
		value.DictOf("signal", a.WatchAction), func(ctx context.Context, _ *host.Writer) error {
			return engineOf(env).tell(ctx, a.Name, "kill?signal="+url.QueryEscape(a.WatchAction))
		}), nil
}
