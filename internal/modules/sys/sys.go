// Package sys holds the sys.* functions, which describe the functions and states of a node.
package sys

import (
	"context"
	"reflect"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/match"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/render"
	"github.com/brine-cm/brine/internal/value"
)

// Module declares the sys functions.
func Module() module.Module {
	return module.Module{Functions: []*module.Function{
		module.Query("sys.doc", "Describe functions.", describing(functions, help)),
		module.Query("sys.state_doc", "Describe states.", describing(states, help)),
		module.Query("sys.argspec", "List the arguments of functions.", describing(functions, argspec)),
		module.Query("sys.state_argspec", "List the arguments of states.", describing(states, argspec)),
		module.Query("sys.list_functions", "List functions.", listing(functions, fullName)),
		module.Query("sys.list_state_functions", "List states.", listing(states, fullName)),
		module.Query("sys.list_modules", "List the modules that have functions.", listing(functions, (*module.Declaration).ModuleName)),
		module.Query("sys.list_state_modules", "List the modules that have states.", listing(states, (*module.Declaration).ModuleName)),
		module.Query("sys.list_renderers", "List the built-in renderers.", listRenderers),
		module.Query("sys.reload_modules", "Return True: built-in modules notice new programs by themselves.", reload),
	}}
}

type patternArgs struct {
	Patterns []string `arg:"*args" doc:"Modules, full names or globs. Without any, all."`
	Module   string   `arg:"module" doc:"One more of those."`
}

// catalogue returns the functions, or the states, that work in env.
type catalogue func(env *module.Env) []*module.Declaration

func functions(env *module.Env) []*module.Declaration { return env.Available(false) }

func states(env *module.Env) []*module.Declaration { return env.Available(true) }

func (a patternArgs) pick(declarations []*module.Declaration) []*module.Declaration {
	patterns := slices.DeleteFunc(append(slices.Clone(a.Patterns), a.Module), func(pattern string) bool { return pattern == "" })
	return slices.DeleteFunc(declarations, func(d *module.Declaration) bool {
		return len(patterns) > 0 && !slices.ContainsFunc(patterns, func(pattern string) bool {
			return d.ModuleName() == strings.TrimSuffix(pattern, ".") || match.Glob(pattern, d.Name)
		})
	})
}

func describing(all catalogue, describe func(*module.Declaration) value.Value) func(context.Context, *module.Env, patternArgs) (*value.Dict, error) {
	return func(_ context.Context, env *module.Env, a patternArgs) (*value.Dict, error) {
		descriptions := value.NewDict()
		for _, d := range a.pick(all(env)) {
			descriptions.Set(d.Name, describe(d))
		}
		return descriptions, nil
	}
}

func listing(all catalogue, name func(*module.Declaration) string) func(context.Context, *module.Env, patternArgs) ([]string, error) {
	return func(_ context.Context, env *module.Env, a patternArgs) ([]string, error) {
		var names []string
		for _, d := range a.pick(all(env)) {
			names = append(names, name(d))
		}
		slices.Sort(names)
		return slices.Compact(names), nil
	}
}

func listRenderers(_ context.Context, _ *module.Env, a patternArgs) ([]string, error) {
	return slices.DeleteFunc(slices.Sorted(slices.Values(render.Renderers())), func(name string) bool {
		return len(a.Patterns) > 0 && !slices.ContainsFunc(a.Patterns, func(pattern string) bool { return match.Glob(pattern, name) })
	}), nil
}

func fullName(d *module.Declaration) string { return d.Name }

func help(d *module.Declaration) value.Value {
	switch {
	case !d.IsPlugin:
		return value.Str("\n" + d.Help() + "\n")
	case d.Doc == "":
		return value.None
	}
	return value.Str(d.Doc)
}

// argspec has Salt's shape, in which what is empty or false is None.
func argspec(d *module.Declaration) value.Value {
	s := d.Signature()
	var defaults value.Tuple
	for _, p := range s.Params {
		switch {
		case p.Required:
		case p.Default == nil && p.Type != nil && p.Type.Kind() == reflect.Bool:
			defaults = append(defaults, value.False)
		default:
			defaults = append(defaults, value.OrNone(p.Default))
		}
	}
	spec := value.DictOf("args", s.Names(), "defaults", defaults, "varargs", s.Rest != nil, "kwargs", s.Extra != nil || s.Lenient)
	for key, v := range spec.Named() {
		if !value.Truth(v) {
			spec.Set(key, value.None)
		}
	}
	return spec
}

func reload(context.Context, *module.Env, module.NoArgs) (bool, error) { return true, nil }
