package runner

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/match"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/store"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/wire"
)

func bankFunctions() []*module.Function {
	return []*module.Function{
		module.Action("cache.store", "Keep a value in a bank.", storeValue),
		module.Query("cache.fetch", "Return a value of a bank.", fetchValue),
		module.Query("cache.list", "Return the names in a bank.", listBank),
		module.Action("cache.flush", "Remove a value, or a whole bank.", flushBank),
	}
}

// Where Salt keeps what it knows of each minion, and where trees look for it: in the bank "minions/ID", under two keys.
const (
	minionsBank = "minions"
	factsKey    = "data"
	mineKey     = "mine"
)

type bankArgs struct {
	Bank string `arg:"bank,required" doc:"The bank. Slashes nest one in another."`
}

func (a bankArgs) open(ctx context.Context, env *module.Env) (store.Bank, error) {
	kept, err := openStore(ctx, env)
	return kept.Bank(a.Bank), err
}

// minion returns the target for the minion of a bank "minions/ID".
func (a bankArgs) minion() (id string, target targetArgs, isOfMinion bool) {
	id, isOfMinion = strings.CutPrefix(a.Bank, minionsBank+"/")
	return id, targetArgs{Target: value.NewList(value.Str(id)), Kind: "list"}, isOfMinion
}

// minionEntries returns what Salt has in a bank "minions/ID". It returns nil for any other bank.
func (a bankArgs) minionEntries(ctx context.Context, env *module.Env) (*value.Dict, error) {
	id, target, isOfMinion := a.minion()
	if !isOfMinion {
		return nil, nil
	}
	mine, err := wholeMine(ctx, env, target)
	if err != nil {
		return nil, err
	}
	entries := value.NewDict()
	if mine.Dict(id).Len() > 0 {
		entries.Set(mineKey, mine.Dict(id))
	}
	return entries, target.each(ctx, env, func(_ *store.Store, minion match.Subject) error {
		entries.Set(factsKey, value.DictOf("grains", minion.Grains.Copy(), "pillar", minion.Pillar.Copy()))
		return nil
	})
}

// minionNames returns the names that the minions add to a bank.
func (a bankArgs) minionNames(ctx context.Context, env *module.Env) (names []string, err error) {
	if a.Bank == minionsBank {
		err := targetArgs{}.each(ctx, env, func(_ *store.Store, minion match.Subject) error {
			names = append(names, minion.ID)
			return nil
		})
		return names, err
	}
	entries, err := a.minionEntries(ctx, env)
	for name := range entries.Named() {
		names = append(names, name)
	}
	return names, err
}

type entryArgs struct {
	bankArgs
	Key  string      `arg:"key" doc:"The value's name."`
	Data value.Value `arg:"data" doc:"For cache.store, the value."`
	_    struct{}    `arg:"cachedir,unsupported"`
}

func storeValue(ctx context.Context, env *module.Env, _ *host.Writer, a entryArgs) (value.Value, error) {
	if a.Key == "" {
		return nil, errors.New("cache.store needs a key")
	}
	if _, _, isOfMinion := a.minion(); isOfMinion && (a.Key == factsKey || a.Key == mineKey) {
		return nil, fmt.Errorf("'%s' of %s cannot be stored: only the minion sets it", a.Key, a.Bank)
	}
	bank, err := a.open(ctx, env)
	if err != nil {
		return nil, err
	}
	return value.None, bank.Put(a.Key, wire.Pack(a.Data))
}

func fetchValue(ctx context.Context, env *module.Env, a entryArgs) (value.Value, error) {
	if entries, err := a.minionEntries(ctx, env); entries.Has(a.Key) || err != nil {
		return entries.Get(a.Key), err
	}
	bank, err := a.open(ctx, env)
	if err != nil {
		return nil, err
	}
	data, err := bank.Get(ctx, a.Key)
	if data == nil {
		return value.NewDict(), err
	}
	return data.Unpack()
}

func listBank(ctx context.Context, env *module.Env, a bankArgs) ([]string, error) {
	bank, err := a.open(ctx, env)
	if err != nil {
		return nil, err
	}
	stored, storedErr := bank.List(ctx)
	known, knownErr := a.minionNames(ctx, env)
	names := slices.Concat(stored, known)
	slices.Sort(names)
	return slices.Compact(names), errors.Join(storedErr, knownErr)
}

func flushBank(ctx context.Context, env *module.Env, w *host.Writer, a entryArgs) (bool, error) {
	if err := a.flushMinions(ctx, env, w); err != nil {
		return false, err
	}
	bank, err := a.open(ctx, env)
	switch {
	case err != nil:
		return false, err
	case a.Key == "":
		return true, bank.Clear()
	}
	return true, bank.Delete(a.Key)
}

// flushMinions forgets what the bank, or its key, shows of any minion.
func (a entryArgs) flushMinions(ctx context.Context, env *module.Env, w *host.Writer) error {
	_, target, isOfMinion := a.minion()
	if a.Bank == minionsBank && a.Key == "" {
		target = targetArgs{Target: value.Str("*"), Kind: "glob"}
	} else if !isOfMinion {
		return nil
	}
	withFacts := a.Key == "" || a.Key == factsKey
	forgotten := clearing{grains: withFacts, pillar: withFacts, mine: a.Key == "" || a.Key == mineKey}
	_, err := forgotten.run(ctx, env, w, clearArgs{targetArgs: target})
	return err
}
