// Package match has the functions that ask whether a target selects this minion.
package match

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/brine-cm/brine/internal/match"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
)

// Module returns the match functions.
func Module() module.Module {
	return module.Module{Functions: []*module.Function{
		byID("glob", "Tell whether the minion's id fits a glob."),
		byID("pcre", "Tell whether the minion's id starts with a match of a regular expression."),
		byID("list", "Tell whether the minion's id is in a list."),
		byID("compound", "Tell whether a compound target selects the minion."),
		byPath("grain", "Tell whether a grain fits a glob, as in os:Ubuntu*."),
		byPath("grain_pcre", "Tell whether a grain fits a regular expression."),
		byPath("pillar", "Tell whether a pillar value fits a glob."),
		byPath("pillar_pcre", "Tell whether a pillar value fits a regular expression."),
		byTarget("ipcidr", "Tell whether the minion has an address in a network."),
		byTarget("data", "Tell whether a value in the minion's store fits a glob."),
		module.Query("match.filter_by", "Return the first entry of a table whose key selects the minion.", filterBy),
		module.Query("match.search_by", "Return the keys of a table whose lists hold a target that selects the minion.", searchBy),
		module.Query("match.ifelse", "Return the value after the first condition that holds, or else the last argument.", ifElse),
	}}
}

type targetArg struct {
	Target value.Value `arg:"tgt,required" doc:"The target."`
}

type idArg struct {
	MinionID string `arg:"minion_id" doc:"An id to test in place of this minion's."`
}

type kindArgs struct {
	Kind string `arg:"tgt_type" default:"compound" doc:"The matcher that reads the targets."`
	idArg
}

type mergeArgs struct {
	Merge      value.Value `arg:"merge" doc:"A dictionary to lay over the chosen value."`
	MergeLists bool        `arg:"merge_lists" doc:"Join lists when merging, rather than replace them."`
}

func byTarget(kind, doc string) *module.Function {
	return module.Query("match."+kind, doc, func(ctx context.Context, env *module.Env, a targetArg) (bool, error) {
		return question{kind: kind}.ask(ctx, env, a.Target)
	})
}

func byID(kind, doc string) *module.Function {
	type args struct {
		targetArg
		idArg
	}
	return module.Query("match."+kind, doc, func(ctx context.Context, env *module.Env, a args) (bool, error) {
		return question{kind: kind, id: a.MinionID}.ask(ctx, env, a.Target)
	})
}

func byPath(kind, doc string) *module.Function {
	type args struct {
		targetArg
		Delimiter string `arg:"delimiter" default:":" doc:"What separates the keys and the pattern."`
	}
	return module.Query("match."+kind, doc, func(ctx context.Context, env *module.Env, a args) (bool, error) {
		return question{kind: kind, delimiter: a.Delimiter}.ask(ctx, env, a.Target)
	})
}

type question struct{ kind, id, delimiter string }

// ask logs a malformed target and answers no, since trees that work on Salt hold such targets.
func (q question) ask(ctx context.Context, env *module.Env, target value.Value) (bool, error) {
	subject := match.NodeOf(ctx, env)
	subject.ID = cmp.Or(q.id, subject.ID)
	subject.Delimiter = q.delimiter
	if q.kind == "data" {
		store, err := env.Query(ctx, "data.load", module.Args{})
		if err != nil {
			return false, err
		}
		subject.Data, _ = store.(*value.Dict)
	}
	matched, err := subject.Matches(q.kind, target)
	if err != nil && !errors.Is(err, match.ErrUnknownKind) {
		env.Log.ErrorContext(ctx, err.Error())
		return false, nil
	}
	return matched, err
}

type filterArgs struct {
	Table *value.Dict `arg:"lookup,required" doc:"The table. Its keys are targets."`
	kindArgs
	mergeArgs
	Default value.Value `arg:"default" doc:"The key to use if none selects the minion; \"default\" if not given."`
}

func filterBy(ctx context.Context, env *module.Env, a filterArgs) (value.Value, error) {
	for target, entry := range a.Table.All() {
		matched, err := question{kind: a.Kind, id: a.MinionID}.ask(ctx, env, target)
		if err != nil {
			return nil, err
		}
		if matched {
			return match.Overlay(entry, a.Merge, a.MergeLists)
		}
	}
	entry, _ := a.Table.Lookup(cmp.Or(a.Default, value.Of("default")))
	return entry, nil
}

type searchArgs struct {
	Table *value.Dict `arg:"lookup,required" doc:"The table. Its values are lists of targets."`
	kindArgs
}

func searchBy(ctx context.Context, env *module.Env, a searchArgs) (value.Value, error) {
	keys := value.NewList()
	for key, targets := range a.Table.All() {
		for _, target := range value.Listify(targets) {
			matched, err := question{kind: a.Kind, id: a.MinionID}.ask(ctx, env, target)
			if err != nil {
				return nil, err
			}
			if matched {
				keys.Append(key)
			}
		}
	}
	if keys.Len() == 0 {
		return value.None, nil
	}
	return keys, nil
}

type ifElseArgs struct {
	Cases []value.Value `arg:"*args" doc:"Conditions and values in turn, and then a default. A condition is a target or a bool."`
	kindArgs
	mergeArgs
}

func ifElse(ctx context.Context, env *module.Env, a ifElseArgs) (value.Value, error) {
	if len(a.Cases)%2 == 0 {
		return nil, fmt.Errorf("ifelse takes an odd number of arguments, but got %d", len(a.Cases))
	}
	for ; len(a.Cases) > 1; a.Cases = a.Cases[2:] {
		holds := value.Truth(a.Cases[0])
		if _, isBool := a.Cases[0].(value.Bool); !isBool {
			var err error
			if holds, err = (question{kind: a.Kind, id: a.MinionID}).ask(ctx, env, a.Cases[0]); err != nil {
				return nil, err
			}
		}
		if holds {
			return match.Overlay(a.Cases[1], a.Merge, a.MergeLists)
		}
	}
	return a.Cases[0], nil
}
