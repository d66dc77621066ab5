package firewalld

import (
	"context"
	"fmt"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/value"
)

func forwardText(from, to, protocol, address string) string {
	return fmt.Sprintf("port=%s:proto=%s:toport=%s:toaddr=%s", from, protocol, to, address)
}

func describeForward(text string) value.Value {
	text, address, _ := strings.Cut(text, ":toaddr=")
	parts := tool.Settings(strings.ReplaceAll(text, ":", "\n"), "=")
	return value.DictOf("Source port", parts["port"], "Destination port", parts["toport"], "Protocol", parts["proto"], "Destination address", address)
}

func describeAll(items []string, describe func(string) value.Value) *value.List {
	described := value.NewList()
	for _, item := range items {
		described.Append(describe(item))
	}
	return described
}

func listForwards(ctx context.Context, env *module.Env, a zoneArgs) (*value.List, error) {
	forwards, err := lister("forward-port")(ctx, env, a)
	return describeAll(forwards, describeForward), err
}

type forwardArgs struct {
	zoneArg
	From     string `arg:"src,required" doc:"The port."`
	To       string `arg:"dest,required" doc:"The port to forward to."`
	Protocol string `arg:"proto" default:"tcp" doc:"tcp or udp."`
	Address  string `arg:"dstaddr" doc:"The address to forward to."`
	permanentArg
	masqueradeArg
}

func forwardEditor(option string) action[forwardArgs] {
	return func(ctx context.Context, env *module.Env, w *host.Writer, a forwardArgs) (string, error) {
		return editor(option)(ctx, env, w, itemArgs{a.zoneArg, itemArg{forwardText(a.From, a.To, a.Protocol, a.Address)}, a.permanentArg, a.masqueradeArg})
	}
}
