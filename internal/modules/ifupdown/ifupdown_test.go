package ifupdown

import (
	"strings"
	"testing"

	"github.com/brine-cm/brine/internal/module/moduletest"
)

func TestAStanzaInAnotherOrderIsKept(t *testing.T) {
	n := moduletest.New(t, Module())
	n.Fill(n.Grains, "os_family: Debian")
	n.Write("wlan", "iface wlan9 inet dhcp\n\twpa-psk  old\n\tmtu 1400\nauto wlan9\n")
	state := "network.managed name: wlan9, noifupdown: true, filename: " + n.Dir + "/wlan, "
	n.ExpectState(state+"proto: dhcp, mtu: 1400, wpa-psk: old", "True | Interface wlan9 is up to date. | {}")
	n.ExpectState(state+"proto: static, ipaddr: 10.0.0.300", "error: not an IP address")
	n.ExpectState(state+"type: bond, proto: dhcp, slaves: [a, b]", "error: a bond's mode")
	if got := difference([]string{"    wpa-psk old"}, []string{"    wpa-psk new"}); strings.Count(got, "wpa-psk <redacted>") != 2 {
		t.Errorf("the diff shows a key: %s", got)
	}
}

func TestAnInclusionNeedsItsSource(t *testing.T) {
	n := moduletest.New(t, Module())
	n.Fill(n.Grains, "os_family: Debian")
	n.ExpectDryRun("network.managed name: extra, type: source, filename: $DIR/interfaces", "error: source is a required setting")
}
