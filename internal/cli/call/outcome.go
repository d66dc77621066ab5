package call

import (
	"context"

	"github.com/brine-cm/brine/internal/bus"
	"github.com/brine-cm/brine/internal/cli"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/node"
	"github.com/brine-cm/brine/internal/uplink"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/wire"
)

// outcome is what the function gave.
type outcome struct {
	result    value.Value
	retcode   int
	outputter string
}

// record gives the job to the cache, the returners and the master, as far as they want it. master may be nil.
func (o outcome) record(ctx context.Context, env *module.Env, f *flags, master *uplink.Link) {
	isReported := master != nil && env.Config.Bool("pub_ret") && !f.IsOn("no-return-event")
	if !isReported && !f.Changed("return") && !env.Config.Bool("return") && !env.Config.Bool("cache_jobs") {
		return
	}
	job := wire.Job{ID: wire.JobID(env.Job.ID), Calls: []wire.Call{wire.NewCall(f.Arg(0), f.arguments())}, Returners: f.Returners()}
	if f.Changed("set-metadata") {
		job.Metadata = wire.Pack(module.ParseArg(f.Text("set-metadata")))
	}
	packed := wire.NewReturn(o.result, o.retcode, o.outputter).Public()
	node.CacheJob(ctx, env, job, packed)
	node.SendToReturners(ctx, env, job, packed)
	if !isReported {
		return
	}
	job.Returners = wire.Returners{} // their options may hold a password
	if _, err := bus.Call(ctx, master, wire.Deliver, wire.Delivery{Job: job, Return: packed}); err != nil {
		env.Log.WarnContext(ctx, "The master has no record of this job: "+err.Error())
	}
}

// print shows the result, and returns the command's status.
func (o outcome) print(env *module.Env, f *flags, printer *cli.Printer) error {
	shown, outputter := o.result, o.outputter
	if f.IsOn("metadata") {
		shown, outputter = o.withMetadata(env, f), ""
	}
	if err := printer.Print(value.DictOf("local", shown), outputter, o.retcode); err != nil {
		return err
	}
	if o.retcode != 0 && (!f.IsOn("retcode-passthrough") || o.retcode%256 == 0) {
		return cli.Exit(cli.ExitFailure)
	}
	return cli.Exit(o.retcode)
}

func (o outcome) withMetadata(env *module.Env, f *flags) *value.Dict {
	job := value.DictOf("jid", env.Job.ID, "return", o.result, "retcode", o.retcode, "id", env.Config.ID(), "fun", f.Arg(0), "fun_args", f.Args()[1:])
	if o.outputter != "" {
		job.Set("out", value.Str(o.outputter))
	}
	if f.Changed("set-metadata") {
		job.Set("metadata", module.ParseArg(f.Text("set-metadata")))
	}
	return job
}
