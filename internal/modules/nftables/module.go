// Package nftables holds the nftables.* functions and states.
package nftables

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/pyjson"
	"github.com/brine-cm/brine/internal/value"
)

// Module returns the nftables module.
func Module() module.Module {
	return module.Module{
		Available: module.NeedsProgram("nft"),
		Functions: []*module.Function{
			module.Query("nftables.version", "Return the version of nft.", version),
			module.Query("nftables.build_rule", "Return the text of a rule, from keywords.", ruleText),
			module.Query("nftables.list_tables", "Describe the tables of a family.", listTables),
			module.Query("nftables.get_rules", "Return the text of each table of a family.", tableTexts),
			module.Query("nftables.get_rules_json", "Return a family's rule set as data.", ruleSet),
			module.Query("nftables.get_saved_rules", "List the lines of the saved rules.", savedRules),
			module.Query("nftables.get_policy", "Return a chain's policy, or None.", getPolicy),
			module.Query("nftables.get_rule_handle", "Return a rule's handle.", ruleHandle),
			module.Query("nftables.check", "Tell whether a chain has a rule.", checkRule),
			module.Query("nftables.check_chain", "Tell whether a chain exists.", checkChain),
			module.Query("nftables.check_table", "Tell whether a table exists.", checkTable),
			module.Action("nftables.save", "Save the rules in force.", save),
			module.Action("nftables.set_policy", "Set a chain's policy.", setPolicy),
			module.Action("nftables.new_table", "Create a table.", tableChanger("add", "created")),
			module.Action("nftables.delete_table", "Delete a table.", tableChanger("delete", "deleted")),
			module.Action("nftables.new_chain", "Create a chain.", newChain),
			module.Action("nftables.delete_chain", "Delete a chain with its rules.", deleteChain),
			module.Action("nftables.append", "Add a rule at the end of a chain.", appendRule),
			module.Action("nftables.insert", "Add a rule at the start of a chain, or before a handle.", insertRule),
			module.Action("nftables.delete", "Delete a rule, by its text or its handle.", deleteRule),
			module.Action("nftables.flush", "Delete the rules of a chain, or of a table.", flush),
		},
		States: []*module.State{
			module.DefineState("nftables.append", "Keep a rule in a chain; a new one goes last.", planAppend),
			module.DefineState("nftables.insert", "Keep a rule in a chain; a new one goes first, or before a handle.", planInsert),
			module.DefineState("nftables.delete", "Remove a rule from a chain.", planDelete),
			module.DefineState("nftables.chain_present", "Keep a chain.", planChain),
			module.DefineState("nftables.chain_absent", "Remove a chain with its rules.", planNoChain),
			module.DefineState("nftables.table_present", "Keep a table.", planTable),
			module.DefineState("nftables.table_absent", "Remove a table with all that it holds.", planNoTable),
			module.DefineState("nftables.set_policy", "Keep a chain's policy.", planPolicy),
			module.DefineState("nftables.flush", "Delete the rules of a chain, or of a table.", planFlush),
		},
	}
}

type familyArg struct {
	Family string `arg:"family" default:"ipv4" doc:"ipv4, ipv6, inet, arp, bridge or netdev."`
}

// family returns nft's own name.
func (a familyArg) family() string {
	return cmp.Or(map[string]string{"ipv4": "ip", "ip4": "ip", "ipv6": "ip6"}[a.Family], a.Family)
}

type tableArg struct {
	Table string `arg:"table" default:"filter" doc:"The table."`
}

type placeArgs struct {
	tableArg
	Chain string `arg:"chain" doc:"The chain."`
}

type chainArgs struct {
	placeArgs
	familyArg
}

// object names the chain, or the table if there is none. nft joins its arguments into one script, so names are checked.
func (a chainArgs) object() (kind, name string, err error) {
	if strings.ContainsAny(a.Family+a.Table+a.Chain, " \t\n;{}#\"") {
		err = fmt.Errorf("'%s %s %s' is not the name of a table or chain", a.Family, a.Table, a.Chain)
	}
	kind = "chain"
	if a.Chain == "" {
		kind = "table"
	}
	return kind, strings.TrimSpace(a.family() + " " + a.Table + " " + a.Chain), err
}

// change runs "nft verb kind name rest". The kind is by default that of the object.
func (a chainArgs) change(ctx context.Context, w *host.Writer, verb, kind, rest, comment string) (*value.Dict, error) {
	own, name, err := a.object()
	if err == nil {
		err = w.Do(ctx, host.Cmd("nft", "--", verb, cmp.Or(kind, own), name, rest))
	}
	return tool.Verdict(true, "%s", comment), err
}

// list returns the object's text, which is empty if it does not exist.
func (a chainArgs) list(ctx context.Context, env *module.Env) (string, error) {
	kind, name, err := a.object()
	if err != nil {
		return "", err
	}
	result, err := env.Host.Probe(ctx, host.Cmd("nft", "--handle", "--stateless", "list", kind, name))
	if strings.Contains(result.Stderr, "No such file or directory") {
		return "", nil
	}
	return result.Stdout, cmp.Or(err, result.Err())
}

func (a chainArgs) String() string {
	return fmt.Sprintf("%s in table %s in family %s", a.Chain, a.Table, a.Family)
}

func existence(subject, found string) *value.Dict {
	if found == "" {
		return tool.Verdict(false, "%s does not exist", subject)
	}
	return tool.Verdict(true, "%s exists", subject)
}

func version(ctx context.Context, env *module.Env, _ module.NoArgs) (string, error) {
	out, err := tool.Ask(ctx, env.Host, "nft", "--version")
	return tool.After(strings.Fields(out), "nftables"), err
}

func ruleSet(ctx context.Context, env *module.Env, a familyArg) ([]value.Value, error) {
	out, err := tool.Ask(ctx, env.Host, "nft", "--numeric", "--json", "list", "ruleset", a.family())
	if err != nil {
		return nil, err
	}
	decoded, err := pyjson.LoadString(out)
	return value.Listify(value.Traverse(decoded, "nftables", ":")), err
}

func listTables(ctx context.Context, env *module.Env, a familyArg) (tables []*value.Dict, err error) {
	items, err := ruleSet(ctx, env, a)
	for _, item := range items {
		if described, _ := item.(*value.Dict); described.Has("table") {
			tables = append(tables, described.Dict("table"))
		}
	}
	return tables, err
}

func tableTexts(ctx context.Context, env *module.Env, a familyArg) (texts []string, err error) {
	out, err := tool.Ask(ctx, env.Host, "nft", "--numeric", "list", "ruleset", a.family())
	for text := range strings.SplitAfterSeq(out, "\n}") {
		if text != "" {
			texts = append(texts, strings.TrimSpace(text))
		}
	}
	return texts, err
}
