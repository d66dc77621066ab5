// Package config has the functions that find a setting wherever the operator
// put it: in the minion's configuration, its grains or its pillar.
package config

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/match"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
)

// Module returns the config functions.
func Module() module.Module {
	return module.Module{Functions: []*module.Function{
		module.Query("config.get", "Return a setting from the configuration, the grains, the pillar or the master's settings, whichever has it first.", get),
		module.Query("config.option", "Return a top-level setting, from the same places as config.get.", option),
		module.Query("config.merge", "Return a top-level setting, joined from the configuration, the master's settings and the pillar.", merge),
		module.Query("config.items", "Return the whole configuration.", items),
		module.Query("config.dot_vals", "Return the settings whose names start with a prefix and a dot.", dotVals),
		module.Query("config.backup_mode", "Return the backup mode in force.", backupMode),
		module.Query("config.manage_mode", "Return a file mode as four digits.", manageMode),
		module.Query("config.valid_fileproto", "Tell whether a URL's scheme is one that a file can be fetched by.", validFileProto),
	}}
}

// places says where not to look.
type places struct{ omitOpts, omitGrains, omitPillar, omitMaster bool }

// of returns the places to look in, the strongest first. The last is the modules' defaults.
func (p places) of(env *module.Env) []*value.Dict {
	sources := make([]*value.Dict, 0, 5)
	add := func(omit bool, source *value.Dict) {
		if !omit {
			sources = append(sources, source)
		}
	}
	add(p.omitOpts, env.Config.Opts)
	add(p.omitGrains, env.Grains)
	add(p.omitPillar, env.Pillar)
	add(p.omitMaster, env.Pillar.Dict("master"))
	return append(sources, moduleDefaults(env))
}

type getArgs struct {
	Key        string      `arg:"key,required" doc:"The setting, or a path into it such as app:port."`
	Default    value.Value `arg:"default" doc:"The result if it is set nowhere; an empty string if not given."`
	Delimiter  string      `arg:"delimiter" default:":" doc:"What separates the keys of a path."`
	Merge      *string     `arg:"merge" doc:"Combine all places first: recurse or overwrite."`
	OmitOpts   bool        `arg:"omit_opts" doc:"Skip the configuration."`
	OmitPillar bool        `arg:"omit_pillar" doc:"Skip the pillar."`
	OmitMaster bool        `arg:"omit_master" doc:"Skip the master's settings."`
	OmitGrains bool        `arg:"omit_grains" doc:"Skip the grains."`
}

func get(ctx context.Context, env *module.Env, a getArgs) (value.Value, error) {
	sources := places{a.OmitOpts, a.OmitGrains, a.OmitPillar, a.OmitMaster}.of(env)
	if a.Merge != nil {
		if *a.Merge != "recurse" && *a.Merge != "overwrite" {
			env.Log.WarnContext(ctx, "config.get has no merge strategy '"+*a.Merge+"'; using recurse")
		}
		top, _, _ := strings.Cut(a.Key, a.Delimiter)
		sources = []*value.Dict{combine(sources, top, *a.Merge == "overwrite", env.Config.Bool("pillar_merge_lists"))}
	}
	for _, source := range sources {
		found := value.Traverse(source, a.Key, a.Delimiter)
		if text, _ := found.(value.Str); strings.HasPrefix(string(text), "sdb://") {
			return env.Query(ctx, "sdb.get", module.Positional(text))
		}
		if found != nil {
			return found, nil
		}
	}
	return cmp.Or(a.Default, value.Of("")), nil
}

// combine merges what the sources hold under one key, into a dict with only that key.
func combine(sources []*value.Dict, key string, overwrite, mergeLists bool) *value.Dict {
	combined := value.NewDict()
	for _, source := range slices.Backward(sources) {
		if found := source.Get(key); found != nil {
			if overwrite {
				combined.Clear()
			}
			value.Merge(combined, value.DictOf(key, value.DeepCopy(found)), mergeLists)
		}
	}
	return combined
}

type optionArgs struct {
	Name       string      `arg:"value,required" doc:"The setting's name."`
	Default    value.Value `arg:"default" doc:"The result if it is set nowhere; empty if not given."`
	OmitOpts   bool        `arg:"omit_opts" doc:"Skip the configuration."`
	OmitGrains bool        `arg:"omit_grains" doc:"Skip the grains."`
	OmitPillar bool        `arg:"omit_pillar" doc:"Skip the pillar."`
	OmitMaster bool        `arg:"omit_master" doc:"Skip the master's settings."`
	OmitAll    bool        `arg:"omit_all" doc:"Look only at the modules' defaults."`
	Wildcard   bool        `arg:"wildcard" doc:"Take the name as a glob, and return a dictionary of all that match."`
}

func option(_ context.Context, env *module.Env, a optionArgs) (value.Value, error) {
	sources := places{a.OmitOpts, a.OmitGrains, a.OmitPillar, a.OmitMaster}.of(env)
	if a.OmitAll {
		sources = sources[len(sources)-1:]
	}
	var empty value.Value = value.Str("")
	if a.Wildcard {
		found := collect(sources, func(name string) bool { return match.Glob(a.Name, name) })
		if found.Len() > 0 {
			return found, nil
		}
		empty = found
	} else if i := slices.IndexFunc(sources, func(source *value.Dict) bool { return source.Has(a.Name) }); i >= 0 {
		return sources[i].Get(a.Name), nil
	}
	if value.IsNone(a.Default) {
		return empty, nil
	}
	return a.Default, nil
}

// collect gathers the settings with a wanted name. The first source that has one wins.
func collect(sources []*value.Dict, wanted func(name string) bool) *value.Dict {
	found := value.NewDict()
	for _, source := range slices.Backward(sources) {
		for _, key := range source.Keys() { // not All, which would compute every lazy grain
			if name := value.Text(key); wanted(name) {
				found.Set(name, source.Get(name))
			}
		}
	}
	return found
}

type mergeArgs struct {
	Name       string      `arg:"value,required" doc:"The setting's name."`
	Default    value.Value `arg:"default" doc:"The result if it is set nowhere; an empty string if not given."`
	OmitOpts   bool        `arg:"omit_opts" doc:"Skip the configuration."`
	OmitMaster bool        `arg:"omit_master" doc:"Skip the master's settings."`
	OmitPillar bool        `arg:"omit_pillar" doc:"Skip the pillar."`
}

func merge(_ context.Context, env *module.Env, a mergeArgs) (value.Value, error) {
	var joined value.Value
	add := func(omit bool, source *value.Dict) {
		if !omit {
			joined = join(joined, source.Get(a.Name))
		}
	}
	add(a.OmitOpts, env.Config.Opts)
	add(a.OmitMaster, env.Pillar.Dict("master"))
	add(a.OmitPillar, env.Pillar)
	if !value.IsNone(joined) {
		return joined, nil
	}
	return cmp.Or(moduleDefaults(env).Get(a.Name), a.Default, value.Of("")), nil
}

// join adds a weaker value to a stronger one, if both are lists or both are dicts.
func join(strong, weak value.Value) value.Value {
	switch strong := strong.(type) {
	case nil, value.NoneType:
		return weak
	case *value.Dict:
		if weak, isDict := weak.(*value.Dict); isDict {
			joined := weak.Copy()
			joined.Update(strong)
			return joined
		}
	case *value.List:
		if weak, isList := value.Sequence(weak); isList {
			return value.NewList(slices.Concat(strong.Items, weak)...)
		}
	}
	return strong
}

func items(_ context.Context, env *module.Env, _ module.NoArgs) (*value.Dict, error) {
	return env.Config.Opts, nil
}

type dotValsArgs struct {
	Prefix string `arg:"value,required" doc:"The part before the dot, such as mysql."`
}

func dotVals(_ context.Context, env *module.Env, a dotValsArgs) (*value.Dict, error) {
	sources := []*value.Dict{env.Config.Opts, env.Pillar.Dict("master")}
	return collect(sources, func(name string) bool { return strings.HasPrefix(name, a.Prefix+".") }), nil
}

type backupArgs struct {
	Backup string `arg:"backup" doc:"A mode that overrides the backup_mode setting."`
}

func backupMode(ctx context.Context, env *module.Env, a backupArgs) (value.Value, error) {
	if a.Backup != "" {
		return value.Str(a.Backup), nil
	}
	return option(ctx, env, optionArgs{Name: "backup_mode"})
}

type modeArgs struct {
	Mode value.Value `arg:"mode,required" doc:"The mode, such as 644."`
}

func manageMode(_ context.Context, _ *module.Env, a modeArgs) (value.Value, error) {
	if value.IsNone(a.Mode) {
		return value.None, nil
	}
	digits := strings.TrimLeft(strings.TrimPrefix(strings.Trim(value.Text(a.Mode), `"'`), "0o"), "0")
	return value.Str(strings.Repeat("0", max(4-len(digits), 0)) + digits), nil
}

type urlArgs struct {
	URL string `arg:"uri,required" doc:"The URL."`
}

func validFileProto(_ context.Context, _ *module.Env, a urlArgs) (bool, error) {
	scheme, _, found := strings.Cut(a.URL, ":")
	return found && slices.Contains([]string{"salt", "file", "http", "https", "ftp", "swift", "s3"}, strings.ToLower(scheme)), nil
}
