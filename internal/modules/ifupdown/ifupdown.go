// Package ifupdown holds the network.* states and the ip.* functions, for systems that configure
// their network for ifup: in /etc/network on Debian's family, and in ifcfg files on those of Red Hat and SUSE.
package ifupdown

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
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

type interfaceArgs struct {
	Name       string      `arg:"name,required" doc:"The interface."`
	Enabled    bool        `arg:"enabled" default:"true" doc:"Bring it up, now and at boot."`
	Kind       string      `arg:"type" default:"eth" doc:"eth, vlan, bond, slave, bridge; on Debian source; on Red Hat team, teamport, ipip, ib or alias."`
	Hotplug    bool        `arg:"hotplug" doc:"Bring it up when it appears."`
	IPv4       *bool       `arg:"enable_ipv4" doc:"False leaves IPv4 out."`
	IPv6       *bool       `arg:"enable_ipv6" doc:"False leaves IPv6 out."`
	File       string      `arg:"filename" doc:"The file for it, within /etc/network/interfaces.d unless absolute."`
	Source     string      `arg:"source" doc:"For the type source, the files to include."`
	NoIfUpDown bool        `arg:"noifupdown" doc:"Only write its configuration."`
	Settings   *value.Dict `arg:"**kwargs" doc:"Its settings, such as proto, ipaddr, netmask, gateway, dns, and each with ipv6 before it."`
}

func (a *interfaceArgs) file(env *module.Env) (*sysfile.File, error) {
	h := env.Host
	switch err := checkName(a.Name); {
	case err != nil:
		return nil, err
	case isRedHat(env):
		return sysfile.Read(h, scriptsFolder+"/ifcfg-"+a.Name)
	case isSuse(env):
		return sysfile.Read(h, suseFolder+"/ifcfg-"+a.Name)
	case a.File == "":
		return holder(h, a.Name)
	case filepath.IsAbs(a.File):
		return sysfile.Read(h, a.File)
	}
	return sysfile.Read(h, filepath.Join(folder, a.File))
}

// wanted returns the interface's present and wanted lines, and puts the latter into the file.
func (a *interfaceArgs) wanted(env *module.Env, file *sysfile.File) (old, lines, ignored []string, err error) {
	if usesIfcfg(env) {
		write := a.ifcfg
		if isSuse(env) {
			write = a.suseIfcfg
		}
		old = file.Lines
		file.Lines, ignored, err = write()
		return old, file.Lines, ignored, err
	}
	if a.Kind == "source" {
		if a.Source == "" {
			return nil, nil, nil, errors.New("source is a required setting for source interfaces")
		}
		line := "source " + a.Source
		lines = []string{line}
		if slices.Contains(file.Lines, line) {
			return lines, lines, nil, nil
		}
		file.Lines = append(file.Lines, line)
		return nil, lines, nil, sysfile.OneLine("source", line)
	}
	old, rest, at := extract(file.Lines, a.Name)
	lines, ignored, err = a.lines()
	file.Lines = slices.Insert(rest, at, lines...)
	return old, lines, ignored, err
}

func planInterface(_ context.Context, env *module.Env, a interfaceArgs) (module.Plan, error) {
	file, err := a.file(env)
	if err != nil {
		return module.Plan{}, err
	}
	old, lines, ignored, err := a.wanted(env, file)
	if err != nil {
		return module.Plan{}, err
	}
	subject := "Interface " + a.Name
	plan := module.Plan{Comment: subject + " is up to date."}
	if len(ignored) > 0 {
		plan.Warnings = []string{"This interface has no use for: " + strings.Join(ignored, ", ")}
	}
	change := difference(old, lines)
	switch {
	case slices.Equal(meaning(old), meaning(lines)):
		return plan, a.planStatus(env, &plan, false)
	case len(old) == 0:
		plan.Pending = subject + " is set to be added."
		plan.Comment = subject + " added."
		change = "Added network interface."
	default:
		plan.Pending = subject + " is set to be updated:\n" + change
		plan.Comment = subject + " updated."
	}
	plan.Add("interface", change, func(ctx context.Context, w *host.Writer) error {
		helpers := map[string]string{"vlan": "vlan", "bridge": "bridge-utils", "bond": "ifenslave"}
		if usesIfcfg(env) {
			helpers = map[string]string{"team": "teamd"}
		}
		if helper := helpers[a.Kind]; helper != "" {
			if _, err := env.Act(ctx, w, "pkg.install", module.Positional(helper)); err != nil {
				return err
			}
		}
		return file.Save(w)
	})
	return plan, a.planStatus(env, &plan, true)
}

func isUp(name string) (bool, error) {
	devices, err := host.Interfaces()
	return slices.ContainsFunc(devices, func(device host.Interface) bool {
		return device.Up && (device.Name == name || slices.ContainsFunc(device.Addresses, func(a host.Address) bool { return a.Label == name }))
	}), err
}

// planStatus adds the step that brings the interface up, down, or both.
func (a *interfaceArgs) planStatus(env *module.Env, plan *module.Plan, rewritten bool) error {
	up, err := isUp(a.Name)
	if err != nil || a.NoIfUpDown || among("slave teamport source", a.Kind) || (up == a.Enabled && (!up || !rewritten)) {
		return err
	}
	outcome, programs := "is up", []string{"ifup"}
	switch {
	case !a.Enabled:
		outcome, programs = "down", []string{"ifdown"}
	case up:
		outcome, programs = "restart to validate", []string{"ifdown", "ifup"}
	}
	plan.Pending = cmp.Or(plan.Pending, "Interface "+a.Name+" is set to be brought "+strings.TrimPrefix(programs[0], "if")+".")
	plan.Add("status", "Interface "+a.Name+" "+outcome, func(ctx context.Context, w *host.Writer) (err error) {
		for _, program := range programs { // Only the last counts: an ifdown that fails must not leave it down.
			err = w.Do(ctx, switchCommand(env, program, a.Name))
		}
		return err
	})
	return nil
}
