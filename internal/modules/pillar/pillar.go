// Package pillar has the functions that read a minion's pillar.
package pillar

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/brine-cm/brine/internal/match"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
)

// Module returns the pillar functions.
func Module() module.Module {
	getFunction := module.Query("pillar.get", "Return one pillar value, which may be nested.", get)
	itemsFunction := module.Query("pillar.items", "Compile the pillar afresh and return it.", items)
	return module.Module{Functions: []*module.Function{
		getFunction,
		getFunction.Alias("pillar.fetch"),
		itemsFunction,
		itemsFunction.Alias("pillar.data"),
		module.Query("pillar.item", "Return the named pillar values.", item),
		module.Query("pillar.raw", "Return the pillar that is in memory, or one of its top-level keys.", raw),
		module.Query("pillar.keys", "List the keys of a dictionary in the pillar.", keys),
		module.Query("pillar.ls", "List the top-level keys of a freshly compiled pillar.", list),
		module.Query("pillar.obfuscate", "Return a freshly compiled pillar with each value replaced by its type.", obfuscate),
		module.Query("pillar.ext", "Compile the pillar with one more external source, if on_demand_ext_pillar allows it.", ext),
		module.Query("pillar.filter_by", "Choose the entry of a table that a pillar value selects.", filterBy),
		module.Query("pillar.file_exists", "Tell whether this machine's pillar_roots hold a file.", fileExists),
	}}
}

// view is a pillar, and why it may be incomplete.
type view struct {
	data *value.Dict
	err  error
}

func inMemory(env *module.Env) view { return view{env.Pillar, env.PillarErr} }

// find returns nil for a missing key. If the pillar is incomplete that is an
// error, since a default would stand in for a value that the operator did set.
func (v view) find(key, delimiter string) (value.Value, error) {
	found := value.Traverse(v.data, key, delimiter)
	if found == nil && v.err != nil {
		return nil, fmt.Errorf("the pillar failed to render: %w", v.err)
	}
	return found, nil
}

func notFound(key string) error {
	return errors.New("Pillar key not found: " + key)
}

type delimiterArg struct {
	Delimiter string `arg:"delimiter" default:":" doc:"What separates the keys of a path."`
}

type getArgs struct {
	Key        string      `arg:"key,required" doc:"The key, or a path such as db:port."`
	Default    value.Value `arg:"default" doc:"The result for a missing key; an empty string if not given."`
	Merge      bool        `arg:"merge" doc:"Lay the value over a copy of the default, if both are dictionaries or both lists."`
	MergeLists *bool       `arg:"merge_nested_lists" doc:"Join the lists inside merged dictionaries; pillar_merge_lists if not given."`
	delimiterArg
	environmentArgs
}

func get(ctx context.Context, env *module.Env, a getArgs) (value.Value, error) {
	found, err := a.view(ctx, env).find(a.Key, a.Delimiter)
	switch {
	case err != nil:
		return nil, err
	case a.Merge && a.Default != nil:
		return a.merged(ctx, env, found), nil
	case found == nil && a.Default == nil && env.Config.Bool("pillar_raise_on_missing"):
		return nil, notFound(a.Key)
	}
	return cmp.Or(found, a.Default, value.Of("")), nil
}

func (a getArgs) merged(ctx context.Context, env *module.Env, found value.Value) value.Value {
	if found == nil {
		return value.DeepCopy(a.Default)
	}
	if _, isList := found.(*value.List); found.TypeName() == a.Default.TypeName() {
		joinLists := env.Config.Bool("pillar_merge_lists")
		if a.MergeLists != nil {
			joinLists = *a.MergeLists
		}
		under := value.DictOf("", value.DeepCopy(a.Default))
		return value.Merge(under, value.DictOf("", found), joinLists || isList).Get("")
	}
	env.Log.WarnContext(ctx, fmt.Sprintf("pillar.get cannot merge %s, a %s, into a default that is a %s",
		a.Key, found.TypeName(), a.Default.TypeName()))
	return found
}

type itemArgs struct {
	Keys    []string    `arg:"*args" doc:"The keys, or paths."`
	Default value.Value `arg:"default" doc:"The result for a missing key; an empty string if not given."`
	delimiterArg
	environmentArgs
}

func item(ctx context.Context, env *module.Env, a itemArgs) (*value.Dict, error) {
	if value.IsNone(a.Default) {
		a.Default = value.Str("")
	}
	pillar, chosen := a.view(ctx, env), value.NewDict()
	for _, key := range a.Keys {
		found, err := pillar.find(key, a.Delimiter)
		if err != nil {
			return nil, err
		}
		chosen.Set(key, cmp.Or(found, a.Default))
	}
	return chosen, nil
}

type rawArgs struct {
	Key string `arg:"key" doc:"A top-level key."`
}

func raw(_ context.Context, env *module.Env, a rawArgs) (value.Value, error) {
	if a.Key == "" {
		whole, err := inMemory(env).whole(env)
		return whole.Copy(), err
	}
	found, err := inMemory(env).find(a.Key, "")
	if found == nil {
		found = value.NewDict()
	}
	return found, err
}

type keysArgs struct {
	Key string `arg:"key,required" doc:"The key or path of a dictionary."`
	delimiterArg
}

func keys(_ context.Context, env *module.Env, a keysArgs) ([]value.Value, error) {
	found, err := inMemory(env).find(a.Key, a.Delimiter)
	if found == nil {
		return nil, cmp.Or(err, notFound(a.Key))
	}
	d, isDict := found.(*value.Dict)
	if !isDict {
		return nil, fmt.Errorf("the pillar value in key %s is not a dict, but a %s", a.Key, found.TypeName())
	}
	return d.Keys(), nil
}

type filterArgs struct {
	Table   *value.Dict `arg:"lookup_dict,required" doc:"The table. Its keys are globs."`
	Key     string      `arg:"pillar,required" doc:"The key or path whose value selects an entry."`
	Merge   value.Value `arg:"merge" doc:"A dictionary to lay over the result."`
	Default value.Value `arg:"default" doc:"The key to use if none matches; \"default\" if not given."`
	Base    value.Value `arg:"base" doc:"The key of an entry to lay the chosen one over."`
}

func filterBy(_ context.Context, env *module.Env, a filterArgs) (value.Value, error) {
	found, err := inMemory(env).find(a.Key, ":")
	if err != nil {
		return nil, err
	}
	return match.Lookup{Table: a.Table, Default: cmp.Or(a.Default, value.Of("default")), Base: a.Base, Merge: a.Merge}.Choose(found)
}

type fileArgs struct {
	Path    string `arg:"path,required" doc:"The file, relative to a root."`
	Saltenv string `arg:"saltenv" doc:"The one environment to look in."`
}

func fileExists(_ context.Context, env *module.Env, a fileArgs) (bool, error) {
	environments := env.Config.Dict("pillar_roots")
	if environments.Len() == 0 {
		return false, errors.New("no pillar_roots are configured on this machine")
	}
	for name, roots := range environments.Named() {
		holds := func(root string) bool { return env.Host.IsFile(filepath.Join(root, a.Path)) }
		if cmp.Or(a.Saltenv, name) == name && slices.ContainsFunc(value.Strings(roots), holds) {
			return true, nil
		}
	}
	return false, nil
}
