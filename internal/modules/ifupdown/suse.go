package ifupdown

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/sysfile"
	"github.com/brine-cm/brine/internal/value"
)

const suseFolder = "/etc/sysconfig/network"

func isSuse(env *module.Env) bool { return env.Grains.Text("os_family") == "Suse" }

// usesIfcfg reports whether each interface has a file of shell variables.
func usesIfcfg(env *module.Env) bool { return isRedHat(env) || isSuse(env) }

func singleQuote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }

func numbered(variable string, texts []string) (lines []string) {
	for i, text := range texts {
		lines = append(lines, fmt.Sprint(variable, i+1, "=", singleQuote(text)))
	}
	return lines
}

// suseIfcfg returns the lines of the interface's file, for wicked.
func (a *interfaceArgs) suseIfcfg() (lines, ignored []string, err error) {
	settings := a.Settings.Copy()
	setDefault(settings, "startmode", a.Enabled)
	switch settings.Get("startmode") { // YAML reads off as False too.
	case value.True:
		settings.Set("startmode", value.Str("auto"))
	case value.False:
		settings.Set("startmode", value.Str("off"))
	}
	addresses := slices.Concat(value.Strings(settings.Delete("ipaddrs")), value.Strings(settings.Delete("ipv6addr")), value.Strings(settings.Delete("ipv6addrs")))
	checked := []string{"address " + cmp.Or(settings.Text("ipaddr"), "::"), "gateway " + cmp.Or(settings.Text("gateway"), "::")}
	for _, address := range addresses {
		checked = append(checked, "address "+address)
	}
	slaves := strings.Fields(spell(settings.Get("slaves")))
	settings.Set("ethtool_opts", options(settings, "autoneg duplex speed advertise rx tx sg tso ufo gso gro lro", " "))
	if !among("eth bond slave vlan bridge ipip ib alias", a.Kind) {
		return nil, nil, fmt.Errorf("Brine does not support interfaces of the type '%s' on SUSE", a.Kind)
	}
	err = cmp.Or(a.completeKind(settings), checkAddresses(checked))
	for name := range strings.FieldsSeq("type slave master") { // wicked tells these from the others.
		settings.Delete(name)
	}
	lines = slices.Concat(
		variables(settings, "nickname:NAME startmode proto:BOOTPROTO uuid vlan ipaddr netmask", singleQuote),
		variables(settings, "prefix:PREFIXLEN", doubleQuote), numbered("IPADDR", addresses),
		variables(settings, "clonenum_start gateway arpcheck srcaddr defroute bridge stp delay", doubleQuote),
		variables(settings, "mtu zone bonding_opts:BONDING_MODULE_OPTS", singleQuote))
	if a.Kind == "bond" {
		lines = slices.Concat(lines, []string{"BONDING_MASTER='yes'"}, numbered("BONDING_SLAVE", slaves))
	}
	lines = append(lines, variables(settings, "ethtool_opts:ETHTOOL_OPTIONS phys_dev:ETHERDEVICE vlan_id userctl:USERCONTROL", singleQuote)...)
	return lines, unused(settings), cmp.Or(err, sysfile.OneLine("an interface's setting", lines...))
}

// suseRoutesPath is the file of an interface's routes. The name routes stands for those of no interface.
func suseRoutesPath(name string) string {
	if name == "routes" {
		return suseFolder + "/routes"
	}
	return suseFolder + "/ifroute-" + name
}

// suseRoute writes a route in the columns of ifroute(5).
func (a routesArgs) suseRoute(r route) string {
	device := cmp.Or(r.device, a.Name)
	if device == "routes" {
		device = "-"
	}
	columns := []string{r.address, cmp.Or(r.gateway, "-"), cmp.Or(r.netmask, "-"), device}
	if r.metric != "" {
		columns = append(columns, "metric "+r.metric)
	}
	return strings.Join(columns, "\t")
}

// suseGlobals lists the arguments that become variables of the machine's file, as ifcfgOrder does.
const suseGlobals = "auto6_wait_at_boot auto6_update link_required wicked_debug wicked_log_level check_duplicate_ip send_gratuitous_arp debug " +
	"wait_for_interfaces firewall nm_online_timeout netconfig_modules_order netconfig_verbose netconfig_force_replace wireless_regulatory_domain"

// fillSuseGlobal sets the variables that are given, and keeps the rest of the file, which is mostly the system's own help.
func (a *systemArgs) fillSuseGlobal(file *sysfile.File) error {
	settings, order := a.Settings.Copy(), suseGlobals
	setDefault(settings, "dns_static_servers", settings.Delete("dns"))
	setDefault(settings, "dns_static_searchlist", settings.Delete("dns_search"))
	for name := range strings.FieldsSeq("dns_policy dns_forwarder dns_forwarder_fallback dns_static_searchlist dns_static_servers dns_ranking " +
		"dns_resolver_options dns_resolver_sortlist ntp_policy ntp_static_servers nis_policy nis_setdomainname nis_static_domain nis_static_servers") {
		order += " " + name + ":NETCONFIG_" + strings.ToUpper(name)
	}
	lines := variables(settings, order, doubleQuote)
	for _, line := range lines {
		variable, text, _ := strings.Cut(line, "=")
		file.SetVariable(variable, text)
	}
	if names := unused(settings); len(names) > 0 {
		return fmt.Errorf("SUSE's network has no setting '%s'", names[0])
	}
	return sysfile.OneLine("a network setting", lines...)
}
