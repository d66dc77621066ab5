package filters

import (
	"net/netip"

	"github.com/brine-cm/brine/internal/value"
)

// ParseAddress reads an IP address as the filters do, with a prefix length or a
// netmask. A lone address gets the longest prefix.
func ParseAddress(v value.Value) (netip.Prefix, bool) {
	a, valid := parseAddress(v)
	return netip.PrefixFrom(a.Addr, a.withPrefix().bits), valid
}

// IsPrivate reports whether an address is one that is not globally reachable.
func IsPrivate(ip netip.Addr) bool { return address{Addr: ip}.isPrivate() }
