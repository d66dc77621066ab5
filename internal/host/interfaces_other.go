//go:build !linux

package host

import (
	"net"
	"net/netip"
)

func describeInterfaces(byIndex map[int]*Interface) error {
	for index, face := range byIndex {
		system, err := net.InterfaceByIndex(index)
		if err != nil {
			return err
		}
		addresses, err := system.Addrs()
		if err != nil {
			return err
		}
		for _, text := range addresses {
			prefix, err := netip.ParsePrefix(text.String())
			if err != nil {
				continue
			}
			address := Address{Prefix: prefix, Label: face.Name, Scope: "global"}
			switch ip := prefix.Addr(); {
			case ip.IsLoopback():
				address.Scope = "host"
			case ip.IsLinkLocalUnicast():
				address.Scope = "link"
			case ip.Is4() && system.Flags&net.FlagBroadcast != 0:
				address.Broadcast = LastAddress(prefix)
			}
			face.Addresses = append(face.Addresses, address)
		}
	}
	return nil
}
