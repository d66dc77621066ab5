// Package openvswitch holds the openvswitch.* functions, and the states for Open vSwitch's bridges and ports.
package openvswitch

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/value"
)

// Module returns the openvswitch module.
func Module() module.Module {
	return module.Module{
		Available: module.NeedsProgram("ovs-vsctl"),
		Functions: []*module.Function{
			module.Query("openvswitch.bridge_list", "List the bridges.", listBridges),
			module.Query("openvswitch.bridge_exists", "Tell whether a bridge exists.", bridgeExists),
			module.Query("openvswitch.bridge_to_parent", "Return a fake bridge's parent, or a real one's own name.", parentOf),
			module.Query("openvswitch.bridge_to_vlan", "Return a fake bridge's VLAN, or 0.", vlanOf),
			module.Query("openvswitch.port_list", "List a bridge's ports.", listPorts),
			module.Query("openvswitch.port_get_tag", "Return a port's VLAN, in a list.", column("port", "tag")),
			module.Query("openvswitch.interface_get_options", "Return an interface's options, in a list.", column("interface", "options")),
			module.Query("openvswitch.interface_get_type", "Return an interface's type, in a list.", column("interface", "type")),
			module.Action("openvswitch.bridge_create", "Create a bridge.", createBridge),
			module.Action("openvswitch.bridge_delete", "Delete a bridge with its ports.", deleteBridge),
			module.Action("openvswitch.port_add", "Add a port to a bridge.", addPort),
			module.Action("openvswitch.port_remove", "Remove a port.", removePort),
			module.Action("openvswitch.port_create_vlan", "Give a port access to a VLAN.", createTunnel("vlan")).
				Ordered("br port id internal"),
			module.Action("openvswitch.port_create_gre", "Make a port a GRE tunnel.", createTunnel("gre")),
			module.Action("openvswitch.port_create_vxlan", "Make a port a VXLAN tunnel.", createTunnel("vxlan")),
		},
		States: []*module.State{
			module.DefineState("openvswitch_bridge.present", "Keep a bridge.", planBridge),
			module.DefineState("openvswitch_bridge.absent", "Keep a bridge away.", planNoBridge),
			module.DefineState("openvswitch_port.present", "Keep a port, a VLAN's port or a tunnel on a bridge.", planPort),
			module.DefineState("openvswitch_port.absent", "Keep a port away.", planNoPort),
		},
	}
}

// command is ovs-vsctl, which would wait for ever for a daemon that does not run.
func command(words ...string) host.Command {
	return host.Cmd(append([]string{"ovs-vsctl", "--timeout=60", "--"}, words...)...)
}

func ask(ctx context.Context, env *module.Env, verb string, operands ...string) (string, error) {
	if err := tool.CheckOperands(operands...); err != nil {
		return "", err
	}
	return tool.Runner(env.Host.Probe).Output(ctx, command(append([]string{verb}, operands...)...))
}

// tell runs a command, once it is sure that none of the names in it is an option.
func tell(ctx context.Context, w *host.Writer, line tool.Line, names ...string) (bool, error) {
	if err := tool.CheckOperands(names...); err != nil {
		return false, err
	}
	return tool.Done(w.Do(ctx, command(line...)))
}

func replaced(name, before, after string) *value.Dict {
	return value.DictOf(name, value.DictOf("old", before, "new", after))
}

type bridgeArg struct {
	Bridge string `arg:"br,required" doc:"The bridge."`
}

func listBridges(ctx context.Context, env *module.Env, _ module.NoArgs) ([]string, error) {
	out, err := ask(ctx, env, "list-br")
	return tool.Lines(out), err
}

func bridgeExists(ctx context.Context, env *module.Env, a bridgeArg) (bool, error) {
	bridges, err := listBridges(ctx, env, module.NoArgs{})
	return slices.Contains(bridges, a.Bridge), err
}

func parentOf(ctx context.Context, env *module.Env, a bridgeArg) (string, error) {
	return ask(ctx, env, "br-to-parent", a.Bridge)
}

func vlanOf(ctx context.Context, env *module.Env, a bridgeArg) (value.Value, error) {
	out, err := ask(ctx, env, "br-to-vlan", a.Bridge)
	return tool.Number(out), err
}

type fakeArgs struct {
	Parent string `arg:"parent" doc:"For a fake bridge, the bridge that it is part of."`
	VLAN   string `arg:"vlan" doc:"For a fake bridge, its VLAN."`
}

type createArgs struct {
	bridgeArg
	MayExist bool `arg:"may_exist" default:"true" doc:"Succeed if it exists."`
	fakeArgs
}

func createBridge(ctx context.Context, _ *module.Env, w *host.Writer, a createArgs) (bool, error) {
	if (a.Parent == "") != (a.VLAN == "") {
		return false, errors.New("parent and vlan must be given together")
	}
	var line tool.Line
	line.Flag("--may-exist", a.MayExist)
	line.Add("add-br", a.Bridge)
	if a.Parent != "" {
		line.Add(a.Parent, a.VLAN)
	}
	return tell(ctx, w, line, a.Bridge, a.Parent, a.VLAN)
}

type deleteArgs struct {
	bridgeArg
	IfExists bool `arg:"if_exists" default:"true" doc:"Succeed if it does not exist."`
}

func deleteBridge(ctx context.Context, _ *module.Env, w *host.Writer, a deleteArgs) (bool, error) {
	var line tool.Line
	line.Flag("--if-exists", a.IfExists)
	return tell(ctx, w, append(line, "del-br", a.Bridge), a.Bridge)
}

type nameArg struct {
	Name string `arg:"name,required" doc:"Its name."`
}

type bridgeArgs struct {
	nameArg
	fakeArgs
}

func planBridge(ctx context.Context, env *module.Env, a bridgeArgs) (module.Plan, error) {
	bridge, subject := bridgeArg{a.Name}, "Bridge "+a.Name
	switch exists, err := bridgeExists(ctx, env, bridge); {
	case err != nil:
		return tool.Doubtful(subject+" created.", err), nil
	case !exists:
		return tool.OneStep(subject+" created.", subject+" created.", replaced(a.Name, subject+" does not exist.", subject+" created"),
			tool.Calls(env, createBridge, createArgs{bridge, true, a.fakeArgs})), nil
	}
	parent, parentErr := parentOf(ctx, env, bridge)
	vlan, vlanErr := vlanOf(ctx, env, bridge)
	err := cmp.Or(parentErr, vlanErr)
	if err == nil && (parent != cmp.Or(a.Parent, a.Name) || value.Text(vlan) != cmp.Or(a.VLAN, "0")) {
		err = errors.New(subject + " already exists, but has a different parent or VLAN ID.")
	}
	return module.Plan{Comment: subject + " already exists."}, err
}

func planNoBridge(ctx context.Context, env *module.Env, a nameArg) (module.Plan, error) {
	bridge, subject := bridgeArg{a.Name}, "Bridge "+a.Name
	if exists, err := bridgeExists(ctx, env, bridge); !exists {
		return module.Plan{Comment: subject + " does not exist."}, err
	}
	return tool.OneStep(subject+" deleted.", subject+" deleted.", replaced(a.Name, subject+" exists.", subject+" deleted."),
		tool.Calls(env, deleteBridge, deleteArgs{bridge, true})), nil
}
