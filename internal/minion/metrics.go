package minion

import (
	"context"
	"errors"
	"sync/atomic"

	"github.com/brine-cm/brine/internal/metrics"
	"github.com/brine-cm/brine/internal/wire"
)

type counts struct {
	isListening  atomic.Bool
	jobs, failed atomic.Int64
}

func (c *counts) note(result wire.Return) {
	c.jobs.Add(1)
	if result.Failed() {
		c.failed.Add(1)
	}
}

// Health implements [metrics.Daemon].
func (m *minion) Health(context.Context) error {
	if m.master != nil && !m.counts.isListening.Load() {
		return errors.New("it is not connected to a master")
	}
	return nil
}

// Samples implements [metrics.Daemon].
func (m *minion) Samples() []metrics.Sample {
	m.mu.Lock()
	defer m.mu.Unlock()
	return []metrics.Sample{
		metrics.Gauge("brine_minion_jobs_held", "Jobs that are running, or whose returns wait for a master.", len(m.holding)),
		metrics.Counter("brine_minion_jobs_total", "Jobs that have ended, pings aside.", &m.counts.jobs),
		metrics.Counter("brine_minion_jobs_failed_total", "Those of them that failed.", &m.counts.failed),
	}
}
