package runner

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/match"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/store"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/wire"
)

// minionsBank is where Salt keeps what it knows of each minion, and where trees look for it.
const minionsBank = "minions"

// minionBank returns the entries that Salt has in a bank "minions/ID". It returns nil for any other bank.
func (a bankArgs) minionBank(ctx context.Context, env *module.Env) (entries *value.Dict, err error) {
	id, isOfMinion := strings.CutPrefix(a.Bank, minionsBank+"/")
	if !isOfMinion {
		return nil, nil
	}
	entries = value.NewDict()
	target := targetArgs{value.NewList(value.Str(id)), "list"}
	mine, err := wholeMine(ctx, env, target)
	if mine.Dict(id).Len() > 0 {
		entries.Set("mine", mine.Dict(id))
	}
	return entries, errors.Join(err, target.each(ctx, env, func(_ *store.Store, minion match.Subject) error {
		entries.Set("data", value.DictOf("grains", minion.Grains.Copy(), "pillar", minion.Pillar.Copy()))
		return nil
	}))
}

type bankArgs struct {
	Bank string `arg:"bank,required" doc:"The bank. Slashes nest one in another."`
}

func (a bankArgs) open(ctx context.Context, env *module.Env) (store.Bank, error) {
	kept, err := openStore(ctx, env)
	return kept.Bank(a.Bank), err
}

type entryArgs struct {
	bankArgs
	Key  string      `arg:"key" doc:"The value's name."`
	Data value.Value `arg:"data" doc:"For cache.store, the value."`
	_    struct{}    `arg:"cachedir,unsupported"`
}

func storeValue(ctx context.Context, env *module.Env, _ *host.Writer, a entryArgs) (value.Value, error) {
	bank, err := a.open(ctx, env)
	if err != nil || a.Key == "" {
		return nil, cmp.Or(err, errors.New("cache.store needs a key"))
	}
	return value.None, bank.Put(a.Key, wire.Pack(a.Data))
}

func fetchValue(ctx context.Context, env *module.Env, a entryArgs) (value.Value, error) {
	if entries, err := a.minionBank(ctx, env); entries.Has(a.Key) || err != nil {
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
	names, listErr := bank.List(ctx)
	known, err := a.minionBank(ctx, env)
	if a.Bank == minionsBank {
		known, err = wholeMine(ctx, env, targetArgs{})
	}
	for name := range known.Named() {
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names, errors.Join(listErr, err)
}

func flushBank(ctx context.Context, env *module.Env, _ *host.Writer, a entryArgs) (bool, error) {
	bank, err := a.open(ctx, env)
	switch {
	case err != nil:
		return false, err
	case a.Key == "":
		return true, bank.Clear()
	}
	return true, bank.Delete(a.Key)
}
