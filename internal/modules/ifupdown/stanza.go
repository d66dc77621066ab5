package ifupdown

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/sysfile"
	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/value"
)

// Options, in the order in which they are written.
const (
	familyOptions = "autoconf privext dhcp hwaddress vlan-raw-device address addresses netmask broadcast metric gateway pointopoint scope " +
		"hostname media leasehours leasetime vendor client bootfile server endpoint dstaddr local ttl mtu provider unit options " +
		"dns-nameservers dns-search wireless-essid wireless-mode wpa-ap-scan wpa-conf wpa-driver wpa-group wpa-key-mgmt wpa-pairwise " +
		"wpa-proto wpa-psk wpa-roam wpa-ssid accept_ra pre-up up post-up pre-down down post-down"
	onlyIPv4      = "address addresses netmask broadcast gateway metric pointopoint hostname leasehours leasetime vendor client bootfile server"
	onlyIPv6      = "autoconf privext dhcp media accept_ra"
	bridgeOptions = "ageing bridgeprio fd gcint hello hw maxage maxwait pathcost portprio ports stp waitport"
	bondOptions   = "ad_select arp_interval arp_ip_target downdelay lacp_rate miimon mode primary slaves updelay use_carrier xmit_hash_policy"
	offloads      = "gro gso lro rx sg tso tx ufo"
)

func among(words, word string) bool { return slices.Contains(strings.Fields(words), word) }

// optionName gives ifupdown's name for an argument.
func optionName(argument string) string {
	renamed := map[string]string{
		"dns": "dns-nameservers", "search": "dns-search", "hwaddr": "hwaddress", "addr": "hwaddress", "ipaddr": "address", "ipaddrs": "addresses",
	}[argument]
	if hook, isHook := strings.CutSuffix(argument, "_cmds"); isHook {
		return strings.ReplaceAll(hook, "_", "-")
	}
	return cmp.Or(renamed, argument)
}

// spell writes a setting on one line, with a boolean as on or off.
func spell(given value.Value) string {
	switch given {
	case value.True:
		return "on"
	case value.False:
		return "off"
	}
	return strings.Join(value.Strings(given), " ")
}

// stanzas is an interface's settings, sorted into those of each address family and those of the device.
type stanzas struct {
	families map[string]*value.Dict
	device   map[string]string
	ignored  []string
}

func (a *interfaceArgs) stanzas() (*stanzas, error) {
	s := &stanzas{families: map[string]*value.Dict{"inet": value.NewDict(), "inet6": value.NewDict()}, device: map[string]string{}}
	for argument, given := range a.Settings.Named() {
		if !module.IsEngineKeyword(argument) && !value.IsNone(given) && !s.place(a.Kind, argument, given) {
			s.ignored = append(s.ignored, argument)
		}
	}
	needed := map[string]string{"slave": "master", "bond": "slaves", "bridge": "ports"}[a.Kind]
	if needed != "" && !a.Settings.Has(needed) {
		return nil, fmt.Errorf("%s is a required setting for %s interfaces", needed, a.Kind)
	}
	switch a.Kind {
	case "eth", "bridge":
	case "slave":
		s.families["inet"].Set("proto", value.Str("manual"))
	case "vlan":
		parent, _, _ := strings.Cut(a.Name, ".")
		for _, family := range s.families {
			family.Set("vlan-raw-device", cmp.Or(family.Get("vlan-raw-device"), value.Value(value.Str(parent))))
		}
	case "bond":
		return s, s.completeBond()
	default:
		return nil, fmt.Errorf("Brine does not support interfaces of the type '%s'", a.Kind)
	}
	return s, nil
}

// place files an argument, and tells whether ifupdown has a use for it.
func (s *stanzas) place(kind, argument string, given value.Value) bool {
	bare := strings.TrimPrefix(strings.TrimPrefix(argument, "ipv4"), "ipv6")
	bare = strings.Replace(bare, "hashing-algorithm", "xmit_hash_policy", 1)
	switch option := optionName(bare); {
	case kind == "bridge" && among(bridgeOptions, bare):
		s.device["bridge_"+bare] = spell(given)
	case kind == "bond" && among(bondOptions, bare), kind == "slave" && bare == "master":
		s.device["bond-"+bare] = spell(given)
	case among(offloads, bare):
		s.device["offload-"+bare] = spell(given)
	case bare == "speed", bare == "duplex":
		s.device["link-"+bare] = spell(given)
	case bare == "autoneg":
		s.device["ethernet-autoneg"] = spell(given)
	case option != "proto" && !among(familyOptions, option):
		return false
	case strings.HasPrefix(argument, "ipv6"), among(onlyIPv6, option):
		s.families["inet6"].Set(option, given)
	case bare != argument, option == "proto", among(onlyIPv4, option):
		s.families["inet"].Set(option, given)
	default:
		for _, family := range s.families {
			if !family.Has(option) {
				family.Set(option, given)
			}
		}
	}
	return true
}

// The numbers of some of a bond's modes.
const (
	roundRobin = 0
	byHash     = 2
	lacp       = 4
)

func bondMode(name string) (int, error) {
	modes := strings.Fields("balance-rr active-backup balance-xor broadcast 802.3ad balance-tlb balance-alb")
	mode, err := strconv.Atoi(name)
	if err != nil {
		mode = slices.Index(modes, name)
	}
	if mode < 0 || mode >= len(modes) {
		return 0, fmt.Errorf("a bond's mode must be one of %s, or its number", strings.Join(modes, ", "))
	}
	return mode, nil
}

// completeBond numbers the mode, and adds the defaults that Salt writes for it.
func (s *stanzas) completeBond() error {
	mode, err := bondMode(s.device["bond-mode"])
	s.device["bond-mode"] = strconv.Itoa(mode)
	defaults := map[string]string{"miimon": "100", "downdelay": "200", "updelay": "0", "use_carrier": "on"}
	switch mode {
	case roundRobin, byHash:
		defaults = map[string]string{"arp_interval": "250"}
	case lacp:
		defaults["lacp_rate"], defaults["ad_select"] = "0", "0"
	}
	for option, text := range defaults {
		s.device["bond-"+option] = cmp.Or(s.device["bond-"+option], text)
	}
	return err
}

// lines returns the interface's part of an interfaces file.
func (a *interfaceArgs) lines() (lines, ignored []string, err error) {
	s, err := a.stanzas()
	if err != nil {
		return nil, nil, err
	}
	if a.Enabled {
		lines = append(lines, "auto "+a.Name)
	}
	if a.Hotplug {
		lines = append(lines, "allow-hotplug "+a.Name)
	}
	preamble := len(lines)
	for _, family := range []string{"inet", "inet6"} {
		settings, wanted := s.families[family], a.IPv4
		if family == "inet6" {
			wanted = a.IPv6
		}
		if !settings.Has("proto") || (wanted != nil && !*wanted) {
			continue
		}
		method := strings.Replace(settings.Text("proto"), "none", "static", 1)
		lines = slices.Concat(lines, []string{"iface " + a.Name + " " + family + " " + method}, optionLines(settings))
		for _, option := range slices.Sorted(maps.Keys(s.device)) {
			lines = append(lines, "    "+option+" "+s.device[option])
		}
	}
	if len(lines) == preamble {
		return nil, nil, errors.New("proto or ipv6proto is required, such as static or dhcp")
	}
	return lines, s.ignored, cmp.Or(checkName(a.Name), checkAddresses(lines), sysfile.OneLine("an interface's setting", lines...))
}

func optionLines(settings *value.Dict) (lines []string) {
	for option := range strings.FieldsSeq(familyOptions) {
		texts := value.Strings(settings.Get(option))
		if strings.HasPrefix(option, "dns-") && len(texts) > 0 {
			texts = []string{strings.Join(texts, " ")}
		}
		for _, text := range texts {
			lines = append(lines, "    "+strings.Replace(option, "addresses", "address", 1)+" "+text)
		}
	}
	return lines
}

// checkAddresses catches a typing mistake before it takes a machine off the network.
func checkAddresses(lines []string) error {
	for _, line := range lines {
		option, text, _ := strings.Cut(strings.TrimSpace(line), " ")
		address, _, _ := strings.Cut(text, "/")
		if _, err := netip.ParseAddr(address); err != nil && among("address gateway pointopoint", option) {
			return fmt.Errorf("the %s '%s' is not an IP address", option, text)
		}
	}
	return nil
}

func checkName(name string) error {
	if name == "" || strings.ContainsAny(name, "/ \t\r\n\"$`\\") {
		return fmt.Errorf("%q is not the name of an interface", name)
	}
	return tool.CheckOperands(name)
}

// extract parts the lines of an interfaces file into one interface's and the rest, and tells where among the rest they stood.
func extract(lines []string, name string) (own, rest []string, at int) {
	inside, at := false, -1
	for _, line := range lines {
		words := strings.Fields(line)
		switch {
		case len(words) == 0 || strings.HasPrefix(words[0], "#"):
			rest = append(rest, line)
			continue
		case among("auto allow-auto allow-hotplug", words[0]) && slices.Contains(words[1:], name):
			inside = false
			if len(words) > 2 {
				rest = append(rest, strings.Join(slices.DeleteFunc(slices.Clone(words), func(word string) bool { return word == name }), " "))
			}
			own = append(own, words[0]+" "+name)
			continue
		case among("iface mapping auto source source-directory rename", words[0]) || strings.HasPrefix(words[0], "allow-"):
			inside = words[0] == "iface" && tool.After(words, "iface") == name
		}
		if !inside {
			rest = append(rest, line)
			continue
		}
		own = append(own, line)
		if at < 0 {
			at = len(rest)
		}
	}
	if at < 0 {
		at = len(rest)
	}
	return own, rest, at
}

// meaning lists what lines say, whatever their order and spacing.
func meaning(lines []string) (facts []string) {
	stanza := ""
	for _, line := range lines {
		fact := strings.Join(strings.Fields(line), " ")
		switch verb, _, _ := strings.Cut(fact, " "); {
		case verb == "iface":
			stanza = fact
		case !among("auto allow-auto allow-hotplug", verb):
			fact = stanza + ": " + fact
		}
		facts = append(facts, fact)
	}
	slices.Sort(facts)
	return facts
}
