package nftables

import (
	"context"
	"fmt"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/value"
)

type stateArgs struct {
	Name string `arg:"name,required" doc:"A label, or the chain or table that the state is about."`
	chainArgs
}

// change reports under the key "locale", as Salt does.
func (a stateArgs) change(pending, done string, do func(context.Context, *host.Writer) error) module.Plan {
	return tool.OneStep(pending, done, value.DictOf("locale", a.Name), do)
}

type savingArgs struct {
	Save bool   `arg:"save" doc:"Save the rules after a change."`
	Path string `arg:"save_filename" doc:"Where to save them."`
}

func (a savingArgs) saving(env *module.Env, plan module.Plan, comment string) module.Plan {
	if a.Save {
		plan.Comment = comment
		plan.Do(tool.Silently(tool.Calls(env, save, saveArgs{fileArg: fileArg{a.Path}})))
	}
	return plan
}

type ruleStateArgs struct {
	stateArgs
	positionArg
	savingArgs
	matchArgs
}

// find returns the rule, and its handle if the chain has it.
func (a ruleStateArgs) find(ctx context.Context, env *module.Env) (placedRuleArgs, string, error) {
	rule := placedRuleArgs{a.placeArgs, a.positionArg, textArgs{a.build(a.family()), a.familyArg}}
	handle, err := rule.handle(ctx, env)
	return rule, handle, err
}

func (a ruleStateArgs) adding(env *module.Env, rule, pending string, do func(context.Context, *host.Writer) error) module.Plan {
	done := fmt.Sprintf("nftables rule for %s to: %s for %s", a.Name, rule, a.Family)
	return a.saving(env, a.change(pending, "Set "+done, do), "Set and Saved "+done)
}

func planAppend(ctx context.Context, env *module.Env, a ruleStateArgs) (module.Plan, error) {
	rule, handle, err := a.find(ctx, env)
	if handle != "" || err != nil {
		return module.Unchanged("nftables rule for %s already set (%s) for %s", a.Name, rule.Rule, a.Family), err
	}
	return a.adding(env, rule.Rule, fmt.Sprintf("nftables rule for %s needs to be set (%s) for %s", a.Name, rule.Rule, a.Family),
		tool.Calls(env, appendRule, ruleArgs{rule.placeArgs, rule.textArgs})), nil
}

func planInsert(ctx context.Context, env *module.Env, a ruleStateArgs) (module.Plan, error) {
	rule, handle, err := a.find(ctx, env)
	if handle != "" || err != nil {
		return module.Unchanged("nftables rule for %s already set for %s (%s)", a.Name, a.Family, rule.Rule), err
	}
	return a.adding(env, rule.Rule, fmt.Sprintf("nftables rule for %s needs to be set for %s (%s)", a.Name, a.Family, rule.Rule),
		tool.Calls(env, insertRule, rule)), nil
}

func planDelete(ctx context.Context, env *module.Env, a ruleStateArgs) (module.Plan, error) {
	rule, handle, err := a.find(ctx, env)
	if handle == "" {
		return module.Unchanged("nftables rule for %s already absent for %s (%s)", a.Name, a.Family, rule.Rule), err
	}
	plan := a.change(fmt.Sprintf("nftables rule for %s needs to be deleted for %s (%s)", a.Name, a.Family, rule.Rule),
		fmt.Sprintf("Delete nftables rule for %s %s", a.Name, rule.Rule), tool.Calls(env, deleteRule, rule))
	return a.saving(env, plan, fmt.Sprintf("Deleted and Saved nftables rule for %s for %s%s", a.Name, rule.Rule, a.Family)), nil
}

type chainStateArgs struct {
	stateArgs
	hookArgs
}

func planChain(ctx context.Context, env *module.Env, a chainStateArgs) (module.Plan, error) {
	a.Chain = a.Name
	if text, err := a.list(ctx, env); text != "" || err != nil {
		return module.Unchanged("nftables %s chain is already exist in %s table for %s", a.Name, a.Table, a.Family), err
	}
	return a.change(fmt.Sprintf("nftables chain %s would be created in table %s for family %s", a.Name, a.Table, a.Family),
		fmt.Sprintf("nftables %s chain in %s table create success for %s", a.Name, a.Table, a.Family),
		tool.Calls(env, newChain, newChainArgs{a.placeArgs, a.hookArgs, a.familyArg})), nil
}

func planNoChain(ctx context.Context, env *module.Env, a stateArgs) (module.Plan, error) {
	a.Chain = a.Name
	if text, err := a.list(ctx, env); text == "" {
		return module.Unchanged("nftables %s chain is already absent in %s table for %s", a.Name, a.Table, a.Family), err
	}
	return a.change(fmt.Sprintf("nftables chain %s would be deleted from table %s for family %s", a.Name, a.Table, a.Family),
		fmt.Sprintf("nftables %s chain in %s table delete success for %s", a.Name, a.Table, a.Family), tool.Calls(env, deleteChain, a.chainArgs)), nil
}

func planTable(ctx context.Context, env *module.Env, a stateArgs) (module.Plan, error) {
	table, subject := tableArgs{tableArg{a.Name}, a.familyArg}, "nftables table "+a.Name
	if text, err := table.whole().list(ctx, env); text != "" || err != nil {
		return module.Plan{Comment: subject + " already exists in family " + a.Family}, err
	}
	return a.change(subject+" would be created in family "+a.Family, subject+" successfully created in family "+a.Family,
		tool.Calls(env, tableChanger("add", "created"), table)), nil
}

func planNoTable(ctx context.Context, env *module.Env, a stateArgs) (module.Plan, error) {
	table, subject := tableArgs{tableArg{a.Name}, a.familyArg}, "nftables table "+a.Name
	if text, err := table.whole().list(ctx, env); text == "" {
		return module.Plan{Comment: subject + " is already absent from family " + a.Family}, err
	}
	return a.change(subject+" would be deleted from family "+a.Family, subject+" successfully deleted from family "+a.Family,
		tool.Calls(env, tableChanger("delete", "deleted"), table)), nil
}

type policyStateArgs struct {
	stateArgs
	policyArg
	savingArgs
}

func planPolicy(ctx context.Context, env *module.Env, a policyStateArgs) (module.Plan, error) {
	subject := fmt.Sprintf("nftables default policy for chain %s on table %s for %s ", a.Chain, a.Table, a.Family)
	if policy, err := getPolicy(ctx, env, a.chainArgs); err != nil || strings.EqualFold(value.Text(policy), a.Policy) {
		return module.Plan{Comment: subject + "already set to " + a.Policy}, err
	}
	done := fmt.Sprintf("default policy for %s to %s family %s", a.Chain, a.Policy, a.Family)
	plan := a.change(subject+"needs to be set to "+a.Policy, "Set "+done, tool.Calls(env, setPolicy, policyArgs{a.placeArgs, a.policyArg, a.familyArg}))
	return a.saving(env, plan, "Set and saved "+done), nil
}

type flushArgs struct {
	stateArgs
	IgnoreAbsence bool `arg:"ignore_absence" doc:"Succeed if the table or chain does not exist."`
}

func planFlush(ctx context.Context, env *module.Env, a flushArgs) (module.Plan, error) {
	done := fmt.Sprintf("Flush nftables rules in %s table %s chain %s family", a.Table, a.Chain, a.Family)
	if text, err := a.list(ctx, env); text == "" && a.IgnoreAbsence {
		return module.Plan{Comment: done}, err
	}
	return a.change("nftables flush not performed in test mode.", done, tool.Calls(env, flush, a.chainArgs)), nil
}
