package iptables

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/shell"
	"github.com/brine-cm/brine/internal/value"
)

// targetOptions must follow the jump, and are written in this order.
const targetOptions = "j jump add-set and-mark and-tos checksum-fill clamp-mss-to-pmtu clustermac ctevents ctmask del-set " +
	"ecn-tcp-remove exist expevents gateway hash-init hashmode helper label local-node log-ip-options log-level log-prefix " +
	"log-tcp-options log-tcp-sequence log-uid mask new nfmask nflog-group nflog-prefix nflog-range nflog-threshold nodst notrack " +
	"on-ip on-port or-mark or-tos persistent queue-balance queue-bypass queue-num random rateest-ewmalog rateest-interval " +
	"rateest-name reject-with restore restore-mark save-mark selctx set-class set-dscp set-dscp-class set-mark set-mss set-tos " +
	"set-xmark strip-options timeout to to-destination to-ports to-source total-nodes tproxy-mark ttl-dec ttl-inc ttl-set type " +
	"ulog-cprange ulog-nlgroup ulog-prefix ulog-qthreshold xor-mark xor-tos zone dst-pfx hl-dec hl-inc hl-set hmark-dport-mask " +
	"hmark-dst-prefix hmark-mod hmark-offset hmark-proto-mask hmark-rnd hmark-spi-mask hmark-sport-mask hmark-src-prefix " +
	"hmark-tuple led-always-blink led-delay led-trigger-id queue-cpu-fanout src-pfx to-port addr and-mask delude honeypot or-mask " +
	"prefix reset reuse set-mac shift static tarpit tname ttl"

// builder turns keywords into the text of a rule. It takes each keyword out as it writes it.
type builder struct {
	left  *value.Dict
	parts []string
}

func buildRule(keywords *value.Dict) (string, error) {
	b := builder{left: keywords.Copy()}
	for _, ignored := range []string{"name", "state", "save"} {
		b.left.Delete(ignored)
	}
	b.rename("target", "jump")
	if b.left.Text("match") != "policy" {
		b.rename("proto", "protocol")
	}
	if !b.left.Has("protocol") && !b.left.Has("p") && (b.left.Has("dports") || b.left.Has("sports")) {
		return "", errors.New("Error: protocol must be specified")
	}
	b.option("if", "-i", "")
	b.option("of", "-o", "")
	b.option("protocol", "-p", "")
	b.matches()
	b.option("connstate", "--state", "state")
	b.option("dport", "--dport", "")
	b.option("sport", "--sport", "")
	b.option("dports", "--dports", "multiport")
	b.option("sports", "--sports", "multiport")
	if b.left.Has("comment") {
		b.load("comment")
		b.parts = append(b.parts, "--comment "+quote(value.Text(b.left.Delete("comment"))))
	}
	if value.Truth(b.left.Get("set")) {
		b.option("set", "--match-set", "")
	}
	target := b.target()
	for key := range b.left.Named() {
		b.option(key, dashed(key), "")
	}
	return strings.Join(append(b.parts, target...), " "), nil
}

// dashed spells a name as a short option or a long one.
func dashed(name string) string {
	if len(name) == 1 {
		return "-" + name
	}
	return "--" + name
}

// quote makes one word of a comment or a prefix. Salt only puts double quotes around it, so those
// within never reach the kernel, and its rules are found only if ours lose them too.
func quote(text string) string {
	if wrapped := `"` + text + `"`; isOneWord(wrapped) {
		return wrapped
	}
	if strings.HasPrefix(text, `"`) && isOneWord(text) {
		return text
	}
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(text) + `"`
}

func isOneWord(text string) bool {
	words, err := shell.Split(text)
	return err == nil && len(words) == 1
}

func (b *builder) rename(from, to string) {
	if b.left.Has(from) {
		b.left.Set(to, b.left.Delete(from))
	}
}

func (b *builder) load(match string) {
	if match != "" && !slices.Contains(b.parts, "-m "+match) {
		b.parts = append(b.parts, "-m "+match)
	}
}

// negated writes an option whose value, or any item of it, may begin with "!" or "not".
func negated(flag string, items ...string) string {
	negation := ""
	for i, item := range items {
		for _, mark := range []string{"!", "not "} {
			if rest, isNegated := strings.CutPrefix(item, mark); isNegated {
				negation, items[i] = "! ", strings.TrimSpace(rest)
			}
		}
	}
	return strings.TrimSpace(negation + flag + " " + strings.Join(items, ","))
}

func (b *builder) option(key, flag, match string) {
	if b.left.Has(key) {
		b.load(match)
		b.parts = append(b.parts, negated(flag, value.Strings(b.left.Delete(key))...))
	}
}

func (b *builder) matches() {
	for _, match := range value.CommaList(b.left.Delete("match")) {
		b.parts = append(b.parts, "-m "+match)
		switch match {
		case "pknock", "quota2", "recent":
			b.option("name_", "--name", "")
		case "policy":
			b.option("proto", "--proto", "")
		}
	}
	for _, set := range value.Strings(b.left.Delete("match-set")) {
		b.parts = append(b.parts, "-m set "+negated("--match-set", set))
	}
}

func (b *builder) target() (parts []string) {
	for key := range strings.FieldsSeq(targetOptions) {
		if b.left.Has(key) {
			text := value.Text(b.left.Delete(key))
			if strings.ContainsAny(text, " \t\n") {
				text = quote(text)
			}
			parts = append(parts, strings.TrimSpace("--"+key+" "+text))
		}
	}
	return parts
}

type buildArgs struct {
	placeArgs
	Command  string `arg:"command" doc:"With full, the action, such as A."`
	Position string `arg:"position" doc:"With full, the rule's position."`
	Full     bool   `arg:"full" doc:"Return a whole command line."`
	familyArg
	Keywords *value.Dict `arg:"**kwargs" doc:"The rule's options, such as jump, protocol, dport, source and connstate."`
}

func ruleText(_ context.Context, env *module.Env, a buildArgs) (string, error) {
	rule, err := buildRule(a.Keywords)
	if err != nil || !a.Full {
		return rule, err
	}
	if a.Chain == "" || a.Command == "" {
		return "", errors.New("Error: Chain and command need to be specified")
	}
	return fmt.Sprintf("%s --wait -t %s %s %s %s %s", env.Host.Which(a.program()), a.Table, dashed(a.Command), a.Chain, a.Position, rule), nil
}
