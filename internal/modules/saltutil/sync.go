package saltutil

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/python"
	"github.com/brine-cm/brine/internal/uplink"
	"github.com/brine-cm/brine/internal/value"
)

var (
	kindsThatRun = []python.Kind{
		python.Beacons, python.Grains, python.Modules, python.Pillar, python.Renderers, python.Returners, python.SDB, python.States, python.Tops, python.Utils,
	}
	plugInKinds = append([]python.Kind{
		"clouds", "engines", "executors", "log_handlers", "matchers", "output", "proxymodules", "serializers", "thorium", "wrapper",
	}, kindsThatRun...)
	mastersKinds = []python.Kind{python.Pillar, python.Tops, "wrapper"} // of use only to a minion that has no master
)

func syncFunctions() []*module.Function {
	functions := []*module.Function{
		module.Action("saltutil.sync_all", "Copy the tree's Python plug-ins to the minion.", syncAll),
		module.Action("saltutil.sync_outputters", "Another name for saltutil.sync_output.", syncOne("output")),
		module.Query("saltutil.list_extmods", "Return the plug-ins that have been copied, by their kind.", listCopied),
	}
	for _, kind := range plugInKinds {
		functions = append(functions, module.Action("saltutil.sync_"+string(kind), "Copy the plug-ins in _"+string(kind)+" to the minion.", syncOne(kind)))
	}
	return functions
}

type syncArgs struct {
	Saltenvs   module.CommaList `arg:"saltenv" doc:"The environments to take them from; those of the top file, if not given."`
	Refresh    bool             `arg:"refresh" default:"true" doc:"Load the grains and pillar again."`
	Whitelist  *value.Dict      `arg:"extmod_whitelist" doc:"In place of the setting."`
	Blacklist  *value.Dict      `arg:"extmod_blacklist" doc:"In place of the setting."`
	CleanCache bool             `arg:"clean_pillar_cache" doc:"Accepted for Salt's sake: the master keeps no rendered pillar."`
}

func (a *syncArgs) chooseSaltenvs(ctx context.Context, env *module.Env) {
	if len(a.Saltenvs) == 0 {
		a.Saltenvs = python.Saltenvs(ctx, env)
	}
}

func (a *syncArgs) sync(ctx context.Context, outer *module.Env, w *host.Writer, kind python.Kind) ([]string, error) {
	env := *outer
	for setting, names := range map[string]*value.Dict{"extmod_whitelist": a.Whitelist, "extmod_blacklist": a.Blacklist} {
		if names != nil {
			env.Config = env.Config.With(value.DictOf(setting, names))
		}
	}
	a.chooseSaltenvs(ctx, outer)
	changed, err := python.Sync(ctx, &env, env.Upstream, w, kind, a.Saltenvs)
	if len(changed) > 0 && !slices.Contains(kindsThatRun, kind) {
		env.Log.WarnContext(ctx, kind.NeverRuns())
	}
	if a.Refresh {
		env.Job.RequestRefresh()
	}
	if err == nil && a.Refresh && kind == python.Grains && len(changed) > 0 {
		err = env.ReloadGrains(ctx)
	}
	return changed, err
}

func syncOne(kind python.Kind) func(context.Context, *module.Env, *host.Writer, syncArgs) ([]string, error) {
	return func(ctx context.Context, env *module.Env, w *host.Writer, a syncArgs) ([]string, error) {
		return a.sync(ctx, env, w, kind)
	}
}

func syncAll(ctx context.Context, env *module.Env, w *host.Writer, a syncArgs) (*value.Dict, error) {
	synced := value.NewDict()
	for _, kind := range slices.Backward(plugInKinds) { // grains come after what they may use
		if uplink.HasMaster(env.Config) && slices.Contains(mastersKinds, kind) {
			continue
		}
		names, err := a.sync(ctx, env, w, kind)
		if err != nil {
			return nil, err
		}
		synced.Set(string(kind), value.Of(names))
	}
	return synced, nil
}

func listCopied(_ context.Context, env *module.Env, _ module.NoArgs) (*value.Dict, error) {
	byKind := value.NewDict()
	err := fs.WalkDir(os.DirFS(env.Config.Text("extension_modules")), ".", func(path string, entry fs.DirEntry, err error) error {
		if kind, _, isNested := strings.Cut(path, "/"); err == nil && isNested && !entry.IsDir() {
			byKind.Set(kind, value.Of(append(value.Strings(byKind.Get(kind)), strings.TrimSuffix(entry.Name(), ".py"))))
		}
		return err
	})
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return byKind, err
}
