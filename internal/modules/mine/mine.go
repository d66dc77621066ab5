// Package mine has the functions that publish the results of other functions
// for templates to read. Without a master a minion sees only its own.
package mine

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/wire"
)

// Module returns the mine functions.
func Module() module.Module {
	return module.Module{Functions: []*module.Function{
		module.Query("mine.get", "Return what the targeted minions have published under a name.", get),
		module.Query("mine.valid", "Return those of the configured mine_functions that can be called.", valid),
		module.Action("mine.update", "Run the configured mine_functions and publish their results.", update),
		module.Action("mine.send", "Run one function and publish its result.", send),
		module.Action("mine.delete", "Withdraw one published result.", remove),
		module.Action("mine.flush", "Withdraw all published results.", flush),
	}}
}

type getArgs struct {
	Target      value.Value `arg:"tgt,required" doc:"The minions to ask about."`
	Names       value.Value `arg:"fun,required" doc:"The published name; or several, as a list or joined by commas."`
	Kind        string      `arg:"tgt_type" default:"glob" doc:"The matcher that reads the target."`
	ExcludeSelf bool        `arg:"exclude_minion" doc:"Leave out this minion."`
	Roster      string      `arg:"roster" doc:"Over ssh, the kind of roster to match against."`
	FromRoster  bool        `arg:"ssh_minions" default:"true" doc:"Over ssh, ask the roster's targets."`
	FromMinions bool        `arg:"regular_minions" doc:"Over ssh, read the master's mine too."`
}

func get(ctx context.Context, env *module.Env, a getArgs) (*value.Dict, error) {
	names := value.CommaList(a.Names)
	found, err := lookUp(ctx, env, a, names)
	for _, name := range names {
		if found.Has(name) && a.ExcludeSelf {
			found.Dict(name).Delete(env.Config.ID())
		}
	}
	return wire.ShapeMine(found, a.Names), err
}

// definition is one entry of mine_functions.
type definition struct {
	function             string // "" if the entry's name is the function
	args                 module.Args
	readers, readersType value.Value // which other minions may see the result
}

// define reads an entry, which is a dict of keywords or a list of arguments and such dicts.
func define(entry value.Value) definition {
	args := module.Args{Keywords: value.NewDict()}
	for _, item := range value.Listify(entry) {
		if keywords, isDict := item.(*value.Dict); isDict {
			args.Keywords.Update(keywords)
		} else if _, isList := value.Sequence(entry); isList {
			args.Positional = append(args.Positional, item)
		}
	}
	return defineCall(args)
}

func defineCall(args module.Args) definition {
	take := args.Keywords.Delete
	return definition{value.Text(take("mine_function")), args, take("allow_tgt"), take("allow_tgt_type")}
}

func (d definition) run(ctx context.Context, env *module.Env, w *host.Writer, name string) (wire.MineEntry, error) {
	result, err := env.Act(ctx, w, cmp.Or(d.function, name), d.args)
	if err != nil {
		return wire.MineEntry{}, fmt.Errorf("mine function %s: %w", name, err)
	}
	entry := wire.MineEntry{Name: name, Value: wire.Pack(result), Secrets: wire.SecretsIn(result), ReadersType: value.Text(d.readersType)}
	if !value.IsNone(d.readers) {
		entry.Readers = wire.Pack(d.readers)
	}
	return entry, nil
}

func configured(ctx context.Context, env *module.Env) (*value.Dict, error) {
	setting, err := env.Query(ctx, "config.merge", module.Positional("mine_functions"))
	functions, _ := setting.(*value.Dict)
	return functions, err
}

func valid(ctx context.Context, env *module.Env, _ module.NoArgs) (value.Value, error) {
	functions, err := configured(ctx, env)
	if err != nil || functions.Len() == 0 {
		return value.None, err
	}
	usable := value.NewDict()
	for name, entry := range functions.Named() {
		d := define(entry)
		if d.function != "" {
			args := slices.Clone(d.args.Positional)
			for keyword, v := range d.args.Keywords.Named() {
				args = append(args, value.DictOf(keyword, v))
			}
			entry = value.DictOf(d.function, args)
		}
		if env.Has(cmp.Or(d.function, name)) {
			usable.Set(name, entry)
		}
	}
	return usable, nil
}

type updateArgs struct {
	Clear     bool        `arg:"clear" doc:"First withdraw all that was published."`
	Functions value.Value `arg:"mine_functions" doc:"What to run in place of the setting: a list of names, or a dictionary like the setting."`
}

func (a updateArgs) functions(ctx context.Context, env *module.Env) (*value.Dict, error) {
	if !value.Truth(a.Functions) {
		return configured(ctx, env)
	}
	if functions, isDict := a.Functions.(*value.Dict); isDict {
		return functions, nil
	}
	functions := value.NewDict()
	for _, name := range value.Strings(a.Functions) {
		functions.Set(name, value.None)
	}
	return functions, nil
}

// update publishes what it can, so that one broken function does not hold back the rest.
func update(ctx context.Context, env *module.Env, w *host.Writer, a updateArgs) (value.Value, error) {
	functions, err := a.functions(ctx, env)
	if err != nil || functions.Len() == 0 {
		return value.None, err
	}
	changes := wire.MineUpdate{Clear: a.Clear}
	for name, written := range functions.Named() {
		if entry, err := define(written).run(ctx, env, w, name); err != nil {
			env.Log.ErrorContext(ctx, err.Error())
		} else {
			changes.Set = append(changes.Set, entry)
		}
	}
	return change(ctx, env, w, changes)
}

type sendArgs struct {
	Name     string        `arg:"name,required" doc:"The name to publish under; also the function, unless mine_function names one."`
	Args     []value.Value `arg:"*args" doc:"The function's arguments."`
	Keywords *value.Dict   `arg:"**kwargs" doc:"Its keywords, and mine_function, allow_tgt and allow_tgt_type."`
}

func send(ctx context.Context, env *module.Env, w *host.Writer, a sendArgs) (value.Value, error) {
	entry, err := defineCall(module.Args{Positional: a.Args, Keywords: a.Keywords}).run(ctx, env, w, a.Name)
	if err != nil {
		return nil, err
	}
	return change(ctx, env, w, wire.MineUpdate{Set: []wire.MineEntry{entry}})
}

type deleteArgs struct {
	Name string `arg:"fun,required" doc:"The published name."`
}

func remove(ctx context.Context, env *module.Env, w *host.Writer, a deleteArgs) (value.Value, error) {
	return change(ctx, env, w, wire.MineUpdate{Delete: []string{a.Name}})
}

func flush(ctx context.Context, env *module.Env, w *host.Writer, _ module.NoArgs) (value.Value, error) {
	return change(ctx, env, w, wire.MineUpdate{Clear: true})
}
