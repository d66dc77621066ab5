package node

import (
	"context"

	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/returner"
	"github.com/brine-cm/brine/internal/spool"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/wire"
)

// SendToReturners gives a job's return to the returners that the job and the settings name. A failure is logged.
func SendToReturners(ctx context.Context, env *module.Env, job wire.Job, result wire.Return) {
	setting := "return"
	if job.Schedule != "" {
		setting = "schedule_returner"
	}
	names := append(value.CommaList(value.Str(job.Returners.Names)), value.CommaList(env.Config.Get(setting))...)
	if len(names) == 0 {
		return
	}
	record := result.Describe(job, wire.MinionID(env.Config.ID()))
	if err := returner.Send(ctx, env, names, job.Returners.Profile, job.Returners.Options.Dict(), record); err != nil {
		env.Log.ErrorContext(ctx, err.Error(), "jid", job.ID)
	}
}

// CacheJob keeps a return on the minion, if cache_jobs is set. A failure is only logged.
func CacheJob(ctx context.Context, env *module.Env, job wire.Job, result wire.Return) {
	if !env.Config.Bool("cache_jobs") {
		return
	}
	if err := spool.KeptOf(env.Config).Add(job, wire.MinionID(env.Config.ID()), result); err != nil {
		env.Log.ErrorContext(ctx, "The return was not kept for cache_jobs: "+err.Error())
	}
}
