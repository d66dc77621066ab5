package state

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/python"
	"github.com/brine-cm/brine/internal/secret"
	"github.com/brine-cm/brine/internal/state/engine"
	"github.com/brine-cm/brine/internal/state/runlock"
	"github.com/brine-cm/brine/internal/value"
)

// run is one use of the engine.
type run struct {
	function string // for a run that finds this one under way
	scopeArgs
	compile func(context.Context, *module.Env) ([]*module.Chunk, error)
	only    func(*module.Chunk) bool
	terse   bool
	sync    []string // the kinds of plug-ins to sync first, or "all"
}

// noStatesError is a highstate with nothing in it, which Salt reports as one failed state.
type noStatesError struct{ reason string }

func (e noStatesError) Error() string { return e.reason }

func (r run) apply(ctx context.Context, outer *module.Env, w *host.Writer) (value.Value, error) {
	ctx, release, refusal, err := r.takeTurn(ctx, outer)
	if err != nil {
		return nil, err
	}
	defer release()
	if len(refusal) > 0 {
		outer.Job.SetRetcode(retcodeCompile)
		return value.Of(refusal), nil
	}
	if err := r.syncPlugins(ctx, outer, w); err != nil {
		return nil, err
	}
	return r.within(ctx, outer, func(env *module.Env) (any, error) {
		chunks, err := r.compile(ctx, env)
		if empty, ok := errors.AsType[noStatesError](err); ok {
			return noStates(empty.reason), nil
		} else if err != nil {
			return nil, err
		}
		options := engine.Options{DryRun: env.Config.Bool("test"), Mock: r.Mock, Only: r.only, Proceed: reportProgress(env, len(chunks))}
		results := engine.Run(ctx, env, w, chunks, options)
		if ctx.Err() != nil {
			env.Log.ErrorContext(ctx, fmt.Sprintf("The run was interrupted after %d of %d states", len(results), len(chunks)))
		}
		if r.terse || env.Option("state_data") == value.Str("terse") {
			results = results.Eventful()
		}
		return results, nil
	})
}

// reportProgress returns the engine's hook for the start of a state.
func reportProgress(env *module.Env, total int) func(context.Context, *module.Chunk) bool {
	pauses, begun := pausesOf(env, env.Job.ID), 0
	return func(ctx context.Context, chunk *module.Chunk) bool {
		if env.Job.OnProgress != nil {
			env.Job.OnProgress(min(begun, total), total, secret.Mask(module.RedactURLs(chunk.ID)))
		}
		begun++
		return pauses.proceed(ctx, chunk)
	}
}

// syncPlugins comes before the pillar, which may depend on the grains that it brings.
func (r run) syncPlugins(ctx context.Context, env *module.Env, w *host.Writer) error {
	kinds := []python.Kind{python.Utils, python.Modules, python.States, python.Returners, python.SDB, python.Beacons, python.Grains}
	if all := slices.Contains(r.sync, "all") && env.Config.Bool("autoload_dynamic_modules"); !all {
		kinds = slices.DeleteFunc(kinds, func(kind python.Kind) bool { return !slices.Contains(r.sync, string(kind)) })
	}
	saltenvs, changed := []string{r.Saltenv}, false
	if r.Saltenv == "" && len(kinds) > 0 {
		saltenvs = python.Saltenvs(ctx, env)
	}
	for _, kind := range kinds {
		names, err := python.Sync(ctx, env, env.Upstream, w, kind, saltenvs)
		if err != nil {
			return err
		}
		changed = changed || len(names) > 0
	}
	if !changed {
		return nil
	}
	env.Job.RequestRefresh()
	env.PillarIsKept = true
	return env.ReloadGrains(ctx)
}

func noStates(reason string) engine.Results {
	chunk := &module.Chunk{Module: "no", ID: "states", Function: "None", Data: value.DictOf("name", "states")}
	outcome := module.Outcome{Result: module.Failed, Name: value.Str("No States"), Comment: reason}
	return engine.Results{{Chunk: chunk, Outcome: outcome}}
}

// holdingTicket marks the context of a run, so that a run that one of its states starts does not wait for it.
type holdingTicket struct{}

func ticketDir(env *module.Env) string { return env.Config.CachePath("state_runs") }

// takeTurn waits for other runs as the arguments ask, or returns why it will not.
func (r run) takeTurn(ctx context.Context, env *module.Env) (_ context.Context, release func(), refusal []string, err error) {
	if ctx.Value(holdingTicket{}) != nil {
		return ctx, func() {}, nil, nil
	}
	ticket, err := runlock.Take(ticketDir(env), runlock.Run{Function: r.function, JobID: env.Job.ID, PID: os.Getpid(), Started: time.Now()})
	if err != nil {
		return nil, nil, nil, fmt.Errorf("lock the state run: %w; without root, set root_dir or cachedir to a folder of your own", err)
	}
	queue := r.Queue
	if value.IsNone(queue) {
		queue = env.Option("state_queue")
	}
	longest, limited := queue.(value.Int)
	switch {
	case len(ticket.Ahead) == 0:
	case queue == value.True || (limited && (longest == 0 || len(ticket.Ahead) < int(longest))):
		if err := ticket.Wait(ctx); err != nil {
			ticket.Release()
			return nil, nil, nil, err
		}
	case !r.Concurrent:
		refusal = describe(ticket.Ahead)
	}
	return context.WithValue(ctx, holdingTicket{}, true), ticket.Release, refusal, nil
}

func describe(runs []runlock.Run) []string {
	lines := make([]string, len(runs))
	for i, run := range runs {
		lines[i] = run.String()
	}
	return lines
}

type runningArgs struct {
	Concurrent bool `arg:"concurrent" doc:"Answer for a run that may overlap others: with nothing."`
}

func running(_ context.Context, env *module.Env, a runningArgs) ([]string, error) {
	if a.Concurrent {
		return nil, nil
	}
	runs, err := runlock.Running(ticketDir(env))
	var others []runlock.Run
	for _, run := range runs {
		if run.PID != os.Getpid() {
			others = append(others, run)
		}
	}
	return describe(others), err
}
