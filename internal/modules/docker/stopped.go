package docker

import (
	"context"
	"errors"
	"strconv"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/value"
)

type shutdownArg struct {
	Timeout *int `arg:"shutdown_timeout" doc:"Seconds to wait before the container is killed."`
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
	docker := engineOf(env)
	plan := module.Plan{}
	subject := "All specified containers are "
	absent := ""
	var running []string
	for _, name := range a.Containers {
		switch found, err := docker.find(ctx, "containers", name); {
		case err != nil:
			return plan, err
		case found == nil && a.MustExist:
			return plan, errors.New("The following container(s) are absent: " + name)
		case found == nil:
			absent = "absent or "
		case stateOf(found) == "paused" && !a.Unpause:
			return plan, errors.New("The following container(s) are paused: " + name)
		case stateOf(found) != "stopped":
			running = append(running, name)
			change := value.DictOf("result", true, "state", tool.Change(stateOf(found), "stopped"))
			tool.AddStep(&plan, name, change, func(ctx context.Context, _ *host.Writer) error { return docker.stop(ctx, found, a.Timeout) })
		}
	}
	if len(a.Containers) == 1 {
		subject = "Container '" + a.Containers[0] + "' is "
	}
	if len(running) == 0 {
		return module.Plan{Comment: subject + absent + "not running"}, nil
	}
	plan.Pending = "The following container(s) will be stopped: " + strings.Join(running, ", ")
	plan.Comment = "The following container(s) were stopped: " + strings.Join(running, ", ")
	return plan, nil
}

type absentArgs struct {
	Name  string `arg:"name,required" doc:"The container."`
	Force bool   `arg:"force" doc:"Remove it even if it runs."`
}

func planContainerAbsent(ctx context.Context, env *module.Env, a absentArgs) (module.Plan, error) {
	docker, manner := engineOf(env), "Successfully"
	found, err := docker.find(ctx, "containers", a.Name)
	if found == nil {
		return module.Unchanged("Container '%s' does not exist", a.Name), err
	}
	if stateOf(found) != "stopped" {
		manner = "Forcibly"
		if !a.Force {
			return module.Plan{}, errors.New("Container is running, set force to True to forcibly remove it")
		}
	}
	return tool.OneStep("Container '"+a.Name+"' will be removed", manner+" removed container '"+a.Name+"'",
		value.DictOf("removed", []string{found.Text("Id")}), func(ctx context.Context, _ *host.Writer) error {
			return docker.discard(ctx, found.Text("Id"), "?force="+strconv.FormatBool(a.Force))
		}), nil
}
