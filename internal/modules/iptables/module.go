// Package iptables holds the iptables.* functions and states.
package iptables

import (
	"cmp"
	"context"
	"errors"
	"slices"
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
