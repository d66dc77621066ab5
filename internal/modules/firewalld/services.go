package firewalld

import (
	"context"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/tool"
)

func (a serviceArg) words(option string) []string {
	return []string{program, "--permanent", "--service=" + a.Service, option}
}

func partLister(option string) query[serviceArg, []string] {
	return func(ctx context.Context, env *module.Env, a serviceArg) ([]string, error) {
		out, err := tool.Ask(ctx, env.Host, a.words(option)...)
		return strings.Fields(out), err
	}
}

type partArgs struct {
	serviceArg
	itemArg
}

func partEditor(option string) action[partArgs] {
	return func(ctx context.Context, _ *module.Env, w *host.Writer, a partArgs) (string, error) {
		return tool.Tell(ctx, w, a.words(option+a.Item)...)
	}
}
