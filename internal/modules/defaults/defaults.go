// Package defaults reads a formula's defaults file, and merges settings over defaults.
package defaults

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/brine-cm/brine/internal/diag"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/pyjson"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/yaml"
)

// Module returns the defaults functions.
func Module() module.Module {
	return module.Module{Functions: []*module.Function{
		module.Query("defaults.get", "Return a value from a formula's defaults.yaml or defaults.json.", get),
		module.Query("defaults.merge", "Lay one dict over another, at every level.", merge),
		module.Query("defaults.update", "Lay each entry of a dict over a copy of the same defaults.", update),
		module.Query("defaults.deepcopy", "Return a copy that shares nothing with the original.", deepCopy),
	}}
}

type getArgs struct {
	Key     string      `arg:"key,required" doc:"The formula's folder and then the path within the file, such as web:tls:port."`
	Default value.Value `arg:"default" doc:"The result if nothing is there; an empty string if not given."`
}

func get(ctx context.Context, env *module.Env, a getArgs) (value.Value, error) {
	formula, path, _ := strings.Cut(a.Key, ":")
	settings, err := load(ctx, env, formula)
	if err != nil || path == "" {
		return settings, err
	}
	if found := value.Traverse(settings, path, ":"); found != nil {
		return found, nil
	}
	return cmp.Or(a.Default, value.Of("")), nil
}

// load returns None if the formula has no defaults file.
func load(ctx context.Context, env *module.Env, formula string) (value.Value, error) {
	parse := yaml.Load
	file, err := env.Upstream.Fetch(ctx, env.Saltenv(), formula+"/defaults.yaml")
	if errors.Is(err, fs.ErrNotExist) {
		parse = pyjson.Load
		file, err = env.Upstream.Fetch(ctx, env.Saltenv(), formula+"/defaults.json")
	}
	if errors.Is(err, fs.ErrNotExist) {
		return value.None, nil
	} else if err != nil {
		return nil, err
	}
	text, err := env.Host.ReadText(file.Local)
	if err != nil {
		return nil, err
	}
	settings, err := parse(&diag.Source{Name: file.Local, Text: text})
	if !value.Truth(settings) {
		settings = value.NewDict()
	}
	return settings, err
}

type destArg struct {
	Dest value.Value `arg:"dest,required" doc:"The dict to change."`
}

type copyOptions struct {
	InPlace     bool `arg:"in_place" default:"true" doc:"Change dest itself, and not a copy."`
	ConvertNone bool `arg:"convert_none" default:"true" doc:"Take None for an empty dict."`
}

// dict returns the argument called name as a dict.
func (o copyOptions) dict(name string, v value.Value) (*value.Dict, error) {
	if value.IsNone(v) && o.ConvertNone {
		return value.NewDict(), nil
	}
	dict, isDict := v.(*value.Dict)
	if !isDict {
		return nil, fmt.Errorf("%s must be a dict, not %s", name, value.TypeName(v))
	}
	return dict, nil
}

// target returns the dict to change: dest, or a copy of it.
func (o copyOptions) target(dest value.Value) (*value.Dict, error) {
	if !o.InPlace {
		return o.dict("dest", value.DeepCopy(dest))
	}
	if value.IsNone(dest) {
		return nil, errors.New("dest is None, which cannot be changed in place")
	}
	return o.dict("dest", dest)
}

type mergeArgs struct {
	destArg
	Src        value.Value `arg:"src,required" doc:"The dict that wins."`
	MergeLists bool        `arg:"merge_lists" doc:"Add to lists instead of replacing them."`
	copyOptions
}

func merge(_ context.Context, _ *module.Env, a mergeArgs) (*value.Dict, error) {
	dest, destErr := a.target(a.Dest)
	src, srcErr := a.dict("src", a.Src)
	if err := cmp.Or(destErr, srcErr); err != nil {
		return nil, err
	}
	return value.Merge(dest, src, a.MergeLists), nil
}

type updateArgs struct {
	destArg
	Defaults   value.Value `arg:"defaults,required" doc:"What each entry of dest starts from."`
	MergeLists bool        `arg:"merge_lists" default:"true" doc:"Add to lists instead of replacing them."`
	copyOptions
}

func update(_ context.Context, _ *module.Env, a updateArgs) (*value.Dict, error) {
	dest, destErr := a.target(a.Dest)
	defaults, defaultsErr := a.dict("defaults", a.Defaults)
	if err := cmp.Or(destErr, defaultsErr); err != nil {
		return nil, err
	}
	for name, entry := range dest.All() {
		own, err := a.dict("the entry "+value.Repr(name), entry)
		if err != nil {
			return nil, err
		}
		dest.Put(name, value.Merge(value.DeepCopy(defaults), own, a.MergeLists))
	}
	return dest, nil
}

type copyArgs struct {
	Source value.Value `arg:"source,required" doc:"What to copy."`
}

func deepCopy(_ context.Context, _ *module.Env, a copyArgs) (value.Value, error) {
	return value.DeepCopy(a.Source), nil
}
