package network

import (
	"context"
	"math/big"
	"net/netip"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/render/filters"
	"github.com/brine-cm/brine/internal/value"
)

// family is a version of IP, by the length of its addresses.
type family int

const (
	ipv4 family = 32
	ipv6 family = 128
)

func (f family) String() string {
	if f == ipv4 {
		return "inet"
	}
	return "inet6"
}

func describeInterface(face host.Interface) *value.Dict {
	described := value.DictOf("up", face.Up)
	if face.Parent != "" {
		described.Set("parent", value.Str(face.Parent))
	}
	if face.Hardware != "" {
		described.Set("hwaddr", value.Str(face.Hardware))
	}
	for _, address := range face.Addresses {
		key := family(address.Addr().BitLen()).String()
		entry := value.NewDict()
		if address.Secondary {
			key, entry = "secondary", value.DictOf("type", key)
		}
		entry.Set("address", value.Str(address.Addr().String()))
		if address.Addr().Is4() {
			entry.Update(value.DictOf("netmask", netmask(address.Prefix), "broadcast", nil, "label", address.Label))
		} else {
			entry.Update(value.DictOf("prefixlen", strconv.Itoa(address.Bits()), "scope", address.Scope))
		}
		if address.Broadcast.IsValid() {
			entry.Set("broadcast", value.Str(address.Broadcast.String()))
		}
		described.Set(key, value.NewList(append(value.Listify(described.Get(key)), entry)...))
	}
	return described
}

func allInterfaces(context.Context, *module.Env, module.NoArgs) (*value.Dict, error) {
	interfaces, err := host.Interfaces()
	described := value.NewDict()
	for _, face := range interfaces {
		described.Set(face.Name, describeInterface(face))
	}
	return described, err
}

type interfaceArg struct {
	Name string `arg:"iface,required" doc:"The interface."`
}

// detail follows a path into an interface's description. Templates expect a sentence, not an error, for an unknown one.
func (a interfaceArg) detail(ctx context.Context, keys string) (value.Value, error) {
	interfaces, err := allInterfaces(ctx, nil, module.NoArgs{})
	if !interfaces.Has(a.Name) {
		known := strings.Join(value.Strings(value.NewList(interfaces.Keys()...)), `", "`)
		return value.Str(`Interface "` + a.Name + `" not in available interfaces: "` + known + `"`), err
	}
	if found := value.Traverse(interfaces.Get(a.Name), keys, ":"); found != nil {
		return found, nil
	}
	return value.Str(""), nil
}

func hardwareAddress(ctx context.Context, _ *module.Env, a interfaceArg) (value.Value, error) {
	return a.detail(ctx, "hwaddr")
}

func interfaceAddresses(ctx context.Context, _ *module.Env, a interfaceArg) (value.Value, error) {
	return a.detail(ctx, "inet")
}

func firstAddress(ctx context.Context, _ *module.Env, a interfaceArg) (value.Value, error) {
	return a.detail(ctx, "inet:0:address")
}

func startingWith(_ context.Context, _ *module.Env, a cidrArg) (labels []string, err error) {
	interfaces, err := host.Interfaces()
	for _, face := range interfaces {
		for _, address := range face.Addresses {
			if address.Addr().Is4() && !address.Secondary && strings.HasPrefix(address.Addr().String(), a.CIDR) {
				labels = append(labels, address.Label)
			}
		}
	}
	return labels, err
}

type selection struct {
	Interfaces module.CommaList `arg:"interface" doc:"Only these interfaces, by name or glob."`
	Loopback   bool             `arg:"include_loopback" doc:"Include loopback addresses."`
}

// prefixes returns the selected addresses in order.
func (s selection) prefixes(f family) (prefixes []netip.Prefix, err error) {
	interfaces, err := host.Interfaces()
	for _, face := range interfaces {
		if s.Interfaces != nil && !slices.ContainsFunc(s.Interfaces, func(pattern string) bool {
			matches, _ := path.Match(pattern, face.Name)
			return matches
		}) {
			continue
		}
		for _, address := range face.Addresses {
			if address.Addr().BitLen() == int(f) && (s.Loopback || !address.Addr().IsLoopback()) {
				prefixes = append(prefixes, address.Prefix)
			}
		}
	}
	slices.SortFunc(prefixes, func(a, b netip.Prefix) int { return a.Addr().Compare(b.Addr()) })
	return prefixes, err
}

type addressesArgs struct {
	selection
	CIDR string `arg:"cidr" doc:"Only addresses in this network."`
	Type string `arg:"type" doc:"Only public, or only private, addresses. Not with cidr."`
}

func (a addressesArgs) admits(ip netip.Addr) bool {
	switch {
	case a.CIDR != "":
		return holds(a.CIDR, ip)
	case a.Type == "public", a.Type == "private":
		return filters.IsPrivate(ip) == (a.Type == "private")
	}
	return true
}

func (f family) addresses(_ context.Context, _ *module.Env, a addressesArgs) (addresses []string, err error) {
	prefixes, err := a.prefixes(f)
	for _, prefix := range prefixes {
		if a.admits(prefix.Addr()) {
			addresses = append(addresses, prefix.Addr().String())
		}
	}
	return slices.Compact(addresses), err
}

type networksArgs struct {
	selection
	Verbose bool `arg:"verbose" doc:"Describe each network."`
}

func (f family) networks(_ context.Context, _ *module.Env, a networksArgs) (value.Value, error) {
	prefixes, err := a.prefixes(f)
	for i, prefix := range prefixes {
		prefixes[i] = prefix.Masked()
	}
	slices.SortFunc(prefixes, func(a, b netip.Prefix) int {
		if a.Addr() == b.Addr() {
			return a.Bits() - b.Bits()
		}
		return a.Addr().Compare(b.Addr())
	})
	described := value.NewDict()
	for _, network := range prefixes {
		size := value.FromBig(new(big.Int).Lsh(big.NewInt(1), uint(int(f)-network.Bits())))
		described.Set(network.String(), value.DictOf(
			"address", network.Addr().String(), "netmask", netmask(network), "num_addresses", size, "prefixlen", network.Bits()))
	}
	if a.Verbose {
		return described, err
	}
	return value.NewList(described.Keys()...), err
}

type subnetsArgs struct {
	Interfaces module.CommaList `arg:"interfaces" doc:"Only these interfaces."`
}

func (f family) subnets(ctx context.Context, env *module.Env, a subnetsArgs) (value.Value, error) {
	return f.networks(ctx, env, networksArgs{selection: selection{Interfaces: a.Interfaces}})
}

func inSubnet(ctx context.Context, env *module.Env, a cidrArg) (bool, error) {
	f := ipv4
	if strings.Contains(a.CIDR, ":") {
		f = ipv6
	}
	addresses, err := f.addresses(ctx, env, addressesArgs{CIDR: a.CIDR})
	return a.CIDR != "" && len(addresses) > 0, err
}
