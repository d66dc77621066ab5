package master

import (
	"context"
	"sync/atomic"

	"github.com/brine-cm/brine/internal/metrics"
)

type counts struct{ jobs, returns, pillars, events atomic.Int64 }

// Health implements [metrics.Daemon].
func (m *master) Health(ctx context.Context) error { return m.store.Ping(ctx) }

// Samples implements [metrics.Daemon].
func (m *master) Samples() []metrics.Sample {
	return []metrics.Sample{
		metrics.Gauge("brine_master_minions_connected", "Minions that listen to this master.", m.sessions.count()),
		metrics.Gauge("brine_master_cluster_peers", "Other masters that it hears.", m.cluster.Others()),
		metrics.Gauge("brine_master_reactor_backlog", "Events that wait for the reactor.", m.reactor.Backlog()),
		metrics.Counter("brine_master_jobs_total", "Jobs that it has sent.", &m.counts.jobs),
		metrics.Counter("brine_master_returns_total", "Returns that it has committed.", &m.counts.returns),
		metrics.Counter("brine_master_pillars_total", "Requests for pillar.", &m.counts.pillars),
		metrics.Counter("brine_master_minion_events_total", "Events that minions have sent it.", &m.counts.events),
	}
}
