package grains

import (
	"cmp"
	"context"
	"net"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/value"
)

// lookupTimeout bounds each DNS question, so that a dead resolver cannot stall a run.
const lookupTimeout = 5 * time.Second

func (c *collector) network(hostname string) {
	fqdn := sync.OnceValue(func() string { return c.qualify(hostname) })
	c.set("localhost", hostname)
	c.lazyGroup(func() *value.Dict {
		host, domain, _ := strings.Cut(fqdn(), ".")
		return value.DictOf("fqdn", fqdn(), "host", host, "domain", domain)
	}, "fqdn", "host", "domain")
	c.lazy("fqdn_ip4", func() any { return c.resolve("ip4", fqdn()) })
	c.lazy("fqdn_ip6", func() any { return c.resolve("ip6", fqdn()) })

	adapters := sync.OnceValue(readAdapters)
	c.lazyGroup(func() *value.Dict { return interfaceGrains(adapters()) },
		"hwaddr_interfaces", "ip4_interfaces", "ip6_interfaces", "ip_interfaces", "ipv4", "ipv6")
	askNames := c.enabled("enable_fqdns_grains", c.grains.Text("kernel") != "Darwin")
	c.lazy("fqdns", func() any {
		if !askNames {
			return value.NewList()
		}
		return c.reverseNames(adapters())
	})
	if c.which("ip") != "" {
		c.lazyGroup(c.gateways, "ip_gw", "ip4_gw", "ip6_gw")
	}
	c.lazy("dns", func() any {
		return parseResolver(cmp.Or(c.read("/run/systemd/resolve/resolv.conf"), c.read("/etc/resolv.conf")))
	})
}

// qualify returns the canonical name of the host, or hostname if it has none.
func (c *collector) qualify(hostname string) string {
	for line := range strings.Lines(c.read("/etc/hosts")) {
		line, _, _ = strings.Cut(line, "#")
		if words := strings.Fields(line); len(words) > 1 && slices.Contains(words[1:], hostname) {
			return words[1]
		}
	}
	ctx, cancel := context.WithTimeout(c.ctx, lookupTimeout)
	defer cancel()
	name, _ := net.DefaultResolver.LookupCNAME(ctx, hostname)
	return cmp.Or(strings.TrimSuffix(name, "."), hostname)
}

func (c *collector) resolve(family, name string) []string {
	ctx, cancel := context.WithTimeout(c.ctx, lookupTimeout)
	defer cancel()
	addresses, _ := net.DefaultResolver.LookupNetIP(ctx, family, name)
	return sortedTexts(addresses)
}

func (c *collector) reverseNames(adapters []adapter) []string {
	ctx, cancel := context.WithTimeout(c.ctx, lookupTimeout)
	defer cancel()
	var addresses []netip.Addr
	for _, adapter := range adapters {
		addresses = append(addresses, adapter.addresses...)
	}
	addresses = slices.DeleteFunc(addresses, netip.Addr.IsLoopback)
	names := make([]string, len(addresses))
	var lookups sync.WaitGroup
	for i, address := range addresses {
		lookups.Go(func() {
			if found, _ := net.DefaultResolver.LookupAddr(ctx, address.String()); len(found) > 0 {
				names[i] = strings.TrimSuffix(found[0], ".")
			}
		})
	}
	lookups.Wait()
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return name == "" })
}

type adapter struct {
	name, hardware string
	addresses      []netip.Addr
}

func readAdapters() []adapter {
	interfaces, _ := host.Interfaces()
	adapters := make([]adapter, len(interfaces))
	for i, face := range interfaces {
		adapters[i] = adapter{name: face.Name, hardware: face.Hardware}
		for _, address := range face.Addresses {
			adapters[i].addresses = append(adapters[i].addresses, address.Addr())
		}
	}
	return adapters
}

func interfaceGrains(adapters []adapter) *value.Dict {
	grains := value.NewDict()
	var all4, all6 []netip.Addr
	for _, adapter := range adapters {
		v4 := slices.DeleteFunc(slices.Clone(adapter.addresses), netip.Addr.Is6)
		v6 := slices.DeleteFunc(slices.Clone(adapter.addresses), netip.Addr.Is4)
		all4 = append(all4, v4...)
		all6 = append(all6, v6...)
		if adapter.hardware != "" {
			grains.Child("hwaddr_interfaces").Set(adapter.name, value.Str(adapter.hardware))
		}
		grains.Child("ip4_interfaces").Set(adapter.name, value.Of(texts(v4)))
		grains.Child("ip6_interfaces").Set(adapter.name, value.Of(texts(v6)))
		grains.Child("ip_interfaces").Set(adapter.name, value.Of(texts(slices.Concat(v4, v6))))
	}
	grains.Update(value.DictOf("ipv4", sortedTexts(all4), "ipv6", sortedTexts(all6)))
	return grains
}

func texts(addresses []netip.Addr) []string {
	out := make([]string, len(addresses))
	for i, address := range addresses {
		out[i] = address.Unmap().String()
	}
	return out
}

func sortedTexts(addresses []netip.Addr) []string {
	slices.SortFunc(addresses, netip.Addr.Compare)
	return texts(slices.Compact(addresses))
}

func (c *collector) gateways() *value.Dict {
	grains := value.DictOf("ip_gw", false, "ip4_gw", false, "ip6_gw", false)
	for _, version := range []string{"4", "6"} {
		routes := linesAfter(c.output("ip", "-"+version, "route", "show"), "default")
		if len(routes) == 0 {
			continue
		}
		gateway := value.True
		if words := strings.Fields(routes[0]); len(words) > 1 && words[0] == "via" {
			gateway = value.Str(words[1])
		}
		grains.Set("ip_gw", value.True)
		grains.Set("ip"+version+"_gw", gateway)
	}
	return grains
}

func parseResolver(text string) *value.Dict {
	var servers, servers4, servers6, sortList, search, options []string
	var domain string
	for line := range strings.Lines(text) {
		if comment := strings.IndexAny(line, "#;"); comment >= 0 {
			line = line[:comment]
		}
		words := strings.Fields(line)
		if len(words) < 2 {
			continue
		}
		switch strings.ToLower(words[0]) {
		case "nameserver":
			address, err := netip.ParseAddr(words[1])
			if err != nil || slices.Contains(servers, address.String()) {
				continue
			}
			servers = append(servers, address.String())
			if address.Is4() {
				servers4 = append(servers4, address.String())
			} else {
				servers6 = append(servers6, address.String())
			}
		case "domain":
			domain = words[1]
		case "search":
			search = words[1:]
		case "sortlist":
			sortList = append(sortList, words[1:]...)
		case "options":
			if !slices.Contains(options, words[1]) {
				options = append(options, words[1])
			}
		}
	}
	return value.DictOf("nameservers", servers, "ip4_nameservers", servers4, "ip6_nameservers", servers6,
		"sortlist", sortList, "domain", domain, "search", search, "options", options)
}
