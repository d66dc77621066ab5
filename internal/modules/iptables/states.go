package iptables

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/value"
)

// operation is what a state does to a rule, and its comments. They are formats
// of the state's name, the command line, the family and what saving said.
type operation struct{ letter, already, pending, done, saved string }

const setAndSaved = "Set and saved iptables rule %[1]s for %[3]s\n%[2]s\n%[4]s"

var (
	appending = operation{
		"A", "iptables rule for %[1]s already set (%[2]s) for %[3]s", "iptables rule for %[1]s needs to be set (%[2]s) for %[3]s",
		"Set iptables rule for %[1]s to: %[2]s for %[3]s", setAndSaved,
	}
	inserting = operation{
		"I", "iptables rule for %[1]s already set for %[3]s (%[2]s)", "iptables rule for %[1]s needs to be set for %[3]s (%[2]s)",
		"Set iptables rule for %[1]s to: %[2]s for %[3]s", setAndSaved,
	}
	deleting = operation{
		"D", "iptables rule for %[1]s already absent for %[3]s (%[2]s)", "iptables rule for %[1]s needs to be deleted for %[3]s (%[2]s)",
		"Delete iptables rule for %[1]s %[2]s", "Deleted and saved iptables rule %[1]s for %[3]s\n%[2]s\n%[4]s",
	}
)

type stateArgs struct {
	Name string `arg:"name,required" doc:"A label, or for the chain states the chain."`
	chainArgs
}

// change reports under the key "locale", as Salt does.
func (a stateArgs) change(pending, done string, do func(context.Context, *host.Writer) error) module.Plan {
	return tool.OneStep(pending, done, value.DictOf("locale", a.Name), do)
}

type saveArg struct {
	Save value.Value `arg:"save" doc:"True, or a file's path, saves the rules for the next boot."`
}

// saving adds the step that saves, if that is wanted. comment words the outcome from what saving said.
func (a saveArg) saving(env *module.Env, plan *module.Plan, family familyArg, comment func(string) string) {
	if value.Truth(a.Save) {
		plan.Do(func(ctx context.Context, w *host.Writer, out *module.Outcome) error {
			said, err := save(ctx, env, w, a.file(family))
			out.Comment = comment(said)
			return err
		})
	}
}

func (a saveArg) file(family familyArg) fileArgs {
	path, _ := a.Save.(value.Str)
	return fileArgs{string(path), family}
}

type ruleStateArgs struct {
	stateArgs
	Position string `arg:"position" doc:"The rule's place in the chain, from 1. It has no effect on an append."`
	saveArg
	Rules    []*value.Dict `arg:"rules" doc:"Several rules, each a mapping of this state's arguments."`
	Keywords *value.Dict   `arg:"**kwargs" doc:"The rule's options, such as jump, protocol, dport, source and connstate."`
}

func (o operation) plan(ctx context.Context, env *module.Env, a ruleStateArgs) (module.Plan, error) {
	if len(a.Rules) > 0 {
		return o.planSeveral(ctx, env, a)
	}
	build := buildArgs{placeArgs: a.placeArgs, Command: o.letter, Full: true, familyArg: a.familyArg, Keywords: a.Keywords}
	if a.Position != "0" {
		build.Position = a.Position
	}
	line, err := ruleText(ctx, env, build)
	if err != nil {
		return module.Plan{}, err
	}
	say := func(format, said string) string {
		return fmt.Sprintf(format, a.Name, strings.TrimSpace(line), a.Family, said)
	}
	do, err := o.step(ctx, env, a)
	if err != nil {
		return module.Plan{}, err
	}
	if do != nil {
		plan := a.change(say(o.pending, ""), say(o.done, ""), do)
		a.saving(env, &plan, a.familyArg, func(said string) string { return say(o.saved, said) })
		return plan, nil
	}
	plan := module.Plan{Comment: say(o.already, "")}
	if value.Truth(a.Save) && o != deleting {
		file, differs, err := a.file(a.familyArg).draft(ctx, env)
		if err != nil || !differs {
			return plan, err
		}
		plan = tool.OneStep(plan.Comment+"\nThe rules need to be saved", "", value.DictOf("saved", file.Path), tool.Calls(env, save, a.file(a.familyArg)))
		plan.Comment = say(o.already+"\nSaved iptables rule %[1]s for %[3]s\n%[2]s\n%[4]s", wrote(file))
	}
	return plan, nil
}

// step returns what changes the chain, or nil if it is as wanted.
func (o operation) step(ctx context.Context, env *module.Env, a ruleStateArgs) (func(context.Context, *host.Writer) error, error) {
	text, _ := buildRule(a.Keywords) // ruleText has accepted it.
	rule := ruleArgs{a.placeArgs, textArgs{text, a.familyArg}}
	position, err := strconv.Atoi(cmp.Or(a.Position, "0"))
	if err != nil && o != appending { // trees write "position: last" there
		return nil, fmt.Errorf("the position '%s' is not a whole number", a.Position)
	}
	placed := placedRuleArgs{a.placeArgs, positionArg{position}, rule.textArgs}
	if o == deleting && text == "" {
		if _, count, err := a.list(ctx, env); count < position {
			return nil, err
		}
		return tool.Calls(env, deleteRule, placed), nil
	}
	switch present, err := hasRule(ctx, env, rule); {
	case err != nil, present != (o == deleting):
		return nil, err
	case o == deleting:
		return tool.Calls(env, deleteRule, placedRuleArgs{placeArgs: a.placeArgs, textArgs: rule.textArgs}), nil
	case o == inserting:
		return tool.Calls(env, insertRule, placed), nil
	}
	return tool.Calls(env, appendRule, rule), nil
}

func (o operation) planSeveral(ctx context.Context, env *module.Env, a ruleStateArgs) (whole module.Plan, err error) {
	var pending, comments []string
	changed := value.NewList()
	for i, given := range a.Rules {
		rule := ruleStateArgs{saveArg: saveArg{given.Get("save")}, Keywords: given.Copy()}
		take := func(key, otherwise string) string { return cmp.Or(value.Text(rule.Keywords.Delete(key)), otherwise) }
		rule.Name = take("name", a.Name)
		rule.Table = take("table", a.Table)
		rule.Chain = take("chain", a.Chain)
		rule.Family = take("family", a.Family)
		rule.Position = take("position", "")
		plan, err := o.plan(ctx, env, rule)
		if err != nil {
			return whole, err
		}
		pending = append(pending, cmp.Or(plan.Pending, plan.Comment))
		comments = append(comments, plan.Comment)
		if len(plan.Steps) > 0 {
			whole.Do(func(ctx context.Context, w *host.Writer, out *module.Outcome) error {
				result := plan.Apply(ctx, w)
				if result.Result == module.Failed {
					return fmt.Errorf("rule %d: %s", i+1, result.Comment)
				}
				changed.Append(value.Str(rule.Name))
				out.Changes.Set("locale", changed)
				return nil
			})
		}
	}
	whole.Pending = strings.Join(pending, "\n")
	whole.Comment = strings.Join(comments, "\n")
	if len(whole.Steps) > 0 {
		a.saving(env, &whole, a.familyArg, func(string) string { return whole.Comment })
	}
	return whole, nil
}

func planChain(ctx context.Context, env *module.Env, a stateArgs) (module.Plan, error) {
	a.Chain = a.Name
	if present, err := hasChain(ctx, env, a.chainArgs); present || err != nil {
		return module.Unchanged("iptables %s chain is already exist in %s table for %s", a.Name, a.Table, a.Family), err
	}
	subject := fmt.Sprintf("iptables %s chain in %s table ", a.Name, a.Table)
	return a.change(subject+"needs to be set for "+a.Family, subject+"create success for "+a.Family, tool.Calls(env, chainChanger("-N"), a.chainArgs)), nil
}

func planNoChain(ctx context.Context, env *module.Env, a stateArgs) (module.Plan, error) {
	a.Chain = a.Name
	if present, err := hasChain(ctx, env, a.chainArgs); !present {
		return module.Unchanged("iptables %s chain is already absent in %s table for %s", a.Name, a.Table, a.Family), err
	}
	subject := fmt.Sprintf("iptables %s chain in %s table ", a.Name, a.Table)
	return a.change(subject+"needs to be removed "+a.Family, subject+"delete success for "+a.Family, func(ctx context.Context, w *host.Writer) error {
		_, err := a.run(ctx, w, "-F", "")
		if err == nil {
			_, err = a.run(ctx, w, "-X", "")
		}
		return err
	}), nil
}

type policyStateArgs struct {
	stateArgs
	policyArg
	saveArg
	module.Lenient
}

func planPolicy(ctx context.Context, env *module.Env, a policyStateArgs) (module.Plan, error) {
	subject := fmt.Sprintf("iptables default policy for chain %s on table %s for %s ", a.Chain, a.Table, a.Family)
	if policy, err := getPolicy(ctx, env, a.chainArgs); err != nil || value.Text(policy) == a.Policy {
		return module.Plan{Comment: subject + "already set to " + a.Policy}, err
	}
	done := fmt.Sprintf("default policy for %s to %s family %s", a.Chain, a.Policy, a.Family)
	plan := a.change(subject+"needs to be set to "+a.Policy, "Set "+done, tool.Calls(env, setPolicy, policyArgs{a.placeArgs, a.policyArg, a.familyArg}))
	a.saving(env, &plan, a.familyArg, func(string) string { return "Set and saved " + done })
	return plan, nil
}

type flushArgs struct {
	stateArgs
	module.Lenient
}

func planFlush(_ context.Context, env *module.Env, a flushArgs) (module.Plan, error) {
	return a.change(fmt.Sprintf("iptables rules in %s table %s chain %s family needs to be flushed", a.Name, a.Table, a.Family),
		fmt.Sprintf("Flush iptables rules in %s table %s chain %s family", a.Table, a.Chain, a.Family), tool.Calls(env, flush, a.chainArgs)), nil
}
