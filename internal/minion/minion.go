// Package minion is the daemon that takes jobs from a master.
//
// Each job runs in a process of its own, so it can be killed, cannot crash the
// daemon, gives all its memory back, and outlives a restart of the daemon.
package minion

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/brine-cm/brine/internal/config"
	"github.com/brine-cm/brine/internal/control"
	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/keys"
	"github.com/brine-cm/brine/internal/metrics"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/node"
	"github.com/brine-cm/brine/internal/spool"
	"github.com/brine-cm/brine/internal/uplink"
	"github.com/brine-cm/brine/internal/wire"
)

const tidyAfter = time.Second

type minion struct {
	env    *module.Env // never changed
	log    *slog.Logger
	master *uplink.Link // nil if master_type is disable
	spool  spool.Spool
	facts  facts
	auto   automation
	counts counts

	places     chan struct{} // one for each job's process, under process_count_max; else nil
	deliveries chan struct{} // one for each return that is on its way
	tidy       *time.Timer   // gives memory back once a burst of jobs is over
	startup    sync.Once
	mu         sync.Mutex
	holding    map[wire.JobID]bool // the jobs that a goroutine is seeing through
}

// Run serves until ctx ends. Jobs that are under way carry on, and the next Run delivers their returns.
func Run(ctx context.Context, cfg *config.Config, log *slog.Logger) error {
	if kind := cfg.Text("master_type"); !slices.Contains([]string{"str", "failover", "distributed", "disable"}, kind) {
		return fmt.Errorf("Brine's minion does not support 'master_type: %s'", kind)
	}
	if _, err := wire.ParseMinionID(cfg.ID()); err != nil {
		return err
	}
	env, err := node.NewEnv(ctx, cfg, log, node.Options{})
	if err != nil {
		return err
	}
	m := &minion{env: env, log: log, spool: spool.Of(cfg), holding: map[wire.JobID]bool{}, deliveries: make(chan struct{}, deliveriesAtOnce)}
	if cfg.Text("master_type") != "disable" {
		if err := prepareKey(cfg); err != nil {
			return err
		}
		m.master = uplink.New(cfg, env.Grains.Copy())
		defer m.master.Close()
	}
	if most := cfg.Int("process_count_max"); most > 0 {
		m.places = make(chan struct{}, most)
	}
	m.tidy = time.AfterFunc(tidyAfter, tidy)
	defer m.tidy.Stop()
	if err := uplink.PruneCache(cfg); err != nil {
		log.WarnContext(ctx, "The file cache was not pruned: "+err.Error())
	}
	if err := errors.Join(m.prepareAutomation(ctx), metrics.Start(ctx, cfg, log, m)); err != nil {
		return err
	}
	control.AnnounceReady(ctx)
	if m.master == nil {
		return m.workAlone(ctx)
	}
	if module.Sleep(ctx, rand.N(time.Duration(max(cfg.Int("random_startup_delay"), 0))*time.Second+1)) == nil {
		m.stayConnected(ctx)
	}
	return nil
}

// prepareKey makes the minion's key if it has none, so that key.finger can show it as soon as the daemon is ready.
func prepareKey(cfg *config.Config) (err error) {
	if dir := cfg.Text("pki_dir"); !host.New().Exists(filepath.Join(dir, "minion.pub")) {
		_, err = keys.LoadIdentity(dir, "minion", cfg.Int("keysize"))
	}
	return err
}

// workAlone serves the schedule, the beacons and the reactor of a minion that has no master.
func (m *minion) workAlone(ctx context.Context) error {
	if err := errors.Join(m.refresh(ctx), m.resumeSpooled(ctx)); err != nil {
		return err
	}
	m.begin(ctx)
	m.idle(ctx, nil)
	return nil
}

// idle keeps the grains fresh, and looks out for the first master, until ctx ends or until is closed.
func (m *minion) idle(ctx context.Context, until <-chan struct{}) {
	m.tidy.Reset(tidyAfter)
	cfg := m.env.Config
	refreshes := time.Tick(time.Duration(cfg.Int("grains_refresh_every")) * time.Minute) // for 0, it never ticks
	var failbacks <-chan time.Time
	if m.master != nil && cfg.Bool("master_failback") {
		failbacks = time.Tick(time.Duration(cmp.Or(cfg.Int("master_failback_interval"), cfg.Int("master_alive_interval"), 60)) * time.Second)
	}
	for {
		select {
		case <-ctx.Done():
			return
		case <-until:
			return
		case <-refreshes:
			m.refreshOrLog(ctx)
		case <-failbacks:
			m.master.FailBack(ctx)
		}
	}
}

func (m *minion) resumeSpooled(ctx context.Context) error {
	left, err := m.spool.IDs()
	for _, id := range left {
		m.hold(id, func() { m.resume(ctx, id) })
	}
	return err
}

// hold does work on a job in the background, unless some is under way.
func (m *minion) hold(id wire.JobID, work func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.holding[id] {
		return
	}
	m.holding[id] = true
	go func() {
		work()
		m.tidy.Reset(tidyAfter)
		m.mu.Lock()
		defer m.mu.Unlock()
		delete(m.holding, id)
	}()
}
