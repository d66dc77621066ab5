// Package orchestrate has the salt.* states, which are the steps of an orchestration.
//
// A step's result comes from the typed outcome of each minion or runner, never from the
// shape of what it returned. So "nothing to do", "did not answer" and "failed" stay apart.
package orchestrate

import (
	"cmp"
	"context"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
)

// Module returns the steps, and the functions that run an orchestration on this machine.
func Module() module.Module {
	run := module.Action("state.orchestrate", "Run an orchestration on this machine.", Run).ShownBy("highstate")
	return module.Module{
		Functions: []*module.Function{run, run.Alias("state.orch")},
		States: []*module.State{
			module.DefineState("salt.state", "Apply states on minions.", planState),
			module.DefineState("salt.function", "Run a function on minions.", planFunction),
			module.DefineState("salt.runner", "Run a runner.", planRunner),
			module.DefineState("salt.wheel", "Run a wheel function.", planWheel),
			module.DefineState("salt.parallel_runners", "Run several runners at once.", planParallelRunners),
			module.DefineState("salt.wait_for_event", "Wait until an event has come from each of some minions.", planWait),
		},
	}
}

// Args choose an orchestration.
type Args struct {
	Mods      value.Value `arg:"mods,required" doc:"The SLS files."`
	Saltenv   string      `arg:"saltenv" default:"base" doc:"Their environment."`
	Test      value.Value `arg:"test" doc:"Report what each step would do. It reaches every nested run."`
	Exclude   value.Value `arg:"exclude" doc:"SLS files to leave out, or entries such as {id: x}."`
	Pillar    value.Value `arg:"pillar" doc:"Pillar for the orchestration's own templates."`
	Pillarenv string      `arg:"pillarenv" doc:"The only environment to take pillar from. By default it is the setting or, without one, saltenv."`
	PillarEnc string      `arg:"pillar_enc" doc:"The renderer that decrypts the pillar argument, such as gpg."`
	_         struct{}    `arg:"orchestration_jid,inert"`
}

// Keywords returns the arguments as state.sls takes them. Orchestrations do not wait for each other.
func (a Args) Keywords(env *module.Env) *value.Dict {
	pillarenv := cmp.Or(a.Pillarenv, env.Config.Text("pillarenv"), a.Saltenv)
	keywords := value.DictOf("mods", a.Mods, "saltenv", a.Saltenv, "test", a.Test, "pillar", a.Pillar,
		"pillarenv", pillarenv, "pillar_enc", a.PillarEnc, "concurrent", true)
	if a.Exclude != nil {
		keywords.Set("exclude", a.Exclude)
	}
	return keywords
}

// Run runs an orchestration, and returns its results as "data", beside "outputter" and "retcode".
func Run(ctx context.Context, env *module.Env, w *host.Writer, a Args) (*value.Dict, error) {
	results, err := env.Act(ctx, w, "state.sls", module.Args{Keywords: a.Keywords(env)})
	env.Job.SetRetcode(min(env.Job.Retcode(), 1))
	return value.DictOf("data", value.DictOf(env.Config.ID(), results), "outputter", "highstate", "retcode", env.Job.Retcode()), err
}

// noteJob adds to a step's report the job that it began.
func noteJob(out *module.Outcome, id string) {
	if id != "" {
		out.Extra = value.DictOf("__jid__", id)
	}
}
