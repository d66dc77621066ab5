package runner

import (
	"context"
	"errors"
	"strings"

	"github.com/brine-cm/brine/internal/control"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/node"
	"github.com/brine-cm/brine/internal/pillar"
	"github.com/brine-cm/brine/internal/python"
	"github.com/brine-cm/brine/internal/secret"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/wire"
)

// RunAs runs a call as a job, of which the id, the schedule and the returners count. The
// master, if it runs, hears of the start and the end, and keeps the result.
func (c Caller) RunAs(ctx context.Context, job wire.Job, call module.RunnerCall) module.RunnerResult {
	if c.IsIncidental || call.Incidental {
		return c.invoke(ctx, job.ID, call)
	}
	pillar.NoteSecrets(c.Config, call.Args.Keywords.Dict("pillar"))
	onRecord := wire.NewCall(call.Function, call.Args)
	onRecord.Secrets.Note()
	onRecord.Function = call.Label()
	job.Calls = []wire.Call{onRecord.Public()}
	job.User = c.user()
	job.Target = wire.Pack(value.Str(c.Config.ID()))
	job.TargetType = "list"
	prefix, report := announcement(job, call.Wheel)
	master := control.ClientOf(c.Config)
	c.warn(ctx, master.Fire(ctx, prefix+"/new", report))

	result := c.invoke(ctx, job.ID, call)

	ctx = context.WithoutCancel(ctx) // an interrupted job is put on record too
	report.Update(value.DictOf("return", withoutSecrets(call, result.Shown()), "success", !result.Failed()))
	kept := wire.Return{Value: wire.Pack(report), Retcode: result.Retcode, Outputter: result.Outputter}
	if c.Config.Bool("runner_returns") && !strings.HasPrefix(call.Function, "jobs.") { // which would keep returns twice
		_, err := master.Ask(ctx, control.Request{Action: control.Record, Job: job, Return: &kept})
		c.warn(ctx, err)
	}
	c.warn(ctx, master.Fire(ctx, prefix+"/ret", report))
	if job.Schedule != "" && (job.Returners.Names != "" || c.Config.Bool("schedule_returner")) {
		c.sendToReturners(ctx, job, wire.NewReturn(result.Shown(), result.Retcode, ""))
	}
	return result
}

// announcement returns how the tags of a job's events begin, and what they all say.
func announcement(job wire.Job, isWheel bool) (prefix string, report *value.Dict) {
	call := job.Calls[0]
	report = value.DictOf("fun", call.Function, "jid", job.ID, "user", job.User)
	if isWheel { // whose events have a tag in place of the arguments
		prefix = "salt/wheel/" + string(job.ID)
		report.Set("tag", value.Str(prefix))
		return prefix, report
	}
	args, _ := call.Args() // they were packed a moment ago
	arguments := value.NewList(args.Positional...)
	if args.Keywords.Len() > 0 {
		arguments.Append(args.Keywords)
	}
	report.Set("fun_args", arguments)
	return "salt/run/" + string(job.ID), report
}

func (c Caller) warn(ctx context.Context, err error) {
	if err != nil && !errors.Is(err, control.ErrUnreachable) && ctx.Err() == nil {
		c.Log.WarnContext(ctx, "The master was not told of the runner: "+err.Error())
	}
}

// withoutSecrets keeps secrets, and a new private key, out of events and the store.
func withoutSecrets(call module.RunnerCall, answer value.Value) value.Value {
	pair, _ := answer.(*value.Dict)
	if !call.Wheel || !pair.Has("priv") {
		masked, _ := secret.MaskValue(answer)
		return masked
	}
	return value.DictOf("pub", pair.Get("pub"))
}

func (c Caller) sendToReturners(ctx context.Context, job wire.Job, result wire.Return) {
	env, err := node.NewEnv(ctx, c.Config.With(nil), c.Log, node.Options{SkipGrains: true})
	if err != nil {
		c.Log.ErrorContext(ctx, "The returners were not given the runner's return: "+err.Error())
		return
	}
	defer python.Stop(env.Job)
	node.SendToReturners(ctx, env, job, result)
}
