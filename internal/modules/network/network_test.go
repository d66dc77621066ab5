package network

import (
	"testing"

	"github.com/brine-cm/brine/internal/module/moduletest"
)

func TestAddressArithmetic(t *testing.T) {
	n := moduletest.New(t, Module())
	n.Expect("network.calc_net 10.1.2.3, 255.255.240.0", "'10.1.0.0/20'")
	n.Expect("network.ip_in_subnet 10.1.2.3, 10.1.2.1/24", "False")
	n.Expect("network.is_private 203.0.113.9", "True")
	n.Expect("network.is_private web", "error: does not appear to be")
	n.Expect("network.iphexval 10.0.0.255", "'0A0000FF'")
	n.Expect("netaddress.list_cidr_ips 10.0.0.0/31", "['10.0.0.0', '10.0.0.1']")
	n.Expect("netaddress.list_cidr_ips 10.0.0.0/8", "error: limit")
	n.Expect("network.ping -f", "error: not a host name")
}

func TestAnInterfaceIsNoOption(t *testing.T) {
	n := moduletest.New(t, Module())
	n.Program("ethtool", "")
	n.Expect("network.mod_bufsize --help, =: {rx: 1}", "error: begins with a dash")
}
