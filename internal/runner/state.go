package runner

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/event"
	"github.com/brine-cm/brine/internal/modules/orchestrate"
	"github.com/brine-cm/brine/internal/node"
	"github.com/brine-cm/brine/internal/value"
)

func stateFunctions() []*module.Function {
	run := module.Action("state.orchestrate", "Run an orchestration: SLS files whose states run on the master and direct minions.", runOrchestration).ShownBy("highstate")
	show := module.Query("state.orchestrate_show_sls", "Show the high data of an orchestration.", showOrchestration)
	functions := []*module.Function{
		run, run.Alias("state.orch"), run.Alias("state.sls"), show, show.Alias("state.orch_show_sls"),
		module.Action("state.orchestrate_single", "Run one state as an orchestration. It takes the arguments of state.single.", orchestrateWith("state.single")).ShownBy("highstate"),
		module.Action("state.orchestrate_high", "Run high data as an orchestration. It takes the arguments of state.high.", orchestrateWith("state.high")).ShownBy("highstate"),
		module.Query("state.event", "Print the master's events as they come.", func(ctx context.Context, env *module.Env, a event.WatchArgs) (value.Value, error) {
			callOf(env).outputter = "quiet"
			return value.None, a.Print(ctx, env, callOf(env).caller.Stdout)
		}),
	}
	own := map[string]string{"pause": "pause", "set_pause": "pause", "resume": "resume", "rm_pause": "resume", "soft_kill": "soft_kill"}
	for _, name := range slices.Sorted(maps.Keys(own)) {
		functions = append(functions, onMaster("state."+name, "state."+own[name], "Do to an orchestration what state."+own[name]+" does to a minion's run."))
	}
	return functions
}

func runOrchestration(ctx context.Context, env *module.Env, w *host.Writer, a orchestrate.Args) (*value.Dict, error) {
	local, err := asNode(ctx, env, node.Options{})
	if err != nil {
		return nil, err
	}
	report, err := orchestrate.Run(ctx, local, w, a)
	if err == nil && env.Job.Retcode() != 0 {
		blameSteps(env, report.Dict("data").Get(env.Config.ID()))
	}
	return report, err
}

// blameSteps names the steps that failed, or what kept them from compiling.
func blameSteps(env *module.Env, results value.Value) {
	steps, hasRun := results.(*value.Dict)
	if !hasRun {
		blame(env, env.Config.ID(), strings.Join(value.Strings(results), "\n"))
	}
	for _, step := range steps.All() {
		if report, _ := step.(*value.Dict); report.Get("result") == value.False {
			blame(env, report.Text("__id__"), report.Text("comment"))
		}
	}
}

type showArgs struct {
	orchestrate.Args
	_ struct{} `arg:"queue,inert"`
}

func showOrchestration(ctx context.Context, env *module.Env, a showArgs) (*value.Dict, error) {
	local, err := asNode(ctx, env, node.Options{})
	if err != nil {
		return nil, err
	}
	high, err := local.Query(ctx, "state.show_sls", module.Args{Keywords: a.Keywords(local)})
	return value.DictOf(env.Config.ID(), high), err
}

func orchestrateWith(function string) func(context.Context, *module.Env, *host.Writer, passedArgs) (*value.Dict, error) {
	return func(ctx context.Context, env *module.Env, w *host.Writer, a passedArgs) (*value.Dict, error) {
		a.Keywords.Set("concurrent", value.True)
		results, err := a.callOnMaster(ctx, env, w, function)
		env.Job.SetRetcode(min(env.Job.Retcode(), 1))
		if err == nil && env.Job.Retcode() != 0 {
			blameSteps(env, results)
		}
		return value.DictOf(env.Config.ID(), results), err
	}
}
