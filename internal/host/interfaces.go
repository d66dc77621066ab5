package host

import (
	"net"
	"net/netip"
)

// Interface is a network interface.
type Interface struct {
	Name, Hardware string
	Parent         string // what it is stacked on, as ip(8) shows after "@"
	Up             bool
	Addresses      []Address
}

// Address is an IP address of an [Interface].
type Address struct {
	netip.Prefix
	Broadcast    netip.Addr // not valid if there is none
	Label, Scope string
	Secondary    bool
}

// Interfaces lists the network interfaces, without starting a process.
func Interfaces() ([]Interface, error) {
	found, err := net.Interfaces()
	if err != nil {
		return nil, err
	}
	interfaces := make([]Interface, len(found))
	byIndex := map[int]*Interface{}
	for i, face := range found {
		interfaces[i] = Interface{Name: face.Name, Hardware: face.HardwareAddr.String(), Up: face.Flags&net.FlagUp != 0}
		if face.Flags&net.FlagLoopback != 0 {
			interfaces[i].Hardware = "00:00:00:00:00:00"
		}
		byIndex[face.Index] = &interfaces[i]
	}
	return interfaces, describeInterfaces(byIndex)
}

// LastAddress returns the highest address of a network, which in IPv4 is its broadcast address.
func LastAddress(network netip.Prefix) netip.Addr {
	bytes := network.Addr().AsSlice()
	for i, mask := range net.CIDRMask(network.Bits(), network.Addr().BitLen()) {
		bytes[i] |= ^mask
	}
	last, _ := netip.AddrFromSlice(bytes)
	return last
}
