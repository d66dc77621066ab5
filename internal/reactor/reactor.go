// Package reactor answers events by rendering files that say what to run.
//
// Events are rendered one at a time, in order. What different events ask for runs concurrently,
// and long reactions have workers of their own, so that they hold up no job for minions.
package reactor

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"slices"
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
				tasks = append(tasks, Task{Files: files, Event: e})
			}
		}
	}
	return tasks
}

// react sends an event's jobs one after another, and runs its caller reactions so too. Runners and wheel functions wait for nothing.
func (r *Reactor) react(ctx context.Context, tag string, response Response, quick, long *lane) {
	for _, failure := range response.Failures {
		r.report(ctx, tag, failure)
	}
	reactions := r.withoutReplaced(ctx, tag, response.Reactions)
	slices.SortStableFunc(reactions, compareReactions)
	byKind := map[Kind][]Reaction{}
	for _, reaction := range reactions {
		byKind[reaction.Kind] = append(byKind[reaction.Kind], reaction)
	}
	r.runInTurn(ctx, quick, tag, byKind[Local]...)
	r.runInTurn(ctx, long, tag, byKind[Caller]...)
	for _, reaction := range reactions {
		if reaction.Kind == Runner || reaction.Kind == Wheel {
			r.runInTurn(ctx, long, tag, reaction)
		}
	}
}

// withoutReplaced keeps, of each ID, only what the last file gave it. So a file that two rules name reacts once.
func (r *Reactor) withoutReplaced(ctx context.Context, tag string, reactions []Reaction) (kept []Reaction) {
	type declaration struct {
		id       string
		kind     Kind
		function string
	}
	lastFile := map[string]string{}
	isKept := map[declaration]bool{}
	for _, reaction := range slices.Backward(reactions) {
		lastFile[reaction.ID] = cmp.Or(lastFile[reaction.ID], reaction.File)
		key := declaration{id: reaction.ID, kind: reaction.Kind, function: reaction.Function()}
		if winner := lastFile[reaction.ID]; winner != reaction.File {
			r.log.WarnContext(ctx, fmt.Sprintf("The reaction '%s' to %s in %s does not run: %s has the same ID", reaction.ID, tag, reaction.File, winner))
		} else if !isKept[key] {
			isKept[key] = true
			kept = append(kept, reaction)
		}
	}
	return kept
}

func (r *Reactor) runInTurn(ctx context.Context, l *lane, tag string, reactions ...Reaction) {
	if len(reactions) == 0 {
		return
	}
	l.add(ctx, func() {
		for _, reaction := range reactions {
			if err := r.daemon.React(ctx, reaction); err != nil {
				r.report(ctx, tag, Failure{File: reaction.File, ID: reaction.ID, Error: err.Error(), Cause: err})
			}
		}
	})
}

func (r *Reactor) report(ctx context.Context, tag string, f Failure) {
	r.log.ErrorContext(ctx, fmt.Sprintf("A reaction to %s in %s failed: %s", tag, f.File, f.Error), "reaction", f.ID)
	if tag != FailureTag {
		r.bus.Fire(FailureTag, value.DictOf("event", tag, "file", f.File, "reaction", f.ID, "error", f.Error))
	}
}
