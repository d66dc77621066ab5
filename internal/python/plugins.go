package python

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/brine-cm/brine/internal/config"
	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
)

// Kind is a kind of plug-in. A tree keeps those of a kind in the folder _KIND.
type Kind string

// The kinds that Brine runs.
const (
	Modules Kind = "modules"
	States  Kind = "states"
	Grains  Kind = "grains"
	Utils   Kind = "utils"
	Pillar  Kind = "pillar"
	Runners Kind = "runners"

	Returners Kind = "returners"
	Beacons   Kind = "beacons"
	SDB       Kind = "sdb"
	Renderers Kind = "renderers"
	Tops      Kind = "tops"
)

// synced returns where [Sync] puts a kind.
func (k Kind) synced(cfg *config.Config) string {
	return filepath.Join(cfg.Text("extension_modules"), string(k))
}

// folders returns where to look for a kind; the first wins.
func (k Kind) folders(cfg *config.Config) []string {
	var folders []string
	for _, base := range cfg.Strings("module_dirs") {
		folders = append(folders, filepath.Join(base, string(k)), filepath.Join(base, "_"+string(k)))
	}
	setting := map[Kind]string{Modules: "module_dirs", Runners: "runner_dirs", Returners: "returner_dirs", Renderers: "render_dirs"}[k]
	if setting == "" {
		setting = string(k) + "_dirs"
	}
	return append(append(folders, cfg.Strings(setting)...), k.synced(cfg))
}

// index is the plug-ins of one kind.
type index struct {
	files  []*plugin
	byName map[string]lookup
	paths  map[*module.Function]string // the files of the functions in byName
}

type plugin struct {
	stem, path  string
	text        string
	isExtension bool
}

type lookup struct {
	table *module.Table
	err   error
}

func indexOf(env *module.Env, kind Kind) *index {
	s := module.Shared[session](env.Job)
	if s.indexes[kind] != nil {
		return s.indexes[kind]
	}
	if s.indexes == nil {
		s.indexes = map[Kind]*index{}
	}
	found := &index{byName: map[string]lookup{}, paths: map[*module.Function]string{}}
	seen := map[string]bool{}
	folders := kind.folders(env.Config)
	ownCount := len(folders)
	for _, installed := range extensions(env) {
		folders = append(folders, filepath.Join(installed.folder, string(kind)))
	}
	for i, folder := range folders {
		entries, _ := os.ReadDir(folder) // most do not exist
		for _, entry := range entries {
			stem, isFile := strings.CutSuffix(entry.Name(), ".py")
			path, _ := filepath.Abs(filepath.Join(folder, entry.Name())) // the host has another working folder
			if !isFile {
				path = filepath.Join(path, "__init__.py")
			}
			if text, err := os.ReadFile(path); err == nil && !seen[stem] && !strings.HasPrefix(stem, "_") && !strings.HasPrefix(stem, ".") {
				found.files = append(found.files, &plugin{stem, path, string(text), i >= ownCount})
				seen[stem] = true
			}
		}
	}
	s.indexes[kind] = found
	return found
}

// mayBe tells from a plug-in's text whether it could go by a name, so that Python starts only if one could.
func (p *plugin) mayBe(name string) bool {
	isQuoted := strings.Contains(p.text, `"`+name+`"`) || strings.Contains(p.text, `'`+name+`'`)
	return name == "" || name == p.stem || (isQuoted && strings.Contains(p.text, "__virtual"))
}

// Plugins implements [module.Plugins]. Its value is the kind that supplies functions: [Modules], or [Runners].
type Plugins Kind

// Find implements [module.Plugins].
func (p Plugins) Find(env *module.Env, name string, states bool) (*module.Table, error) {
	if states {
		return find(env, States, name)
	}
	return find(env, Kind(p), name)
}

func find(env *module.Env, kind Kind, name string) (*module.Table, error) {
	all := indexOf(env, kind)
	if known, ok := all.byName[name]; ok || len(all.files) == 0 {
		return known.table, known.err
	}
	all.byName[name] = lookup{} // a __virtual__ that asks for its own name gets the built-in one
	var found lookup
	var modules []module.Module
	declared := map[string]bool{}
	for _, file := range all.files {
		if !file.mayBe(name) {
			continue
		}
		// A look-up has no context; python_timeout bounds it.
		answer, err := caller{env: env}.ask(context.Background(), "describe", file.path)
		about, _ := answer.(*value.Dict)
		switch own := about.Text("name"); {
		case err != nil && file.isExtension: // as when a library that it needs is missing
			found.err = cmp.Or(found.err, fmt.Errorf("%w: %w", module.ErrDeclined, err))
		case err != nil && name == file.stem:
			found.err = fmt.Errorf("%s did not load: %w", file.path, err)
		case err != nil:
			env.Log.Warn(fmt.Sprintf("%s did not load: %v", file.path, err))
		case name != "" && name != own:
		case about.Text("declined") != "":
			found.err = fmt.Errorf("%w: %s", module.ErrDeclined, about.Text("declined"))
		case !declared[own]:
			if file.isExtension {
				yieldToBuiltIn(env, kind, about)
			}
			modules = append(modules, all.declare(kind, file.path, about))
			declared[own] = true
		}
	}
	if len(modules) > 0 || name == "" {
		found = lookup{table: module.NewTable(modules...)}
	}
	all.byName[name] = found
	return found.table, found.err
}

// yieldToBuiltIn leaves an extension only the functions that Brine lacks here.
func yieldToBuiltIn(outer *module.Env, kind Kind, about *value.Dict) {
	env, docs := *outer, about.Dict("docs")
	env.Plugins = nil
	for function := range docs.Copy().Named() {
		name := about.Text("name") + "." + function
		isBuiltIn := env.Has(name)
		if kind == States {
			_, err := env.Table.State(&env, name)
			isBuiltIn = err == nil
		}
		if isBuiltIn {
			docs.Delete(function)
		}
	}
}

type callArgs struct {
	Positional []value.Value `arg:"*args" doc:"As the Python function takes them."`
	Keywords   *value.Dict   `arg:"**kwargs" doc:"The same."`
}

func (all *index) declare(kind Kind, path string, about *value.Dict) (m module.Module) {
	docs := about.Dict("docs")
	for function := range docs.Named() {
		name := about.Text("name") + "." + function
		if kind == States {
			line, _ := value.AsInt(about.Dict("lines").Get(function))
			m.States = append(m.States, module.DefineState(name, docs.Text(function), stateFunction{path, function, line}.plan))
			m.States[len(m.States)-1].IsPlugin = true
			continue
		}
		f := module.Action(name, docs.Text(function), func(ctx context.Context, env *module.Env, w *host.Writer, a callArgs) (value.Value, error) {
			return caller{env, w}.ask(ctx, "call", path, function, value.NewList(a.Positional...), a.Keywords, OriginOf(env.Job).take(name))
		})
		f.IsPlugin, f.Outputter, all.paths[f] = true, about.Dict("outputters").Text(function), path
		m.Functions = append(m.Functions, f)
	}
	return m
}
