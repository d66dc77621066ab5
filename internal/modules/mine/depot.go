package mine

import (
	"context"

	"github.com/brine-cm/brine/internal/bus"
	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/uplink"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/wire"
)

// storeKey is where a minion without a master keeps its mine, in the store of the data module.
const storeKey = "mine_cache"

func loadOwn(ctx context.Context, env *module.Env) (*value.Dict, error) {
	stored, err := env.Query(ctx, "data.get", module.Positional(storeKey))
	entries, _ := stored.(*value.Dict)
	return entries.Copy(), err
}

// change applies an update to the minion's part of the mine.
func change(ctx context.Context, env *module.Env, w *host.Writer, update wire.MineUpdate) (value.Value, error) {
	if master := uplink.MasterOf(env); master != nil {
		_, err := bus.Call(ctx, master, wire.MineSend, update)
		return value.True, err
	}
	entries, err := loadOwn(ctx, env)
	if err != nil {
		return nil, err
	}
	if update.Clear {
		entries.Clear()
	}
	for _, name := range update.Delete {
		entries.Delete(name)
	}
	for _, entry := range update.Set {
		published, _ := entry.Value.Unpack() // it was packed a moment ago
		entries.Set(entry.Name, published)
	}
	return env.Act(ctx, w, "data.update", module.Positional(storeKey, entries))
}

// lookUp returns what the minions of a target have published, by name and then by minion.
func lookUp(ctx context.Context, env *module.Env, a getArgs, names []string) (*value.Dict, error) {
	if master := uplink.MasterOf(env); master != nil {
		answer, err := bus.Call(ctx, master, wire.MineGet, wire.MineQuery{
			Target: wire.Pack(a.Target), TargetType: a.Kind, Names: names, Reach: wire.Reach{Roster: a.Roster, SkipsRoster: !a.FromRoster, WithMinions: a.FromMinions},
		})
		answer.Secrets.Note()
		return answer.Found.Dict().Copy(), err
	}
	found := value.NewDict()
	selected, err := env.Query(ctx, "match."+a.Kind, module.Positional(a.Target))
	if err != nil || !value.Truth(selected) {
		return found, err
	}
	entries, err := loadOwn(ctx, env)
	for _, name := range names {
		if entries.Has(name) {
			found.Child(name).Set(env.Config.ID(), entries.Get(name))
		}
	}
	return found, err
}
