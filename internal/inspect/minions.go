package inspect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"runtime/debug"
	"slices"
	"sync"

	"github.com/brine-cm/brine/internal/config"
	"github.com/brine-cm/brine/internal/inventory"
	"github.com/brine-cm/brine/internal/match"
	"github.com/brine-cm/brine/internal/render"
	"github.com/brine-cm/brine/internal/store"
	"github.com/brine-cm/brine/internal/value"
)

// Minion is what a tree is compiled for.
type Minion struct {
	ID     string
	Grains *value.Dict
	Pillar *value.Dict // if nil, the tree's is compiled
}

// WithInventory calls use with the minions of a master, which need not be running.
func WithInventory(ctx context.Context, master *config.Config, use func(inventory.Inventory) error) error {
	if !store.IsShared(master) && !exists(store.Path(master)) {
		return fmt.Errorf("no master keeps its minions in %s, or it cannot be read", store.Path(master))
	}
	kept, err := store.OpenFor(ctx, master)
	if err != nil {
		return err
	}
	kept.NoteSecrets()
	return errors.Join(use(inventory.Inventory{Config: master, Store: kept}), kept.Close())
}

// Cached returns the minions that a compound target selects, with the grains and
// pillar that the master last saw. Those that it has never seen are only named.
func Cached(ctx context.Context, master *config.Config, target string) (minions []Minion, unseen []string, err error) {
	err = WithInventory(ctx, master, func(all inventory.Inventory) error {
		return all.Each(ctx, inventory.Target{Kind: "compound", Expression: value.Str(target), WithFacts: true}, func(found match.Subject) error {
			if found.Grains.Len() == 0 {
				unseen = append(unseen, found.ID)
			} else {
				minions = append(minions, Minion{ID: found.ID, Grains: found.Grains, Pillar: found.Pillar.Copy()})
			}
			return nil
		})
	})
	if err == nil && len(minions) == 0 {
		err = fmt.Errorf("the master has the grains of no minion that matches '%s'", target)
	}
	return minions, unseen, err
}

// ReadGrains reads a file of one minion's grains, or of each minion's under its id, as salt prints grains.items.
// id is for grains that name none.
func ReadGrains(path, id string) (minions []Minion, err error) {
	data, err := config.ReadFile(path)
	if err != nil {
		return nil, err
	}
	lacksID := func(entry value.Value) bool {
		grains, _ := entry.(*value.Dict)
		return !grains.Has("id")
	}
	if data.Len() == 0 || slices.ContainsFunc(data.Values(), lacksID) {
		return []Minion{{ID: cmp.Or(data.Text("id"), id), Grains: data.Copy()}}, nil
	}
	for name := range data.Named() {
		minions = append(minions, Minion{ID: data.Dict(name).Text("id"), Grains: data.Dict(name)})
	}
	return minions, nil
}

// SideBySide calls work for each minion, on every core, and returns the results in the minions' order.
func SideBySide[T any](ctx context.Context, minions []Minion, work func(context.Context, Minion) T) ([]T, error) {
	const gcPercent = 400 // nearly all that a compilation makes is garbage by its end
	defer debug.SetGCPercent(debug.SetGCPercent(gcPercent))
	ctx = render.WithStillFiles(ctx)
	results := make([]T, len(minions))
	waiting := make(chan int, len(minions))
	for i := range minions {
		waiting <- i
	}
	close(waiting)
	var workers sync.WaitGroup
	for range runtime.GOMAXPROCS(0) {
		workers.Go(func() {
			for i := range waiting {
				if ctx.Err() == nil {
					results[i] = work(ctx, minions[i])
				}
			}
		})
	}
	workers.Wait()
	return results, context.Cause(ctx)
}
