package network

import (
	"context"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/render/filters"
	"github.com/brine-cm/brine/internal/value"
)

// address is an argument that is one IP address.
type address struct{ netip.Addr }

// BindValue implements [module.Binder].
func (a *address) BindValue(v value.Value) error {
	prefix, valid := filters.ParseAddress(v)
	if !valid || strings.Contains(value.Text(v), "/") {
		return fmt.Errorf("%s does not appear to be an IPv4 or IPv6 address", value.Repr(v))
	}
	a.Addr = prefix.Addr()
	return nil
}

func parseNetwork(text string) (netip.Prefix, error) {
	prefix, valid := filters.ParseAddress(value.Str(text))
	if !valid {
		return prefix, fmt.Errorf("'%s' does not appear to be an IPv4 or IPv6 network", text)
	}
	return prefix.Masked(), nil
}

// holds reports whether cidr is a network, with no host bits set, that has ip.
func holds(cidr string, ip netip.Addr) bool {
	network, valid := filters.ParseAddress(value.Str(cidr))
	return valid && network == network.Masked() && network.Contains(ip)
}

func netmask(network netip.Prefix) string {
	mask, _ := netip.AddrFromSlice(net.CIDRMask(network.Bits(), network.Addr().BitLen()))
	return mask.String()
}

type addressArg struct {
	Address address `arg:"ip_addr,required,alias=ip" doc:"An IP address."`
}

type cidrArg struct {
	CIDR string `arg:"cidr,required" doc:"A network, such as 10.0.0.0/8."`
}

type membershipArgs struct {
	Addresses []address `arg:"ip_addr,required" doc:"An address, or a list of which any may be in the network."`
	cidrArg
}

func addressInSubnet(_ context.Context, _ *module.Env, a membershipArgs) (bool, error) {
	return slices.ContainsFunc(a.Addresses, func(ip address) bool { return holds(a.CIDR, ip.Addr) }), nil
}

type networkArgs struct {
	Address string `arg:"ip_addr,required" doc:"An address, perhaps with its prefix length."`
	Netmask string `arg:"netmask" doc:"A netmask or a prefix length."`
}

func calculateNetwork(_ context.Context, _ *module.Env, a networkArgs) (string, error) {
	network, err := parseNetwork(strings.TrimSuffix(a.Address+"/"+a.Netmask, "/"))
	return network.String(), err
}

func convertCIDR(_ context.Context, _ *module.Env, a cidrArg) (*value.Dict, error) {
	network, err := parseNetwork(a.CIDR)
	if err != nil {
		return nil, err
	}
	return value.DictOf("network", network.Addr().String(), "netmask", netmask(network), "broadcast", host.LastAddress(network).String()), nil
}

func cidrNetmask(ctx context.Context, env *module.Env, a cidrArg) (string, error) {
	parts, err := convertCIDR(ctx, env, a)
	return parts.Text("netmask"), err
}

func cidrBroadcast(ctx context.Context, env *module.Env, a cidrArg) (string, error) {
	parts, err := convertCIDR(ctx, env, a)
	if network, _ := parseNetwork(a.CIDR); network.Addr().Is4() && network.Bits() > 30 {
		return "None", err
	}
	return parts.Text("broadcast"), err
}

func isPrivate(_ context.Context, _ *module.Env, a addressArg) (bool, error) {
	return filters.IsPrivate(a.Address.Addr), nil
}

func isLoopback(_ context.Context, _ *module.Env, a addressArg) (bool, error) {
	return a.Address.IsLoopback(), nil
}

func reverseName(_ context.Context, _ *module.Env, a addressArg) (string, error) {
	var labels []string
	for _, octet := range slices.Backward(a.Address.AsSlice()) {
		if a.Address.Is4() {
			labels = append(labels, strconv.Itoa(int(octet)))
		} else {
			labels = append(labels, fmt.Sprintf("%x.%x", octet&0xf, octet>>4))
		}
	}
	if a.Address.Is4() {
		return strings.Join(labels, ".") + ".in-addr.arpa", nil
	}
	return strings.Join(labels, ".") + ".ip6.arpa", nil
}

func hexadecimal(_ context.Context, _ *module.Env, a addressArg) (string, error) {
	return fmt.Sprintf("%X", a.Address.AsSlice()), nil
}

func listAddresses(_ context.Context, _ *module.Env, a cidrArg) ([]string, error) {
	return enumerate(a.CIDR, netip.Addr.String)
}

func listMapped(_ context.Context, _ *module.Env, a cidrArg) ([]string, error) {
	return enumerate(a.CIDR, func(ip netip.Addr) string { return netip.AddrFrom16(ip.As16()).String() })
}

func enumerate(cidr string, show func(netip.Addr) string) (addresses []string, err error) {
	const mostHostBits = 20
	network, err := parseNetwork(cidr)
	if err != nil {
		return nil, err
	}
	if network.Addr().BitLen()-network.Bits() > mostHostBits {
		return nil, fmt.Errorf("%s has more than the limit of %d addresses", cidr, 1<<mostHostBits)
	}
	for ip := network.Addr(); network.Contains(ip); ip = ip.Next() {
		addresses = append(addresses, show(ip))
	}
	return addresses, nil
}
