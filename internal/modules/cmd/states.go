package cmd

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/source"
	"github.com/brine-cm/brine/internal/value"
)

// stateOptions are those that the states take beside the functions'.
type stateOptions struct {
	Stateful      stateful `arg:"stateful" doc:"The command tells what it changed, as JSON or as a last line such as changed=yes comment='...'. A list with test_name gives the command of a dry run."`
	IgnoreTimeout bool     `arg:"ignore_timeout" doc:"Count a timeout as success."`
}

type runStateArgs struct {
	Name string `arg:"name,required" doc:"The command."`
	options
	stateOptions
	Root  string   `arg:"root" doc:"Run inside this root folder."`
	Binds []string `arg:"binds" doc:"Further folders of this machine to show inside the root."`
}

type scriptStateArgs struct {
	Name   string `arg:"name,required" doc:"The script's address, unless source gives it. What follows its first word is the script's arguments."`
	Source string `arg:"source" doc:"Where the script is: a salt://, http(s):// or local address."`
	scriptOptions
	stateOptions
}

func planNothing[A any](context.Context, *module.Env, A) (module.Plan, error) {
	return module.Plan{}, nil
}

func planRun(_ context.Context, env *module.Env, a runStateArgs) (module.Plan, error) {
	a.PythonShell = cmp.Or(a.PythonShell, new(true))
	plan := a.plan(env, a.Name, a.Cwd, `Command "%s"`, func(ctx context.Context, start runner, line string) (result, error) {
		if a.Root != "" {
			return a.runInRoot(ctx, env, start, a.Root, a.Binds, line)
		}
		return a.run(ctx, env, start, value.Str(line))
	})
	if !a.Stateful.on {
		plan.Predict("cmd", a.Name)
	}
	return plan, nil
}

func planScript(_ context.Context, env *module.Env, a scriptStateArgs) (module.Plan, error) {
	a.PythonShell = cmp.Or(a.PythonShell, new(true))
	plan := a.plan(env, a.Name, a.Cwd, "Command '%s'", func(ctx context.Context, start runner, line string) (result, error) {
		script := a.scriptOptions
		address, args, _ := strings.Cut(line, " ")
		if !value.Truth(script.Args) {
			script.Args = value.Str(args)
		}
		return script.runScript(ctx, env, start, cmp.Or(a.Source, address))
	})
	if a.Template == "" {
		for name := range a.Variables.Named() {
			plan.Warnings = append(plan.Warnings, fmt.Sprintf("cmd.script has no argument '%s', and no template that could use it", name))
		}
	}
	return plan, nil
}

// plan makes the plan of a state that runs line. label words the comments.
func (o stateOptions) plan(env *module.Env, line, cwd, label string, run func(context.Context, runner, string) (result, error)) module.Plan {
	describe := func(line string) string {
		if first, _, _ := strings.Cut(line, " "); strings.Contains(first, "://") && strings.Contains(first, "@") {
			line = source.Redact(first)
		}
		return fmt.Sprintf(label, line)
	}
	perform := func(ctx context.Context, start runner, line string, out *module.Outcome) error {
		if cwd != "" && !strings.Contains(cwd, "{") && !env.Host.IsDir(cwd) { // braces may be a template
			return fmt.Errorf(`Desired working directory "%s" is not available`, cwd)
		}
		r, err := run(ctx, start, line)
		if err != nil {
			return err
		}
		if r.timedOut && o.IgnoreTimeout {
			r.Retcode = new(0)
		}
		out.Result = module.Succeeded
		out.Comment = describe(line) + " run"
		if r.failed() {
			out.Result = module.Failed
		}
		out.Changes, _ = value.Of(r).(*value.Dict)
		if o.Stateful.on {
			return reinterpret(r, out)
		}
		return nil
	}
	plan := module.Plan{}
	if !o.Stateful.on {
		plan.Pending = describe(line) + " would have been executed"
	}
	plan.Do(func(ctx context.Context, w *host.Writer, out *module.Outcome) error {
		return perform(ctx, w.Run, line, out)
	})
	if o.Stateful.testLine != "" {
		plan.Preview = func(ctx context.Context, out *module.Outcome) error {
			out.Name = value.Str(o.Stateful.testLine)
			err := perform(ctx, env.Host.Probe, o.Stateful.testLine, out)
			if out.Result == module.Succeeded && out.Changes.Len() > 0 {
				out.Result = module.Pending
			}
			return err
		}
	}
	return plan
}

type watchArgs struct {
	Function string `arg:"sfun" default:"wait" doc:"The function of the watching state."`
	scriptStateArgs
	Root  string   `arg:"root" doc:"Run inside this root folder."`
	Binds []string `arg:"binds" doc:"Further folders of this machine to show inside the root."`
}

func planWatch(ctx context.Context, env *module.Env, a watchArgs) (module.Plan, error) {
	if strings.HasSuffix(a.Function, "script") {
		a.Variables = a.Variables.Copy()
		if a.Template == "" {
			a.Variables.Clear() // the watching state has warned of them
		}
		return planScript(ctx, env, a.scriptStateArgs)
	}
	return planRun(ctx, env, runStateArgs{a.Name, a.options, a.stateOptions, a.Root, a.Binds})
}
