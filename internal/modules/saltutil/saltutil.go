// Package saltutil holds the functions that manage the minion itself: its jobs, its key and what it keeps.
package saltutil

import (
	"context"
	"slices"
	"syscall"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
)

// Module returns the saltutil functions and states, and those about the key and the master.
func Module() module.Module {
	functions := []*module.Function{
		module.Query("saltutil.running", "Return the jobs that are running here.", running),
		module.Query("saltutil.is_running", "Return the running jobs whose function matches a glob.", isRunning),
		module.Query("saltutil.find_job", "Return a running job, or an empty mapping.", findJob),
		module.Action("saltutil.signal_job", "Send a signal to a job.", signalJob),
		module.Action("saltutil.term_job", "Ask a job to stop, with SIGTERM.", signalOne(syscall.SIGTERM)),
		module.Action("saltutil.kill_job", "Stop a job at once, with SIGKILL.", signalOne(syscall.SIGKILL)),
		module.Action("saltutil.term_all_jobs", "Ask every job to stop, with SIGTERM.", signalAll(syscall.SIGTERM)),
		module.Action("saltutil.kill_all_jobs", "Stop every job at once, with SIGKILL.", signalAll(syscall.SIGKILL)),
		module.Query("saltutil.refresh_pillar", "Compile the minion's pillar again.", refreshPillar),
		module.Query("saltutil.pillar_refresh", "Another name for saltutil.refresh_pillar.", refreshPillar),
		module.Query("saltutil.refresh_grains", "Compute the minion's grains again.", refreshGrains),
		module.Query("saltutil.refresh_modules", "Succeed: each job finds out afresh which functions work here.", refreshModules),
		module.Action("saltutil.clear_cache", "Remove the files that the minion has fetched.", clearCache),
		module.Query("saltutil.refresh_matchers", "Succeed: the matchers are built in.", refreshModules),
		module.Query("saltutil.refresh_beacons", "Take the beacons from the pillar again.", refreshPillar),
		module.Query("saltutil.find_cached_job", "Return a return that cache_jobs has kept.", findCachedJob),
		module.Action("saltutil.clear_job_cache", "Remove the older returns that cache_jobs has kept.", clearJobCache),
	}
	return module.Module{Functions: slices.Concat(functions, syncFunctions(), linkFunctions(), masterFunctions()), States: states()}
}

type refreshPillarArgs struct {
	Wait       bool    `arg:"wait" doc:"Accepted for Salt's sake: the pillar is fresh before the job returns."`
	Timeout    float64 `arg:"timeout" doc:"Accepted for Salt's sake."`
	CleanCache bool    `arg:"clean_cache" doc:"Accepted for Salt's sake: the master keeps no rendered pillar."`
}

func refreshPillar(ctx context.Context, env *module.Env, _ refreshPillarArgs) (bool, error) {
	env.Job.RequestRefresh()
	return true, env.ReloadPillar(ctx)
}

type refreshGrainsArgs struct {
	Pillar     bool `arg:"refresh_pillar" default:"true" doc:"Compile the pillar again too."`
	CleanCache bool `arg:"clean_pillar_cache" doc:"Accepted for Salt's sake: the master keeps no rendered pillar."`
}

func refreshGrains(ctx context.Context, env *module.Env, a refreshGrainsArgs) (bool, error) {
	env.Job.RequestRefresh()
	if err := env.ReloadGrains(ctx); err != nil || !a.Pillar {
		return true, err
	}
	return true, env.ReloadPillar(ctx)
}

type refreshModulesArgs struct {
	Async bool `arg:"async" doc:"Accepted for Salt's sake."`
}

func refreshModules(context.Context, *module.Env, refreshModulesArgs) (bool, error) { return true, nil }

func clearCache(_ context.Context, env *module.Env, w *host.Writer, _ module.NoArgs) (bool, error) {
	for _, folder := range []string{"objects", "files", "extrn_files"} {
		if err := w.RemoveAll(env.Config.CachePath(folder)); err != nil {
			return false, err
		}
	}
	return true, nil
}
