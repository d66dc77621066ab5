package saltutil

import (
	"context"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/python"
	"github.com/brine-cm/brine/internal/value"
)

const nothingSynced = "No updates to sync"

func states() []*module.State {
	all := []*module.State{
		module.DefineState("saltutil.sync_all", "Copy the tree's Python plug-ins to the minion.", planSyncAll),
		module.DefineState("saltutil.sync_outputters", "Another name for saltutil.sync_output.", planSyncOne("output")),
	}
	for _, kind := range plugInKinds {
		all = append(all, module.DefineState("saltutil.sync_"+string(kind), "Copy the plug-ins in _"+string(kind)+" to the minion.", planSyncOne(kind)))
	}
	return all
}

type syncStateArgs struct {
	Name string `arg:"name" doc:"Not used."`
	syncArgs
}

func planSync(what, done string, sync func(context.Context, *host.Writer) (*value.Dict, error)) module.Plan {
	plan := module.Plan{Pending: "saltutil.sync_" + what + " would have been run", Comment: nothingSynced}
	plan.Do(func(ctx context.Context, w *host.Writer, out *module.Outcome) error {
		synced, err := sync(ctx, w)
		for kind, names := range synced.Named() {
			if value.Truth(names) {
				out.Changes.Set(kind, names)
				out.Comment = done
			}
		}
		return err
	})
	return plan
}

func planSyncAll(_ context.Context, env *module.Env, a syncStateArgs) (module.Plan, error) {
	return planSync("all", "Sync performed", func(ctx context.Context, w *host.Writer) (*value.Dict, error) {
		return syncAll(ctx, env, w, a.syncArgs)
	}), nil
}

func planSyncOne(kind python.Kind) func(context.Context, *module.Env, syncStateArgs) (module.Plan, error) {
	return func(_ context.Context, env *module.Env, a syncStateArgs) (module.Plan, error) {
		return planSync(string(kind), "Updated "+string(kind)+".", func(ctx context.Context, w *host.Writer) (*value.Dict, error) {
			names, err := a.sync(ctx, env, w, kind)
			return value.DictOf(string(kind), names), err
		}), nil
	}
}
