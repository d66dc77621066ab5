package runner

import (
	"context"
	"slices"

	"github.com/brine-cm/brine/internal/control"
	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/wire"
)

func reactorFunctions() []*module.Function {
	return []*module.Function{
		module.Query("reactor.list", "Return the reactor's rules.", func(ctx context.Context, env *module.Env, _ module.NoArgs) (value.Value, error) {
			return editRules(ctx, env, control.TableEdit{})
		}),
		module.Action("reactor.add", "Add a rule, until the master stops.", addRule),
		module.Action("reactor.delete", "Remove a rule, until the master stops.", deleteRule),
	}
}

func editRules(ctx context.Context, env *module.Env, edit control.TableEdit) (value.Value, error) {
	answer, err := master(env).Ask(ctx, control.Request{Action: control.Reactions, Edit: edit})
	if err != nil {
		return nil, err
	}
	return answer.Table.Own.Unpack()
}

type ruleArgs struct {
	Pattern string `arg:"event,required" doc:"A glob for the tags."`
}

func (a ruleArgs) exists(ctx context.Context, env *module.Env) (bool, error) {
	rules, err := editRules(ctx, env, control.TableEdit{})
	return slices.ContainsFunc(value.Listify(rules), func(rule value.Value) bool {
		pattern, _, _ := value.OnlyEntry(rule)
		return pattern == value.Str(a.Pattern)
	}), err
}

type addRuleArgs struct {
	ruleArgs
	Files []string `arg:"reactors,required" doc:"The files to render."`
}

func addRule(ctx context.Context, env *module.Env, _ *host.Writer, a addRuleArgs) (*value.Dict, error) {
	if exists, err := a.exists(ctx, env); exists || err != nil {
		return value.DictOf("status", false, "comment", "Reactor already exists."), err
	}
	_, err := editRules(ctx, env, control.TableEdit{Entry: a.Pattern, Value: wire.Pack(value.Of(a.Files))})
	return value.DictOf("status", true, "comment", "Reactor added."), err
}

func deleteRule(ctx context.Context, env *module.Env, _ *host.Writer, a ruleArgs) (*value.Dict, error) {
	if exists, err := a.exists(ctx, env); !exists {
		return value.DictOf("status", false, "comment", "Reactor does not exists."), err
	}
	_, err := editRules(ctx, env, control.TableEdit{Entry: a.Pattern})
	return value.DictOf("status", true, "comment", "Reactor deleted."), err
}
