// Package ifupdown holds the network.* states and the ip.* functions, for systems that configure
// their network for ifup: in /etc/network on Debian's family, and in ifcfg files on those of Red Hat and SUSE.
package ifupdown

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/file/diff"
	"github.com/brine-cm/brine/internal/modules/sysfile"
	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/value"
)

const (
	mainFile = "/etc/network/interfaces"
	folder   = mainFile + ".d"
)

// Module returns the module.
func Module() module.Module {
	return module.Module{
		Available: func(env *module.Env) error {
			if env.Grains.Text("os_family") != "Debian" && !usesIfcfg(env) {
				return errors.New("Brine configures the network only on the families of Debian, Red Hat and SUSE")
			}
			return nil
		},
		Functions: []*module.Function{
			module.Query("ip.get_interface", "Return the lines that configure an interface.", getInterface),
			module.Query("ip.get_routes", "Return the lines of an interface's scripts for routes.", getRoutes),
			module.Query("ip.get_network_settings", "Return the machine's network settings, as lines.", getSettings),
			module.Action("ip.up", "Bring an interface up.", switcher("ifup")),
			module.Action("ip.down", "Take an interface down.", switcher("ifdown")),
			module.Action("ip.apply_network_settings", "Restart the network.", apply),
		},
		States: []*module.State{
			module.DefineState("network.managed", "Keep an interface configured, and up or down.", planInterface),
			module.DefineState("network.routes", "Keep an interface's routes.", planRoutes),
			module.DefineState("network.system", "Keep the machine's name, its search domains, and whether its network starts.", planSystem),
		},
	}
}

func withEndings(lines []string) []string {
	ended := make([]string, len(lines))
	for i, line := range lines {
		ended[i] = line + "\n"
	}
	return ended
}

// difference is a diff without wireless keys.
func difference(before, after []string) string {
	lines := tool.Lines(diff.Text(strings.Join(withEndings(before), ""), strings.Join(withEndings(after), "")))
	for i, line := range lines {
		if start, _, found := strings.Cut(line, "wpa-psk "); found {
			lines[i] = start + "wpa-psk " + module.Secret("").String()
		}
	}
	return strings.Join(lines, "\n")
}

type nameArg struct {
	Name string `arg:"iface,required" doc:"The interface."`
}

// holder returns the file that has an interface's stanza, or else the main one.
func holder(h *host.Reader, name string) (*sysfile.File, error) {
	for _, path := range append([]string{mainFile}, h.Glob(folder+"/*")...) {
		if !h.IsFile(path) {
			continue
		}
		file, err := sysfile.Read(h, path)
		if err != nil || slices.ContainsFunc(file.Lines, func(line string) bool { return tool.After(sysfile.Words(line), "iface") == name }) {
			return file, err
		}
	}
	return sysfile.Read(h, mainFile)
}

func getInterface(_ context.Context, env *module.Env, a nameArg) ([]string, error) {
	file, err := (&interfaceArgs{Name: a.Name}).file(env)
	if err != nil {
		return nil, err
	}
	if usesIfcfg(env) {
		return file.Lines, nil
	}
	own, _, _ := extract(file.Lines, a.Name)
	return withEndings(own), nil
}

type switchArgs struct {
	nameArg
	Kind string `arg:"iface_type" doc:"Its type. A slave is left to its bond."`
}

// switchCommand overrides ifupdown's record of what is up, which another tool may have outdated.
func switchCommand(env *module.Env, program, name string) host.Command {
	if usesIfcfg(env) {
		return host.Cmd(program, name)
	}
	return host.Cmd(program, "--force", name)
}

func switcher(program string) func(context.Context, *module.Env, *host.Writer, switchArgs) (value.Value, error) {
	return func(ctx context.Context, env *module.Env, w *host.Writer, a switchArgs) (value.Value, error) {
		if err := checkName(a.Name); err != nil || among("slave teamport source", a.Kind) {
			return value.None, err
		}
		said, err := tool.Tell(ctx, w, switchCommand(env, program, a.Name).Args...)
		return value.Str(said), err
	}
}
