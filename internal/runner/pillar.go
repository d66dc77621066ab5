package runner

import (
	"context"
	"errors"

	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/node"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/wire"
)

func pillarFunctions() []*module.Function {
	return []*module.Function{
		module.Query("pillar.show_pillar", "Compile a minion's pillar, from the grains that it last had.", showPillar),
		module.Query("pillar.show_top", "Return the pillar's top file, as it renders for a minion.", showPillarTop),
		module.Query("pillar.clear_pillar_cache", "Return False: each pillar is rendered afresh.", noPillarCache),
		module.Query("pillar.show_pillar_cache", "The same.", noPillarCache),
	}
}

type pillarArgs struct {
	Minion    string      `arg:"minion" default:"*" doc:"The minion's id."`
	Saltenv   string      `arg:"saltenv" doc:"The environment of its states."`
	Pillarenv string      `arg:"pillarenv" doc:"The only environment to take pillar from."`
	Grains    *value.Dict `arg:"**kwargs" doc:"Grains to lay over the minion's own."`
}

func (a pillarArgs) request(ctx context.Context, env *module.Env) (*module.Env, module.PillarRequest, error) {
	request := module.PillarRequest{Saltenv: a.Saltenv, Pillarenv: a.Pillarenv}
	minions, err := openInventory(ctx, env)
	if err != nil {
		return nil, request, err
	}
	minion, subjectErr := minions.Subject(ctx, wire.MinionID(a.Minion))
	request.Grains = minion.Grains.Copy()
	if request.Grains.Len() == 0 { // the master has never seen it
		request.Grains.Set("fqdn", value.Str(a.Minion))
	}
	request.Grains.Set("id", value.Str(a.Minion))
	request.Grains.Update(a.Grains)
	local, err := asNode(ctx, env, node.Options{SkipGrains: true})
	return local, request, errors.Join(subjectErr, err)
}

func showPillar(ctx context.Context, env *module.Env, a pillarArgs) (*value.Dict, error) {
	local, request, err := a.request(ctx, env)
	if err != nil {
		return nil, err
	}
	pillar, err := node.CompilePillar(ctx, local, a.Minion, request)
	if err != nil {
		blame(env, a.Minion, err.Error())
	}
	return pillar.Copy(), nil
}

func showPillarTop(ctx context.Context, env *module.Env, a pillarArgs) (*value.Dict, error) {
	local, request, err := a.request(ctx, env)
	if err != nil {
		return nil, err
	}
	return node.PillarTop(ctx, local, a.Minion, request)
}

func noPillarCache(context.Context, *module.Env, pillarArgs) (bool, error) { return false, nil }
