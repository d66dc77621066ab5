package nftables

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/value"
)

type textArgs struct {
	Rule string `arg:"rule" doc:"The rule, as nft takes it."`
	familyArg
}

type ruleArgs struct {
	placeArgs
	textArgs
}

type positionArg struct {
	Position string `arg:"position" doc:"The handle of a rule."`
}

type placedRuleArgs struct {
	placeArgs
	positionArg
	textArgs
}

func (a ruleArgs) placed() placedRuleArgs {
	return placedRuleArgs{placeArgs: a.placeArgs, textArgs: a.textArgs}
}

func (a placedRuleArgs) chain() chainArgs { return chainArgs{a.placeArgs, a.familyArg} }

// handle finds the rule by its text, or without one by its position. It returns "" if the chain lacks it.
func (a placedRuleArgs) handle(ctx context.Context, env *module.Env) (string, error) {
	if a.Chain == "" || a.Rule == "" && a.Position == "" {
		return "", errors.New("Chain and rule need to be specified")
	}
	text, err := a.chain().list(ctx, env)
	rules := rulesIn(text)
	found := slices.IndexFunc(rules, func(r listedRule) bool {
		return a.Rule == "" && r.handle == a.Position || a.Rule != "" && normalize(r.text) == normalize(a.Rule)
	})
	if found < 0 && a.Rule != "" && len(rules) > 0 {
		listed := a.asListed(ctx, env)
		found = slices.IndexFunc(rules, func(r listedRule) bool { return r.text == listed })
	}
	if found < 0 {
		return "", err
	}
	return rules[found].handle, nil
}

type listedRule struct{ text, handle string }

func rulesIn(chain string) (rules []listedRule) {
	for _, line := range tool.Lines(chain) {
		if text, handle, found := strings.Cut(line, " # handle "); found && strings.HasPrefix(line, "\t\t") {
			rules = append(rules, listedRule{text, handle})
		}
	}
	return rules
}

// asListed learns how nft rewrites the rule, such as a service's name into its port, by adding it to
// a copy of the table in a network namespace of its own. It returns "" where that cannot be done.
func (a placedRuleArgs) asListed(ctx context.Context, env *module.Env) string {
	table, err := tableArgs{a.tableArg, a.familyArg}.whole().list(ctx, env)
	if err != nil {
		return ""
	}
	_, name, _ := a.chain().object() // Listing the chain has checked it.
	trial := host.Cmd("unshare", "--net", "sh", "-c", `nft -f - && nft --handle --stateless list chain "$1"`, "sh", name)
	trial.Stdin = strings.NewReader(table + "flush chain " + name + "\nadd rule " + name + " " + a.Rule + "\n")
	out, _ := env.Host.Output(ctx, trial) // Adding the rule in earnest tells what is wrong with it.
	if rules := rulesIn(out); len(rules) == 1 {
		return rules[0].text
	}
	return ""
}

func checkRule(ctx context.Context, env *module.Env, a ruleArgs) (*value.Dict, error) {
	handle, err := a.placed().handle(ctx, env)
	return existence(fmt.Sprintf("Rule %s in chain %s", a.Rule, a.placed().chain()), handle), err
}

func ruleHandle(ctx context.Context, env *module.Env, a ruleArgs) (*value.Dict, error) {
	handle, err := a.placed().handle(ctx, env)
	if handle == "" {
		return tool.Verdict(false, "Could not find rule %s", a.Rule), err
	}
	return value.DictOf("result", true, "handle", handle), nil
}

func (a placedRuleArgs) add(ctx context.Context, env *module.Env, w *host.Writer, verb string) (*value.Dict, error) {
	if handle, err := a.handle(ctx, env); handle != "" || err != nil {
		return tool.Verdict(false, "Rule %s chain %s already exists", a.Rule, a.chain()), err
	}
	return a.chain().change(ctx, w, verb, "rule", positioned(a.Position, a.Rule), fmt.Sprintf(`Added rule "%s" chain %s.`, a.Rule, a.chain()))
}

func appendRule(ctx context.Context, env *module.Env, w *host.Writer, a ruleArgs) (*value.Dict, error) {
	return a.placed().add(ctx, env, w, "add")
}

func insertRule(ctx context.Context, env *module.Env, w *host.Writer, a placedRuleArgs) (*value.Dict, error) {
	return a.add(ctx, env, w, "insert")
}

func deleteRule(ctx context.Context, env *module.Env, w *host.Writer, a placedRuleArgs) (*value.Dict, error) {
	handle, err := a.handle(ctx, env)
	if handle == "" {
		return tool.Verdict(false, "Rule %s chain %s does not exist", cmp.Or(a.Rule, a.Position), a.chain()), err
	}
	return a.chain().change(ctx, w, "delete", "rule", "handle "+handle, fmt.Sprintf(`Deleted rule "%s" in chain %s.`, a.Rule, a.chain()))
}
