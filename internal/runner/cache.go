package runner

import (
	"context"
	"errors"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/inventory"
	"github.com/brine-cm/brine/internal/match"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/store"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/wire"
)

// cacheFunctions are about what the master keeps of its minions.
func cacheFunctions() []*module.Function {
	return []*module.Function{
		module.Query("cache.grains", "Return the grains that minions last had.", facts(func(m match.Subject) *value.Dict { return m.Grains })),
		module.Query("cache.pillar", "Return the pillar that minions last had.", facts(func(m match.Subject) *value.Dict { return m.Pillar })),
		module.Query("cache.mine", "Return all that minions have published in the mine.", wholeMine),
		module.Action("cache.clear_grains", "Forget minions' grains, until they next refresh them.", clearing{grains: true}.run),
		module.Action("cache.clear_pillar", "Forget minions' pillar, until they next refresh it.", clearing{pillar: true}.run),
		module.Action("cache.clear_mine", "Forget what minions have published.", clearing{mine: true}.run),
		module.Action("cache.clear_mine_func", "Forget what minions have published under one name.", clearing{}.run),
		module.Action("cache.clear_all", "Forget minions' grains, pillar and mine.", clearing{grains: true, pillar: true, mine: true}.run),
		module.Query("mine.get", "Return what minions have published under a name.", readMine),
		module.Query("match.compound_matches", "Return as res a minion's id if a compound target selects it, and else False.", compoundMatches),
	}
}

type targetArgs struct {
	Target value.Value `arg:"tgt" doc:"The minions."`
	Kind   string      `arg:"tgt_type" default:"glob" doc:"The matcher that reads the target."`
}

// each visits the target's minions; all of them, if there is no target.
func (a targetArgs) each(ctx context.Context, env *module.Env, visit func(*store.Store, match.Subject) error) error {
	minions, err := openInventory(ctx, env)
	if err != nil {
		return err
	}
	if value.IsNone(a.Target) {
		a = targetArgs{Target: value.Str("*"), Kind: "glob"}
	}
	target := inventory.Target{Kind: a.Kind, Expression: a.Target, WithFacts: true}
	return minions.Each(ctx, target, func(minion match.Subject) error { return visit(minions.Store, minion) })
}

func facts(pick func(match.Subject) *value.Dict) func(context.Context, *module.Env, targetArgs) (*value.Dict, error) {
	return func(ctx context.Context, env *module.Env, a targetArgs) (*value.Dict, error) {
		byMinion := value.NewDict()
		return byMinion, a.each(ctx, env, func(_ *store.Store, minion match.Subject) error {
			byMinion.Set(minion.ID, pick(minion).Copy())
			return nil
		})
	}
}

func wholeMine(ctx context.Context, env *module.Env, a targetArgs) (*value.Dict, error) {
	byMinion := value.NewDict()
	return byMinion, a.each(ctx, env, func(kept *store.Store, minion match.Subject) error {
		entries, err := kept.MineOf(ctx, wire.MinionID(minion.ID))
		own := byMinion.Child(minion.ID)
		for _, entry := range entries {
			published, _ := entry.Value.Unpack() // what is malformed shows as None
			own.Set(entry.Name, value.OrNone(published))
		}
		return err
	})
}

type clearing struct{ grains, pillar, mine bool }

type clearArgs struct {
	targetArgs
	Name []string `arg:"clear_mine_func_flag" doc:"A name in the mine to forget."`
}

func (c clearing) run(ctx context.Context, env *module.Env, _ *host.Writer, a clearArgs) (bool, error) {
	if value.IsNone(a.Target) {
		return false, nil
	}
	return true, a.each(ctx, env, func(kept *store.Store, minion match.Subject) error {
		err := kept.UpdateMine(wire.MinionID(minion.ID), wire.MineUpdate{Clear: c.mine, Delete: a.Name})
		return errors.Join(err, c.clearFacts(kept, minion))
	})
}

// clearFacts writes nothing if it has nothing to clear, since the minion may have sent newer facts by now.
func (c clearing) clearFacts(kept *store.Store, minion match.Subject) error {
	if !c.grains && !c.pillar {
		return nil
	}
	var left store.Facts
	if !c.grains {
		left.Grains = wire.Pack(minion.Grains.Copy())
	}
	if !c.pillar {
		left.Pillar = wire.Pack(minion.Pillar.Copy())
		left.Secrets = wire.SecretsIn(minion.Pillar.Copy())
	}
	return kept.SetFacts(wire.MinionID(minion.ID), left)
}

type mineArgs struct {
	Target value.Value `arg:"tgt,required" doc:"The minions."`
	Names  value.Value `arg:"fun,required" doc:"The published name; or several, as a list or joined by commas."`
	Kind   string      `arg:"tgt_type" default:"glob" doc:"The matcher that reads the target."`
}

func readMine(ctx context.Context, env *module.Env, a mineArgs) (*value.Dict, error) {
	minions, err := openInventory(ctx, env)
	if err != nil {
		return nil, err
	}
	found, err := minions.Mine(ctx, inventory.Target{Kind: a.Kind, Expression: a.Target}, value.CommaList(a.Names), nil)
	return wire.ShapeMine(inventory.MineAnswer(found).Found.Dict().Copy(), a.Names), err
}

type compoundArgs struct {
	Target value.Value `arg:"expr,required" doc:"The target."`
	Minion string      `arg:"minion_id,required" doc:"The minion."`
}

func compoundMatches(ctx context.Context, env *module.Env, a compoundArgs) (value.Value, error) {
	minions, err := openInventory(ctx, env)
	if err != nil {
		return nil, err
	}
	selected, err := minions.Select(ctx, inventory.Target{
		Kind:       "compound",
		Expression: a.Target,
		Only:       []wire.MinionID{wire.MinionID(a.Minion)},
		FromMinion: true,
	})
	if len(selected) == 0 {
		return value.DictOf("res", false), err
	}
	return value.DictOf("res", a.Minion), err
}
