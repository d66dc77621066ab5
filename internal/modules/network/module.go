// Package network holds the network.* and netaddress.* functions.
package network

import "github.com/brine-cm/brine/internal/module"

// Module returns the network and netaddress modules.
func Module() module.Module {
	addresses4 := module.Query("network.ip_addrs", "List the IPv4 addresses.", ipv4.addresses)
	addresses6 := module.Query("network.ip_addrs6", "List the IPv6 addresses.", ipv6.addresses)
	hardware := module.Query("network.hw_addr", "Return an interface's hardware address.", hardwareAddress)
	neighbours4 := module.Query("network.ip_neighs", "Map the hardware addresses of IPv4 neighbours to their addresses.", ipv4.neighbours)
	neighbours6 := module.Query("network.ip_neighs6", "Map the hardware addresses of IPv6 neighbours to their addresses.", ipv6.neighbours)
	return module.Module{Functions: []*module.Function{
		addresses4, addresses4.Alias("network.ipaddrs"), addresses6, addresses6.Alias("network.ipaddrs6"),
		hardware, hardware.Alias("network.hwaddr"),
		neighbours4, neighbours4.Alias("network.ipneighs"), neighbours4.Alias("network.arp"),
		neighbours6, neighbours6.Alias("network.ipneighs6"),
		module.Query("network.interfaces", "Describe every interface and its addresses.", allInterfaces),
		module.Query("network.interface", "Describe the IPv4 addresses of an interface.", interfaceAddresses),
		module.Query("network.interface_ip", "Return the first IPv4 address of an interface.", firstAddress),
		module.Query("network.ifacestartswith", "List the interfaces with an IPv4 address that starts with some text.", startingWith),
		module.Query("network.subnets", "List the IPv4 networks that this machine is on.", ipv4.subnets),
		module.Query("network.subnets6", "List the IPv6 networks that this machine is on.", ipv6.subnets),
		module.Query("network.ip_networks", "List or describe the IPv4 networks of some interfaces.", ipv4.networks),
		module.Query("network.ip_networks6", "List or describe the IPv6 networks of some interfaces.", ipv6.networks),
		module.Query("network.in_subnet", "Tell whether this machine has an address in a network.", inSubnet),

		module.Query("network.ip_in_subnet", "Tell whether an address is in a network.", addressInSubnet),
		module.Query("network.calc_net", "Return the network that an address is in.", calculateNetwork),
		module.Query("network.convert_cidr", "Return a network's address, netmask and broadcast address.", convertCIDR),
		module.Query("network.is_private", "Tell whether an address is not globally reachable.", isPrivate),
		module.Query("network.is_loopback", "Tell whether an address is a loopback one.", isLoopback),
		module.Query("network.reverse_ip", "Return the name under which DNS has an address.", reverseName),
		module.Query("network.iphexval", "Return an address in hexadecimal.", hexadecimal),
		module.Query("netaddress.list_cidr_ips", "List every address of a network.", listAddresses),
		module.Query("netaddress.list_cidr_ips_ipv6", "List every address of a network as an IPv6 one.", listMapped),
		module.Query("netaddress.cidr_netmask", "Return a network's netmask.", cidrNetmask),
		module.Query("netaddress.cidr_broadcast", "Return a network's broadcast address.", cidrBroadcast),

		module.Query("network.get_hostname", "Return the host name.", hostname),
		module.Query("network.get_fqdn", "Return the fully qualified host name.", qualifiedName),
		module.Query("network.fqdns", "Return the names that this machine's addresses resolve to.", reverseNames),
		module.Action("network.mod_hostname", "Change the host name, now and for later boots.", setHostname),

		module.Query("network.connect", "Try to reach a port of a host.", connect),
		module.Query("network.ping", "Ping a host four times.", ping),
		module.Query("network.traceroute", "List the hops on the way to a host.", traceroute),
		module.Query("network.dig", "Return what dig says of a name.", dig),
		module.Action("network.wol", "Send a Wake-on-LAN packet.", wake),

		module.Query("network.netstat", "List the TCP and UDP sockets.", sockets),
		module.Query("network.active_tcp", "Describe the established TCP connections.", activeTCP),
		module.Query("network.routes", "List the routes.", routes),
		module.Query("network.default_route", "List the default routes.", defaultRoutes),
		module.Query("network.get_route", "Describe the route to an address.", routeTo),
		module.Query("network.get_bufsize", "Return the sizes of an interface's ring buffers.", bufferSizes),
		module.Action("network.mod_bufsize", "Change the sizes of an interface's ring buffers.", setBufferSizes),
	}}
}
