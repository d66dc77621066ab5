package minion

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/brine-cm/brine/internal/backoff"
	"github.com/brine-cm/brine/internal/bus"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/version"
	"github.com/brine-cm/brine/internal/wire"
)

// deliveriesAtOnce bounds the returns that are in memory. While the master is away, the others wait on disk.
const deliveriesAtOnce = 8

func (m *minion) isReported(job wire.Job) bool { return m.master != nil && !job.Unreported }

// collect delivers what a job left in the spool or, if it left nothing, the reason.
func (m *minion) collect(ctx context.Context, job wire.Job, reason string) {
	if m.isReported(job) {
		select {
		case m.deliveries <- struct{}{}:
			defer func() { <-m.deliveries }()
		case <-ctx.Done():
			return
		}
	}
	entry, err := m.spool.Get(job.ID)
	if errors.Is(err, version.ErrLaterFormat) { // it stays, for the release that can deliver it
		m.report(ctx, job, wire.Return{Missing: "Its return waits on the minion: " + err.Error()})
		return
	}
	result := wire.Return{Missing: reason}
	if entry.Outcome != nil {
		result = entry.Outcome.Return
	} else if err != nil {
		result.Missing += ", and its record is unreadable: " + err.Error()
	}
	// Before the return, so that the operator's next command sees the change.
	if (entry.Outcome != nil && entry.Outcome.Refresh) || m.readGrainsFile() != m.facts.current.Load().grainsFile {
		m.refreshOrLog(ctx)
	}
	m.finish(ctx, job, result)
}

// finish reports a job, and then forgets it.
func (m *minion) finish(ctx context.Context, job wire.Job, result wire.Return) {
	m.counts.note(result)
	if !m.report(ctx, job, result) {
		return
	}
	if err := m.spool.Remove(job.ID); err != nil {
		m.log.ErrorContext(ctx, "A delivered job stays in the spool: "+err.Error(), "jid", job.ID)
	}
}

// report is deliver for any job. The failure of one that no master hears of goes to the log.
func (m *minion) report(ctx context.Context, job wire.Job, result wire.Return) bool {
	if m.isReported(job) {
		return m.deliver(ctx, job, result)
	}
	if result.Failed() {
		m.log.ErrorContext(ctx, fmt.Sprintf("The job %s failed: %.1000s", job.Describe().Text("fun"), value.String(result.Public().Shown())), "jid", job.ID)
	}
	return true
}

// deliver tries until the master has committed or refused the return. It reports false if ctx ended first.
func (m *minion) deliver(ctx context.Context, job wire.Job, result wire.Return) bool {
	_, err := insist(ctx, m.master, wire.Deliver, wire.Delivery{Job: job, Return: result})
	if isRefusal(err) && result.Missing == "" {
		m.log.ErrorContext(ctx, "The master refused a return: "+err.Error(), "jid", job.ID)
		return m.deliver(ctx, job, wire.Return{Missing: "The job ran, but its return was refused: " + err.Error()})
	}
	return err == nil || isRefusal(err)
}

// insist repeats a request until the master answers or refuses it, or ctx ends.
func insist[Request, Response any](ctx context.Context, master bus.Requester, method wire.Method[Request, Response], request Request) (Response, error) {
	pause := backoff.Pause{Shortest: time.Second, Longest: 10 * time.Second}
	for {
		response, err := bus.Call(ctx, master, method, request)
		if err == nil || isRefusal(err) || pause.Wait(ctx) != nil {
			return response, err
		}
	}
}

func isRefusal(err error) bool {
	refusal, isAnswer := errors.AsType[*bus.RemoteError](err)
	return isAnswer && !refusal.Temporary
}
