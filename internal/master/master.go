// Package master is the daemon that serves a fleet. Minions reach it over the bus,
// and commands over the control socket.
package master

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"runtime/debug"
	"sync"
	"time"

	"github.com/brine-cm/brine/internal/bus/broker"
	"github.com/brine-cm/brine/internal/config"
	"github.com/brine-cm/brine/internal/control"
	"github.com/brine-cm/brine/internal/event"
	"github.com/brine-cm/brine/internal/fileserver"
	"github.com/brine-cm/brine/internal/keys"
	"github.com/brine-cm/brine/internal/master/fileservice"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/reactor"
	"github.com/brine-cm/brine/internal/store"
)

type master struct {
	cfg     *config.Config
	log     *slog.Logger
	keys    keys.Folder
	store   *store.Store
	workers workers
	events  *event.Bus
	reactor *reactor.Reactor
	files   *fileservice.Service
	started time.Time

	bus      *broker.Broker
	busIsSet chan struct{} // closed once bus is set; handlers may run before that

	lifetime context.Context // of what a command starts and does not wait for
	tasks    sync.WaitGroup

	admitting sync.Mutex
	sessions  sessions
	watchers  watchers
}

// Run serves until ctx ends.
func Run(ctx context.Context, cfg *config.Config, log *slog.Logger) (err error) {
	m := &master{cfg: cfg, log: log, keys: keys.Folder(cfg.Text("pki_dir")), workers: newWorkers(cfg), events: event.NewBus(log), started: time.Now(), lifetime: ctx, busIsSet: make(chan struct{})}
	key, err := keys.LoadIdentity(cfg.Text("pki_dir"), "master", cfg.Int("keysize"))
	if err != nil {
		return err
	}
	files, err := fileserver.New(cfg, log)
	if err = errors.Join(err, m.keys.Prepare()); err != nil {
		return err
	}
	m.files = fileservice.New(files)
	if m.store, err = store.Open(ctx, store.Path(cfg)); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, m.store.Close()) }()
	if m.reactor, err = reactor.New(cfg, log, m.events, reactorHost{m}); err != nil {
		return err
	}
	// Other accounts may connect only if publisher_acl grants any of them something.
	listener, err := control.OpenSocket(ctx, control.SocketPath(cfg), cfg.Bool("publisher_acl"))
	if err != nil {
		return fmt.Errorf("listen in sock_dir: %w", err)
	}
	defer listener.Close()
	m.bus, err = broker.Start(ctx, broker.Options{Host: cfg.Text("interface"), Port: cfg.Int("ret_port"), Key: key, Log: log, Admit: m.admit, Handlers: m.handlers()})
	if err != nil {
		return err
	}
	close(m.busIsSet)
	log.InfoContext(ctx, fmt.Sprintf("The master is listening on port %d", m.bus.Port))
	m.startAutomation(ctx)
	m.tasks.Go(func() { control.Serve(ctx, listener, log, m.obey) })
	m.keepHouse(ctx)
	m.tasks.Wait()
	m.bus.Stop()
	m.workers.retire(0)
	return m.store.SetSeen(m.sessions.ids(), time.Now())
}

// keepHouse does what falls due with time, until ctx ends.
func (m *master) keepHouse(ctx context.Context) {
	const (
		tick        = 500 * time.Millisecond
		ticksPerRun = 120 // of the slow chores
		workerRest  = 2 * time.Second
	)
	var keysChanged time.Time
	for ticks := 0; ticks == 0 || module.Sleep(ctx, tick) == nil; ticks++ {
		failures := []error{m.endLostSessions(), m.withdrawOffers(ctx)}
		m.bus.Sweep(nil)
		m.workers.retire(workerRest)
		slowChores := ticks%ticksPerRun == 0
		if info, err := os.Stat(m.keys.Dir(keys.Accepted)); slowChores || err != nil || !info.ModTime().Equal(keysChanged) {
			if err == nil {
				keysChanged = info.ModTime()
			}
			failures = append(failures, m.dropRevoked(ctx))
		}
		if slowChores {
			failures = append(failures, m.pruneJobs(), m.store.SetSeen(m.sessions.ids(), time.Now()))
			debug.FreeOSMemory()
		}
		if err := errors.Join(failures...); err != nil && ctx.Err() == nil {
			m.log.ErrorContext(ctx, err.Error())
		}
	}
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
