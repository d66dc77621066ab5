package docker

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"time"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
)

// prepare checks a container's arguments, and pulls its image if that is missing.
func (e *engine) prepare(ctx context.Context, a *specArgs) (*spec, error) {
	wanted, err := a.spec()
	if err != nil {
		return nil, err
	}
	image, err := e.find(ctx, "images", a.Image)
	if image == nil && err == nil {
		_, err = e.pull(ctx, a.Image)
	}
	return wanted, err
}

type createArgs struct {
	specArgs
	Name  string `arg:"name" doc:"The container's name."`
	Start bool   `arg:"start" doc:"Start it too."`
}

func create(ctx context.Context, env *module.Env, _ *host.Writer, a createArgs) (*value.Dict, error) {
	docker, began := engineOf(env), time.Now()
	wanted, err := docker.prepare(ctx, &a.specArgs)
	if err != nil {
		return nil, err
	}
	created, err := docker.create(ctx, a.Name, wanted)
	if err != nil {
		return nil, err
	}
	created.Set("Time_Elapsed", value.Float(time.Since(began).Seconds()))
	if a.Start {
		created.Set("Started", value.True)
		err = docker.tell(ctx, created.Text("Id"), "start")
	}
	return created, err
}

type runOptions struct {
	Background bool `arg:"bg" doc:"Do not wait for it to end."`
	Replace    bool `arg:"replace" doc:"Remove a stopped container of that name first."`
}

type runArgs struct {
	specArgs
	Name string `arg:"name" doc:"The container's name."`
	runOptions
	Force bool `arg:"force" doc:"With replace, remove a running one too."`
}

func runContainer(ctx context.Context, env *module.Env, _ *host.Writer, a runArgs) (*value.Dict, error) {
	report := value.NewDict()
	return report, a.run(ctx, engineOf(env), report)
}

// run adds to report as it goes, so that a failure still tells what was done.
func (a *runArgs) run(ctx context.Context, docker *engine, report *value.Dict) (err error) {
	// The daemon would remove the container before its output is read.
	began, removeAfter := time.Now(), a.AutoRemove && !a.Background
	spec := a.specArgs
	spec.AutoRemove = a.AutoRemove && a.Background
	wanted, err := docker.prepare(ctx, &spec)
	if err == nil && a.Name != "" {
		err = a.makeRoom(ctx, docker, report)
	}
	if err != nil {
		return err
	}
	created, err := docker.create(ctx, a.Name, wanted)
	if err != nil {
		return err
	}
	report.Update(created)
	id := created.Text("Id")
	if removeAfter {
		defer func() { err = errors.Join(err, docker.discard(ctx, id, "")) }()
	}
	defer func() { report.Set("Time_Elapsed", value.Float(time.Since(began).Seconds())) }()
	if err := docker.tell(ctx, id, "start"); err != nil || a.Background {
		return err
	}
	ended, err := docker.object(ctx, http.MethodPost, pathOf("containers", id)+"/wait", nil)
	if err != nil {
		return err
	}
	output, err := logs(ctx, docker.env, logArgs{nameArg: nameArg{id}, Stdout: true, Stderr: true, Tail: "all"})
	report.Update(value.DictOf("Logs", output, "ExitCode", ended.Get("StatusCode")))
	return err
}

func (a *runArgs) makeRoom(ctx context.Context, docker *engine, report *value.Dict) error {
	old, err := docker.find(ctx, "containers", a.Name)
	switch {
	case old == nil:
		return err
	case stateOf(old) != "stopped" && (!a.Replace || !a.Force):
		return fmt.Errorf("Container '%s' exists and is running. Run with replace=True and force=True to force removal of the existing container.", a.Name)
	case !a.Replace:
		return fmt.Errorf("Container '%s' exists. Run with replace=True to remove the existing container", a.Name)
	}
	if err = docker.discard(ctx, old.Text("Id"), "?force="+strconv.FormatBool(a.Force)); err == nil {
		report.Set("Replaces", value.NewList(old.Get("Id")))
	}
	return err
}

type failArg struct {
	FailHard bool `arg:"failhard" default:"true" doc:"Fail if the container's exit status is not 0."`
}

type runStateArgs struct {
	runArgs
	failArg
}

func planRun(_ context.Context, env *module.Env, a runStateArgs) (module.Plan, error) {
	plan := module.Plan{Pending: "Container would be run", Comment: "Container was run in the background"}
	if a.Background {
		plan.Pending += " in the background"
	}
	plan.Do(func(ctx context.Context, _ *host.Writer, out *module.Outcome) error {
		if err := a.run(ctx, engineOf(env), out.Changes); err != nil {
			return fmt.Errorf("Encountered error running container: %w", err)
		}
		if status := out.Changes.Get("ExitCode"); status != nil {
			out.Comment = "Container ran and exited with a return code of " + value.Text(status)
			if a.FailHard && value.Truth(status) {
				return errors.New(out.Comment)
			}
		}
		return nil
	})
	_, err := a.spec()
	return plan, err
}
