package nftables

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
)

// matchArgs are the parts of a rule.
type matchArgs struct {
	In          string           `arg:"if" doc:"The interface that a packet came in on."`
	Out         string           `arg:"of" doc:"The interface that it goes out on."`
	Protocol    string           `arg:"proto,alias=protocol" doc:"Such as tcp."`
	States      module.CommaList `arg:"connstate" doc:"States of its connection, such as established."`
	ICMP        module.CommaList `arg:"icmp-type" doc:"ICMP types."`
	ICMPv6      module.CommaList `arg:"icmpv6-type" doc:"ICMPv6 types."`
	PacketTypes module.CommaList `arg:"pkttype" doc:"Such as broadcast."`
	Counter     bool             `arg:"counter" doc:"Count what matches."`
	Source      string           `arg:"saddr,alias=source" doc:"The source address."`
	Destination string           `arg:"daddr,alias=destination" doc:"The destination address."`
	ToPorts     module.CommaList `arg:"dport,alias=dports" doc:"Destination ports."`
	FromPorts   module.CommaList `arg:"sport,alias=sports" doc:"Source ports."`
	Verdict     string           `arg:"jump,alias=j,alias=target" doc:"What to do, such as accept."`
	Redirect    string           `arg:"redirect-to,alias=to-port,alias=to-ports" doc:"The port to redirect to."`
	Translation string           `arg:"to-source,alias=to-destination" doc:"The address that snat or dnat translates to."`
	Rejection   string           `arg:"reject-with" doc:"How to reject."`
	_           struct{}         `arg:"match,inert"`
}

func (a matchArgs) build(family string) string {
	var parts []string
	add := func(prefix, text string) {
		if text != "" {
			parts = append(parts, strings.TrimSpace(prefix+" "+text))
		}
	}
	set := func(prefix string, items []string) {
		if len(items) > 0 {
			add(prefix, "{ "+strings.ReplaceAll(strings.Join(items, ", "), ":", "-")+" }")
		}
	}
	if family != "ip6" && !strings.Contains(a.Source+a.Destination, ":") {
		family = "ip"
	} else {
		family = "ip6"
	}
	add("meta iifname", a.In)
	add("meta oifname", a.Out)
	if len(a.ToPorts)+len(a.FromPorts)+len(a.ICMP)+len(a.ICMPv6) == 0 {
		add("meta l4proto", a.Protocol)
	}
	set("ct state", a.States)
	set("icmp type", a.ICMP)
	set("icmpv6 type", a.ICMPv6)
	set("meta pkttype", a.PacketTypes)
	if a.Counter {
		add("", "counter")
	}
	add(family+" saddr", a.Source)
	add(family+" daddr", a.Destination)
	set(cmp.Or(a.Protocol, "th")+" dport", a.ToPorts)
	set(cmp.Or(a.Protocol, "th")+" sport", a.FromPorts)
	add("", a.Verdict)
	add("redirect to", a.Redirect)
	add("", a.Translation)
	add("reject with", a.Rejection)
	return strings.Join(parts, " ")
}

// normalize makes a rule as it is written comparable with one as nft lists it.
func normalize(rule string) string {
	rule = strings.NewReplacer(`"`, "", "{", "", "}", "", ", ", ",", "meta ", "", "/32 ", " ", "/128 ", " ", "to :", "", "to ", "").Replace(rule + " ")
	words := strings.Fields(rule)
	for i, word := range words {
		words[i] = strings.Join(slices.Sorted(strings.SplitSeq(word, ",")), ",")
	}
	return strings.Join(words, " ")
}

type buildArgs struct {
	placeArgs
	Command  string `arg:"command" doc:"With full, add or insert."`
	Position string `arg:"position" doc:"With full, the handle to insert before."`
	Full     bool   `arg:"full" doc:"Return a whole command line."`
	familyArg
	matchArgs
}

func ruleText(_ context.Context, _ *module.Env, a buildArgs) (*value.Dict, error) {
	rule := a.build(a.family())
	if a.Full {
		rule = fmt.Sprintf("nft %s rule %s %s %s %s", strings.ToLower(a.Command), a.family(), a.Table, a.Chain, positioned(a.Position, rule))
	}
	return value.DictOf("comment", "Successfully built rule", "rule", rule, "result", true), nil
}

func positioned(handle, rule string) string {
	if handle == "" || handle == "0" {
		return rule
	}
	return "position " + handle + " " + rule
}
