package orchestrate

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/control"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/wire"
)

// OverSSH is implemented by the [module.Runners] of a process that can reach a roster's machines.
type OverSSH interface {
	// GatherOverSSH is [control.Client.Gather] for those machines. roster is the kind of roster, or "".
	GatherOverSSH(ctx context.Context, roster string, request control.Request, spread control.Spread) (control.Gathered, error)
}

// TargetArgs say where a job goes, and how.
type TargetArgs struct {
	Kind            string      `arg:"tgt_type,alias=expr_form" default:"glob" doc:"The matcher that reads the target."`
	SSH             bool        `arg:"ssh" doc:"Reach the machines of a roster over ssh, not minions."`
	Roster          string      `arg:"roster" doc:"With ssh, the kind of roster."`
	Returners       string      `arg:"ret" doc:"Returners for the minions to use, joined by commas."`
	ReturnerProfile string      `arg:"ret_config" doc:"The prefix of their settings."`
	ReturnerOptions *value.Dict `arg:"ret_kwargs" doc:"Their options."`
	Timeout         *int        `arg:"timeout" doc:"The seconds, with gather_job_timeout, that a minion has to take the job. One that has taken it is waited for."`
	Batch           string      `arg:"batch" doc:"Run on only this number or percentage of the minions at a time."`
	BatchWait       float64     `arg:"batch_wait" doc:"The seconds after a minion ends before another takes its place."`
	Subset          int         `arg:"subset" doc:"Run on only this many of the minions, at random."`
}

// Request returns the request for a call, and the master to make it of.
func (a TargetArgs) Request(env *module.Env, target value.Value, call wire.Call) (control.Client, control.Request, error) {
	cfg, err := control.MasterConfig(env.Config)
	if err != nil {
		return "", control.Request{}, err
	}
	if a.Timeout != nil {
		cfg = cfg.With(value.DictOf("timeout", *a.Timeout))
	}
	request := control.NewRequest(cfg, a.Kind, target, call)
	request.Job.Returners = wire.NewReturners(a.Returners, a.ReturnerProfile, a.ReturnerOptions)
	return control.ClientOf(cfg), request, nil
}

// Gather runs a call on the target. halts, which may be nil, reports whether a return ends a batch.
func (a TargetArgs) Gather(ctx context.Context, env *module.Env, target value.Value, call wire.Call, halts func(wire.MinionID, wire.Return) bool) (gathered control.Gathered, err error) {
	defer func() {
		for _, result := range gathered.Returns {
			result.Secrets.Note()
		}
	}()
	master, request, err := a.Request(env, target, call)
	if err != nil {
		return control.Gathered{}, err
	}
	spread := control.Spread{Batch: a.Batch, BatchWait: module.Seconds(a.BatchWait), Subset: a.Subset, Halts: halts}
	if !a.SSH {
		return master.Gather(ctx, request, spread)
	}
	if ssh, ok := env.Runners.(OverSSH); ok {
		return ssh.GatherOverSSH(ctx, a.Roster, request, spread)
	}
	return control.Gathered{}, errors.New("'ssh: True' works only under salt-run")
}

// stepArgs are what the steps that reach minions have in common.
type stepArgs struct {
	module.Lenient
	Target value.Value `arg:"tgt,required" doc:"The minions."`
	TargetArgs
	Excused   module.CommaList `arg:"fail_minions" doc:"Minions whose failure does not fail the step."`
	AllowFail int              `arg:"allow_fail" doc:"How many other minions may fail."`
	Failhard  bool             `arg:"failhard" doc:"Start no more of a batch once the step has failed, and run no later step."`
}

// tally is what became of a step's job.
type tally struct {
	control.Gathered
	failed []string // those that count against the step
	silent []string // a line for each minion that did not answer
}

// judge tells whether a minion's return is a failure. It is asked once for each.
type judge func(wire.Return) bool

func (a stepArgs) send(ctx context.Context, env *module.Env, call wire.Call, hasFailed judge) (t tally, err error) {
	count := func(id wire.MinionID, result wire.Return) bool {
		if hasFailed(result) && !slices.Contains(a.Excused, string(id)) {
			t.failed = append(t.failed, string(id))
		}
		return len(t.failed) > a.AllowFail && (a.Failhard || env.Config.Bool("failhard"))
	}
	t.Gathered, err = a.Gather(ctx, env, a.Target, call, count)
	slices.Sort(t.failed)
	for _, id := range t.Minions() {
		if reason := t.Returns[id].Missing; reason != "" {
			t.silent = append(t.silent, fmt.Sprintf("%s did not answer: %s", id, reason))
		}
	}
	return t, err
}

// remarks are the lines of a comment about minions that gave no return.
func (t tally) remarks() string {
	lines := t.silent
	if len(t.Unreached) > 0 {
		lines = append(lines, (&control.HaltedError{Unreached: t.Unreached}).Error())
	}
	if len(lines) == 0 {
		return ""
	}
	return "\n" + strings.Join(lines, "\n")
}
