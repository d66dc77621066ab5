package openvswitch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/sysfile"
	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/value"
)

func listPorts(ctx context.Context, env *module.Env, a bridgeArg) ([]string, error) {
	out, err := ask(ctx, env, "list-ports", a.Bridge)
	return tool.Lines(out), err
}

type portArg struct {
	Port string `arg:"port,required" doc:"The port."`
}

func column(table, name string) func(context.Context, *module.Env, portArg) ([]string, error) {
	return func(ctx context.Context, env *module.Env, a portArg) ([]string, error) {
		out, err := ask(ctx, env, "get", table, a.Port, name)
		return []string{out}, err
	}
}

type shapeArgs struct {
	ID       int    `arg:"id" doc:"The VLAN, or the tunnel's key."`
	Remote   string `arg:"remote" doc:"The address of the tunnel's other end."`
	ToPort   int    `arg:"dst_port" doc:"A VXLAN tunnel's UDP port."`
	Internal bool   `arg:"internal" doc:"Create an internal interface."`
}

// setting is a column of the port's or its interface's record.
type setting struct{ table, column, text string }

func (a shapeArgs) settings(kind string) (settings []setting, err error) {
	id := strconv.Itoa(a.ID)
	switch kind {
	case "gre", "vxlan":
		if _, err := netip.ParseAddr(a.Remote); err != nil {
			return nil, errors.New("Remote is not valid ip address.")
		}
		settings = []setting{{"interface", "type", kind}, {"interface", "options:remote_ip", a.Remote}, {"interface", "options:key", id}}
		if kind == "vxlan" && a.ToPort > 0 {
			settings = append(settings, setting{"interface", "options:dst_port", strconv.Itoa(a.ToPort)})
		}
		return settings, nil
	case "vlan":
		if a.ID < 0 || a.ID > 4095 {
			return nil, errors.New("VLANs id must be between 0 and 4095.")
		}
		settings = []setting{{"port", "tag", id}}
	case "":
	default:
		return nil, fmt.Errorf("tunnel_type must be vlan, vxlan or gre, not '%s'", kind)
	}
	if a.Internal {
		settings = append(settings, setting{"interface", "type", "internal"})
	}
	return settings, nil
}

// configure adds a port and sets its columns, in one transaction.
func configure(ctx context.Context, w *host.Writer, bridge, port string, mayExist bool, settings []setting) (bool, error) {
	var line tool.Line
	line.Flag("--may-exist", mayExist)
	line.Add("add-port", bridge, port)
	for _, s := range settings {
		line.Add("--", "set", s.table, port, s.column+"="+s.text)
	}
	return tell(ctx, w, line, bridge, port)
}

type addArgs struct {
	bridgeArg
	portArg
	MayExist bool `arg:"may_exist" doc:"Succeed if it exists."`
	Internal bool `arg:"internal" doc:"Create an internal interface."`
}

func addPort(ctx context.Context, _ *module.Env, w *host.Writer, a addArgs) (bool, error) {
	settings, _ := shapeArgs{Internal: a.Internal}.settings("") // A plain port has nothing to refuse.
	return configure(ctx, w, a.Bridge, a.Port, a.MayExist, settings)
}

type tunnelArgs struct {
	bridgeArg
	portArg
	shapeArgs
}

func createTunnel(kind string) func(context.Context, *module.Env, *host.Writer, tunnelArgs) (bool, error) {
	return func(ctx context.Context, _ *module.Env, w *host.Writer, a tunnelArgs) (bool, error) {
		settings, err := a.settings(kind)
		if err != nil {
			return false, err
		}
		return configure(ctx, w, a.Bridge, a.Port, true, settings)
	}
}

type removeArgs struct {
	bridgeArg
	portArg
	IfExists bool `arg:"if_exists" default:"true" doc:"Succeed if it does not exist."`
}

func removePort(ctx context.Context, _ *module.Env, w *host.Writer, a removeArgs) (bool, error) {
	var line tool.Line
	line.Flag("--if-exists", a.IfExists)
	line.Add("del-port")
	line.Operands(a.Bridge)
	return tell(ctx, w, append(line, a.Port), a.Bridge, a.Port)
}

type portArgs struct {
	nameArg
	Bridge string `arg:"bridge,required" doc:"The bridge."`
	Kind   string `arg:"tunnel_type" doc:"vlan, vxlan or gre."`
	shapeArgs
}

// wording is what the state says of a port that exists, of one that it makes, and before and after in its changes.
type wording struct{ exists, created, before, after string }

func (a *portArgs) wording() wording {
	place := " on bridge " + a.Bridge
	switch a.Kind {
	case "":
		return wording{
			"Port " + a.Name + " already exists.", "Port " + a.Name + " created" + place + ".",
			"No port named " + a.Name + " present.", "Created port " + a.Name + place + ".",
		}
	case "vlan":
		port := fmt.Sprintf("%s with access to VLAN %d", a.Name, a.ID)
		created := "Created port " + port + place + "."
		return wording{"Port " + port + " already exists" + place + ".", created, "No port named " + port + " present" + place + " present.", created}
	}
	if a.Kind == "vxlan" && a.ToPort > 0 {
		place += fmt.Sprintf(" (dst_port%d)", a.ToPort)
	}
	tunnel := fmt.Sprintf("%s tunnel interface %s with remote ip %s and key %d", strings.ToUpper(a.Kind), a.Name, a.Remote, a.ID)
	return wording{tunnel + " already exists" + place + ".", "Created " + tunnel + place + ".", "No " + tunnel + place + " present.", "Created " + tunnel + place + "."}
}

func hasSettings(ctx context.Context, env *module.Env, port string, settings []setting) (bool, error) {
	for _, s := range settings {
		out, err := env.Host.Output(ctx, command("--if-exists", "get", s.table, port, s.column))
		if err != nil || sysfile.Unquote(strings.TrimSpace(out)) != s.text {
			return false, err
		}
	}
	return true, nil
}

func planPort(ctx context.Context, env *module.Env, a portArgs) (module.Plan, error) {
	settings, err := a.settings(a.Kind)
	if err != nil {
		return module.Plan{}, err
	}
	says := a.wording()
	ports, err := listPorts(ctx, env, bridgeArg{a.Bridge})
	if err != nil {
		return tool.Doubtful(says.created, err), nil
	}
	changes := replaced(a.Name, says.before, says.after)
	if slices.Contains(ports, a.Name) {
		if settled, err := hasSettings(ctx, env, a.Name, settings); err != nil || settled {
			return module.Plan{Comment: says.exists}, err
		}
		if a.Kind == "" {
			says.created = "Port " + a.Name + " already exists, but interface type has been changed to internal."
			changes = value.DictOf("internal", value.DictOf("old", false, "new", true))
		}
	}
	return tool.OneStep(says.created, says.created, changes, func(ctx context.Context, w *host.Writer) error {
		_, err := configure(ctx, w, a.Bridge, a.Name, true, settings)
		return err
	}), nil
}

type noPortArgs struct {
	nameArg
	Bridge string `arg:"bridge" doc:"Remove it only from this bridge."`
}

func planNoPort(ctx context.Context, env *module.Env, a noPortArgs) (module.Plan, error) {
	bridges, err := listBridges(ctx, env, module.NoArgs{})
	for _, bridge := range bridges {
		if a.Bridge != "" && bridge != a.Bridge {
			continue
		}
		if ports, err := listPorts(ctx, env, bridgeArg{bridge}); err != nil || slices.Contains(ports, a.Name) {
			deleted := "Port " + a.Name + " deleted."
			return tool.OneStep(deleted, deleted, replaced(a.Name, "Port named "+a.Name+" may exist.", "Deleted port "+a.Name+"."),
				tool.Calls(env, removePort, removeArgs{bridgeArg{bridge}, portArg{a.Name}, true})), err
		}
	}
	return module.Unchanged("Port %s does not exist on bridge %s.", a.Name, cmp.Or(a.Bridge, "None")), err
}
