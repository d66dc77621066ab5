package python

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
)

// Sync makes the node's copy of a kind of plug-in equal the tree's. It returns
// those that are new or changed, as "modules.name". A later environment wins.
func Sync(ctx context.Context, env *module.Env, files module.Files, w *host.Writer, kind Kind, saltenvs []string) (changed []string, err error) {
	served, err := kind.served(ctx, env, files, saltenvs)
	if err != nil {
		return nil, err
	}
	folder, changed := kind.synced(env.Config), []string{}
	for _, name := range slices.Sorted(maps.Keys(served)) {
		content, err := os.ReadFile(served[name].Local)
		if err != nil {
			return nil, err
		}
		path := filepath.Join(folder, name)
		if kept, err := os.ReadFile(path); err == nil && bytes.Equal(kept, content) {
			continue
		}
		if err := errors.Join(w.MkdirAll(filepath.Dir(path), host.Attributes{Mode: new(host.Mode(0o755))}),
			w.WriteText(path, string(content), host.Attributes{Mode: new(host.Mode(0o600))})); err != nil {
			return nil, err
		}
		changed = append(changed, string(kind)+"."+strings.ReplaceAll(strings.TrimSuffix(name, ".py"), "/", "."))
	}
	isStale := len(changed) > 0
	err = fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		if _, isServed := served[name]; err != nil || isServed || entry.IsDir() || !env.Config.Bool("clean_dynamic_modules") {
			return err
		}
		isStale = true
		return w.Remove(filepath.Join(folder, name))
	})
	if isStale {
		Stop(env.Job)
	}
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return changed, err
}

// NeverRuns is the warning for a kind that [Sync] has copied, and that Brine does not run.
func (k Kind) NeverRuns() string {
	return "Brine does not support the plug-ins in _" + string(k) + ": they are copied, and never run"
}

// Saltenvs returns the environments to sync from when none is named: the node's own, or else base and those that the top file gives it.
func Saltenvs(ctx context.Context, env *module.Env) []string {
	saltenvs := []string{env.Saltenv()}
	if all, _ := env.Upstream.Envs(ctx); env.Config.Text("saltenv") != "" || slices.Equal(all, saltenvs) {
		return saltenvs
	}
	// The top file may fail for want of the very plug-ins that are about to come.
	defer env.Job.SetRetcode(env.Job.Retcode())
	answer, _ := env.Query(ctx, "state.show_top", module.Args{})
	top, _ := answer.(*value.Dict)
	for saltenv := range top.Named() {
		if !slices.Contains(saltenvs, saltenv) {
			saltenvs = append(saltenvs, saltenv)
		}
	}
	return saltenvs
}

// served returns the tree's plug-ins that extmod_whitelist and extmod_blacklist allow, by their path in the kind's folder.
func (k Kind) served(ctx context.Context, env *module.Env, files module.Files, saltenvs []string) (map[string]module.File, error) {
	allowed := env.Config.Dict("extmod_whitelist").Get(string(k))
	barred := env.Config.Dict("extmod_blacklist").Get(string(k))
	served := map[string]module.File{}
	for _, saltenv := range saltenvs {
		listing, err := files.List(ctx, saltenv, "_"+string(k))
		if err != nil {
			return nil, err
		}
		for _, path := range listing.Files {
			_, name, _ := strings.Cut(path, "/")
			stem, isPython := strings.CutSuffix(name, ".py")
			stem = strings.ReplaceAll(stem, "/", ".")
			if !isPython || slices.Contains(value.Strings(barred), stem) || (allowed != nil && !slices.Contains(value.Strings(allowed), stem)) {
				continue
			}
			if served[name], err = files.Fetch(ctx, saltenv, path); err != nil {
				return nil, err
			}
		}
	}
	return served, nil
}
