// Package dns holds the dig.* and dnsutil.* functions.
package dns

import (
	"context"
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/tool"
)

// Dig returns the dig module.
func Dig() module.Module {
	functions := []*module.Function{
		module.Query("dig.A", "List the IPv4 addresses of a name.", recordType("A").addresses),
		module.Query("dig.AAAA", "List the IPv6 addresses of a name.", recordType("AAAA").addresses),
		module.Query("dig.PTR", "List the names of an address.", recordType("PTR").lines),
		module.Query("dig.CNAME", "Return the name that an alias stands for.", canonicalName),
		module.Query("dig.NS", "List the name servers of a domain.", nameServers),
		module.Query("dig.MX", "List the preferences and mail servers of a domain.", mailServers),
		module.Query("dig.SPF", "List the networks that may send a domain's mail.", senders),
	}
	for _, f := range functions {
		functions = append(functions, f.Alias(strings.ToLower(f.Name)))
	}
	return module.Module{Available: module.NeedsProgram("dig"), Functions: append(functions,
		module.Query("dig.TXT", "List the text records of a name.", recordType("TXT").lines),
		module.Query("dig.check_ip", "Tell whether text is an address or a network.", checkAddress),
	)}
}

type recordType string

type serverArg struct {
	Server string `arg:"nameserver" doc:"The server to ask, in place of the system's."`
}

type question struct {
	Host string `arg:"host,required" doc:"The name, or for PTR the address."`
	serverArg
}

// lines returns the answers. As in Salt, a server that cannot be reached gives none, and a warning.
func (t recordType) lines(ctx context.Context, env *module.Env, q question) ([]string, error) {
	command := host.Cmd("dig", "+short", "-q", q.Host, "-t", string(t))
	if t == "PTR" {
		command = host.Cmd("dig", "+short", "-x", q.Host)
	}
	if q.Server != "" {
		command.Args = append(command.Args, "@"+q.Server)
	}
	result, err := env.Host.Probe(ctx, command)
	if failure := result.Err(); failure != nil {
		env.Log.WarnContext(ctx, failure.Error())
		return nil, err
	}
	return strings.Split(strings.TrimSpace(result.Stdout), "\n"), err
}

func (t recordType) addresses(ctx context.Context, env *module.Env, q question) ([]string, error) {
	lines, err := t.lines(ctx, env, q)
	return slices.DeleteFunc(lines, func(line string) bool { return !isAddress(line) }), err
}

func isAddress(text string) bool {
	if network, err := netip.ParsePrefix(text); err == nil {
		return network.Bits() >= 8 || network.Addr().Is4() && network.Bits() > 0
	}
	_, err := netip.ParseAddr(text)
	return err == nil
}

type addressArg struct {
	Address string `arg:"addr,required,alias=ip_addr" doc:"The text."`
}

func checkAddress(_ context.Context, _ *module.Env, a addressArg) (bool, error) {
	return isAddress(a.Address), nil
}

func canonicalName(ctx context.Context, env *module.Env, q question) (string, error) {
	lines, err := recordType("CNAME").lines(ctx, env, q)
	return strings.Join(lines, "\n"), err
}

type domainArg struct {
	Domain string `arg:"domain,required" doc:"The domain."`
}

type nameServerArgs struct {
	domainArg
	Resolve bool `arg:"resolve" default:"true" doc:"Give addresses in place of names."`
	serverArg
}

func nameServers(ctx context.Context, env *module.Env, a nameServerArgs) (addresses []string, err error) {
	names, err := recordType("NS").lines(ctx, env, question{a.Domain, a.serverArg})
	if !a.Resolve || err != nil {
		return names, err
	}
	for _, name := range strings.Fields(strings.Join(names, " ")) {
		found, err := recordType("A").addresses(ctx, env, question{name, a.serverArg})
		if err != nil {
			return nil, err
		}
		addresses = append(addresses, found...)
	}
	return addresses, nil
}

type mailServerArgs struct {
	domainArg
	Resolve bool `arg:"resolve" doc:"Give addresses in place of names."`
	serverArg
}

func mailServers(ctx context.Context, env *module.Env, a mailServerArgs) ([][]string, error) {
	lines, err := recordType("MX").lines(ctx, env, question{a.Domain, a.serverArg})
	servers := tool.Rows(strings.Join(lines, "\n"))
	for _, server := range servers {
		if name := &server[len(server)-1]; a.Resolve {
			if found, _ := recordType("A").addresses(ctx, env, question{*name, a.serverArg}); len(found) > 0 {
				*name = found[0]
			}
		}
	}
	return servers, err
}

type senderArgs struct {
	domainArg
	Record string `arg:"record" default:"SPF" doc:"SPF, which falls back on TXT, or TXT."`
	serverArg
}

func senders(ctx context.Context, env *module.Env, a senderArgs) ([]string, error) {
	return a.follow(ctx, env, a.Domain, map[string]bool{})
}

// follow reads a domain's policy, and those that it includes.
func (a senderArgs) follow(ctx context.Context, env *module.Env, domain string, seen map[string]bool) (networks []string, err error) {
	const mostDomains = 100
	if seen[domain] {
		return nil, nil
	}
	seen[domain] = true
	if len(seen) > mostDomains {
		return nil, fmt.Errorf("the policy of %s includes more than %d domains", a.Domain, mostDomains)
	}
	terms, err := a.policy(ctx, env, domain)
	for _, term := range terms {
		mechanism, target, _ := strings.Cut(strings.Replace(strings.TrimLeft(term, "+~"), "redirect=", "include:", 1), ":")
		switch {
		case mechanism == "include":
			included, err := a.follow(ctx, env, target, seen)
			if err != nil {
				return nil, err
			}
			networks = append(networks, included...)
		case (mechanism == "ip4" || mechanism == "ip6") && isAddress(target):
			networks = append(networks, target)
		}
	}
	return networks, err
}

func (a senderArgs) policy(ctx context.Context, env *module.Env, domain string) ([]string, error) {
	for _, kind := range slices.Compact([]string{a.Record, "TXT"}) {
		lines, err := recordType(kind).lines(ctx, env, question{domain, a.serverArg})
		if err != nil {
			return nil, err
		}
		for _, line := range lines {
			if terms, isPolicy := strings.CutPrefix(strings.NewReplacer(`" "`, "", `"`, "").Replace(line), "v=spf1 "); isPolicy {
				return strings.Fields(terms), nil
			}
		}
	}
	return nil, nil
}
