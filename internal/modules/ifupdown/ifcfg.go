package ifupdown

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/sysfile"
	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/pyjson"
	"github.com/brine-cm/brine/internal/shell"
	"github.com/brine-cm/brine/internal/value"
)

const scriptsFolder = "/etc/sysconfig/network-scripts"

func isRedHat(env *module.Env) bool { return env.Grains.Text("os_family") == "RedHat" }

// ifcfgOrder lists the arguments that become variables of an ifcfg file, as ARGUMENT or ARGUMENT:VARIABLE.
const ifcfgOrder = "device nickname:NAME hwaddr macaddr uuid userctl master slave vlan reorder_hdr vlan_id:VID phys_dev:PHYSDEV type devicetype " +
	"team_config team_port_config team_master proto:BOOTPROTO onboot onparent ipv4_failure_fatal ipaddr ipaddr_start ipaddr_end clonenum_start " +
	"netmask prefix ipaddrs gateway arpcheck ipv6init ipv6_autoconf dhcpv6c ipv6addr ipv6gateway:IPV6_DEFAULTGW ipv6addrs:IPV6ADDR_SECONDARIES " +
	"ipv6_peerdns ipv6_defroute ipv6_peerroutes srcaddr peerdns peerroutes peerntp defroute bridge stp delay mtu zone " +
	"my_inner_ipaddr my_outer_ipaddr bonding_opts ethtool_opts domain nm_controlled dns"

// variables writes settings as a shell's assignments, in the given order, and takes them out of settings.
func variables(settings *value.Dict, order string, quote func(string) string) (lines []string) {
	for entry := range strings.FieldsSeq(order) {
		argument, variable, _ := strings.Cut(entry, ":")
		given := settings.Delete(argument)
		switch on, isBool := given.(value.Bool); {
		case value.IsNone(given):
		case isBool:
			lines = append(lines, cmp.Or(variable, strings.ToUpper(argument))+"="+quote(yesOrNo(bool(on))))
		case argument == "dns":
			for i, server := range value.Strings(given) {
				lines = append(lines, fmt.Sprint("DNS", i+1, "=", quote(server)))
			}
		case argument == "ipaddrs":
			for i, network := range value.Strings(given) {
				address, prefix, _ := strings.Cut(network, "/")
				lines = append(lines, fmt.Sprint("IPADDR", i+1, "=", quote(address)), fmt.Sprint("PREFIX", i+1, "=", quote(prefix)))
			}
		default:
			lines = append(lines, cmp.Or(variable, strings.ToUpper(argument))+"="+quote(spell(given)))
		}
	}
	return lines
}

func yesOrNo(on bool) string {
	if on {
		return "yes"
	}
	return "no"
}

func doubleQuote(text string) string {
	if strings.ContainsAny(text, "\"$`\\") {
		return shell.Quote(text)
	}
	return `"` + text + `"`
}

// options takes some settings out of settings, and joins them for a program's command line.
func options(settings *value.Dict, names, separator string) value.Value {
	var parts []string
	for name := range strings.FieldsSeq(names) {
		if given := settings.Delete(name); !value.IsNone(given) {
			parts = append(parts, name+separator+strings.ReplaceAll(spell(given), " ", ","))
		}
	}
	return tool.OrNone(strings.Join(parts, " "))
}

func setDefault(settings *value.Dict, name string, byDefault any) {
	if value.IsNone(settings.Get(name)) {
		settings.Set(name, value.Of(byDefault))
	}
}

// unused lists the arguments that are left in settings.
func unused(settings *value.Dict) []string {
	return slices.DeleteFunc(value.Strings(value.NewList(settings.Keys()...)), module.IsEngineKeyword)
}

// ifcfg returns the lines of the interface's file.
func (a *interfaceArgs) ifcfg() (lines, ignored []string, err error) {
	settings := a.Settings.Copy()
	settings.Update(value.DictOf("device", a.Name, "onboot", a.Enabled))
	setDefault(settings, "userctl", false)
	setDefault(settings, "nm_controlled", false)
	if a.IPv6 != nil && *a.IPv6 {
		settings.Set("ipv6init", value.True)
	}
	if settings.Has("dns") {
		setDefault(settings, "peerdns", true)
	}
	settings.Set("ethtool_opts", options(settings, "autoneg duplex speed advertise rx tx sg tso ufo gso gro lro", " "))
	if err := cmp.Or(a.completeKind(settings), a.completeHardware(settings)); err != nil {
		return nil, nil, err
	}
	addresses := []string{"address " + cmp.Or(settings.Text("ipaddr"), "::"), "gateway " + cmp.Or(settings.Text("gateway"), "::")}
	lines = variables(settings, ifcfgOrder, doubleQuote)
	return lines, unused(settings), cmp.Or(checkAddresses(addresses), sysfile.OneLine("an interface's setting", lines...))
}

// completeKind adds what follows from the interface's type.
func (a *interfaceArgs) completeKind(settings *value.Dict) error {
	setDefault(settings, "type", tool.OrNone(map[string]string{
		"eth":    "Ethernet",
		"bond":   "Bond",
		"bridge": "Bridge",
		"ipip":   "IPIP",
		"ib":     "InfiniBand",
	}[a.Kind]))
	if err := encodeTeamConfigs(settings); err != nil {
		return err
	}
	switch a.Kind {
	case "eth", "bridge", "ipip", "ib", "alias":
	case "slave":
		settings.Update(value.DictOf("slave", true, "proto", "none"))
		if !settings.Has("master") {
			return errors.New("master is a required setting for slave interfaces")
		}
	case "vlan":
		settings.Set("vlan", value.True)
		if settings.Has("vlan_id") || settings.Has("phys_dev") || settings.Has("reorder_hdr") {
			settings.Set("type", value.Str("Vlan"))
		}
	case "team":
		settings.Set("devicetype", value.Str("Team"))
	case "teamport":
		settings.Set("devicetype", value.Str("TeamPort"))
		setDefault(settings, "team_master", settings.Delete("master"))
	case "bond":
		return completeBonding(settings)
	default:
		return fmt.Errorf("Brine does not support interfaces of the type '%s'", a.Kind)
	}
	return nil
}

// encodeTeamConfigs writes as JSON those that are given as mappings.
func encodeTeamConfigs(settings *value.Dict) error {
	for _, name := range []string{"team_config", "team_port_config"} {
		if config := settings.Dict(name); config != nil {
			text, err := pyjson.Dump(config, pyjson.Options{})
			if err != nil {
				return err
			}
			settings.Set(name, value.Str(text))
		}
	}
	return nil
}

func completeBonding(settings *value.Dict) error {
	mode, err := bondMode(settings.Text("mode"))
	settings.Set("mode", value.Int(mode))
	if interval, watched := value.AsInt(settings.Get("miimon")); watched {
		setDefault(settings, "downdelay", 2*interval)
		carrier := 0
		if module.IsOn(value.OrNone(settings.Get("use_carrier"))) {
			carrier = 1
		}
		settings.Set("use_carrier", value.Int(carrier))
	}
	if mode == lacp {
		setDefault(settings, "ad_select", 0)
		settings.Set("lacp_rate", value.Str(strings.NewReplacer("fast", "1", "slow", "0").Replace(cmp.Or(settings.Text("lacp_rate"), "0"))))
	}
	settings.Delete("slaves") // Each names its master.
	setDefault(settings, "xmit_hash_policy", settings.Delete("hashing-algorithm"))
	settings.Set("bonding_opts", options(settings,
		"mode miimon downdelay updelay use_carrier arp_interval arp_ip_target primary lacp_rate ad_select xmit_hash_policy", "="))
	return err
}

// completeHardware ties a physical interface to the address that it has, unless told otherwise.
func (a *interfaceArgs) completeHardware(settings *value.Dict) error {
	given := cmp.Or(value.Text(settings.Delete("hwaddr")), value.Text(settings.Delete("addr")), "auto")
	switch {
	case given == "none", given == "auto" && among("bond team vlan bridge ipip slave", a.Kind):
		return nil
	case given != "auto":
		settings.Set("hwaddr", value.Str(given))
		return nil
	}
	devices, err := host.Interfaces()
	if i := slices.IndexFunc(devices, func(device host.Interface) bool { return device.Name == a.Name }); i >= 0 {
		settings.Set("hwaddr", tool.OrNone(devices[i].Hardware))
	}
	return err
}

// routeFiles returns the files of an interface's IPv4 and IPv6 routes.
func routeFiles(h *host.Reader, name string) (four, six *sysfile.File, err error) {
	four, fourErr := sysfile.Read(h, scriptsFolder+"/route-"+name)
	six, sixErr := sysfile.Read(h, scriptsFolder+"/route6-"+name)
	return four, six, cmp.Or(checkName(name), fourErr, sixErr)
}

type globalArgs struct {
	Retain   bool        `arg:"retain_settings" doc:"On Red Hat's family, keep the settings that are not given."`
	Settings *value.Dict `arg:"**kwargs" doc:"On Red Hat's family: gateway, gatewaydev, nisdomain, networkdelay, devtimeout, nozeroconf, networking_ipv6, enable_ipv6 and ipv6gateway. On SUSE: dns, dns_search, and the other variables of its config file."`
}

func globalPath(env *module.Env) string {
	if isSuse(env) {
		return suseFolder + "/config"
	}
	return "/etc/sysconfig/network"
}

// fillGlobal makes the machine's settings as wanted.
func (a *systemArgs) fillGlobal(file *sysfile.File) error {
	settings := a.Settings.Copy()
	starts, _ := file.Variable("NETWORKING")
	name, _ := file.Variable("HOSTNAME")
	settings.Update(value.DictOf("networking", cmp.Or(starts, "yes"), "hostname", tool.OrNone(cmp.Or(a.Hostname, name))))
	if a.Enabled != nil {
		settings.Set("networking", value.Bool(*a.Enabled))
	}
	if value.Truth(settings.Delete("enable_ipv6")) {
		settings.Set("ipv6init", value.True)
	}
	lines := slices.Concat(
		variables(settings, "networking networking_ipv6 hostname gateway gatewaydev nisdomain networkdelay devtimeout nozeroconf", shell.Quote),
		variables(settings, "ipv6init ipv6gateway:IPV6_DEFAULTGW", doubleQuote))
	if !a.Retain {
		file.Lines = nil
	}
	for _, line := range lines {
		variable, text, _ := strings.Cut(line, "=")
		file.SetVariable(variable, text)
	}
	return sysfile.OneLine("a network setting", lines...)
}
