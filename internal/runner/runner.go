// Package runner holds the functions of salt-run, and the wheel functions. They read
// the master's store and folders themselves, so most work while the master is down.
package runner

import (
	"context"
	"slices"

	"github.com/brine-cm/brine/internal/control"
	"github.com/brine-cm/brine/internal/inventory"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/node"
	"github.com/brine-cm/brine/internal/store"
	"github.com/brine-cm/brine/internal/value"
)

// Module returns every runner.
func Module() module.Module {
	return module.Module{Functions: slices.Concat(
		jobFunctions(), manageFunctions(), fileFunctions(), syncFunctions(), stateFunctions(), minionFunctions(), cacheFunctions(),
		bankFunctions(), pillarFunctions(), queueFunctions(), reactorFunctions(), ownFunctions(), trialFunctions(),
		sshFunctions(), cloudFunctions(), authFunctions(),
	)}
}

// Wheel returns every wheel function.
func Wheel() module.Module {
	return module.Module{Functions: append(slices.Concat(keyFunctions(), settingFunctions(), rootFunctions()), errorFunction())}
}

// call is what one call has opened and chosen.
type call struct {
	caller    Caller
	store     *store.Store
	outputter string
	problems  []string
}

func callOf(env *module.Env) *call { return module.Shared[call](env.Job) }

// blame makes a runner that still has an answer to give fail, for a reason that names the machine at fault.
func blame(env *module.Env, machine, reason string) {
	callOf(env).problems = append(callOf(env).problems, machine+": "+reason)
}

func openStore(ctx context.Context, env *module.Env) (_ *store.Store, err error) {
	c := callOf(env)
	if c.store == nil {
		if c.store, err = store.OpenFor(ctx, env.Config); err == nil {
			c.store.NoteSecrets()
		}
	}
	return c.store, err
}

func openInventory(ctx context.Context, env *module.Env) (inventory.Inventory, error) {
	opened, err := openStore(ctx, env)
	return inventory.Inventory{Config: env.Config, Store: opened}, err
}

func master(env *module.Env) control.Client { return control.ClientOf(env.Config) }

// asNode returns an Env in which the master's machine runs a minion's functions, as part of the same job.
func asNode(ctx context.Context, env *module.Env, options node.Options) (*module.Env, error) {
	local, err := node.NewEnv(ctx, env.Config.With(nil), env.Log, options)
	if err != nil {
		return nil, err
	}
	local.Job = env.Job
	local.Runners = env.Runners
	local.PillarIsKept = true
	return local, nil
}

// appendTo adds an item to the list under a key, which it makes if need be.
func appendTo(lists *value.Dict, key string, item value.Value) {
	list, exists := lists.Get(key).(*value.List)
	if !exists {
		list = value.NewList()
		lists.Set(key, list)
	}
	list.Append(item)
}
