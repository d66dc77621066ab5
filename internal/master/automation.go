package master

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/brine-cm/brine/internal/config"
	"github.com/brine-cm/brine/internal/control"
	"github.com/brine-cm/brine/internal/event"
	"github.com/brine-cm/brine/internal/master/acl"
	"github.com/brine-cm/brine/internal/master/pool"
	"github.com/brine-cm/brine/internal/match"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/reactor"
	"github.com/brine-cm/brine/internal/schedule"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/wire"
)

// workers has a pool for each kind of work, so that a flood of one holds up no other.
type workers struct{ pillar, reactions, runners, returners *pool.Pool }

func newWorkers(cfg *config.Config) workers {
	const otherRunners = 32 // a reaction's orchestration may wait for a minion that waits for a runner
	return workers{
		pillar:    pool.New(cfg, cfg.Int("worker_threads")),
		reactions: pool.New(cfg, 1),
		runners:   pool.New(cfg, cfg.Int("reactor_worker_threads")+otherRunners),
		returners: pool.New(cfg, 1),
	}
}

func (w workers) retire(idleFor time.Duration) {
	for _, p := range []*pool.Pool{w.pillar, w.reactions, w.runners, w.returners} {
		p.Retire(idleFor)
	}
}

// startAutomation starts what the master does by itself.
func (m *master) startAutomation(ctx context.Context) {
	m.tasks.Go(func() { m.reactor.Run(ctx) })
	m.startEventReturn(ctx)
	scheduler := schedule.New(m.log, func(entry schedule.Entry, done func()) {
		defer done()
		if !m.isMyTurn("schedule/"+entry.Name, entry.Planned, entry.Interval) {
			return
		}
		task := pool.RunnerTask{Call: wire.RunnerCall{Call: wire.NewCall(entry.Function, entry.Call())}, Job: entry.Job()}
		task.Job.User = "scheduler"
		m.logFailure(task, m.workers.runners.Run(ctx, task))
	})
	scheduler.Set(m.cfg.Dict("schedule"), nil)
	m.tasks.Go(func() { scheduler.Run(ctx) })
	if m.cfg.Bool("presence_events") {
		m.tasks.Go(func() { m.announcePresence(ctx) })
	}
}

// logFailure is for a runner that nobody waits for.
func (m *master) logFailure(task pool.RunnerTask, result wire.RunnerResult) {
	if err := failureOf(task.Call, result); err != nil && m.lifetime.Err() == nil {
		m.log.Error(err.Error(), "jid", task.Job.ID, "user", task.Job.User)
	}
}

func failureOf(call wire.RunnerCall, result wire.RunnerResult) error {
	if result.Retcode == 0 {
		return nil
	}
	return fmt.Errorf("%s failed, in the job %s: %s", call.Function, result.JobID, strings.Join(result.Problems, "; "))
}

// reactorHost is the master as its reactor sees it.
type reactorHost struct{ *master }

func (h reactorHost) Render(ctx context.Context, tasks []reactor.Task) []reactor.Response {
	return h.workers.reactions.Render(ctx, tasks)
}

func (h reactorHost) React(ctx context.Context, reaction reactor.Reaction) error {
	if reaction.Kind == reactor.Local {
		request := control.Request{Job: reaction.Job, Delimiter: reaction.Delimiter, Patience: control.Patience(h.cfg)}
		answer, err := h.publish(ctx, acl.User{Name: h.cfg.Text("user"), Privileged: true}, request)
		if err == nil && answer.JobID == "" {
			err = control.ErrNoMatch
		}
		return err
	}
	call := wire.RunnerCall{Call: reaction.Job.Calls[0], Wheel: reaction.Kind == reactor.Wheel}
	if reaction.Kind == reactor.Caller {
		args, err := call.Args()
		if err != nil {
			return err
		}
		call.Call = wire.NewCall("salt.cmd", module.Args{Positional: slices.Insert(args.Positional, 0, value.Value(value.Str(call.Function))), Keywords: args.Keywords})
	}
	return failureOf(call, h.workers.runners.Run(ctx, pool.RunnerTask{Call: call, Job: wire.Job{ID: wire.NewJobID(), User: reactor.User}}))
}

// startEventReturn gives events to the returners of event_return, all that have gathered at once.
func (m *master) startEventReturn(ctx context.Context) {
	const largestBatch = 500
	if !m.cfg.Bool("event_return") {
		return
	}
	wanted := m.cfg.Strings("event_return_whitelist")
	barred := m.cfg.Strings("event_return_blacklist")
	listener := m.events.Listen(event.Interest{Name: "event_return", Limit: event.UsualLimit, OwnOnly: true, Wants: func(tag string) bool {
		matches := func(glob string) bool { return match.Glob(glob, tag) }
		return (len(wanted) == 0 || slices.ContainsFunc(wanted, matches)) && !slices.ContainsFunc(barred, matches)
	}})
	m.tasks.Go(func() {
		defer listener.Close()
		for {
			batch, err := listener.NextBatch(ctx, largestBatch)
			if err != nil {
				return
			}
			// Those in hand are still written when the master stops.
			if err := m.workers.returners.ReturnEvents(context.WithoutCancel(ctx), batch); err != nil {
				m.log.ErrorContext(ctx, fmt.Sprintf("%d events were not stored: %v", len(batch), err))
			}
		}
	})
}
