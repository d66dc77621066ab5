// Package firewalld holds the firewalld.* functions and states.
package firewalld

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/value"
)

const program = "firewall-cmd"

// Module returns the firewalld module.
func Module() module.Module {
	return module.Module{
		Available: module.NeedsProgram(program),
		Functions: []*module.Function{
			module.Query("firewalld.version", "Return firewalld's version.", asker("--version")),
			module.Query("firewalld.default_zone", "Return the default zone.", asker("--get-default-zone")),
			module.Action("firewalld.reload_rules", "Put the permanent configuration in force.", teller("--reload")),
			module.Action("firewalld.make_permanent", "Make the configuration in force the permanent one.", teller("--runtime-to-permanent")),
			module.Action("firewalld.set_default_zone", "Set the default zone.", setDefaultZone),
			module.Query("firewalld.get_zones", "List the zones.", catalogue("--get-zones")),
			module.Query("firewalld.get_services", "List the services.", catalogue("--get-services")),
			module.Query("firewalld.get_icmp_types", "List the ICMP types.", catalogue("--get-icmptypes")),
			module.Query("firewalld.list_zones", "Describe every zone.", describeZones),
			module.Query("firewalld.list_all", "Describe a zone.", describeZone),
			module.Action("firewalld.new_zone", "Create a zone.", definer("--new-zone=")),
			module.Action("firewalld.delete_zone", "Delete a zone.", definer("--delete-zone=")),
			module.Action("firewalld.new_service", "Create a service.", definer("--new-service=")),
			module.Action("firewalld.delete_service", "Delete a service.", definer("--delete-service=")),

			module.Query("firewalld.list_services", "List a zone's services.", lister("service")),
			module.Action("firewalld.add_service", "Open a zone to a service.", serviceEditor("--add-service=")),
			module.Action("firewalld.remove_service", "Close a zone to a service.", serviceEditor("--remove-service=")),
			module.Query("firewalld.list_ports", "List a zone's ports.", lister("port")),
			module.Action("firewalld.add_port", "Open a port of a zone.", editor("--add-port=")),
			module.Action("firewalld.remove_port", "Close a port of a zone.", editor("--remove-port=")),
			module.Query("firewalld.list_icmp_block", "List the ICMP types that a zone blocks.", lister("icmp-block")),
			module.Action("firewalld.block_icmp", "Block an ICMP type in a zone.", editor("--add-icmp-block=")),
			module.Action("firewalld.allow_icmp", "Stop blocking an ICMP type in a zone.", editor("--remove-icmp-block=")),
			module.Query("firewalld.get_interfaces", "List a zone's interfaces.", lister("interface")),
			module.Action("firewalld.add_interface", "Put an interface into a zone.", editor("--add-interface=")),
			module.Action("firewalld.remove_interface", "Take an interface out of a zone.", editor("--remove-interface=")),
			module.Query("firewalld.get_sources", "List a zone's sources.", lister("source")),
			module.Action("firewalld.add_source", "Put a source into a zone.", editor("--add-source=")),
			module.Action("firewalld.remove_source", "Take a source out of a zone.", editor("--remove-source=")),
			module.Query("firewalld.get_rich_rules", "List a zone's rich rules.", lister("rich-rule")),
			module.Action("firewalld.add_rich_rule", "Add a rich rule to a zone.", editor("--add-rich-rule=")),
			module.Action("firewalld.remove_rich_rule", "Remove a rich rule from a zone.", editor("--remove-rich-rule=")),
			module.Query("firewalld.list_port_fwd", "List a zone's forwarded ports.", listForwards),
			module.Action("firewalld.add_port_fwd", "Forward a port of a zone.", forwardEditor("--add-forward-port=")),
			module.Action("firewalld.remove_port_fwd", "Stop forwarding a port of a zone.", forwardEditor("--remove-forward-port=")),
			module.Query("firewalld.get_masquerade", "Tell whether a zone masquerades.", masquerades),
			module.Action("firewalld.add_masquerade", "Have a zone masquerade.", switcher("--add-masquerade")),
			module.Action("firewalld.remove_masquerade", "Stop a zone masquerading.", switcher("--remove-masquerade")),

			module.Query("firewalld.get_service_ports", "List a service's ports.", partLister("--get-ports")),
			module.Action("firewalld.add_service_port", "Add a port to a service.", partEditor("--add-port=")),
			module.Action("firewalld.remove_service_port", "Remove a port from a service.", partEditor("--remove-port=")),
			module.Query("firewalld.get_service_protocols", "List a service's protocols.", partLister("--get-protocols")),
			module.Action("firewalld.add_service_protocol", "Add a protocol to a service.", partEditor("--add-protocol=")),
			module.Action("firewalld.remove_service_protocol", "Remove a protocol from a service.", partEditor("--remove-protocol=")),
		},
		States: []*module.State{
			module.DefineState("firewalld.present", "Keep a zone configured.", planZone),
			module.DefineState("firewalld.service", "Keep a service with exactly these ports and protocols.", planService),
		},
	}
}

type (
	query[A, R any] = func(context.Context, *module.Env, A) (R, error)
	action[A any]   = func(context.Context, *module.Env, *host.Writer, A) (string, error)
)

func asker(option string) query[module.NoArgs, string] {
	return func(ctx context.Context, env *module.Env, _ module.NoArgs) (string, error) {
		return tool.Ask(ctx, env.Host, program, option)
	}
}

func teller(option string) action[module.NoArgs] {
	return func(ctx context.Context, _ *module.Env, w *host.Writer, _ module.NoArgs) (string, error) {
		return tool.Tell(ctx, w, program, option)
	}
}

type zoneArg struct {
	Zone string `arg:"zone" doc:"The zone. Without it, the default one."`
}

type permanentArg struct {
	Permanent bool `arg:"permanent" default:"true" doc:"Work on the permanent configuration, not the one in force."`
}

type zoneArgs struct {
	zoneArg
	permanentArg
}

func (a zoneArgs) words(option string) []string {
	words := []string{program}
	if a.Zone != "" {
		words = append(words, "--zone="+a.Zone)
	}
	words = append(words, option)
	if a.Permanent {
		words = append(words, "--permanent")
	}
	return words
}

func setDefaultZone(ctx context.Context, _ *module.Env, w *host.Writer, a zoneArg) (string, error) {
	return tool.Tell(ctx, w, program, "--set-default-zone="+a.Zone)
}

func catalogue(option string) query[permanentArg, []string] {
	return func(ctx context.Context, env *module.Env, a permanentArg) ([]string, error) {
		out, err := tool.Ask(ctx, env.Host, zoneArgs{permanentArg: a}.words(option)...)
		return strings.Fields(out), err
	}
}

func parseZones(text string) *value.Dict {
	zones := value.NewDict()
	zone := value.NewDict()
	key := ""
	for _, line := range tool.Lines(text) {
		name, setting, _ := strings.Cut(strings.TrimSpace(line), ":")
		switch {
		case name == "":
		case line[0] == '\t':
			zone.Set(key, value.Of(append(slices.DeleteFunc(value.Strings(zone.Get(key)), func(item string) bool { return item == "" }), line[1:])))
		case line[0] == ' ':
			key = name
			zone.Set(key, value.Of([]string{strings.TrimSpace(setting)}))
		default:
			zone = zones.Child(name)
		}
	}
	return zones
}

func describeZones(ctx context.Context, env *module.Env, a permanentArg) (*value.Dict, error) {
	out, err := tool.Ask(ctx, env.Host, zoneArgs{permanentArg: a}.words("--list-all-zones")...)
	return parseZones(out), err
}

func describeZone(ctx context.Context, env *module.Env, a zoneArgs) (*value.Dict, error) {
	out, err := tool.Ask(ctx, env.Host, a.words("--list-all")...)
	return parseZones(out), err
}

type definitionArgs struct {
	Name   string `arg:"name,required,alias=zone" doc:"Its name."`
	Reload bool   `arg:"restart" default:"true" doc:"Reload, so that the change is in force."`
}

func definer(option string) action[definitionArgs] {
	return func(ctx context.Context, _ *module.Env, w *host.Writer, a definitionArgs) (string, error) {
		if said, err := tool.Tell(ctx, w, program, option+a.Name, "--permanent"); err != nil || !a.Reload {
			return said, err
		}
		return tool.Tell(ctx, w, program, "--reload")
	}
}

func lister(noun string) query[zoneArgs, []string] {
	return func(ctx context.Context, env *module.Env, a zoneArgs) ([]string, error) {
		out, err := tool.Ask(ctx, env.Host, a.words("--list-"+noun+"s")...)
		if noun == "rich-rule" {
			return tool.Lines(out), err
		}
		return strings.Fields(out), err
	}
}

type itemArg struct {
	Item string `arg:"item,required,alias=port,alias=icmp,alias=interface,alias=source,alias=rule,alias=protocol" doc:"What to add or remove."`
}

type masqueradeArg struct {
	Masquerade bool `arg:"force_masquerade" doc:"Have the zone masquerade too."`
}

type itemArgs struct {
	zoneArg
	itemArg
	permanentArg
	masqueradeArg
}

func editor(option string) action[itemArgs] {
	return func(ctx context.Context, _ *module.Env, w *host.Writer, a itemArgs) (string, error) {
		zone := zoneArgs{a.zoneArg, a.permanentArg}
		if a.Masquerade {
			if _, err := tool.Tell(ctx, w, zone.words("--add-masquerade")...); err != nil {
				return "", err
			}
		}
		return tool.Tell(ctx, w, zone.words(option+a.Item)...)
	}
}

type serviceArg struct {
	Service string `arg:"service,required" doc:"The service."`
}

type zoneServiceArgs struct {
	serviceArg
	zoneArgs
}

func serviceEditor(option string) action[zoneServiceArgs] {
	return func(ctx context.Context, _ *module.Env, w *host.Writer, a zoneServiceArgs) (string, error) {
		return tool.Tell(ctx, w, a.zoneArgs.words(option+a.Service)...)
	}
}

func switcher(option string) action[zoneArgs] {
	return func(ctx context.Context, _ *module.Env, w *host.Writer, a zoneArgs) (string, error) {
		return tool.Tell(ctx, w, a.words(option)...)
	}
}

func masquerades(ctx context.Context, env *module.Env, a zoneArgs) (bool, error) {
	result, err := env.Host.Probe(ctx, host.Cmd(a.words("--query-masquerade")...))
	if result.Code > 1 {
		err = result.Err()
	}
	return strings.TrimSpace(result.Stdout) == "yes", err
}

func forwardText(from, to, protocol, address string) string {
	return fmt.Sprintf("port=%s:proto=%s:toport=%s:toaddr=%s", from, protocol, to, address)
}

func describeForward(text string) value.Value {
	text, address, _ := strings.Cut(text, ":toaddr=")
	parts := tool.Settings(strings.ReplaceAll(text, ":", "\n"), "=")
	return value.DictOf("Source port", parts["port"], "Destination port", parts["toport"], "Protocol", parts["proto"], "Destination address", address)
}

func describeAll(items []string, describe func(string) value.Value) *value.List {
	described := value.NewList()
	for _, item := range items {
		described.Append(describe(item))
	}
	return described
}

func listForwards(ctx context.Context, env *module.Env, a zoneArgs) (*value.List, error) {
	forwards, err := lister("forward-port")(ctx, env, a)
	return describeAll(forwards, describeForward), err
}

type forwardArgs struct {
	zoneArg
	From     string `arg:"src,required" doc:"The port."`
	To       string `arg:"dest,required" doc:"The port to forward to."`
	Protocol string `arg:"proto" default:"tcp" doc:"tcp or udp."`
	Address  string `arg:"dstaddr" doc:"The address to forward to."`
	permanentArg
	masqueradeArg
}

func forwardEditor(option string) action[forwardArgs] {
	return func(ctx context.Context, env *module.Env, w *host.Writer, a forwardArgs) (string, error) {
		return editor(option)(ctx, env, w, itemArgs{a.zoneArg, itemArg{forwardText(a.From, a.To, a.Protocol, a.Address)}, a.permanentArg, a.masqueradeArg})
	}
}

func (a serviceArg) words(option string) []string {
	return []string{program, "--permanent", "--service=" + a.Service, option}
}

func partLister(option string) query[serviceArg, []string] {
	return func(ctx context.Context, env *module.Env, a serviceArg) ([]string, error) {
		out, err := tool.Ask(ctx, env.Host, a.words(option)...)
		return strings.Fields(out), err
	}
}

type partArgs struct {
	serviceArg
	itemArg
}

func partEditor(option string) action[partArgs] {
	return func(ctx context.Context, _ *module.Env, w *host.Writer, a partArgs) (string, error) {
		return tool.Tell(ctx, w, a.words(option+a.Item)...)
	}
}
