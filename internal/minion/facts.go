package minion

import (
	"context"
	"log/slog"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/brine-cm/brine/internal/bus"
	"github.com/brine-cm/brine/internal/config"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/node"
	"github.com/brine-cm/brine/internal/secret"
	"github.com/brine-cm/brine/internal/uplink"
	"github.com/brine-cm/brine/internal/wire"
)

// facts is what the daemon keeps between jobs. It stays packed, which takes a fraction of the memory.
type facts struct {
	refreshing sync.Mutex
	current    atomic.Pointer[snapshot]
}

type snapshot struct {
	Settings wire.Data           `json:"settings"`
	Grains   wire.Data           `json:"grains"`
	Pillar   wire.PillarResponse `json:"pillar"`
	Secrets  wire.Secrets        `json:"secrets"` // the daemon's, such as the settings that came from sdb

	grainsFile  string // its text, to notice what grains.setval does
	refusesPing bool   // in a blackout, which a job's process reports
}

// refresh loads the grains, tells them to the master, and takes its settings and the pillar.
func (m *minion) refresh(ctx context.Context) error {
	m.facts.refreshing.Lock()
	defer m.facts.refreshing.Unlock()
	next := &snapshot{grainsFile: m.readGrainsFile()}
	grains, err := m.env.LoadGrains(ctx)
	if err != nil {
		return err
	}
	cfg := m.env.Config
	wanted := module.PillarRequest{Grains: grains, Saltenv: cfg.Text("saltenv"), Pillarenv: cfg.Text("pillarenv")}
	request := uplink.EncodePillarRequest(wanted)
	var settings wire.Data
	request.Remember = true
	if m.master != nil {
		if settings, err = bus.Call(ctx, m.master, wire.Settings, wire.Empty{}); err != nil {
			return err
		}
		cfg = cfg.With(m.master.Whereabouts(ctx))
		if next.Pillar, err = bus.Call(ctx, m.master, wire.Pillar, request); err != nil {
			return err
		}
	}
	if uplink.HasMaster(cfg) {
		cfg = uplink.WithMasterSettings(cfg, settings)
	} else {
		pillar, err := node.CompilePillar(ctx, m.env, cfg.ID(), wanted)
		next.Pillar = uplink.EncodePillar(wanted, pillar, err)
	}
	next.Pillar.Secrets.Note() // its schedule and beacons may hold them
	next.Settings, next.Grains = wire.Pack(cfg.Opts), request.Grains
	next.Secrets = next.Secrets.With(secret.All()...)
	pillar := next.Pillar.Pillar.Dict()
	next.refusesPing = checkBlackout(&module.Env{Pillar: pillar, Grains: grains}, "test.ping") != nil
	m.facts.current.Store(next)
	if len(next.Pillar.Errors) == 0 { // a broken pillar must not take the schedule away
		m.takePillar(ctx, pillar, grains)
	}
	return nil
}

// refreshOnConnecting waits only briefly if there are facts from before, so
// that a fleet takes jobs again while its master is still rendering their pillars.
func (m *minion) refreshOnConnecting(ctx context.Context) error {
	const longestWait = 5 * time.Second
	if m.facts.current.Load() == nil {
		return m.refresh(ctx)
	}
	done := make(chan struct{})
	go func() {
		defer close(done)
		m.refreshOrLog(ctx)
	}()
	select {
	case <-done:
	case <-time.After(longestWait):
	}
	return nil
}

// newEnv returns the Env of a job that has these facts.
func (s *snapshot) newEnv(ctx context.Context, log *slog.Logger, id wire.JobID) (*module.Env, error) {
	cfg, options := s.config(), node.Options{JobID: string(id)}
	if !cfg.Bool("grains_refresh_pre_exec") {
		options.Grains = s.Grains.Dict()
	}
	env, err := node.NewEnv(ctx, cfg, log, options)
	if err != nil {
		return nil, err
	}
	s.Secrets.Note()
	env.Pillar, env.PillarErr = uplink.DecodePillar(s.Pillar, nil)
	env.PillarIsKept = true
	return env, nil
}

func (s *snapshot) config() *config.Config { return &config.Config{Opts: s.Settings.Dict().Copy()} }

func (m *minion) refreshOrLog(ctx context.Context) {
	if err := m.refresh(ctx); err != nil {
		m.log.ErrorContext(ctx, "The grains and pillar were not refreshed: "+err.Error())
	}
}

func (m *minion) readGrainsFile() string {
	text, _ := os.ReadFile(filepath.Join(m.env.Config.Dir(), "grains")) // there may be none
	return string(text)
}
