// Package reactor answers events by rendering files that say what to run.
//
// Events are rendered one at a time, in order. What they ask for runs concurrently, and
// long reactions have workers of their own, so that they hold up no job for minions.
package reactor

import (
	"context"
	"fmt"
	"log/slog"
	"sync/atomic"

	"github.com/brine-cm/brine/internal/config"
	"github.com/brine-cm/brine/internal/event"
	"github.com/brine-cm/brine/internal/value"
)

// FailureTag is the event for a reaction that failed. Its data has "event", "file", "reaction" and "error".
const FailureTag = "salt/reactor/error"

// User is who the runners of reactions run as. Their events cause no further reactions.
const User = "Reactor"

const (
	publishers   = 256 // how many jobs are sent at once; they share the store's commits
	largestBatch = 128 // of the waiting events that are rendered in one turn
)

// Daemon is what a reactor needs of the master or minion that it is part of.
type Daemon interface {
	// Render is the package's [Render], wherever the daemon runs templates.
	Render(ctx context.Context, tasks []Task) []Response
	// React returns once a job for minions is sent, or any other reaction has ended.
	React(ctx context.Context, reaction Reaction) error
}

// Reactor is a daemon's rules, and the queue of the events that they match.
type Reactor struct {
	daemon  Daemon
	bus     *event.Bus
	log     *slog.Logger
	rules   atomic.Pointer[rules]
	events  *event.Listener
	workers int
}

// New returns a reactor that queues events from now on, up to reactor_worker_hwm.
func New(cfg *config.Config, log *slog.Logger, bus *event.Bus, daemon Daemon) (*Reactor, error) {
	all, err := readRules(cfg)
	if err != nil {
		return nil, err
	}
	r := &Reactor{daemon: daemon, bus: bus, log: log, workers: max(cfg.Int("reactor_worker_threads"), 1)}
	r.rules.Store(&all)
	r.events = bus.Listen(event.Interest{
		Name:     "the reactor (reactor_worker_hwm)",
		Wants:    func(tag string) bool { return len(r.rules.Load().filesFor(tag)) > 0 },
		Limit:    max(cfg.Int("reactor_worker_hwm"), 1),
		Lossless: true,
		OwnOnly:  true,
	})
	return r, nil
}

// Backlog returns how many events wait.
func (r *Reactor) Backlog() int { return r.events.Len() }

// Run reacts until ctx ends.
func (r *Reactor) Run(ctx context.Context) {
	defer r.events.Close()
	quick := newLane(publishers, publishers)
	long := newLane(r.workers, r.events.Limit)
	defer quick.wait()
	defer long.wait()
	for tasks := r.next(ctx); ctx.Err() == nil; {
		responses := r.daemon.Render(ctx, tasks)
		for i, response := range responses {
			r.react(ctx, tasks[i].Event.Tag, response, quick, long)
		}
		if tasks = tasks[len(responses):]; len(tasks) == 0 {
			tasks = r.next(ctx)
		}
	}
}

// next waits for events that have files to render, or until ctx ends.
func (r *Reactor) next(ctx context.Context) (tasks []Task) {
	for len(tasks) == 0 && ctx.Err() == nil {
		events, _ := r.events.NextBatch(ctx, largestBatch) // it fails only when ctx ends
		for _, e := range events {
			if files := r.rules.Load().filesFor(e.Tag); len(files) > 0 && e.Data.Dict().Text("user") != User {
				tasks = append(tasks, Task{files, e})
			}
		}
	}
	return tasks
}

func (r *Reactor) react(ctx context.Context, tag string, response Response, quick, long *lane) {
	for _, failure := range response.Failures {
		r.report(ctx, tag, failure)
	}
	for _, reaction := range response.Reactions {
		lane := long
		if reaction.Kind == Local {
			lane = quick
		}
		lane.add(ctx, func() {
			if err := r.daemon.React(ctx, reaction); err != nil {
				r.report(ctx, tag, Failure{reaction.File, reaction.ID, err.Error(), err})
			}
		})
	}
}

func (r *Reactor) report(ctx context.Context, tag string, f Failure) {
	r.log.ErrorContext(ctx, fmt.Sprintf("A reaction to %s in %s failed: %s", tag, f.File, f.Error), "reaction", f.ID)
	if tag != FailureTag {
		r.bus.Fire(FailureTag, value.DictOf("event", tag, "file", f.File, "reaction", f.ID, "error", f.Error))
	}
}
