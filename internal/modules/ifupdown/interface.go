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
	"github.com/brine-cm/brine/internal/modules/sysfile"
	"github.com/brine-cm/brine/internal/value"
)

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
