package network

import (
	"cmp"
	"context"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/value"
)

// ip returns the rows that iproute2 prints for this family.
func (f family) ip(ctx context.Context, env *module.Env, words ...string) ([][]string, error) {
	out, err := tool.Ask(ctx, env.Host, append([]string{"ip", "-f", f.String()}, words...)...)
	return tool.Rows(out), err
}

func (f family) neighbours(ctx context.Context, env *module.Env, _ module.NoArgs) (*value.Dict, error) {
	rows, err := f.ip(ctx, env, "neigh", "show")
	neighbours := value.NewDict()
	for _, words := range rows {
		if hardware := tool.After(words, "lladdr"); hardware != "" {
			neighbours.Set(hardware, value.Str(words[0]))
		}
	}
	return neighbours, err
}

type familyArg struct {
	Family string `arg:"family" doc:"inet or inet6; both if not given."`
}

func routes(ctx context.Context, env *module.Env, a familyArg) (all []*value.Dict, err error) {
	if !slices.Contains([]string{"", "inet", "inet6"}, a.Family) {
		return nil, fmt.Errorf("Invalid address family %s", a.Family)
	}
	for _, f := range []family{ipv4, ipv6} {
		if a.Family != "" && a.Family != f.String() {
			continue
		}
		table := "main"
		if f == ipv6 {
			table = "all"
		}
		rows, err := f.ip(ctx, env, "route", "show", "table", table)
		if exit, ok := errors.AsType[*host.ExitError](err); err != nil && (!ok || !strings.Contains(exit.Stderr, "does not exist")) {
			return nil, err
		}
		for _, words := range rows {
			if route := f.describeRoute(words); route != nil {
				all = append(all, route)
			}
		}
	}
	return all, nil
}

// describeRoute returns nil for a route that leads nowhere, such as a blackhole.
func (f family) describeRoute(words []string) *value.Dict {
	anywhere := netip.IPv6Unspecified().String()
	if f == ipv4 {
		anywhere = netip.IPv4Unspecified().String()
	}
	target := cmp.Or(tool.After(words[:min(2, len(words))], "local"), words[0])
	network, err := parseNetwork(strings.Replace(target, "default", anywhere+"/0", 1))
	if err != nil {
		return nil
	}
	route := value.DictOf("addr_family", f.String(), "destination", network.String(), "gateway", anywhere,
		"netmask", "", "flags", "U", "interface", tool.After(words, "dev"))
	if f == ipv4 {
		route.Update(value.DictOf("destination", network.Addr().String(), "netmask", netmask(network)))
	}
	if gateway := tool.After(words, "via"); gateway != "" {
		route.Update(value.DictOf("gateway", gateway, "flags", "UG"))
	}
	return route
}

func defaultRoutes(ctx context.Context, env *module.Env, a familyArg) ([]*value.Dict, error) {
	all, err := routes(ctx, env, a)
	return slices.DeleteFunc(all, func(route *value.Dict) bool {
		return route.Text("netmask") != "0.0.0.0" && route.Text("destination") != "::/0"
	}), err
}

func routeTo(ctx context.Context, env *module.Env, a addressArg) (*value.Dict, error) {
	out, err := tool.Ask(ctx, env.Host, "ip", "route", "get", a.Address.String())
	words := strings.Fields(out)
	route := value.DictOf("destination", a.Address.String(), "gateway", nil,
		"interface", tool.After(words, "dev"), "source", tool.After(words, "src"))
	if gateway := tool.After(words, "via"); gateway != "" {
		route.Set("gateway", value.Str(gateway))
	}
	return route, err
}

func sockets(ctx context.Context, env *module.Env, _ module.NoArgs) (all []*value.Dict, err error) {
	program := "ss"
	if env.Host.Which("netstat") != "" {
		program = "netstat"
	}
	out, err := tool.Ask(ctx, env.Host, program, "-tulpnea")
	for _, words := range tool.Rows(out) {
		isUDP := strings.HasPrefix(words[0], "udp")
		switch {
		case !isUDP && !strings.HasPrefix(words[0], "tcp"):
		case program == "ss":
			all = append(all, describeSocket(words, isUDP))
		case isUDP:
			words = slices.DeleteFunc(words, func(word string) bool { return word == "ESTABLISHED" })
			all = append(all, tool.Record("proto recv-q send-q local-address remote-address user inode program", words, tool.Text))
		default:
			all = append(all, tool.Record("proto recv-q send-q local-address remote-address state user inode program", words, tool.Text))
		}
	}
	return all, err
}

// describeSocket reads a line of ss.
func describeSocket(words []string, isUDP bool) *value.Dict {
	socket := tool.Record("proto state recv-q send-q local-address remote-address", words, tool.Text)
	if isUDP {
		socket.Delete("state")
	} else if socket.Text("state") == "ESTAB" {
		socket.Set("state", value.Str("ESTABLISHED"))
	}
	socket.Update(value.DictOf("user", 0, "inode", 0, "program", ""))
	for _, word := range words {
		switch key, text, _ := strings.Cut(word, ":"); key {
		case "uid":
			socket.Set("user", value.Str(text))
		case "ino":
			socket.Set("inode", value.Str(text))
		case "users":
			name, _, _ := strings.Cut(strings.TrimPrefix(text, `(("`), `"`)
			socket.Set("program", value.Str(name))
		}
	}
	return socket
}

func activeTCP(_ context.Context, env *module.Env, _ module.NoArgs) (*value.Dict, error) {
	const established = "01"
	active := value.NewDict()
	for _, path := range []string{"/proc/net/tcp", "/proc/net/tcp6"} {
		text, err := env.Host.ReadText(path)
		if err != nil {
			return nil, err
		}
		for _, words := range tool.Rows(text) {
			if len(words) > 3 && words[3] == established {
				local := kernelEndpoint(words[1])
				remote := kernelEndpoint(words[2])
				active.Put(value.Int(active.Len()), value.DictOf("local_addr", local.Addr().String(), "local_port", local.Port(),
					"remote_addr", remote.Addr().String(), "remote_port", remote.Port()))
			}
		}
	}
	return active, nil
}

// kernelEndpoint reads an address and port of /proc/net/tcp, whose words are in the machine's byte order.
func kernelEndpoint(text string) netip.AddrPort {
	digits, portDigits, _ := strings.Cut(text, ":")
	words, _ := hex.DecodeString(digits)
	var bytes []byte
	for ; len(words) >= 4; words = words[4:] {
		bytes = binary.NativeEndian.AppendUint32(bytes, binary.BigEndian.Uint32(words))
	}
	ip, _ := netip.AddrFromSlice(bytes)
	port, _ := strconv.ParseUint(portDigits, 16, 16)
	return netip.AddrPortFrom(ip.Unmap(), uint16(port))
}

func bufferSizes(ctx context.Context, env *module.Env, a interfaceArg) (*value.Dict, error) {
	if err := tool.CheckOperands(a.Name); err != nil || env.Host.Which("ethtool") == "" {
		return nil, err
	}
	out, err := tool.Ask(ctx, env.Host, "ethtool", "-g", a.Name)
	if err != nil {
		return verdict(false, "%v", err), nil
	}
	sizes, suffix := value.DictOf("result", true), "-max"
	for _, line := range tool.Lines(out) {
		key, text, _ := strings.Cut(line, ":")
		if size, err := strconv.Atoi(strings.TrimSpace(text)); err == nil {
			sizes.Set(strings.ReplaceAll(strings.ToLower(key), " ", "-")+suffix, value.Int(size))
		} else if strings.HasSuffix(key, "settings") {
			suffix = ""
		}
	}
	return sizes, nil
}

type bufferArgs struct {
	interfaceArg
	Sizes *value.Dict `arg:"**kwargs" doc:"Sizes for rx, tx, rx-mini and rx-jumbo."`
}

func setBufferSizes(ctx context.Context, _ *module.Env, w *host.Writer, a bufferArgs) (*value.Dict, error) {
	if err := tool.CheckOperands(a.Name); err != nil {
		return nil, err
	}
	var settings []string
	for ring, size := range a.Sizes.Named() {
		settings = append(settings, ring, value.Text(size))
	}
	if len(settings) == 0 {
		return verdict(false, "Requires rx=<val> tx==<val> rx-mini=<val> and/or rx-jumbo=<val>"), nil
	}
	if err := w.Do(ctx, host.Cmd(append([]string{"ethtool", "-G", a.Name}, settings...)...)); err != nil {
		return verdict(false, "%v", err), nil
	}
	return verdict(true, "%s", strings.Join(settings, " ")), nil
}
