// Package master is the daemon that serves a fleet. Minions reach it over the bus,
// and commands over the control socket.
package master

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
	"sync"
	"time"

	"github.com/brine-cm/brine/internal/api/auth"
	"github.com/brine-cm/brine/internal/bus/broker"
	"github.com/brine-cm/brine/internal/config"
	"github.com/brine-cm/brine/internal/control"
	"github.com/brine-cm/brine/internal/event"
	"github.com/brine-cm/brine/internal/fileserver"
	"github.com/brine-cm/brine/internal/keys"
	"github.com/brine-cm/brine/internal/master/cluster"
	"github.com/brine-cm/brine/internal/master/fileservice"
	"github.com/brine-cm/brine/internal/metrics"
	"github.com/brine-cm/brine/internal/reactor"
	"github.com/brine-cm/brine/internal/store"
)

type master struct {
	cfg     *config.Config
	log     *slog.Logger
	keys    keys.Ring
	store   *store.Store
	workers workers
	events  *event.Bus
	reactor *reactor.Reactor
	stock   *stock
	files   *fileservice.Service
	logins  *auth.Service
	started time.Time

	bus      *broker.Broker
	cluster  *cluster.Cluster // nil for a master by itself
	busIsSet chan struct{}    // closed once those are set; handlers may run before that

	lifetime context.Context // of what a command starts and does not wait for
	tasks    sync.WaitGroup

	keysChanged chan struct{} // another master says so
	admitting   sync.Mutex
	sessions    sessions
	watchers    watchers
	counts      counts
}

// Run serves until ctx ends.
func Run(ctx context.Context, cfg *config.Config, log *slog.Logger) (err error) {
	m := &master{
		cfg: cfg, log: log, workers: newWorkers(cfg), events: event.NewBus(log),
		started: time.Now(), lifetime: ctx, busIsSet: make(chan struct{}), keysChanged: make(chan struct{}, 1),
	}
	key, err := keys.LoadIdentity(cfg.Text("pki_dir"), "master", cfg.Int("keysize"))
	if err != nil {
		return err
	}
	files, err := fileserver.New(cfg, log)
	if err = errors.Join(err, keys.Folder(cfg.Text("pki_dir")).Prepare(), checkCluster(cfg)); err != nil {
		return err
	}
	m.files = fileservice.New(files)
	if m.store, err = store.OpenFor(ctx, cfg); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, m.store.Close()) }()
	m.keys, m.logins = m.inventory().Keys(ctx), auth.New(cfg, log, m.store)
	if m.reactor, err = reactor.New(cfg, log, m.events, reactorHost{m}); err != nil {
		return err
	}
	// Other accounts may connect only if publisher_acl or external_auth grants any of them something.
	listener, err := control.OpenSocket(ctx, control.SocketPath(cfg), cfg.Bool("publisher_acl") || cfg.Bool("external_auth"))
	if err != nil {
		return fmt.Errorf("listen in sock_dir: %w", err)
	}
	defer listener.Close()
	options := broker.Options{
		Host:     cfg.Text("interface"),
		Port:     cfg.Int("ret_port"),
		Key:      key,
		Log:      log,
		Admit:    m.admit,
		Handlers: m.handlers(),
		Cluster:  clusterOptions(cfg),
	}
	if options.Signature, err = keys.MasterSignature(cfg, &key.PublicKey); err != nil {
		return err
	}
	if err := m.serveStock(ctx, key, &options); err != nil {
		return err
	}
	if m.bus, err = broker.Start(ctx, options); err != nil {
		return err
	}
	defer m.workers.retire(0)
	defer m.bus.Stop()
	err = errors.Join(m.joinCluster(ctx), metrics.Start(ctx, cfg, log, m))
	close(m.busIsSet)
	if err != nil {
		return err
	}
	log.InfoContext(ctx, fmt.Sprintf("The master is listening on port %d", m.bus.Port))
	m.startAutomation(ctx)
	m.tasks.Go(func() { control.Serve(ctx, listener, log, m.obey) })
	control.AnnounceReady(ctx)
	m.keepHouse(ctx)
	m.tasks.Wait()
	return m.store.SetSeen(m.sessions.ids(), time.Now())
}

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
