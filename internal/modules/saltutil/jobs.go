package saltutil

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"syscall"
	"time"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/match"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/spool"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/wire"
)

// otherJobs returns the running jobs but the caller's own.
func otherJobs(env *module.Env) ([]spool.Entry, error) {
	jobs := spool.Of(env.Config)
	ids, err := jobs.IDs()
	var entries []spool.Entry
	for _, id := range ids {
		// One that cannot be read has just ended.
		if entry, err := jobs.Get(id); err == nil && entry.Running && entry.PID > 0 && string(id) != env.Job.ID {
			entries = append(entries, entry)
		}
	}
	return entries, err
}

func describe(entry spool.Entry) *value.Dict {
	job := entry.Job.Describe()
	job.Update(value.DictOf("pid", entry.PID, "ret", ""))
	return job
}

func running(ctx context.Context, env *module.Env, _ module.NoArgs) (*value.List, error) {
	return isRunning(ctx, env, functionArgs{"*"})
}

type functionArgs struct {
	Pattern string `arg:"fun,required" doc:"A function's name, or a glob."`
}

func isRunning(_ context.Context, env *module.Env, a functionArgs) (*value.List, error) {
	entries, err := otherJobs(env)
	found := value.NewList()
	for _, entry := range entries {
		if slices.ContainsFunc(entry.Job.Calls, func(call wire.Call) bool { return match.Glob(a.Pattern, call.Function) }) {
			found.Append(describe(entry))
		}
	}
	return found, err
}

type jobArgs struct {
	ID string `arg:"jid,required" doc:"The job's id."`
}

func (a jobArgs) find(env *module.Env) (*spool.Entry, error) {
	entries, err := otherJobs(env)
	if i := slices.IndexFunc(entries, func(entry spool.Entry) bool { return string(entry.Job.ID) == a.ID }); i >= 0 {
		return &entries[i], nil
	}
	return nil, err
}

func findJob(_ context.Context, env *module.Env, a jobArgs) (*value.Dict, error) {
	entry, err := a.find(env)
	if entry == nil {
		return value.NewDict(), err
	}
	return describe(*entry), nil
}

type signalArgs struct {
	jobArgs
	Signal int `arg:"sig,required" doc:"The signal's number."`
}

func signalJob(_ context.Context, env *module.Env, _ *host.Writer, a signalArgs) (string, error) {
	entry, err := a.find(env)
	if entry == nil {
		return "", err
	}
	return signal(*entry, syscall.Signal(a.Signal))
}

// signal reaches the job's process group, so that its commands stop with it.
func signal(entry spool.Entry, sig syscall.Signal) (string, error) {
	if err := syscall.Kill(-entry.PID, sig); err != nil {
		return "", fmt.Errorf("signal the job %s: %w", entry.Job.ID, err)
	}
	return fmt.Sprintf("Signal %d sent to job %s at pid %d", sig, entry.Job.ID, entry.PID), nil
}

func signalOne(sig syscall.Signal) func(context.Context, *module.Env, *host.Writer, jobArgs) (string, error) {
	return func(ctx context.Context, env *module.Env, w *host.Writer, a jobArgs) (string, error) {
		return signalJob(ctx, env, w, signalArgs{a, int(sig)})
	}
}

func signalAll(sig syscall.Signal) func(context.Context, *module.Env, *host.Writer, module.NoArgs) ([]string, error) {
	return func(_ context.Context, env *module.Env, _ *host.Writer, _ module.NoArgs) ([]string, error) {
		entries, err := otherJobs(env)
		reports := make([]string, len(entries))
		for i := 0; i < len(entries) && err == nil; i++ {
			reports[i], err = signal(entries[i], sig)
		}
		return reports, err
	}
}

func findCachedJob(_ context.Context, env *module.Env, a jobArgs) (value.Value, error) {
	id, err := wire.ParseJobID(a.ID)
	if err != nil {
		return nil, err
	}
	kept := spool.KeptOf(env.Config)
	switch found, err := kept.Get(id); {
	case !errors.Is(err, fs.ErrNotExist):
		return found, err
	case env.Config.Bool("cache_jobs"):
		return value.Str(fmt.Sprintf("Local jobs cache directory %s/%s not found", kept, id)), nil
	}
	return value.Str("Local jobs cache directory not found; you may need to enable cache_jobs on this minion"), nil
}

type ageArgs struct {
	Hours float64 `arg:"hours" default:"24" doc:"Keep those that are younger than this."`
}

func clearJobCache(_ context.Context, env *module.Env, _ *host.Writer, a ageArgs) (bool, error) {
	return true, spool.KeptOf(env.Config).Prune(time.Now().Add(-module.Seconds(a.Hours * time.Hour.Seconds())))
}
