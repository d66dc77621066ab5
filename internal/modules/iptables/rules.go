package iptables

import (
	"cmp"
	"context"
	"errors"
	"strconv"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
)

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
