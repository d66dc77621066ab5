package openvswitch

import (
	"testing"

	"github.com/brine-cm/brine/internal/module/moduletest"
)

func TestRefusals(t *testing.T) {
	n := moduletest.New(t, Module())
	n.Program("ovs-vsctl", "")
	n.Expect("openvswitch.port_create_vlan br0, eth0, 5000", "error: between 0 and 4095")
	n.Expect("openvswitch.port_create_gre br0, far, 1, nowhere", "error: not valid ip address")
	n.Expect("openvswitch.bridge_delete '--'", "error: --")
}
