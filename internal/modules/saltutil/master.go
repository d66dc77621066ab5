package saltutil

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
)

// masterFunctions work on a master's machine, where pillar, orchestrations and reactions are rendered.
func masterFunctions() []*module.Function {
	return []*module.Function{
		module.Query("minion.list", "List the keys of a master on this machine, by their folder.", listMinions),
		module.Action("saltutil.runner", "Run a runner, on a master's machine.", runner),
		module.Action("saltutil.wheel", "Run a wheel function, on a master's machine.", wheel),
		module.Action("saltutil.cmd", "Run a function on minions, from a master's machine.", cmd),
		module.Action("saltutil.cmd_iter", "The same, as a list with a mapping for each minion.", cmdByMinion),
	}
}

type runnerArgs struct {
	Name     string        `arg:"name,required" doc:"The runner."`
	Args     []value.Value `arg:"arg" doc:"Its arguments."`
	Keywords *value.Dict   `arg:"kwarg" doc:"Its keywords."`
	Whole    bool          `arg:"full_return" doc:"Return the job's id and success too."`
	Saltenv  string        `arg:"saltenv" doc:"The environment, for a runner that takes one."`
	_        struct{}      `arg:"jid,inert"`
	Further  *value.Dict   `arg:"**kwargs" doc:"Further keywords of the runner."`
}

func runner(ctx context.Context, env *module.Env, _ *host.Writer, a runnerArgs) (value.Value, error) {
	args := module.ParseValues(a.Args)
	args.Keywords.Update(a.Keywords)
	args.Keywords.Update(a.Further)
	return callMaster(ctx, env, module.RunnerCall{Function: a.Name, Args: args, Saltenv: a.Saltenv}, a.Whole)
}

type wheelArgs struct {
	Name     string        `arg:"name,required" doc:"The wheel function."`
	Args     []value.Value `arg:"*args" doc:"Its arguments."`
	Keywords *value.Dict   `arg:"**kwargs" doc:"Its keywords."`
}

func wheel(ctx context.Context, env *module.Env, _ *host.Writer, a wheelArgs) (value.Value, error) {
	return callMaster(ctx, env, module.RunnerCall{Wheel: true, Function: a.Name, Args: module.Args{Positional: a.Args, Keywords: a.Keywords}}, true)
}

type cmdArgs struct {
	Target   value.Value   `arg:"tgt,required" doc:"The minions."`
	Function string        `arg:"fun,required" doc:"The function."`
	Rest     []value.Value `arg:"*args" doc:"As the runner salt.execute takes them."`
	Keywords *value.Dict   `arg:"**kwargs" doc:"The same."`
}

func cmd(ctx context.Context, env *module.Env, _ *host.Writer, a cmdArgs) (value.Value, error) {
	a.Keywords.Set("full_return", value.True)
	args := module.Args{Positional: append([]value.Value{a.Target, value.Str(a.Function)}, a.Rest...), Keywords: a.Keywords}
	return callMaster(ctx, env, module.RunnerCall{Function: "salt.execute", Args: args, Incidental: true}, false)
}

func cmdByMinion(ctx context.Context, env *module.Env, w *host.Writer, a cmdArgs) (each []*value.Dict, err error) {
	answers, err := cmd(ctx, env, w, a)
	byMinion, _ := answers.(*value.Dict)
	for id, answer := range byMinion.Named() {
		each = append(each, value.DictOf(id, answer))
	}
	return each, err
}

// callMaster fails if the function gave no answer, so that no template takes an error's text for data.
func callMaster(ctx context.Context, env *module.Env, call module.RunnerCall, whole bool) (value.Value, error) {
	call.DryRun = env.Config.Bool("test")
	result, err := env.Runners.Run(ctx, call)
	if err != nil {
		return nil, err
	}
	env.Job.SetRetcode(cmp.Or(result.Retcode, env.Job.Retcode()))
	if whole {
		return value.DictOf("fun", call.Label(), "jid", result.JobID, "return", result.Shown(), "success", !result.Failed()), nil
	}
	if result.Value == nil {
		return nil, errors.New(strings.Join(result.Problems, "\n"))
	}
	return result.Value, nil
}
