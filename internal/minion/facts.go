package minion

import (
	"context"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"

	"github.com/brine-cm/brine/internal/bus"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/node"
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

	grainsFile string // its text, to notice what grains.setval does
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
	settings, err := bus.Call(ctx, m.master, wire.Settings, wire.Empty{})
	if err != nil {
		return err
	}
	cfg := m.env.Config
	request := uplink.EncodePillarRequest(module.PillarRequest{Grains: grains, Saltenv: cfg.Text("saltenv"), Pillarenv: cfg.Text("pillarenv")})
	request.Remember = true
	if next.Pillar, err = bus.Call(ctx, m.master, wire.Pillar, request); err != nil {
		return err
	}
	if cfg.Text("file_client") == "local" {
		env := m.env.Fork()
		pillar, err := node.CompilePillar(ctx, env, cfg.ID(), module.PillarRequest{Grains: grains, Saltenv: request.Saltenv, Pillarenv: request.Pillarenv})
		next.Pillar = uplink.EncodePillar(pillar, err)
	} else {
		cfg = uplink.WithMasterSettings(cfg, settings)
	}
	next.Settings, next.Grains = wire.Pack(cfg.Opts), request.Grains
	m.facts.current.Store(next)
	return nil
}

func (m *minion) refreshOrLog(ctx context.Context) {
	if err := m.refresh(ctx); err != nil {
		m.log.ErrorContext(ctx, "The grains and pillar were not refreshed: "+err.Error())
	}
}

func (m *minion) readGrainsFile() string {
	text, _ := os.ReadFile(filepath.Join(m.env.Config.Dir(), "grains")) // there may be none
	return string(text)
}
