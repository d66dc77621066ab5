package runner

import (
	"context"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/fileserver"
	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/python"
	"github.com/brine-cm/brine/internal/value"
)

// The plug-ins that a master runs, and those that it only copies.
var (
	kindsThatRun = []python.Kind{
		python.Grains, python.Modules, python.Pillar, python.Renderers, python.Returners, python.Runners, python.SDB, python.States, python.Tops, python.Utils,
	}
	masterKinds = append([]python.Kind{
		"cache", "clouds", "engines", "executors", "fileserver", "output", "proxymodules", "queues", "roster", "serializers", "thorium", "tokens", "wheel", "wrapper",
	}, kindsThatRun...)
)

func syncFunctions() []*module.Function {
	functions := []*module.Function{module.Action("saltutil.sync_all", "Copy the tree's Python plug-ins to the master.", syncAll)}
	for _, kind := range masterKinds {
		name := strings.Replace("saltutil.sync_"+string(kind), "tokens", "eauth_tokens", 1)
		functions = append(functions, module.Action(name, "Copy the plug-ins in _"+string(kind)+" to the master.", syncOne(kind)))
	}
	return functions
}

type syncArgs struct {
	Saltenvs  module.CommaList `arg:"saltenv" default:"base" doc:"The environments to take them from."`
	Whitelist *value.Dict      `arg:"extmod_whitelist" doc:"In place of the setting."`
	Blacklist *value.Dict      `arg:"extmod_blacklist" doc:"In place of the setting."`
}

func syncOne(kind python.Kind) func(context.Context, *module.Env, *host.Writer, syncArgs) ([]string, error) {
	return func(ctx context.Context, env *module.Env, w *host.Writer, a syncArgs) ([]string, error) {
		files, err := fileserver.New(env.Config, env.Log)
		if err != nil {
			return nil, err
		}
		for setting, names := range map[string]*value.Dict{"extmod_whitelist": a.Whitelist, "extmod_blacklist": a.Blacklist} {
			if names != nil {
				env.Config.Opts.Set(setting, names)
			}
		}
		changed, err := python.Sync(ctx, env, files, w, kind, a.Saltenvs)
		if len(changed) > 0 && !slices.Contains(kindsThatRun, kind) {
			env.Log.WarnContext(ctx, kind.NeverRuns())
		}
		return changed, err
	}
}

func syncAll(ctx context.Context, env *module.Env, w *host.Writer, a syncArgs) (*value.Dict, error) {
	synced := value.NewDict()
	for _, kind := range masterKinds {
		names, err := syncOne(kind)(ctx, env, w, a)
		if err != nil {
			return nil, err
		}
		synced.Set(string(kind), value.Of(names))
	}
	return synced, nil
}
