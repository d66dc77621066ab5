package network

import (
	"context"
	"encoding/binary"
	"encoding/hex"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/value"
)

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
