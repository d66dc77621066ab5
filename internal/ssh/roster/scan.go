package roster

import (
	"context"
	"fmt"
	"net"
	"net/netip"
	"strconv"
	"strings"
	"sync"

	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
)

const (
	mostHostBits = 16
	probesAtOnce = 64
)

// scan takes the target for addresses or networks, and finds those on which a port answers.
func scan(ctx context.Context, env *module.Env, query Query) (Entries, error) {
	addresses, err := expandNetworks(value.Strings(query.Target))
	if err != nil {
		return nil, err
	}
	var ports []uint16
	for _, text := range value.CommaList(env.Config.Get("ssh_scan_ports")) {
		port, err := strconv.ParseUint(strings.TrimSpace(text), 10, 16)
		if err != nil {
			return nil, fmt.Errorf("ssh_scan_ports: '%s' is not a port", text)
		}
		ports = append(ports, uint16(port))
	}
	seconds, err := value.ToFloat(env.Config.Get("ssh_scan_timeout"))
	if err != nil {
		return nil, fmt.Errorf("ssh_scan_timeout: %w", err)
	}
	dialer := net.Dialer{Timeout: module.Seconds(seconds)}
	open := make([]uint16, len(addresses))
	var probes sync.WaitGroup
	for first := range probesAtOnce {
		probes.Go(func() {
			for i := first; i < len(addresses); i += probesAtOnce {
				open[i] = lastOpenPort(ctx, dialer, addresses[i], ports)
			}
		})
	}
	probes.Wait()
	entries := Entries{}
	for i, address := range addresses {
		if open[i] != 0 {
			entries[address.String()] = value.DictOf("host", address.String(), "port", int(open[i]))
		}
	}
	return entries, ctx.Err()
}

func lastOpenPort(ctx context.Context, dialer net.Dialer, address netip.Addr, ports []uint16) (open uint16) {
	for _, port := range ports {
		if conn, err := dialer.DialContext(ctx, "tcp", netip.AddrPortFrom(address, port).String()); err == nil {
			open, _ = port, conn.Close()
		}
	}
	return open
}

func expandNetworks(targets []string) (addresses []netip.Addr, err error) {
	for _, target := range targets {
		if address, err := netip.ParseAddr(target); err == nil {
			addresses = append(addresses, address)
			continue
		}
		network, err := netip.ParsePrefix(target)
		if err != nil {
			return nil, fmt.Errorf("'%s' is neither an address nor a network", target)
		}
		hostBits := network.Addr().BitLen() - network.Bits()
		if hostBits > mostHostBits {
			return nil, fmt.Errorf("%s has more than the limit of %d addresses", target, 1<<mostHostBits)
		}
		first := network.Masked().Addr()
		for address := first; network.Contains(address); address = address.Next() {
			isBroadcast := address.Is4() && !network.Contains(address.Next())
			if hostBits < 2 || (address != first && !isBroadcast) {
				addresses = append(addresses, address)
			}
		}
	}
	return addresses, nil
}
