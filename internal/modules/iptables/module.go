// Package iptables holds the iptables.* functions and states.
package iptables

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/shell"
	"github.com/brine-cm/brine/internal/value"
)

// Module returns the iptables module.
func Module() module.Module {
	return module.Module{
		Available: module.NeedsProgram("iptables"),
		Functions: []*module.Function{
			module.Query("iptables.version", "Return the version of iptables.", version),
			module.Query("iptables.build_rule", "Return the text of a rule, from keywords.", ruleText),
			module.Query("iptables.get_rules", "Return the rules in force.", runningRules),
			module.Query("iptables.get_saved_rules", "Return the saved rules.", savedRules),
			module.Query("iptables.get_policy", "Return a chain's policy, or None.", getPolicy),
			module.Query("iptables.get_saved_policy", "Return a chain's saved policy, or None.", savedPolicy),
			module.Query("iptables.check", "Tell whether a chain has a rule.", hasRule),
			module.Query("iptables.check_chain", "Tell whether a chain exists.", hasChain),
			module.Action("iptables.save", "Save the rules in force.", save),
			module.Action("iptables.set_policy", "Set a chain's policy.", setPolicy),
			module.Action("iptables.new_chain", "Create a chain.", chainChanger("-N")),
			module.Action("iptables.delete_chain", "Delete an empty chain.", chainChanger("-X")),
			module.Action("iptables.append", "Add a rule at the end of a chain, and return False if it has it.", appendRule),
			module.Action("iptables.insert", "Add a rule at a position, and return False if the chain has it.", insertRule),
			module.Action("iptables.delete", "Delete a rule, by its text or its position.", deleteRule),
			module.Action("iptables.flush", "Delete the rules of a chain, or of a table.", flush),
		},
		States: []*module.State{
			module.DefineState("iptables.append", "Keep a rule in a chain; a new one goes last.", appending.plan),
			module.DefineState("iptables.insert", "Keep a rule in a chain; a new one goes at a position.", inserting.plan),
			module.DefineState("iptables.delete", "Remove a rule from a chain.", deleting.plan),
			module.DefineState("iptables.chain_present", "Keep a chain.", planChain),
			module.DefineState("iptables.chain_absent", "Remove a chain with its rules.", planNoChain),
			module.DefineState("iptables.set_policy", "Keep a chain's policy.", planPolicy),
			module.DefineState("iptables.flush", "Delete the rules of a chain, or of a table.", planFlush),
		},
	}
}

type familyArg struct {
	Family string `arg:"family" default:"ipv4" doc:"ipv4 or ipv6."`
}

func (a familyArg) program() string {
	if a.Family == "ipv6" {
		return "ip6tables"
	}
	return "iptables"
}

type placeArgs struct {
	Table string `arg:"table" default:"filter" doc:"The table."`
	Chain string `arg:"chain" doc:"The chain."`
}

type chainArgs struct {
	placeArgs
	familyArg
}

func (a chainArgs) command(action, rest string) (host.Command, error) {
	words, err := shell.Split(rest)
	if a.Chain != "" {
		words = slices.Insert(words, 0, a.Chain)
	} else if action != "-F" && action != "-S" {
		err = errors.New("Error: Chain needs to be specified")
	}
	return host.Cmd(append([]string{a.program(), "--wait", "-t", a.Table, action}, words...)...), cmp.Or(err, tool.CheckOperands(a.Chain))
}

// run returns the empty text that Salt's functions give for success.
func (a chainArgs) run(ctx context.Context, w *host.Writer, action, rest string) (string, error) {
	command, err := a.command(action, rest)
	if err != nil {
		return "", err
	}
	return "", w.Do(ctx, command)
}

// list returns the chain as "iptables -S" prints it, which is nothing if it does not exist.
func (a chainArgs) list(ctx context.Context, env *module.Env) (heading []string, rules int, err error) {
	out, err := env.Host.Output(ctx, host.Cmd(a.program(), "--wait", "-t", a.Table, "-S"))
	for _, words := range tool.Rows(out) {
		if len(words) > 1 && words[0] == "-A" && (words[1] == a.Chain || a.Chain == "") {
			rules++
		} else if len(words) > 1 && words[1] == a.Chain {
			heading = words
		}
	}
	return heading, rules, err
}

func version(ctx context.Context, env *module.Env, a familyArg) (string, error) {
	out, err := tool.Ask(ctx, env.Host, a.program(), "--version")
	return tool.After(strings.Fields(out), a.program()), err
}

type buildArgs struct {
	placeArgs
	Command  string `arg:"command" doc:"With full, the action, such as A."`
	Position string `arg:"position" doc:"With full, the rule's position."`
	Full     bool   `arg:"full" doc:"Return a whole command line."`
	familyArg
	Keywords *value.Dict `arg:"**kwargs" doc:"The rule's options, such as jump, protocol, dport, source and connstate."`
}

func ruleText(_ context.Context, env *module.Env, a buildArgs) (string, error) {
	rule, err := buildRule(a.Keywords)
	if err != nil || !a.Full {
		return rule, err
	}
	if a.Chain == "" || a.Command == "" {
		return "", errors.New("Error: Chain and command need to be specified")
	}
	return fmt.Sprintf("%s --wait -t %s %s %s %s %s", env.Host.Which(a.program()), a.Table, dashed(a.Command), a.Chain, a.Position, rule), nil
}

func getPolicy(ctx context.Context, env *module.Env, a chainArgs) (value.Value, error) {
	heading, _, err := a.list(ctx, env)
	if heading == nil {
		return value.None, err
	}
	return value.Str(cmp.Or(tool.After(heading, a.Chain), "-")), err
}

type savedPolicyArgs struct {
	placeArgs
	fileArgs
}

func savedPolicy(ctx context.Context, env *module.Env, a savedPolicyArgs) (value.Value, error) {
	tables, err := savedRules(ctx, env, a.fileArgs)
	return value.OrNone(tables.Dict(a.Table).Dict(a.Chain).Get("policy")), err
}

type policyArg struct {
	Policy string `arg:"policy,required" doc:"ACCEPT or DROP."`
}

type policyArgs struct {
	placeArgs
	policyArg
	familyArg
}

func setPolicy(ctx context.Context, _ *module.Env, w *host.Writer, a policyArgs) (string, error) {
	return chainArgs{a.placeArgs, a.familyArg}.run(ctx, w, "-P", shell.Quote(a.Policy))
}

func hasChain(ctx context.Context, env *module.Env, a chainArgs) (bool, error) {
	heading, _, err := a.list(ctx, env)
	return heading != nil, err
}

func chainChanger(action string) func(context.Context, *module.Env, *host.Writer, chainArgs) (bool, error) {
	return func(ctx context.Context, _ *module.Env, w *host.Writer, a chainArgs) (bool, error) {
		_, err := a.run(ctx, w, action, "")
		return err == nil, err
	}
}

func flush(ctx context.Context, _ *module.Env, w *host.Writer, a chainArgs) (string, error) {
	return a.run(ctx, w, "-F", "")
}

type textArgs struct {
	Rule string `arg:"rule" doc:"The rule, as iptables takes it."`
	familyArg
}

type ruleArgs struct {
	placeArgs
	textArgs
}

// hasRule takes any refusal for no: the chain or the target may be yet to come, and adding the rule will tell.
func hasRule(ctx context.Context, env *module.Env, a ruleArgs) (bool, error) {
	const resourceProblem = 4 // such as not being root
	command, err := chainArgs{a.placeArgs, a.familyArg}.command("-C", a.Rule)
	if err != nil || a.Rule == "" {
		return false, cmp.Or(err, errors.New("Error: Rule needs to be specified"))
	}
	result, err := env.Host.Probe(ctx, command)
	if result.Code == resourceProblem {
		err = result.Err()
	}
	return err == nil && result.Code == 0, err
}

func appendRule(ctx context.Context, env *module.Env, w *host.Writer, a ruleArgs) (bool, error) {
	if present, err := hasRule(ctx, env, a); present || err != nil {
		return false, err
	}
	_, err := chainArgs{a.placeArgs, a.familyArg}.run(ctx, w, "-A", a.Rule)
	return err == nil, err
}

type positionArg struct {
	Position int `arg:"position" doc:"The rule's place in the chain, from 1. For an insertion, a negative one counts from the end."`
}

type placedRuleArgs struct {
	placeArgs
	positionArg
	textArgs
}

func insertRule(ctx context.Context, env *module.Env, w *host.Writer, a placedRuleArgs) (any, error) {
	if a.Position == 0 {
		return nil, errors.New("Error: Position needs to be specified or use append (-A)")
	}
	chain := chainArgs{a.placeArgs, a.familyArg}
	present, err := hasRule(ctx, env, ruleArgs{a.placeArgs, a.textArgs})
	_, count, listErr := chain.list(ctx, env)
	if err = cmp.Or(err, listErr); present || err != nil {
		return false, err
	}
	if a.Position < 0 {
		a.Position = max(1, count+a.Position+1)
	}
	return chain.run(ctx, w, "-I", strconv.Itoa(a.Position)+" "+a.Rule)
}

func deleteRule(ctx context.Context, _ *module.Env, w *host.Writer, a placedRuleArgs) (string, error) {
	if a.Position != 0 && a.Rule != "" {
		return "", errors.New("Error: Only specify a position or a rule, not both")
	}
	return chainArgs{a.placeArgs, a.familyArg}.run(ctx, w, "-D", cmp.Or(a.Rule, strconv.Itoa(a.Position)))
}
