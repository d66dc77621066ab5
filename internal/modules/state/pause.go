package state

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"time"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/state/runlock"
	"github.com/brine-cm/brine/internal/value"
)

// everyState, in place of an ID, pauses whichever state comes next.
const everyState = "__all__"

// pauses is the file through which another process holds up a run. It maps IDs
// to {"duration": seconds}, {"kill": true} or {}.
type pauses struct {
	env  *module.Env
	path string
}

func pausesOf(env *module.Env, jobID string) pauses {
	return pauses{env, env.Config.CachePath("state_pause", url.PathEscape(jobID)+".json")}
}

// proceed waits while the chunk is paused, and reports whether the run may go on.
func (p pauses) proceed(ctx context.Context, chunk *module.Chunk) bool {
	const pollInterval = 200 * time.Millisecond
	for since := time.Now(); p.env.Host.Exists(p.path); {
		record, err := readRecord(p.env.Host, p.path)
		if err != nil {
			p.env.Log.ErrorContext(ctx, err.Error())
		}
		entry := cmp.Or(record.Dict(chunk.ID), record.Dict(everyState))
		seconds, limited := value.AsFloat(entry.Get("duration"))
		if entry == nil || (limited && time.Since(since) > module.Seconds(seconds)) {
			break
		}
		if entry.Has("kill") || module.Sleep(ctx, pollInterval) != nil {
			return false
		}
	}
	return true
}

type jobArgs struct {
	JobID   string `arg:"jid,required" doc:"The run's job id."`
	StateID string `arg:"state_id" default:"__all__" doc:"The ID of the state."`
}

type pauseArgs struct {
	jobArgs
	Duration int `arg:"duration" doc:"Go on after this many seconds."`
}

func pause(_ context.Context, env *module.Env, w *host.Writer, a pauseArgs) (value.Value, error) {
	return value.None, editRecord(w, pausesOf(env, a.JobID).path, func(record *value.Dict) {
		if entry := record.Child(a.StateID); a.Duration > 0 {
			entry.Set("duration", value.Int(a.Duration))
		}
	})
}

func softKill(_ context.Context, env *module.Env, w *host.Writer, a jobArgs) (value.Value, error) {
	return value.None, editRecord(w, pausesOf(env, a.JobID).path, func(record *value.Dict) { record.Child(a.StateID).Set("kill", value.True) })
}

func resume(_ context.Context, env *module.Env, w *host.Writer, a jobArgs) (value.Value, error) {
	return value.None, editRecord(w, pausesOf(env, a.JobID).path, func(record *value.Dict) {
		record.Delete(a.StateID)
		if a.StateID == everyState {
			record.Clear()
		}
	})
}

type getPausesArgs struct {
	JobIDs []string `arg:"jid" doc:"Only these jobs."`
}

func getPauses(_ context.Context, env *module.Env, a getPausesArgs) (*value.Dict, error) {
	runs, err := runlock.Running(ticketDir(env))
	byJob := value.NewDict()
	for _, run := range runs {
		record, err := readRecord(env.Host, pausesOf(env, run.JobID).path)
		if err != nil {
			return nil, err
		}
		if slices.Contains(a.JobIDs, run.JobID) || (len(a.JobIDs) == 0 && record.Len() > 0) {
			byJob.Set(run.JobID, record)
		}
	}
	return byJob, err
}
