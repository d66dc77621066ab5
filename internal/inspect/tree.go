// Package inspect compiles a tree for minions that are not at hand, and runs nothing that
// the tree asks for. The packages below it check, compare, explain and draw the result.
package inspect

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/brine-cm/brine/internal/config"
	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/node"
	"github.com/brine-cm/brine/internal/python"
	"github.com/brine-cm/brine/internal/uplink"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/wire"
)

// Tree is states and pillar, ready to be compiled. It is safe for concurrent use.
type Tree struct {
	server  *module.Env    // serves the files, and compiles pillar
	minion  *config.Config // what a state's template sees as opts
	scratch string
}

// Open opens the tree of a master's settings, or of a masterless minion's. Its
// Python runs only if trustPython is set. The caller must close it.
func Open(ctx context.Context, cfg *config.Config, trustPython bool) (_ *Tree, err error) {
	cfg = &config.Config{Opts: value.DeepCopy(cfg.Opts)}
	t := &Tree{minion: cfg}
	if t.server, err = node.NewEnv(ctx, cfg, slog.New(slog.DiscardHandler), node.Options{SkipGrains: true}); err != nil {
		return nil, err
	}
	python.Stop(t.server.Job) // a setting may have come from an sdb plug-in
	if t.scratch, err = os.MkdirTemp("", "brine-inspect-"); err != nil {
		return nil, err
	}
	if err := t.copyPlugins(ctx); err != nil {
		return nil, errors.Join(err, t.Close())
	}
	own := value.DictOf(
		python.Withhold, !trustPython, "module_dirs", append([]string{t.scratch}, cfg.Strings("module_dirs")...),
		"pillar_safe_render_error", false, "__cli", "salt-call",
	)
	if cfg.Text("__role") == "master" {
		t.minion = uplink.WithMasterSettings(config.MinionDefaults(), wire.SharedSettings(cfg.Opts))
		t.minion = t.minion.With(value.DictOf("__role", "minion", "file_roots", cfg.Get("file_roots"), "python_executable", cfg.Get("python_executable")))
		own.Set("__cli", value.Str("salt-minion"))
	}
	t.server.Upstream = &stillFiles{Upstream: t.server.Upstream}
	t.server.Config = cfg.With(own)
	t.server.Table = offlineTable()
	t.minion = t.minion.With(own)
	return t, nil
}

// stillFiles looks for each file once, however many minions want it.
type stillFiles struct {
	module.Upstream
	found sync.Map // a module.File by environment and path
}

func (f *stillFiles) Fetch(ctx context.Context, saltenv, path string) (module.File, error) {
	known, _ := f.found.Load([2]string{saltenv, path})
	if file, isKnown := known.(module.File); isKnown {
		return file, nil
	}
	file, err := f.Upstream.Fetch(ctx, saltenv, path)
	if err == nil {
		f.found.Store([2]string{saltenv, path}, file)
	}
	return file, err
}

// Close removes the tree's scratch files.
func (t *Tree) Close() error { return os.RemoveAll(t.scratch) }

// Files serves the states.
func (t *Tree) Files() module.Files { return t.server.Upstream }

// PillarFolders lists the pillar roots.
func (t *Tree) PillarFolders() []string { return t.server.Config.Roots("pillar_roots") }

func (t *Tree) copyPlugins(ctx context.Context) error {
	env := *t.server
	env.Config = env.Config.With(value.DictOf("extension_modules", t.scratch))
	saltenvs, err := env.Upstream.Envs(ctx)
	for _, kind := range []python.Kind{python.Utils, python.Modules, python.States, python.Renderers, python.SDB, python.Pillar} {
		if err == nil {
			_, err = python.Sync(ctx, &env, env.Upstream, host.New(), kind, saltenvs)
		}
	}
	return err
}

// WithFolders returns cfg for the states in some folders. One that has no top file, but a folder
// "salt" or "states", has its states there and its pillar in "pillar". The settings stand if they serve that folder already.
func WithFolders(cfg *config.Config, folders []string) *config.Config {
	var states, pillar []string
	for _, folder := range folders {
		inner := []string{filepath.Join(folder, "salt"), filepath.Join(folder, "states")}
		i := slices.IndexFunc(inner, func(path string) bool { return isFolder(path) && !exists(filepath.Join(path, "init.sls")) })
		if i < 0 || exists(filepath.Join(folder, "top.sls")) {
			states = append(states, folder)
			continue
		}
		states = append(states, inner[i])
		if isFolder(filepath.Join(folder, "pillar")) {
			pillar = append(pillar, filepath.Join(folder, "pillar"))
		}
	}
	if len(states) == 0 || (len(states) == 1 && slices.Contains(cfg.Roots("file_roots"), states[0])) {
		return cfg
	}
	settings := value.DictOf("file_roots", value.DictOf("base", states), "fileserver_backend", []string{"roots"})
	if len(pillar) > 0 {
		settings.Set("pillar_roots", value.DictOf("base", pillar))
	}
	return cfg.With(settings)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func isFolder(path string) bool { return exists(path + "/.") }
