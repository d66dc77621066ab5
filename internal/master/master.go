// Package master is the daemon that serves a fleet. Minions reach it over the bus,
// and commands over the control socket.
package master

import (
	"context"
	"crypto/rsa"
	"errors"
	"fmt"
	"log/slog"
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
	newcomers   newcomers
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
	return m.serve(ctx, key)
}

// serve answers commands and minions, until ctx ends.
func (m *master) serve(ctx context.Context, key *rsa.PrivateKey) error {
	// Other accounts may connect only if publisher_acl or external_auth grants any of them something.
	listener, err := control.OpenSocket(ctx, control.SocketPath(m.cfg), m.cfg.Bool("publisher_acl") || m.cfg.Bool("external_auth"))
	if err != nil {
		return fmt.Errorf("listen in sock_dir: %w", err)
	}
	defer listener.Close()
	if m.bus, err = m.startBus(ctx, key); err != nil {
		return err
	}
	defer m.workers.retire(0)
	defer m.bus.Stop()
	err = errors.Join(m.joinCluster(ctx), metrics.Start(ctx, m.cfg, m.log, m))
	close(m.busIsSet)
	if err != nil {
		return err
	}
	m.log.InfoContext(ctx, fmt.Sprintf("The master is listening on port %d", m.bus.Port))
	m.startAutomation(ctx)
	m.tasks.Go(func() { control.Serve(ctx, listener, m.log, m.obey) })
	control.AnnounceReady(ctx)
	m.keepHouse(ctx)
	m.tasks.Wait()
	return m.store.SetSeen(m.sessions.ids(), time.Now())
}

func (m *master) startBus(ctx context.Context, key *rsa.PrivateKey) (_ *broker.Broker, err error) {
	options := broker.Options{
		Host:     m.cfg.Text("interface"),
		Port:     m.cfg.Int("ret_port"),
		Key:      key,
		Log:      m.log,
		Admit:    m.admit,
		Handlers: m.handlers(),
		Cluster:  clusterOptions(m.cfg),
	}
	if options.Signature, err = keys.MasterSignature(m.cfg, &key.PublicKey); err != nil {
		return nil, err
	}
	if err := m.serveStock(ctx, key, &options); err != nil {
		return nil, err
	}
	return broker.Start(ctx, options)
}
