// Package grains has the functions and states that read a minion's grains and
// keep custom ones in its grains file.
package grains

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/match"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
)

// Module returns the grains functions and states.
func Module() module.Module {
	getFunction := module.Query("grains.get", "Return one grain, or a value nested in it.", get)
	return module.Module{
		Functions: []*module.Function{
			getFunction,
			getFunction.Alias("grains.fetch"),
			module.Query("grains.has_value", "Tell whether a grain exists.", hasValue),
			module.Query("grains.equals", "Tell whether a grain, as text, is the given value.", equals),
			module.Query("grains.items", "Return all grains.", items).ShownBy("nested"),
			module.Query("grains.item", "Return the named grains.", item).ShownBy("nested"),
			module.Query("grains.ls", "List the names of the grains.", list),
			module.Query("grains.filter_by", "Choose the entry of a table that a grain's value selects.", filterBy),
			module.Action("grains.setval", "Keep a grain in the grains file.", setval).ShownBy("nested"),
			module.Action("grains.setvals", "Keep several grains in the grains file.", setvals),
			module.Action("grains.set", "Set a grain or a value nested in it, without overwriting structure by accident.", set),
			module.Action("grains.append", "Add to a grain that is a list.", appendValue),
			module.Action("grains.remove", "Take an item out of a grain that is a list.", remove),
			module.Action("grains.delval", "Set a grain to None.", delval),
			module.Action("grains.delkey", "Remove a grain.", delkey),
		},
		States: []*module.State{
			module.DefineState("grains.exists", "Fail unless a grain exists.", planExists),
			module.DefineState("grains.present", "Keep a grain at a value.", planPresent),
			module.DefineState("grains.absent", "Keep a grain empty, or removed.", planAbsent),
			module.DefineState("grains.list_present", "Keep items in a grain that is a list.", planListPresent),
			module.DefineState("grains.list_absent", "Keep items out of a grain that is a list.", planListAbsent),
			module.DefineState("grains.append", "Keep an item in a list grain that exists already.", planAppend),
		},
	}
}

type keyArg struct {
	Key string `arg:"key,required" doc:"The grain, or a path into it such as site:rack."`
}

type delimiterArg struct {
	Delimiter string `arg:"delimiter" default:":" doc:"What separates the keys of a path."`
}

type defaultArg struct {
	Default value.Value `arg:"default" doc:"The result for a missing grain; an empty string if not given."`
}

func (a defaultArg) or(found value.Value) value.Value {
	switch {
	case found != nil:
		return found
	case a.Default != nil:
		return a.Default
	}
	return value.Str("")
}

type sanitizeArg struct {
	Sanitize bool `arg:"sanitize" doc:"Hide the names and the serial number that identify the machine."`
}

func (a sanitizeArg) apply(grains *value.Dict) *value.Dict {
	if !a.Sanitize {
		return grains
	}
	for name, standIn := range map[string]string{
		"id": "MINION.DOMAINNAME", "fqdn": "MINION.DOMAINNAME", "domain": "DOMAINNAME",
		"host": "MINION", "localhost": "MINION", "nodename": "MINION",
	} {
		if grains.Has(name) {
			grains.Set(name, value.Str(standIn))
		}
	}
	if serial := []rune(grains.Text("serialnumber")); len(serial) > 0 {
		shown := len(serial) * 3 / 4
		grains.Set("serialnumber", value.Str(string(serial[:shown])+strings.Repeat("X", len(serial)-shown)))
	}
	return grains
}

type getArgs struct {
	keyArg
	defaultArg
	delimiterArg
	_ struct{} `arg:"ordered,inert"`
}

func get(_ context.Context, env *module.Env, a getArgs) (value.Value, error) {
	return a.or(value.Traverse(env.Grains, a.Key, a.Delimiter)), nil
}

func hasValue(_ context.Context, env *module.Env, a keyArg) (bool, error) {
	return value.Traverse(env.Grains, a.Key, ":") != nil, nil
}

type equalsArgs struct {
	keyArg
	Value value.Value `arg:"value,required" doc:"What to compare it with."`
}

func equals(_ context.Context, env *module.Env, a equalsArgs) (bool, error) {
	return value.String(defaultArg{}.or(value.Traverse(env.Grains, a.Key, ":"))) == value.String(a.Value), nil
}

func items(_ context.Context, env *module.Env, a sanitizeArg) (*value.Dict, error) {
	return a.apply(env.Grains.Copy()), nil
}

type itemArgs struct {
	module.Lenient
	Keys []string `arg:"*args" doc:"The grains, or paths into them."`
	defaultArg
	delimiterArg
	sanitizeArg
}

func item(_ context.Context, env *module.Env, a itemArgs) (*value.Dict, error) {
	found := value.NewDict()
	for _, key := range a.Keys {
		found.Set(key, a.or(value.Traverse(env.Grains, key, a.Delimiter)))
	}
	return a.apply(found), nil
}

func list(_ context.Context, env *module.Env, _ module.NoArgs) ([]string, error) {
	return slices.Sorted(slices.Values(value.Strings(value.Tuple(env.Grains.Keys())))), nil
}

type filterArgs struct {
	Table   *value.Dict `arg:"lookup_dict,required" doc:"The table. Its keys are globs."`
	Grain   string      `arg:"grain" default:"os_family" doc:"The grain whose value selects an entry."`
	Merge   value.Value `arg:"merge" doc:"A dictionary to lay over the result."`
	Default value.Value `arg:"default" doc:"The key to use if none matches; \"default\" if not given."`
	Base    value.Value `arg:"base" doc:"The key of an entry to lay the chosen one over."`
}

func filterBy(_ context.Context, env *module.Env, a filterArgs) (value.Value, error) {
	lookup := match.Lookup{Table: a.Table, Default: cmp.Or(a.Default, value.Of("default")), Base: a.Base, Merge: a.Merge}
	return lookup.Choose(value.Traverse(env.Grains, a.Grain, ":"))
}
