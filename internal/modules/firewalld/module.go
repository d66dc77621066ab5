// Package firewalld holds the firewalld.* functions and states.
package firewalld

import (
	"context"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/tool"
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
