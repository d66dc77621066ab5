package filters

import (
	"encoding/binary"
	"math"
	"math/bits"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"github.com/brine-cm/brine/internal/jinja/object"
	"github.com/brine-cm/brine/internal/value"
)

// address is an IP address, perhaps with the length of its network's prefix.
type address struct {
	netip.Addr
	bits int // -1 if there is no prefix
}

// parseAddress reads what Python's ip_address or ip_interface reads.
func parseAddress(v value.Value) (address, bool) {
	if number, ok := v.(value.Int); ok && number >= 0 && number <= math.MaxUint32 {
		parsed, _ := netip.AddrFromSlice(binary.BigEndian.AppendUint32(nil, uint32(number)))
		return address{parsed, -1}, true
	}
	text, _ := object.AsText(v)
	text, mask, hasMask := strings.Cut(text, "/")
	parsed, err := netip.ParseAddr(text)
	if err != nil || !hasMask {
		return address{parsed, -1}, err == nil
	}
	length := prefixLength(mask, parsed.Is4())
	return address{parsed, length}, length >= 0 && length <= parsed.BitLen()
}

// prefixLength reads a length, or for IPv4 a netmask or a host mask. It returns -1 for anything else.
func prefixLength(mask string, isIPv4 bool) int {
	if length, err := strconv.ParseUint(mask, 10, 8); err == nil {
		return int(length)
	}
	dotted, err := netip.ParseAddr(mask)
	if err != nil || !isIPv4 || !dotted.Is4() {
		return -1
	}
	number := binary.BigEndian.Uint32(dotted.AsSlice())
	for _, hostMask := range []uint32{^number, number} {
		if hostMask&(hostMask+1) == 0 {
			return bits.LeadingZeros32(hostMask)
		}
	}
	return -1
}

func (a address) String() string {
	if a.bits < 0 {
		return a.Addr.String()
	}
	return a.Addr.String() + "/" + strconv.Itoa(a.bits)
}

// withPrefix gives a lone address the longest prefix.
func (a address) withPrefix() address {
	if a.bits < 0 {
		a.bits = a.BitLen()
	}
	return a
}

func (a address) network() netip.Prefix {
	return netip.PrefixFrom(a.Addr, a.withPrefix().bits).Masked()
}

func (a address) isIn(networks string) bool {
	return slices.ContainsFunc(strings.Fields(networks), func(network string) bool {
		return netip.MustParsePrefix(network).Contains(a.WithZone(""))
	})
}

// isPrivate follows IANA's registries of special-purpose addresses: it holds for all that is not globally reachable.
func (a address) isPrivate() bool {
	const (
		special = "0.0.0.0/8 10.0.0.0/8 127.0.0.0/8 169.254.0.0/16 172.16.0.0/12 192.0.0.0/24 192.0.2.0/24 192.168.0.0/16 " +
			"198.18.0.0/15 198.51.100.0/24 203.0.113.0/24 240.0.0.0/4 " +
			"::/127 ::ffff:0:0/96 64:ff9b:1::/48 100::/64 2001::/23 2001:db8::/32 2002::/16 fc00::/7 fe80::/10"
		reachable = "192.0.0.9/32 192.0.0.10/32 2001:1::1/128 2001:1::2/128 2001:3::/32 2001:4:112::/48 2001:20::/27"
	)
	return a.isIn(special) && !a.isIn(reachable)
}

// has tells whether the address is of a kind such as "loopback". It does not know every word.
func (a address) has(kind string) (holds, known bool) {
	switch kind {
	case "global", "public":
		return !a.isPrivate(), true
	case "private":
		return a.isPrivate(), true
	case "link-local", "link_local", "linklocal", "ll":
		return a.isIn("169.254.0.0/16 fe80::/10"), true
	case "site-local", "site_local", "sl":
		return a.isIn("fec0::/10"), true
	case "loopback", "lo":
		return a.isIn("127.0.0.0/8 ::1/128"), true
	case "multicast":
		return a.isIn("224.0.0.0/4 ff00::/8"), true
	case "unspecified":
		return a.IsUnspecified(), true
	case "reserved":
		return a.isIn("240.0.0.0/4") || a.Is6() && !a.isIn("2000::/3 fc00::/7 fe80::/9 ff00::/8"), true
	}
	return false, false
}
