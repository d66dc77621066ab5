package manage

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
)

// Await returns the plan of a state that cannot look at path: a dry run reports
// it as pending if path is [Awaited], and otherwise the state fails with cause.
func Await(env *module.Env, path string, cause error) (module.Plan, error) {
	if !Awaited(env, path) {
		return module.Plan{}, cause
	}
	return module.Plan{
		Pending: path + " does not exist yet, so the changes are not known",
		Steps:   []module.Step{func(context.Context, *host.Writer, *module.Outcome) error { return cause }},
	}, nil
}

// Unexplored is for [module.Plan.Creates]: a path under which anything may appear, as under a new link.
func Unexplored(path string) module.Thing {
	return module.Thing{Kind: module.FileThing, Name: filepath.Clean(path)}
}

// Awaited reports whether a path that is missing in a dry run may exist by now
// in a real one, because an earlier state or a required one makes it.
func Awaited(env *module.Env, path string) bool {
	if path = filepath.Clean(path); env.Turn == nil || !filepath.IsAbs(path) || env.Host.Exists(path) {
		return false
	}
	var required []*module.Chunk
	for _, kind := range []string{"require", "watch", "onchanges"} {
		required = append(required, env.Turn.Requisites(kind)...)
	}
	// What another module's state, such as a checkout, puts into its new folder is not known.
	mayFill := slices.ContainsFunc(required, func(chunk *module.Chunk) bool { return chunk.Module != "file" })
	for above := path; above != "/"; above = filepath.Dir(above) {
		if env.Foreseen(module.FileThing, above) || (above == path || mayFill) && env.Foreseen(module.FolderThing, above) {
			return true
		}
	}
	return slices.ContainsFunc(required, func(chunk *module.Chunk) bool {
		return installsPackage(env, chunk) || slices.Contains(value.Strings(chunk.Data.Get("creates")), path)
	})
}

func installsPackage(env *module.Env, chunk *module.Chunk) bool {
	packages := slices.Concat([]value.Value{chunk.Data.Get("name")}, value.Listify(chunk.Data.Get("pkgs")), value.Listify(chunk.Data.Get("sources")))
	return slices.ContainsFunc(packages, func(item value.Value) bool {
		if name, _, versioned := value.OnlyEntry(item); versioned {
			item = name
		}
		return env.Foreseen(module.PackageThing, value.Text(item))
	})
}
