// Package publish has the functions with which a minion, as far as the master's
// peer and peer_run allow, runs functions on other minions and runners on the master.
package publish

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/brine-cm/brine/internal/bus"
	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/uplink"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/wire"
)

// Module returns the publish functions.
func Module() module.Module {
	return module.Module{Functions: []*module.Function{
		module.Action("publish.publish", "Run a function on other minions, and return what each answered.", publish),
		module.Action("publish.full_data", "The same, with each answer under ret, beside the retcode of a failure.", fullData),
		module.Action("publish.runner", "Run a runner on the master, and return its answer.", runner),
	}}
}

type callArgs struct {
	Function string      `arg:"fun,required" doc:"The function."`
	Args     value.Value `arg:"arg" doc:"Its argument, or a list of them. One of the form name=value is a keyword."`
}

func (a callArgs) args() module.Args {
	if text, ok := a.Args.(value.Str); ok {
		a.Args = module.ParseArg(string(text))
	}
	return module.ParseValues(value.Listify(a.Args))
}

type publishArgs struct {
	Target value.Value `arg:"tgt,required" doc:"The minions."`
	callArgs
	Kind      string   `arg:"tgt_type" default:"glob" doc:"The matcher that reads the target."`
	Returners string   `arg:"returner" doc:"Returners for those minions to use, joined by commas."`
	Timeout   float64  `arg:"timeout" default:"5" doc:"The seconds to wait for them."`
	Via       string   `arg:"via_master" doc:"Which of the minion's masters to ask."`
	Roster    string   `arg:"roster" doc:"Over ssh, the kind of roster to match against."`
	ToRoster  bool     `arg:"ssh_minions" default:"true" doc:"Over ssh, publish to the roster's targets."`
	_         struct{} `arg:"regular_minions,unsupported"`
}

// gather leaves out, as Salt does, the minions that did not answer and all of a refused job. It logs why.
func (a publishArgs) gather(ctx context.Context, env *module.Env, show func(wire.Return) value.Value) (*value.Dict, error) {
	answers, master := value.NewDict(), uplink.MasterOf(env)
	if master == nil {
		env.Log.WarnContext(ctx, a.Function+" was not published, since there is no master")
		return answers, nil
	}
	if a.Via != "" {
		link := uplink.New(env.Config.With(value.DictOf("master", a.Via)), env.Grains)
		defer link.Close()
		master = link
		if !slices.Contains(uplink.New(env.Config, nil).Masters(), link.Masters()[0]) {
			return nil, fmt.Errorf("via_master: %s is not in the setting 'master'", a.Via)
		}
	}
	job := wire.Job{
		Calls:      []wire.Call{wire.NewCall(a.Function, a.args())},
		Target:     wire.Pack(a.Target),
		TargetType: a.Kind,
		Returners:  wire.Returners{Names: a.Returners},
	}
	returns, err := bus.Call(ctx, master, wire.PeerPublish, wire.PeerJob{
		Job:     job,
		Timeout: module.Seconds(a.Timeout),
		Reach:   wire.Reach{Roster: a.Roster, SkipsRoster: !a.ToRoster},
	})
	for _, id := range slices.Sorted(maps.Keys(returns)) {
		if reason := returns[id].Missing; reason != "" {
			env.Log.WarnContext(ctx, fmt.Sprintf("%s did not answer %s: %s", id, a.Function, reason))
		} else {
			returns[id].Secrets.Note()
			answers.Set(string(id), show(returns[id]))
		}
	}
	return answers, logRefusal(ctx, env, err)
}

// logRefusal turns a refusal into a log entry and a failed status, since templates loop over the empty answer.
func logRefusal(ctx context.Context, env *module.Env, err error) error {
	if refusal, ok := errors.AsType[*bus.RemoteError](err); !ok || refusal.Temporary {
		return err
	}
	env.Log.ErrorContext(ctx, "The master refused: "+err.Error())
	env.Job.SetRetcode(1)
	return nil
}

func publish(ctx context.Context, env *module.Env, _ *host.Writer, a publishArgs) (*value.Dict, error) {
	return a.gather(ctx, env, wire.Return.Shown)
}

func fullData(ctx context.Context, env *module.Env, _ *host.Writer, a publishArgs) (*value.Dict, error) {
	return a.gather(ctx, env, func(r wire.Return) value.Value {
		full := value.DictOf("ret", r.Shown())
		if r.Retcode != 0 {
			full.Set("retcode", value.Int(r.Retcode))
		}
		if r.Outputter != "" {
			full.Set("out", value.Str(r.Outputter))
		}
		return full
	})
}

type runnerArgs struct {
	callArgs
	Timeout float64 `arg:"timeout" doc:"Accepted for Salt's sake: the call waits until the runner ends."`
}

func runner(ctx context.Context, env *module.Env, _ *host.Writer, a runnerArgs) (value.Value, error) {
	master := uplink.MasterOf(env)
	if master == nil {
		return nil, errors.New("No access to master. If using salt-call with --local, please remove.")
	}
	call := module.RunnerCall{Function: a.Function, Args: a.args(), DryRun: env.Config.Bool("test")}
	packed, err := bus.Call(ctx, master, wire.PeerRun, wire.PackRunnerCall(call))
	if err != nil {
		return value.NewDict(), logRefusal(ctx, env, err)
	}
	packed.Secrets.Note()
	result, err := packed.Unpack()
	if result.Value == nil && err == nil {
		return nil, fmt.Errorf("the runner %s failed: %s", a.Function, value.Text(result.Shown()))
	}
	env.Job.SetRetcode(result.Retcode)
	return result.Value, err
}
