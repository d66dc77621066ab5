package master

import (
	"context"
	"errors"
	"runtime/debug"
	"time"
)

// keepHouse does what falls due with time, until ctx ends.
func (m *master) keepHouse(ctx context.Context) {
	const (
		tick        = 500 * time.Millisecond
		ticksPerRun = 120 // of the slow chores
		workerRest  = 2 * time.Second
	)
	var keysStamp, lastProblem string
	for ticks := 0; ticks == 0 || m.rest(ctx, tick); ticks++ {
		failures := []error{m.endLostSessions(), m.withdrawOffers(ctx)}
		m.bus.Sweep(nil)
		m.workers.retire(workerRest)
		slowChores := ticks%ticksPerRun == 0
		if stamp, err := m.keys.Stamp(); err == nil && (slowChores || stamp != keysStamp) {
			if err = m.dropRevoked(ctx); err == nil {
				keysStamp = stamp
			}
			failures = append(failures, err)
		}
		if slowChores {
			failures = append(failures, m.pruneJobs(), m.logins.Prune(ctx), m.store.SetSeen(m.sessions.ids(), time.Now()))
			m.newcomers.prune()
			debug.FreeOSMemory()
		}
		if err := errors.Join(failures...); err == nil {
			lastProblem = ""
		} else if err.Error() != lastProblem && ctx.Err() == nil {
			lastProblem = err.Error()
			m.log.ErrorContext(ctx, lastProblem)
		}
	}
}

// rest waits until there may be chores, and reports false if ctx ended first.
func (m *master) rest(ctx context.Context, longest time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-m.keysChanged:
	case <-time.After(longest):
	}
	return true
}

func (m *master) pruneJobs() error {
	kept := time.Duration(m.cfg.Int("keep_jobs_seconds")) * time.Second
	if m.cfg.Opts.Has("keep_jobs") { // its former name, in hours
		kept = time.Duration(m.cfg.Int("keep_jobs")) * time.Hour
	}
	if kept <= 0 {
		return nil
	}
	return m.store.Prune(time.Now().Add(-kept))
}
