package match

import (
	"fmt"
	"net"
	"net/netip"
	"strings"

	"github.com/brine-cm/brine/internal/value"
)

// inNetwork reports whether the minion has an address in target, which is a network or one address.
func (s Subject) inNetwork(target string) (bool, error) {
	network, err := parseNetwork(target)
	if err != nil {
		return false, err
	}
	grain := "ipv6"
	if network.Addr().Is4() {
		grain = "ipv4"
	}
	for _, text := range value.Strings(s.Grains.Get(grain)) {
		if address, err := netip.ParseAddr(text); err == nil && network.Contains(address.WithZone("")) {
			return true, nil
		}
	}
	return false, nil
}

func parseNetwork(text string) (netip.Prefix, error) {
	if address, err := netip.ParseAddr(text); err == nil {
		return netip.PrefixFrom(address, address.BitLen()), nil
	}
	address, length, _ := strings.Cut(text, "/")
	if mask, err := netip.ParseAddr(length); err == nil && mask.Is4() {
		if ones, bits := net.IPMask(mask.AsSlice()).Size(); bits != 0 {
			text = fmt.Sprintf("%s/%d", address, ones)
		}
	}
	network, err := netip.ParsePrefix(text)
	if err != nil {
		return network, fmt.Errorf("%q is not an IP address or network", text)
	}
	if network != network.Masked() {
		return network, fmt.Errorf("%s has host bits set; the network is %s", text, network.Masked())
	}
	return network, nil
}
