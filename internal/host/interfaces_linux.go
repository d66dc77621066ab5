package host

import (
	"cmp"
	"encoding/binary"
	"net/netip"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// describeInterfaces asks the kernel for what package net leaves out.
func describeInterfaces(byIndex map[int]*Interface) error {
	err := eachRecord(syscall.RTM_GETLINK, byIndex, func(face *Interface, _ []byte, attributes map[uint16][]byte) {
		link := attributes[unix.IFLA_LINK]
		if link == nil {
			return
		}
		index := int(binary.NativeEndian.Uint32(link))
		switch parent := byIndex[index]; {
		case index == 0:
			face.Parent = "NONE"
		case parent == nil || attributes[unix.IFLA_LINK_NETNSID] != nil:
			face.Parent = "if" + strconv.Itoa(index)
		default:
			face.Parent = parent.Name
		}
	})
	return cmp.Or(err, eachRecord(syscall.RTM_GETADDR, byIndex, addAddress))
}

// addAddress reads a struct ifaddrmsg and its attributes.
func addAddress(face *Interface, header []byte, attributes map[uint16][]byte) {
	length, flags, scope := header[1], header[2], header[3]
	ip, valid := netip.AddrFromSlice(attributes[unix.IFA_LOCAL])
	if !valid { // With a peer, IFA_ADDRESS is the far end.
		if ip, valid = netip.AddrFromSlice(attributes[unix.IFA_ADDRESS]); !valid {
			return
		}
	}
	address := Address{
		Prefix:    netip.PrefixFrom(ip, int(length)),
		Label:     strings.TrimRight(string(attributes[unix.IFA_LABEL]), "\x00"),
		Scope:     cmp.Or(map[byte]string{unix.RT_SCOPE_HOST: "host", unix.RT_SCOPE_LINK: "link", unix.RT_SCOPE_SITE: "site"}[scope], "global"),
		Secondary: ip.Is4() && flags&unix.IFA_F_SECONDARY != 0,
	}
	address.Broadcast, _ = netip.AddrFromSlice(attributes[unix.IFA_BROADCAST])
	face.Addresses = append(face.Addresses, address)
}

// eachRecord walks a netlink dump of links or addresses. Both keep the interface's index in bytes 4 to 8.
func eachRecord(request int, byIndex map[int]*Interface, visit func(face *Interface, header []byte, attributes map[uint16][]byte)) error {
	dump, err := syscall.NetlinkRIB(request, syscall.AF_UNSPEC)
	if err != nil {
		return err
	}
	messages, err := syscall.ParseNetlinkMessage(dump)
	for _, message := range messages {
		list, notRecord := syscall.ParseNetlinkRouteAttr(&message)
		if notRecord != nil {
			continue
		}
		attributes := map[uint16][]byte{}
		for _, attribute := range list {
			attributes[attribute.Attr.Type] = attribute.Value
		}
		if face := byIndex[int(binary.NativeEndian.Uint32(message.Data[4:]))]; face != nil {
			visit(face, message.Data, attributes)
		}
	}
	return err
}
