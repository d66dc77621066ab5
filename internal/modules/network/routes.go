package network

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/value"
)

// ip returns the rows that iproute2 prints for this family.
func (f family) ip(ctx context.Context, env *module.Env, words ...string) ([][]string, error) {
	out, err := tool.Ask(ctx, env.Host, append([]string{"ip", "-f", f.String()}, words...)...)
	return tool.Rows(out), err
}

func (f family) neighbours(ctx context.Context, env *module.Env, _ module.NoArgs) (*value.Dict, error) {
	rows, err := f.ip(ctx, env, "neigh", "show")
	neighbours := value.NewDict()
	for _, words := range rows {
		if hardware := tool.After(words, "lladdr"); hardware != "" {
			neighbours.Set(hardware, value.Str(words[0]))
		}
	}
	return neighbours, err
}

type familyArg struct {
	Family string `arg:"family" doc:"inet or inet6; both if not given."`
}

func routes(ctx context.Context, env *module.Env, a familyArg) (all []*value.Dict, err error) {
	if !slices.Contains([]string{"", "inet", "inet6"}, a.Family) {
		return nil, fmt.Errorf("Invalid address family %s", a.Family)
	}
	for _, f := range []family{ipv4, ipv6} {
		if a.Family != "" && a.Family != f.String() {
			continue
		}
		table := "main"
		if f == ipv6 {
			table = "all"
		}
		rows, err := f.ip(ctx, env, "route", "show", "table", table)
		if exit, ok := errors.AsType[*host.ExitError](err); err != nil && (!ok || !strings.Contains(exit.Stderr, "does not exist")) {
			return nil, err
		}
		for _, words := range rows {
			if route := f.describeRoute(words); route != nil {
				all = append(all, route)
			}
		}
	}
	return all, nil
}

// describeRoute returns nil for a route that leads nowhere, such as a blackhole.
func (f family) describeRoute(words []string) *value.Dict {
	anywhere := netip.IPv6Unspecified().String()
	if f == ipv4 {
		anywhere = netip.IPv4Unspecified().String()
	}
	target := cmp.Or(tool.After(words[:min(2, len(words))], "local"), words[0])
	network, err := parseNetwork(strings.Replace(target, "default", anywhere+"/0", 1))
	if err != nil {
		return nil
	}
	route := value.DictOf("addr_family", f.String(), "destination", network.String(), "gateway", anywhere,
		"netmask", "", "flags", "U", "interface", tool.After(words, "dev"))
	if f == ipv4 {
		route.Update(value.DictOf("destination", network.Addr().String(), "netmask", netmask(network)))
	}
	if gateway := tool.After(words, "via"); gateway != "" {
		route.Update(value.DictOf("gateway", gateway, "flags", "UG"))
	}
	return route
}

func defaultRoutes(ctx context.Context, env *module.Env, a familyArg) ([]*value.Dict, error) {
	all, err := routes(ctx, env, a)
	return slices.DeleteFunc(all, func(route *value.Dict) bool {
		return route.Text("netmask") != "0.0.0.0" && route.Text("destination") != "::/0"
	}), err
}

func routeTo(ctx context.Context, env *module.Env, a addressArg) (*value.Dict, error) {
	out, err := tool.Ask(ctx, env.Host, "ip", "route", "get", a.Address.String())
	words := strings.Fields(out)
	route := value.DictOf("destination", a.Address.String(), "gateway", nil,
		"interface", tool.After(words, "dev"), "source", tool.After(words, "src"))
	if gateway := tool.After(words, "via"); gateway != "" {
		route.Set("gateway", value.Str(gateway))
	}
	return route, err
}
