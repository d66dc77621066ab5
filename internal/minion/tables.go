package minion

import (
	"cmp"
	"context"
	"fmt"
	"sync"

	"github.com/brine-cm/brine/internal/config"
	"github.com/brine-cm/brine/internal/control"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/wire"
)

// The settings that can be changed while the minion runs.
const (
	scheduleTable = "schedule"
	beaconsTable  = "beacons"
)

// tables holds those settings in two layers: the minion's own, and what its pillar adds.
type tables struct {
	mu          sync.Mutex
	own, pillar map[string]*value.Dict
	whens       *value.Dict // names for times
	hasMine     bool
	isActive    bool
}

func (t *tables) load(cfg *config.Config) {
	t.own, t.pillar = map[string]*value.Dict{}, map[string]*value.Dict{}
	for _, name := range []string{scheduleTable, beaconsTable} {
		t.own[name], t.pillar[name] = value.DeepCopy(cfg.Dict(name).Copy()), value.NewDict()
	}
}

func (t *tables) activate() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.isActive = true
}

func (t *tables) merged(name string) *value.Dict {
	merged := t.pillar[name].Copy()
	merged.Update(t.own[name])
	return merged
}

func (m *minion) takePillar(ctx context.Context, pillar, grains *value.Dict) {
	t := &m.auto.tables
	t.mu.Lock()
	for name := range t.pillar {
		t.pillar[name] = pillar.Dict(name).Copy()
	}
	t.whens = cmp.Or(pillar.Dict("whens"), grains.Dict("whens"))
	t.hasMine = value.Truth(pillar.Get("mine_functions")) || value.Truth(grains.Get("mine_functions"))
	t.mu.Unlock()
	m.applyTables(ctx)
}

// applyTables makes the scheduler and the beacons follow the tables.
func (m *minion) applyTables(ctx context.Context) {
	t, cfg := &m.auto.tables, m.env.Config
	t.mu.Lock()
	defer t.mu.Unlock()
	if !t.isActive {
		return
	}
	entries := t.merged(scheduleTable)
	if cfg.Bool("mine_enabled") && (t.hasMine || cfg.Bool("mine_functions")) {
		entries.Set("__mine_interval", value.DictOf(
			"function", "mine.update", "minutes", cfg.Get("mine_interval"), "run_on_start", true, "return_job", cfg.Bool("mine_return_job")))
	}
	m.auto.scheduler.Set(entries, t.whens)
	m.auto.beacons.Update(ctx, t.merged(beaconsTable), func(err error) { m.log.ErrorContext(ctx, err.Error()) })
}

// edit changes an entry, and answers with its table.
func (m *minion) edit(ctx context.Context, edit control.TableEdit) (control.Update, error) {
	written, err := edit.Value.Unpack()
	if err != nil {
		return control.Update{}, err
	}
	t := &m.auto.tables
	defer m.applyTables(ctx)
	t.mu.Lock()
	defer t.mu.Unlock()
	layer := t.own[edit.Table]
	if edit.Pillar {
		layer = t.pillar[edit.Table]
	}
	switch {
	case layer == nil:
		return control.Update{}, fmt.Errorf("the setting %.40q cannot be changed", edit.Table)
	case edit.Entry == "":
	case len(edit.Value) == 0:
		layer.Delete(edit.Entry)
	default:
		layer.Set(edit.Entry, written)
	}
	return control.Update{Table: control.Table{Own: wire.Pack(t.own[edit.Table]), Pillar: wire.Pack(t.pillar[edit.Table])}}, nil
}
