package dns

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/sysfile"
	"github.com/brine-cm/brine/internal/value"
)

// Util returns the dnsutil module.
func Util() module.Module {
	return module.Module{Functions: []*module.Function{
		module.Query("dnsutil.A", "List the IPv4 addresses of a name, with dig or the system's resolver.", recordType("A").resolve),
		module.Query("dnsutil.AAAA", "List the IPv6 addresses of a name, with dig or the system's resolver.", recordType("AAAA").resolve),
		module.Query("dnsutil.NS", "List the name servers of a domain.", nameServers),
		module.Query("dnsutil.MX", "List the preferences and mail servers of a domain.", mailServers),
		module.Query("dnsutil.SPF", "List the networks that may send a domain's mail.", senders),
		module.Query("dnsutil.check_ip", "Tell whether text is an address or a network.", checkAddress),
		module.Query("dnsutil.parse_hosts", "Map the addresses of a hosts file to their names.", parseHosts),
		module.Query("dnsutil.parse_zone", "Read a simple zone file.", parseZone),
		module.Action("dnsutil.hosts_append", "Add a line to a hosts file.", appendHosts),
		module.Action("dnsutil.hosts_remove", "Take names out of a hosts file.", removeHosts),
		module.Action("dnsutil.serial", "Return a zone's serial number, which is kept in a grain.", serial),
	}}
}

func (t recordType) resolve(ctx context.Context, env *module.Env, q question) (any, error) {
	if q.Server != "" || env.Host.Which("dig") != "" {
		return t.addresses(ctx, env, q)
	}
	found, _ := net.DefaultResolver.LookupNetIP(ctx, map[recordType]string{"A": "ip4", "AAAA": "ip6"}[t], q.Host)
	if len(found) == 0 {
		return "Unable to resolve " + q.Host, nil
	}
	addresses := make([]string, len(found))
	for i, address := range found {
		addresses[i] = address.Unmap().String()
	}
	return addresses, nil
}

type hostsFileArg struct {
	Path string `arg:"hostsfile" default:"/etc/hosts" doc:"The hosts file."`
}

type parseHostsArgs struct {
	hostsFileArg
	Text string `arg:"hosts" doc:"Text to read in place of the file."`
}

func parseHosts(_ context.Context, env *module.Env, a parseHostsArgs) (*value.Dict, error) {
	if a.Text == "" {
		data, err := env.Host.ReadFile(a.Path)
		if err != nil {
			return nil, err
		}
		a.Text = string(data)
	}
	hosts := value.NewDict()
	for _, line := range sysfile.Parse(a.Path, a.Text).Lines {
		if words := sysfile.Words(line); len(words) > 0 {
			hosts.Set(words[0], value.Of(append(value.Strings(hosts.Get(words[0])), words[1:]...)))
		}
	}
	return hosts, nil
}

type entriesArg struct {
	Entries module.CommaList `arg:"entries,required" doc:"Names, separated by commas."`
}

type appendArgs struct {
	hostsFileArg
	Address string `arg:"ip_addr,required" doc:"The address."`
	entriesArg
}

func appendHosts(ctx context.Context, env *module.Env, w *host.Writer, a appendArgs) (string, error) {
	hosts, err := parseHosts(ctx, env, parseHostsArgs{hostsFileArg: a.hostsFileArg})
	known := value.Strings(hosts.Get(a.Address))
	names := slices.DeleteFunc(slices.Clone(a.Entries), func(name string) bool { return slices.Contains(known, name) })
	if err != nil || len(names) == 0 {
		return "No additional hosts were added to " + a.Path, err
	}
	line := a.Address + " " + strings.Join(names, " ")
	file, err := sysfile.Read(env.Host, a.Path)
	if err = cmp.Or(err, sysfile.OneLine("a hosts entry", line)); err != nil {
		return "", err
	}
	file.Lines = append(file.Lines, line)
	return fmt.Sprintf("The following line was added to %s:\n%s", a.Path, line), file.Save(w)
}

type removeArgs struct {
	hostsFileArg
	entriesArg
}

func removeHosts(_ context.Context, env *module.Env, w *host.Writer, a removeArgs) (any, error) {
	file, err := sysfile.Read(env.Host, a.Path)
	if err != nil {
		return nil, err
	}
	var lines []string
	for _, line := range file.Lines {
		words := sysfile.Words(line)
		kept := slices.DeleteFunc(slices.Clone(words), func(word string) bool { return word != words[0] && slices.Contains(a.Entries, word) })
		switch {
		case len(kept) == len(words):
			lines = append(lines, line)
		case len(kept) > 1: // An address without a name goes.
			if _, comment, found := strings.Cut(line, "#"); found {
				kept = append(kept, "#"+comment)
			}
			lines = append(lines, strings.Join(kept, " "))
		}
	}
	file.Lines = lines
	return nil, file.Save(w)
}

type serialArgs struct {
	Zone   string `arg:"zone" doc:"The zone."`
	Update bool   `arg:"update" doc:"Move on to the next number, and keep it."`
}

func serial(ctx context.Context, env *module.Env, w *host.Writer, a serialArgs) (string, error) {
	key := strings.TrimSuffix("dnsserial_"+a.Zone, "_")
	stored := env.Grains.Text(key)
	next := time.Now().Format("20060102") + "01"
	if !a.Update {
		return cmp.Or(stored, next), nil
	}
	if number, err := strconv.Atoi(stored); err == nil && stored >= next {
		next = strconv.Itoa(number + 1)
	}
	_, err := env.Act(ctx, w, "grains.setval", module.Positional(key, next))
	return next, err
}
