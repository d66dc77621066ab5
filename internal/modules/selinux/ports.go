package selinux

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

var errNoType = errors.New("SELinux Type is required to add a policy")

type portNameArg struct {
	Name string `arg:"name,required" doc:"Such as tcp/8080 or udp/5000-5010, unless protocol and port are given."`
}

type addressArgs struct {
	Protocol string `arg:"protocol" doc:"tcp or udp."`
	Port     string `arg:"port" doc:"A port, or a range of them."`
}

type portArgs struct {
	portNameArg
	typeArg
	addressArgs
	Range string `arg:"sel_range" doc:"The MLS range."`
}

func (a portArgs) address() (protocol, port string, err error) {
	for _, text := range []string{a.Name, a.Protocol + "/" + a.Port} {
		protocol, port, _ = strings.Cut(text, "/")
		if (protocol == "tcp" || protocol == "udp") && port != "" && strings.Trim(port, "0123456789-") == "" {
			return protocol, port, nil
		}
	}
	return "", "", fmt.Errorf(`Invalid name "%s" format and protocol and port not provided or invalid: "%s" "%s".`, a.Name, a.Protocol, a.Port)
}

// find returns the port's entry, if it has the given type or that is empty.
func (a portArgs) find(ctx context.Context, env *module.Env, wanted string) (*value.Dict, error) {
	protocol, port, err := a.address()
	out, listErr := tool.Ask(ctx, env.Host, "semanage", "port", "-l")
	for _, words := range tool.Rows(strings.ReplaceAll(out, ",", " ")) {
		if len(words) > 2 && (wanted == "" || words[0] == wanted) && words[1] == protocol && slices.Contains(words[2:], port) {
			return value.DictOf("sel_type", words[0], "protocol", protocol, "port", strings.Join(words[2:], ", ")), nil
		}
	}
	return nil, cmp.Or(err, listErr)
}

func getPort(ctx context.Context, env *module.Env, a portArgs) (value.Value, error) {
	entry, err := a.find(ctx, env, a.Type)
	return tool.DictOrNone(entry), err
}

func portChanger(action string) func(context.Context, *module.Env, *host.Writer, portArgs) (*value.Dict, error) {
	return func(ctx context.Context, _ *module.Env, w *host.Writer, a portArgs) (*value.Dict, error) {
		protocol, port, err := a.address()
		if err != nil {
			return nil, err
		}
		line := tool.Line{"semanage", "port", action, "--proto", protocol}
		line.Pair("--type", a.Type)
		line.Pair("--range", a.Range)
		return run(ctx, w, line, port)
	}
}

type deletePortArgs struct {
	portNameArg
	addressArgs
}

func deletePort(ctx context.Context, env *module.Env, w *host.Writer, a deletePortArgs) (*value.Dict, error) {
	return portChanger("--delete")(ctx, env, w, portArgs{portNameArg: a.portNameArg, addressArgs: a.addressArgs})
}

func (a portArgs) already(state string) module.Plan {
	return module.Unchanged(`SELinux policy for "%s" already %s with specified sel_type "%s", protocol "%s" and port "%s".`,
		a.Name, state, cmp.Or(a.Type, "None"), cmp.Or(a.Protocol, "None"), cmp.Or(a.Port, "None"))
}

// change is a plan that reports the entry before and after.
func (a portArgs) change(env *module.Env, old *value.Dict, do func(context.Context, *host.Writer) error) (plan module.Plan) {
	plan.Do(func(ctx context.Context, w *host.Writer, out *module.Outcome) error {
		if err := do(ctx, w); err != nil {
			return err
		}
		now, err := getPort(ctx, env, a)
		out.Changes = value.DictOf("old", tool.DictOrNone(old), "new", now)
		return err
	})
	return plan
}

func planPort(ctx context.Context, env *module.Env, a portArgs) (module.Plan, error) {
	if a.Type == "" {
		return module.Plan{}, errNoType
	}
	if entry, err := a.find(ctx, env, a.Type); err != nil || entry != nil {
		return a.already("present"), err
	}
	old, err := a.find(ctx, env, "")
	action := "--add"
	if old != nil {
		action = "--modify"
	}
	return a.change(env, old, tool.Calls(env, portChanger(action), a)), err
}

func planNoPort(ctx context.Context, env *module.Env, a portArgs) (module.Plan, error) {
	old, err := a.find(ctx, env, a.Type)
	if old == nil {
		return a.already("absent"), err
	}
	return a.change(env, old, tool.Calls(env, deletePort, deletePortArgs{a.portNameArg, a.addressArgs})), nil
}
