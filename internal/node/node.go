// Package node assembles what a job runs in: the table of modules, the grains,
// the pillar and the link to files. It is the one place that lists the modules.
package node

import (
	"context"
	"fmt"
	"log/slog"
	"path/filepath"
	"strings"

	"github.com/brine-cm/brine/internal/bus"
	"github.com/brine-cm/brine/internal/config"
	"github.com/brine-cm/brine/internal/control"
	"github.com/brine-cm/brine/internal/grains"
	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/pillar"
	"github.com/brine-cm/brine/internal/python"
	"github.com/brine-cm/brine/internal/uplink"
	"github.com/brine-cm/brine/internal/value"
)

// Options vary what [NewEnv] builds.
type Options struct {
	JobID      string
	SkipGrains bool
	Grains     *value.Dict // if set, none are computed
}

// NewEnv returns the Env of a job, with this machine's own file roots and as yet no pillar.
func NewEnv(ctx context.Context, cfg *config.Config, log *slog.Logger, options Options) (*module.Env, error) {
	machine := host.New()
	env := (&module.Env{
		Config:  cfg,
		Grains:  options.Grains,
		Pillar:  value.NewDict(),
		Table:   module.NewTable(enabledModules(cfg)...),
		Plugins: python.Plugins(python.Modules),
		Runners: control.Runners{Config: cfg},
		Log:     log,
		Job:     module.NewJob(options.JobID),
	}).On(machine)
	env.LoadGrains = func(ctx context.Context) (*value.Dict, error) {
		if options.SkipGrains {
			return value.NewDict(), nil
		}
		return loadGrains(ctx, env)
	}
	var err error
	if env.Upstream, err = newLocalUpstream(env); err != nil {
		return nil, err
	}
	if env.Grains == nil {
		if env.Grains, err = env.LoadGrains(ctx); err != nil {
			return nil, err
		}
	}
	if _, err := ResolveSDB(ctx, env, cfg.Opts); err != nil {
		return nil, err
	}
	return env, nil
}

// loadGrains lays the grains of plug-ins over the core ones, and under those that the operator wrote.
func loadGrains(ctx context.Context, outer *module.Env) (_ *value.Dict, err error) {
	env := *outer
	if env.Grains, err = grains.Load(ctx, env.Config, env.Host); err != nil {
		return nil, err
	}
	env.Job = module.NewJob(outer.Job.ID)
	defer python.Stop(env.Job)
	if custom := python.LoadGrains(ctx, &env); custom.Len() > 0 {
		written, _ := config.ReadFile(filepath.Join(env.Config.Dir(), "grains")) // Load has checked it
		for name, grain := range custom.Named() {
			if !written.Has(name) && !env.Config.Dict("grains").Has(name) {
				env.Grains.Set(name, grain)
			}
		}
	}
	return env.Grains, nil
}

// LoadPillar gives env its pillar. One that fails to compile is no error here: it
// is kept in the Env, so that an operator can still look into why.
func LoadPillar(ctx context.Context, env *module.Env) {
	compiled, err := env.Upstream.Pillar(ctx, env.PillarRequest())
	env.PillarErr = err
	if compiled != nil {
		env.Pillar = compiled
	}
}

// UseMaster makes env take its files and pillar from a master, unless it is to use its own.
func UseMaster(env *module.Env, master bus.Requester) {
	if uplink.HasMaster(env.Config) {
		env.Upstream = uplink.NewUpstream(master, env.Config)
	}
}

// CompilePillar compiles a minion's pillar from the roots of a master's env.
func CompilePillar(ctx context.Context, env *module.Env, id string, request module.PillarRequest) (*value.Dict, error) {
	return forMinion(ctx, env, id, request, pillar.Compile)
}

// PillarTop is [CompilePillar] for only the top file.
func PillarTop(ctx context.Context, env *module.Env, id string, request module.PillarRequest) (*value.Dict, error) {
	return forMinion(ctx, env, id, request, pillar.Top)
}

func forMinion(ctx context.Context, env *module.Env, id string, request module.PillarRequest, do pillarWork) (*value.Dict, error) {
	minion := env.Fork()
	minion.Config.Opts.Set("id", value.Str(id))
	upstream, err := newLocalUpstream(minion)
	if err != nil {
		return nil, err
	}
	return upstream.inPillarRoots(ctx, request, do)
}

// ResolveSDB replaces each sdb:// URL among the settings by what it names.
func ResolveSDB(ctx context.Context, env *module.Env, setting value.Value) (resolved value.Value, err error) {
	switch setting := setting.(type) {
	case value.Str:
		if strings.HasPrefix(string(setting), "sdb://") {
			if resolved, err = env.Query(ctx, "sdb.get", module.Positional(setting)); err != nil {
				return nil, fmt.Errorf("look up the setting %s: %w", setting, err)
			}
			return resolved, nil
		}
	case *value.List:
		for i, item := range setting.Items {
			if setting.Items[i], err = ResolveSDB(ctx, env, item); err != nil {
				return nil, err
			}
		}
	case *value.Dict:
		for key, item := range setting.All() {
			if resolved, err = ResolveSDB(ctx, env, item); err != nil {
				return nil, err
			}
			setting.Put(key, resolved)
		}
	}
	return setting, nil
}
