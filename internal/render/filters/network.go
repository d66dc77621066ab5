package filters

import (
	"encoding/hex"
	"fmt"
	"math/big"
	"net"
	"net/netip"
	"slices"
	"strings"
	"time"

	"github.com/brine-cm/brine/internal/jinja/object"
	"github.com/brine-cm/brine/internal/value"
)

const anyVersion = 0

func addNetworkFilters(filters object.Library) {
	for version, names := range map[int][2]string{anyVersion: {"is_ip", "ipaddr"}, 4: {"is_ipv4", "ipv4"}, 6: {"is_ipv6", "ipv6"}} {
		filters.Add(names[0]+"(ip_addr, options?)", func(c *object.Call) value.Value {
			return value.Bool(len(selectAddresses(c, []value.Value{c.Value(0)}, version)) > 0)
		})
		filters.Add(names[1]+"(value, options?)", func(c *object.Call) value.Value {
			return mapAddresses(c, version, func(a address) value.Value { return value.Str(a.String()) })
		})
	}
	add := func(name string, describe func(*object.Call, address) value.Value) {
		filters.Add(name+"(value, options?, version?)", func(c *object.Call) value.Value {
			result := mapAddresses(c, c.IntOr(2, anyVersion), func(a address) value.Value { return describe(c, a) })
			if !value.Truth(result) {
				return value.None
			}
			return result
		})
	}
	add("ip_host", func(_ *object.Call, a address) value.Value { return value.Str(a.withPrefix().String()) })
	add("network_size", func(_ *object.Call, a address) value.Value {
		return value.FromBig(new(big.Int).Lsh(big.NewInt(1), uint(a.BitLen()-a.network().Bits())))
	})
	add("network_hosts", networkHosts)
	filters.Add("filter_by_networks(values, networks)", filterByNetworks)
	filters.Add("ipwrap(data)", wrapAddresses)
	filters.Add("gen_mac(prefix?)", func(c *object.Call) value.Value {
		noise := randomBytes(3)
		return value.Str(fmt.Sprintf("%s:%02X:%02X:%02X", c.StrOr(0, "AC:DE:48"), noise[0], noise[1], noise[2]))
	})
	filters.Add("mac_str_to_bytes(mac_str)", macToBytes)
	filters.Add("dns_check(addr, port, safe?, ipv6?)", dnsCheck)
}

// selectAddresses returns the items that are addresses of the given version
// and of every kind that the options name, those of IPv4 first.
func selectAddresses(c *object.Call, items []value.Value, version int) []address {
	var selected []address
	kinds := value.CommaList(c.Value(1))
	for _, item := range items {
		a, valid := parseAddress(item)
		lacks := func(kind string) bool {
			holds, known := a.has(kind)
			return known && !holds
		}
		if valid && (version == anyVersion || version == 4 && a.Is4() || version == 6 && a.Is6()) && !slices.ContainsFunc(kinds, lacks) {
			selected = append(selected, a)
		}
	}
	slices.SortStableFunc(selected, func(a, b address) int { return a.BitLen() - b.BitLen() })
	return selected
}

// mapAddresses describes the selected addresses of a list, or else the one address, or gives None.
func mapAddresses(c *object.Call, version int, describe func(address) value.Value) value.Value {
	if isCollection(c.Value(0)) {
		described := value.NewList()
		for _, a := range selectAddresses(c, c.Items(0), version) {
			described.Append(describe(a))
		}
		return described
	}
	if _, isText := object.AsText(c.Raw(0)); isText {
		if selected := selectAddresses(c, []value.Value{c.Raw(0)}, version); len(selected) > 0 {
			return describe(selected[0])
		}
	}
	return value.None
}

func networkHosts(c *object.Call, a address) value.Value {
	network, hosts := a.network(), value.NewList()
	hostBits := a.BitLen() - network.Bits()
	if !c.Check(c.Limits.Items.Check(1<<min(hostBits, 62), "hosts in a network")) {
		return hosts
	}
	for host := network.Addr(); network.Contains(host); host = host.Next() {
		isBroadcast := host.Is4() && !network.Contains(host.Next())
		if hostBits < 2 || host != network.Addr() && !isBroadcast {
			hosts.Append(value.Str(host.String()))
		}
	}
	return hosts
}

func mustParseAddress(c *object.Call, v value.Value) address {
	a, valid := parseAddress(v)
	if !valid {
		c.Fail("%s is not an IP address or network", value.Repr(v))
	}
	return a
}

func filterByNetworks(c *object.Call) value.Value {
	if !c.Given(1) {
		return c.Raw(0)
	}
	var networks []netip.Prefix
	for _, item := range c.Items(1) {
		networks = append(networks, mustParseAddress(c, item).network())
	}
	keep := func(addresses value.Value) value.Value {
		kept := value.NewList()
		for _, item := range c.ItemsOf(addresses) {
			for _, network := range networks {
				if network.Contains(mustParseAddress(c, item).WithZone("")) {
					kept.Append(item)
				}
			}
		}
		return kept
	}
	byInterface, isDict := c.Raw(0).(*value.Dict)
	if !isDict {
		return keep(c.Raw(0))
	}
	kept := value.NewDict()
	for name, addresses := range byInterface.All() {
		kept.Put(name, keep(addresses))
	}
	return kept
}

// bracketed puts an IPv6 address in brackets, and leaves anything else alone.
func bracketed(v value.Value) value.Value {
	if a, valid := parseAddress(v); valid && a.Is6() {
		return value.Str("[" + a.String() + "]")
	}
	return v
}

func wrapAddresses(c *object.Call) value.Value {
	items, isList := value.Sequence(c.Value(0))
	if !isList {
		return bracketed(c.Raw(0))
	}
	wrapped := value.NewList()
	for _, item := range items {
		wrapped.Append(bracketed(item))
	}
	return wrapped
}

func macToBytes(c *object.Call) value.Value {
	digits := c.Str(0)
	if len(digits) == len("00:11:22:33:44:55") {
		digits = strings.ReplaceAll(digits, digits[2:3], "")
	}
	data, err := hex.DecodeString(digits)
	if err != nil || len(data) != 6 {
		return c.Fail("%s is not a MAC address", value.Repr(c.Raw(0)))
	}
	return value.Bytes(data)
}

// dnsCheck resolves a name, and prefers an address that accepts connections on the port.
func dnsCheck(c *object.Call) value.Value {
	name := c.Str(0)
	port := c.Text(1)
	family := "ip"
	if c.Raw(3) == value.False {
		family = "ip4"
	}
	if c.Failed() {
		return nil
	}
	found, err := net.DefaultResolver.LookupNetIP(c.Context, family, name)
	if err != nil {
		return c.Fail("DNS lookup or connection check of '%s' failed: %w", name, err)
	}
	onlyIPv6 := slices.DeleteFunc(slices.Clone(found), func(a netip.Addr) bool { return a.Unmap().Is4() })
	if c.Bool(3) && len(onlyIPv6) > 0 {
		found = onlyIPv6
	}
	dialer := net.Dialer{Timeout: 2 * time.Second}
	answering := slices.IndexFunc(found, func(a netip.Addr) bool {
		connection, err := dialer.DialContext(c.Context, "tcp", net.JoinHostPort(a.Unmap().String(), port))
		return err == nil && connection.Close() == nil
	})
	return bracketed(value.Str(found[max(answering, 0)].Unmap().String()))
}
