package selinux

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/source"
	"github.com/brine-cm/brine/internal/value"
)

func listModules(ctx context.Context, env *module.Env, _ module.NoArgs) (*value.Dict, error) {
	out, err := tool.Ask(ctx, env.Host, "semodule", "-lfull")
	modules := value.NewDict()
	for _, words := range tool.Rows(out) { // priority name language [disabled]
		if len(words) > 2 {
			modules.Set(words[1], value.DictOf("Enabled", len(words) == 3, "Version", nil))
		}
	}
	return modules, err
}

type moduleArg struct {
	Name string `arg:"name,required,alias=module" doc:"The policy module."`
}

func getModule(ctx context.Context, env *module.Env, a moduleArg) (*value.Dict, error) {
	modules, err := listModules(ctx, env, module.NoArgs{})
	return modules.Dict(a.Name), err
}

type switchArgs struct {
	moduleArg
	State string `arg:"state,required" doc:"Enabled or Disabled."`
}

func switchModule(ctx context.Context, _ *module.Env, w *host.Writer, a switchArgs) (bool, error) {
	flag := map[string]string{"on": "-e", "off": "-d"}[onOrOff(a.State)]
	if flag == "" {
		return false, fmt.Errorf("%s is not a valid state for the %s module.", a.State, a.Name)
	}
	return tool.Done(w.Do(ctx, host.Cmd("semodule", flag, a.Name)))
}

type packageArg struct {
	Path string `arg:"name,required,alias=module_path" doc:"The module's file, which may be a salt:// source."`
}

func installModule(ctx context.Context, env *module.Env, w *host.Writer, a packageArg) (bool, error) {
	if strings.HasPrefix(a.Path, "salt://") {
		location, err := source.Parse(a.Path, env.Saltenv())
		if err == nil {
			a.Path, err = source.Cache(ctx, env, location, source.Options{})
		}
		if err != nil {
			return false, err
		}
	}
	return tool.Done(w.Do(ctx, host.Cmd("semodule", "-i", a.Path)))
}

func removeModule(ctx context.Context, _ *module.Env, w *host.Writer, a moduleArg) (bool, error) {
	return tool.Done(w.Do(ctx, host.Cmd("semodule", "-r", a.Name)))
}

func planInstall(_ context.Context, env *module.Env, a packageArg) (module.Plan, error) {
	return tool.OneStep("Module "+a.Path+" is set to be installed", "Module "+a.Path+" has been installed",
		value.DictOf(a.Path, "installed"), tool.Calls(env, installModule, a)), nil
}

func planRemove(ctx context.Context, env *module.Env, a moduleArg) (module.Plan, error) {
	if have, err := getModule(ctx, env, a); have == nil {
		return module.Unchanged("Module %s is not available", a.Name), err
	}
	return tool.OneStep("Module "+a.Name+" is set to be removed", "Module "+a.Name+" has been removed",
		value.DictOf(a.Name, "removed"), tool.Calls(env, removeModule, a)), nil
}

type moduleArgs struct {
	moduleArg
	State   string `arg:"module_state" default:"Enabled" doc:"Enabled or Disabled."`
	Version string `arg:"version" default:"any" doc:"Only any, since semodule no longer tells versions."`
	Install bool   `arg:"install" doc:"Install it, on every run."`
	Remove  bool   `arg:"remove" doc:"Remove it."`
	Source  string `arg:"source" doc:"The file to install. By default, the name."`
}

func planModule(ctx context.Context, env *module.Env, a moduleArgs) (plan module.Plan, err error) {
	switch {
	case a.Install && a.Remove:
		return plan, errors.New("Cannot install and remove at the same time")
	case a.Remove:
		return planRemove(ctx, env, a.moduleArg)
	case a.Version != "any":
		return plan, fmt.Errorf("semodule tells no versions, so the version %s cannot be checked", a.Version)
	}
	have, err := getModule(ctx, env, a.moduleArg)
	if a.Install {
		plan, _ = planInstall(ctx, env, packageArg{cmp.Or(a.Source, a.Name)})
		have = cmp.Or(have, value.DictOf("Enabled", true))
	}
	switch {
	case err != nil || have == nil:
		return plan, cmp.Or(err, fmt.Errorf("Module %s is not available", a.Name))
	case onOrOff(have.Text("Enabled")) == onOrOff(a.State):
		plan.Comment = cmp.Or(plan.Comment, "Module "+a.Name+" is in the desired state")
		return plan, nil
	}
	toggle := tool.OneStep("Module "+a.Name+" is set to be toggled to "+a.State, "Module "+a.Name+" has been set to "+a.State,
		value.DictOf(a.Name, a.State), tool.Calls(env, switchModule, switchArgs{a.moduleArg, a.State}))
	toggle.Steps = append(plan.Steps, toggle.Steps...)
	return toggle, nil
}
