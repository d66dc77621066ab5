package network

import (
	"cmp"
	"context"
	"encoding/hex"
	"fmt"
	"net"
	"slices"
	"strconv"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/value"
)

type hostArg struct {
	Host string `arg:"host,required" doc:"A name or an address."`
}

// probe runs a program on the host, which comes last.
func (a hostArg) probe(ctx context.Context, env *module.Env, words ...string) (host.Result, error) {
	if err := checkHost(a.Host); err != nil {
		return host.Result{}, err
	}
	result, err := env.Host.Probe(ctx, host.Command{Args: append(words, a.Host), MergeStderr: true})
	result.Stdout = strings.TrimRight(result.Stdout, "\n")
	return result, err
}

type connectArgs struct {
	hostArg
	Port     string  `arg:"port" doc:"The port."`
	Protocol string  `arg:"proto" default:"tcp" doc:"tcp or udp. Over UDP the far end must answer."`
	Timeout  float64 `arg:"timeout" default:"5" doc:"Seconds to wait."`
	Family   string  `arg:"family" doc:"ipv4 or ipv6."`
	module.Lenient
}

func verdict(result bool, format string, args ...any) *value.Dict {
	return value.DictOf("result", result, "comment", fmt.Sprintf(format, args...))
}

func connect(ctx context.Context, _ *module.Env, a connectArgs) (*value.Dict, error) {
	switch {
	case a.Host == "":
		return verdict(false, "Required argument, host, is missing."), nil
	case a.Port == "":
		return verdict(false, "Required argument, port, is missing."), nil
	case a.Protocol != "udp":
		a.Protocol = "tcp"
	}
	ctx, cancel := context.WithTimeout(ctx, module.Seconds(a.Timeout))
	defer cancel()
	found, _ := net.DefaultResolver.LookupNetIP(ctx, cmp.Or(map[string]string{"ipv4": "ip4", "ipv6": "ip6"}[a.Family], "ip"), a.Host)
	if len(found) == 0 {
		return verdict(false, "Unable to resolve host %s on %s port %s", a.Host, a.Protocol, a.Port), nil
	}
	ip := found[0].Unmap().String()
	if !answers(ctx, a.Protocol, net.JoinHostPort(ip, a.Port)) {
		return verdict(false, "Unable to connect to %s (%s) on %s port %s", a.Host, ip, a.Protocol, a.Port), nil
	}
	return verdict(true, "Successfully connected to %s (%s) on %s port %s", a.Host, ip, a.Protocol, a.Port), nil
}

func answers(ctx context.Context, protocol, address string) bool {
	connection, err := new(net.Dialer).DialContext(ctx, protocol, address)
	if err != nil {
		return false
	}
	defer connection.Close()
	if protocol == "udp" {
		deadline, _ := ctx.Deadline()
		_, err = connection.Write([]byte("ping"))
		if err = cmp.Or(err, connection.SetDeadline(deadline)); err == nil {
			_, err = connection.Read(make([]byte, 255))
		}
	}
	return err == nil
}

type pingArgs struct {
	hostArg
	Timeout int  `arg:"timeout" doc:"Seconds to wait for each answer."`
	Boolean bool `arg:"return_boolean" doc:"Return whether the host answered, not the output."`
}

func ping(ctx context.Context, env *module.Env, a pingArgs) (any, error) {
	words := []string{"ping", "-c", "4"}
	if a.Timeout > 0 {
		words = append(words, "-W", strconv.Itoa(a.Timeout))
	}
	result, err := a.probe(ctx, env, words...)
	if a.Boolean {
		return result.Code == 0, err
	}
	return result.Stdout, err
}

func dig(ctx context.Context, env *module.Env, a hostArg) (string, error) {
	result, err := a.probe(ctx, env, "dig")
	return result.Stdout, err
}

func traceroute(ctx context.Context, env *module.Env, a hostArg) (hops []*value.Dict, err error) {
	result, err := a.probe(ctx, env, "traceroute")
	for _, words := range tool.Rows(result.Stdout) {
		if _, notHop := strconv.Atoi(words[0]); notHop != nil || len(words) < 3 {
			continue
		}
		hop := value.DictOf("count", words[0], "hostname", "*")
		if named := slices.IndexFunc(words, func(word string) bool { return strings.HasPrefix(word, "(") }); named > 0 {
			hop.Update(value.DictOf("hostname", words[named-1], "ip", strings.Trim(words[named], "()")))
		}
		for i, probes := 1, 0; i < len(words); i++ {
			if words[i] == "ms" {
				probes++
				hop.Set("ms"+strconv.Itoa(probes), tool.Number(words[i-1]))
			}
		}
		hops = append(hops, hop)
	}
	return hops, cmp.Or(err, result.Err())
}

type wakeArgs struct {
	MAC       string `arg:"mac,required" doc:"The hardware address to wake."`
	Broadcast string `arg:"bcast" default:"255.255.255.255" doc:"Where to send the packet."`
	Port      string `arg:"destport" default:"9" doc:"The UDP port."`
}

func wake(ctx context.Context, _ *module.Env, _ *host.Writer, a wakeArgs) (bool, error) {
	mac, err := hex.DecodeString(strings.NewReplacer(":", "", "-", "", ".", "").Replace(a.MAC))
	if err != nil || len(mac) != 6 {
		return false, fmt.Errorf("Invalid MAC address '%s'", a.MAC)
	}
	connection, err := new(net.Dialer).DialContext(ctx, "udp4", net.JoinHostPort(a.Broadcast, a.Port))
	if err != nil {
		return false, err
	}
	defer connection.Close()
	_, err = connection.Write(append(slices.Repeat([]byte{0xff}, 6), slices.Repeat(mac, 16)...))
	return err == nil, err
}
