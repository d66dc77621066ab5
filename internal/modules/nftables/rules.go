package nftables

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/sysfile"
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
	for _, line := range sysfile.Lines(text) {
		rule, handle, _ := strings.Cut(line, " # handle ")
		if strings.HasPrefix(line, "\t\t") && (a.Rule == "" && handle == a.Position || a.Rule != "" && normalize(rule) == normalize(a.Rule)) {
			return handle, nil
		}
	}
	return "", err
}

func checkRule(ctx context.Context, env *module.Env, a ruleArgs) (*value.Dict, error) {
	handle, err := a.placed().handle(ctx, env)
	return existence(fmt.Sprintf("Rule %s in chain %s", a.Rule, a.placed().chain()), handle), err
}

func ruleHandle(ctx context.Context, env *module.Env, a ruleArgs) (*value.Dict, error) {
	handle, err := a.placed().handle(ctx, env)
	if handle == "" {
		return verdict(false, "Could not find rule "+a.Rule), err
	}
	return value.DictOf("result", true, "handle", handle), nil
}

func (a placedRuleArgs) add(ctx context.Context, env *module.Env, w *host.Writer, verb string) (*value.Dict, error) {
	if handle, err := a.handle(ctx, env); handle != "" || err != nil {
		return verdict(false, fmt.Sprintf("Rule %s chain %s already exists", a.Rule, a.chain())), err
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
		return verdict(false, fmt.Sprintf("Rule %s chain %s does not exist", cmp.Or(a.Rule, a.Position), a.chain())), err
	}
	return a.chain().change(ctx, w, "delete", "rule", "handle "+handle, fmt.Sprintf(`Deleted rule "%s" in chain %s.`, a.Rule, a.chain()))
}
