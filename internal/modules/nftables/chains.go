package nftables

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
)

func getPolicy(ctx context.Context, env *module.Env, a chainArgs) (value.Value, error) {
	text, err := a.list(ctx, env)
	if _, rest, found := strings.Cut(text, "; policy "); found {
		policy, _, _ := strings.Cut(rest, ";")
		return value.Str(policy), err
	}
	return value.None, err
}

type policyArg struct {
	Policy string `arg:"policy,required" doc:"accept or drop."`
}

type policyArgs struct {
	placeArgs
	policyArg
	familyArg
}

func setPolicy(ctx context.Context, _ *module.Env, w *host.Writer, a policyArgs) (bool, error) {
	_, err := chainArgs{a.placeArgs, a.familyArg}.change(ctx, w, "add", "chain", "{ policy "+strings.ToLower(a.Policy)+"; }", "")
	return err == nil, err
}

type tableArgs struct {
	tableArg
	familyArg
}

func (a tableArgs) whole() chainArgs { return chainArgs{placeArgs{tableArg: a.tableArg}, a.familyArg} }

func checkTable(ctx context.Context, env *module.Env, a tableArgs) (*value.Dict, error) {
	text, err := a.whole().list(ctx, env)
	return existence("Table "+a.Table+" in family "+a.Family, text), err
}

func tableChanger(verb, done string) func(context.Context, *module.Env, *host.Writer, tableArgs) (*value.Dict, error) {
	return func(ctx context.Context, _ *module.Env, w *host.Writer, a tableArgs) (*value.Dict, error) {
		return a.whole().change(ctx, w, verb, "", "", "Table "+a.Table+" in family "+a.Family+" "+done)
	}
}

func checkChain(ctx context.Context, env *module.Env, a chainArgs) (*value.Dict, error) {
	text, err := a.list(ctx, env)
	return existence("Chain "+a.String(), text), err
}

type hookArgs struct {
	Type     string `arg:"table_type" doc:"For a base chain: filter, nat or route."`
	Hook     string `arg:"hook" doc:"For a base chain: its hook, such as input."`
	Priority string `arg:"priority" doc:"For a base chain: its priority."`
}

type newChainArgs struct {
	placeArgs
	hookArgs
	familyArg
}

func newChain(ctx context.Context, _ *module.Env, w *host.Writer, a newChainArgs) (*value.Dict, error) {
	chain, hook := chainArgs{a.placeArgs, a.familyArg}, ""
	if a.hookArgs != (hookArgs{}) {
		if a.Type == "" || a.Hook == "" || a.Priority == "" {
			return nil, errors.New("Table_type, hook, and priority required.")
		}
		hook = fmt.Sprintf("{ type %s hook %s priority %s; }", a.Type, a.Hook, a.Priority)
	}
	return chain.change(ctx, w, "add", "chain", hook, "Chain "+chain.String()+" created")
}

// deleteChain flushes and deletes in one transaction, so that a chain in use keeps its rules.
func deleteChain(ctx context.Context, _ *module.Env, w *host.Writer, a chainArgs) (*value.Dict, error) {
	_, name, _ := a.object() // change checks it.
	return a.change(ctx, w, "flush", "chain", "; delete chain "+name, "Chain "+a.String()+" deleted")
}

func flush(ctx context.Context, _ *module.Env, w *host.Writer, a chainArgs) (*value.Dict, error) {
	return a.change(ctx, w, "flush", "", "", "Flushed rules from chain "+a.String()+".")
}
