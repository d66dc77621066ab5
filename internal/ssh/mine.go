package ssh

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/brine-cm/brine/internal/config"
	"github.com/brine-cm/brine/internal/control"
	"github.com/brine-cm/brine/internal/inventory"
	"github.com/brine-cm/brine/internal/master/acl"
	"github.com/brine-cm/brine/internal/ssh/roster"
	"github.com/brine-cm/brine/internal/store"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/wire"
)

// mines is what targets have published. Nothing keeps it between runs, so each is visited when it is first asked about.
type mines struct {
	filling sync.Mutex // one reader visits, and the others then find what it found
	entries map[wire.MinionID][]wire.MineEntry
}

// minesOf returns the entries of each target.
func (c *Controller) minesOf(ctx context.Context, targets []Target) [][]wire.MineEntry {
	c.mines.filling.Lock()
	defer c.mines.filling.Unlock()
	if c.mines.entries == nil {
		c.mines.entries = map[wire.MinionID][]wire.MineEntry{}
	}
	found := make([][]wire.MineEntry, len(targets))
	var visits sync.WaitGroup
	slots := make(chan struct{}, max(c.cfg.Int("ssh_max_procs"), 1))
	for i, target := range targets {
		var isKnown bool
		if found[i], isKnown = c.mines.entries[target.ID]; !isKnown {
			slots <- struct{}{}
			visits.Go(func() {
				defer func() { <-slots }()
				found[i] = c.visitForMine(ctx, target)
			})
		}
	}
	visits.Wait()
	for i, target := range targets {
		if ctx.Err() == nil {
			c.mines.entries[target.ID] = found[i]
		}
	}
	return found
}

func (c *Controller) visitForMine(ctx context.Context, target Target) []wire.MineEntry {
	var published atomic.Pointer[[]wire.MineEntry]
	published.Store(new([]wire.MineEntry))
	work := task{
		job:     wire.NewJob(wire.Call{Function: "mine.update"}),
		depth:   deepestJob,
		collect: func(entries []wire.MineEntry) { published.Store(&entries) },
	}
	v := &visit{Controller: c, task: work, target: target, tell: func(control.Update) {}}
	if result := v.run(ctx); result.Failed() {
		c.log.ErrorContext(ctx, fmt.Sprintf("%s is left out of the mine: %s", target.ID, value.String(result.Shown())))
	}
	return *published.Load()
}

// withMasterMineFunctions lays the master's mine_functions under a pillar's. The roster's are settings, and so win.
func withMasterMineFunctions(cfg *config.Config, packed wire.Data) wire.Data {
	pillar := packed.Dict().Copy()
	functions := cfg.Dict("mine_functions").Copy()
	functions.Update(pillar.Dict("mine_functions"))
	pillar.Set("mine_functions", functions)
	return wire.Pack(pillar)
}

func (v *visit) sendToMine(_ context.Context, update wire.MineUpdate) (wire.Empty, error) {
	if v.collect != nil {
		v.collect(update.Set)
	} else if len(update.Set) > 0 {
		v.log.Warn(fmt.Sprintf("%s: over ssh, the mine has only the results of mine_functions, and keeps nothing that is sent to it", v.target.ID))
	}
	return wire.Empty{}, nil
}

func (v *visit) readMine(ctx context.Context, query wire.MineQuery) (wire.MineAnswer, error) {
	if v.collect != nil {
		return wire.MineAnswer{}, errors.New("over ssh, a mine function cannot read the mine")
	}
	if err := acl.AuthorizeMine(v.cfg, v.target.ID, query.Names); err != nil {
		return wire.MineAnswer{}, err
	}
	ofMinions, minionsErr := v.readMasterMine(ctx, query)
	ofTargets, targetsErr := v.readRosterMine(ctx, query)
	return inventory.MineAnswer(append(ofMinions, ofTargets...)), errors.Join(minionsErr, targetsErr)
}

func (v *visit) readRosterMine(ctx context.Context, query wire.MineQuery) (found []store.Published, err error) {
	targets, err := v.peers(ctx, query.Target, query.TargetType, query.Reach)
	if errors.Is(err, roster.ErrNoMatcher) { // trees that also serve minions ask by grain
		v.log.WarnContext(ctx, fmt.Sprintf("%s: mine.get finds no target: %v", v.target.ID, err))
	} else if err != nil {
		return nil, err
	}
	reader := v.subject(v.target)
	for i, entries := range v.minesOf(ctx, targets) {
		for _, entry := range entries {
			if slices.Contains(query.Names, entry.Name) && inventory.MayRead(&reader, entry) {
				found = append(found, store.Published{Minion: targets[i].ID, MineEntry: entry})
			}
		}
	}
	return found, nil
}

func (v *visit) readMasterMine(ctx context.Context, query wire.MineQuery) ([]store.Published, error) {
	if !query.WithMinions {
		return nil, nil
	}
	kept, storeErr := v.store()
	expression, err := query.Target.Unpack()
	if err = errors.Join(storeErr, err); err != nil {
		return nil, err
	}
	target := inventory.Target{Kind: query.TargetType, Expression: expression, FromMinion: true}
	return inventory.Inventory{Config: v.cfg, Store: kept}.Mine(ctx, target, query.Names, new(v.subject(v.target)))
}
