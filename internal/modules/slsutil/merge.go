package slsutil

import (
	"context"
	"fmt"
	"strings"

	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/yaml"
)

func bothDicts(under, over value.Value) (*value.Dict, *value.Dict, error) {
	first, firstIsDict := under.(*value.Dict)
	second, secondIsDict := over.(*value.Dict)
	if !firstIsDict || !secondIsDict {
		return nil, nil, fmt.Errorf("only dicts can be merged, not %s and %s", value.TypeName(under), value.TypeName(over))
	}
	return first, second, nil
}

type listsArg struct {
	MergeLists bool `arg:"merge_lists" doc:"Add to lists instead of replacing them."`
}

type updateArgs struct {
	Dest      value.Value `arg:"dest,required" doc:"The dict to change."`
	Update    value.Value `arg:"upd,required" doc:"The dict that wins."`
	Recursive bool        `arg:"recursive_update" default:"true" doc:"Merge the dicts inside, too."`
	listsArg
}

func update(_ context.Context, _ *module.Env, a updateArgs) (*value.Dict, error) {
	dest, over, err := bothDicts(a.Dest, a.Update)
	if err != nil {
		return nil, err
	}
	if a.Recursive {
		return value.Merge(dest, over, a.MergeLists), nil
	}
	dest.Update(over)
	return dest, nil
}

type strategyArgs struct {
	Strategy string `arg:"strategy" default:"smart" doc:"One of smart, recurse, overwrite, list, aggregate and none."`
	Renderer string `arg:"renderer" default:"yaml" doc:"With yamlex, smart means aggregate; otherwise it means recurse."`
	listsArg
}

func (a strategyArgs) merge(env *module.Env, first, second value.Value) (value.Value, error) {
	extended := strings.HasSuffix("|"+a.Renderer, "|yamlex") || strings.HasPrefix(a.Renderer, "yamlex_")
	if a.Strategy == "aggregate" || a.Strategy == "smart" && extended {
		return yaml.Aggregate(first, second, 1), nil
	}
	under, over, err := bothDicts(first, second)
	if err != nil {
		return nil, err
	}
	switch a.Strategy {
	case "smart", "recurse":
	case "list":
		return pairUp(under, over), nil
	case "overwrite":
		// Salt changes its first argument here, and templates can see that.
		for key, winner := range over.All() {
			if _, shared := under.Lookup(key); shared {
				under.Put(key, winner)
			}
		}
	case "none":
		a.MergeLists = false
	default:
		env.Log.Warn(fmt.Sprintf("Unknown merging strategy '%s': using recurse", a.Strategy))
		a.MergeLists = false
	}
	return value.Merge(value.DeepCopy(under), over, a.MergeLists), nil
}

// pairUp returns the entries of under, with both values in a list where over has the key too.
func pairUp(under, over *value.Dict) *value.Dict {
	paired := under.Copy()
	for key, first := range under.All() {
		if second, shared := over.Lookup(key); shared {
			paired.Put(key, value.NewList(first, second))
		}
	}
	return paired
}

type mergeArgs struct {
	Under value.Value `arg:"obj_a,required" doc:"The first dict."`
	Over  value.Value `arg:"obj_b,required" doc:"The dict that wins."`
	strategyArgs
}

func merge(_ context.Context, env *module.Env, a mergeArgs) (value.Value, error) {
	return a.merge(env, a.Under, a.Over)
}

type mergeAllArgs struct {
	Dicts []value.Value `arg:"lst,required" doc:"The dicts, of which later ones win."`
	strategyArgs
}

func mergeAll(_ context.Context, env *module.Env, a mergeAllArgs) (merged value.Value, err error) {
	merged = value.NewDict()
	for _, next := range a.Dicts {
		if merged, err = a.merge(env, merged, next); err != nil {
			return nil, err
		}
	}
	return merged, nil
}
