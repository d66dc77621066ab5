// Package reactor answers events by rendering files that say what to run.
//
// Events are rendered one at a time, in order. What they ask for runs concurrently, and
// long reactions have workers of their own, so that they hold up no job for minions.
package reactor

import (
	"context"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"

	"github.com/brine-cm/brine/internal/config"
	"github.com/brine-cm/brine/internal/event"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/wire"
)

// FailureTag is the event for a reaction that failed. Its data has "event", "file", "reaction" and "error".
const FailureTag = "salt/reactor/error"

// User is who the runners of reactions run as. Their events cause no further reactions.
const User = "Reactor"

// publishers is how many jobs are sent at once. They share the store's commits.
const publishers = 64

// Daemon is what a reactor needs of the master or minion that it is part of.
type Daemon interface {
	// Render is the package's [Render], wherever the daemon runs templates.
	Render(ctx context.Context, files []string, event wire.Event) Response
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
	quick, long := newLane(publishers, publishers), newLane(r.workers, r.events.Limit)
	defer quick.wait()
	defer long.wait()
	for {
		next, err := r.events.Next(ctx)
		if err != nil || ctx.Err() != nil {
			return
		}
		for _, reaction := range r.render(ctx, next) {
			lane := long
			if reaction.Kind == Local {
				lane = quick
			}
			lane.add(ctx, func() {
				if err := r.daemon.React(ctx, reaction); err != nil {
					r.report(ctx, next.Tag, Failure{reaction.File, reaction.ID, err.Error()})
				}
			})
		}
	}
}

func (r *Reactor) render(ctx context.Context, e wire.Event) []Reaction {
	files := r.rules.Load().filesFor(e.Tag)
	if len(files) == 0 || e.Data.Dict().Text("user") == User {
		return nil
	}
	response := r.daemon.Render(ctx, files, e)
	for _, failure := range response.Failures {
		r.report(ctx, e.Tag, failure)
	}
	return response.Reactions
}

func (r *Reactor) report(ctx context.Context, tag string, f Failure) {
	r.log.ErrorContext(ctx, fmt.Sprintf("A reaction to %s in %s failed: %s", tag, f.File, f.Error), "reaction", f.ID)
	if tag != FailureTag {
		r.bus.Fire(FailureTag, value.DictOf("event", tag, "file", f.File, "reaction", f.ID, "error", f.Error))
	}
}

// lane runs tasks in the order that they came, some at a time. It has goroutines only while it has work.
type lane struct {
	places  chan struct{} // one for each task that waits or runs
	workers sync.WaitGroup

	mu      sync.Mutex
	waiting []func()
	free    int
}

func newLane(workers, backlog int) *lane {
	return &lane{places: make(chan struct{}, workers+backlog), free: workers}
}

// add waits while the backlog is full.
func (l *lane) add(ctx context.Context, task func()) {
	select {
	case l.places <- struct{}{}:
	case <-ctx.Done():
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.waiting = append(l.waiting, task); l.free > 0 {
		l.free--
		l.workers.Go(l.work)
	}
}

func (l *lane) work() {
	for task := l.take(); task != nil; task = l.take() {
		task()
		<-l.places
	}
}

// take returns nil to a worker that is no longer needed.
func (l *lane) take() (task func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.waiting) == 0 {
		l.free++
		return nil
	}
	task, l.waiting[0], l.waiting = l.waiting[0], nil, l.waiting[1:]
	return task
}

func (l *lane) wait() { l.workers.Wait() }
