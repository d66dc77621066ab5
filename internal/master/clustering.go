package master

import (
	"context"
	"errors"
	"time"

	"github.com/brine-cm/brine/internal/bus/broker"
	"github.com/brine-cm/brine/internal/config"
	"github.com/brine-cm/brine/internal/event"
	"github.com/brine-cm/brine/internal/master/cluster"
	"github.com/brine-cm/brine/internal/store"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/wire"
)

func checkCluster(cfg *config.Config) error {
	if cfg.Text("cluster_id") != "" && !store.IsShared(cfg) {
		return errors.New("the masters of a cluster share a PostgreSQL database: set store_url beside cluster_id")
	}
	return nil
}

func clusterOptions(cfg *config.Config) broker.ClusterOptions {
	return broker.ClusterOptions{Name: cfg.Text("cluster_id"), Port: cfg.Int("cluster_pool_port"), Peers: cfg.Strings("cluster_peers")}
}

func (m *master) joinCluster(ctx context.Context) error {
	if m.cfg.Text("cluster_id") == "" {
		return nil
	}
	m.cluster = cluster.New(m.log, m.bus.Broadcast, cluster.Hooks{
		Job:   m.watchers.tell,
		Event: m.events.Relay,
		KeysChanged: func() {
			select {
			case m.keysChanged <- struct{}{}:
			default:
			}
		},
	})
	own := m.events.Listen(event.Interest{
		Name:    "the other masters",
		Wants:   func(string) bool { return true },
		Limit:   10 * event.UsualLimit,
		OwnOnly: true,
	})
	go m.cluster.Run(ctx)
	go func() {
		defer own.Close()
		for next, err := own.Next(ctx); err == nil; next, err = own.Next(ctx) {
			m.cluster.Share(trimmed(next))
		}
	}()
	return m.bus.HearMasters(m.cluster.Hear)
}

// trimmed replaces, as Salt does, the large values of an event that would not fit a broadcast.
func trimmed(e wire.Event) wire.Event {
	const room, small = broker.MaxBroadcast / 2, 4 << 10 // encoding adds a third
	if len(e.Data) <= room {
		return e
	}
	data := e.Data.Dict().Copy()
	for key, item := range data.All() {
		if len(wire.Pack(item)) > small {
			data.Put(key, value.Str("VALUE_TRIMMED"))
		}
	}
	return wire.Event{Tag: e.Tag, Data: wire.Pack(data)}
}

// isMyTurn reports whether this master is the one in its cluster to do what is planned for a time.
// Each has its own timer for what comes at an interval, so the first to ask keeps the turn while it lives.
func (m *master) isMyTurn(name string, planned time.Time, interval time.Duration) bool {
	if m.cluster == nil {
		return true
	}
	granted, err := m.store.ClaimRun(name, planned, interval*9/10)
	if err != nil {
		m.log.Error("It is not done this time, since the store cannot say whether another master has done it: "+err.Error(), "what", name)
	}
	return granted
}
