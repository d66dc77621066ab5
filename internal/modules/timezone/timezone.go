// Package timezone holds the timezone.* functions and state.
package timezone

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/sysfile"
	"github.com/brine-cm/brine/internal/modules/tool"
)

// Module returns the timezone module.
func Module() module.Module {
	return module.Module{
		Functions: []*module.Function{
			module.Query("timezone.get_zone", "Return the system's time zone.", getZone),
			module.Query("timezone.get_zonecode", "Return the zone's abbreviation, such as CET.", date("+%Z")),
			module.Query("timezone.get_offset", "Return the zone's offset, such as +0100.", date("+%z")),
			module.Query("timezone.zone_compare", "Tell whether the system keeps a zone's time.", isInZone),
			module.Action("timezone.set_zone", "Set the system's time zone.", setZone),
			module.Query("timezone.get_hwclock", "Tell whether the hardware clock keeps UTC or localtime.", getClock),
			module.Action("timezone.set_hwclock", "Have the hardware clock keep UTC or localtime.", setClock),
		},
		States: []*module.State{module.DefineState("timezone.system", "Keep the system in a time zone.", planSystem)},
	}
}

const (
	zoneFolder = "/usr/share/zoneinfo/"
	localTime  = "/etc/localtime"
	adjustment = "/etc/adjtime"

	universal, local = "UTC", "localtime"
)

func hasTimedated(h *host.Reader) bool {
	return tool.RunsSystemd(h) && h.Which("timedatectl") != ""
}

func date(format string) func(context.Context, *module.Env, module.NoArgs) (string, error) {
	return func(ctx context.Context, env *module.Env, _ module.NoArgs) (string, error) {
		return tool.Ask(ctx, env.Host, "date", format)
	}
}

func getZone(_ context.Context, env *module.Env, _ module.NoArgs) (string, error) {
	target, _ := env.Host.Readlink(localTime)
	if _, zone, linked := strings.Cut(target, "zoneinfo/"); linked {
		return zone, nil
	}
	if !env.Host.Exists(localTime) {
		return universal, nil
	}
	for _, path := range []string{"/etc/timezone", "/var/db/zoneinfo"} {
		if text, _ := env.Host.ReadText(path); text != "" {
			return strings.TrimSpace(text), nil
		}
	}
	clock, err := sysfile.Read(env.Host, "/etc/sysconfig/clock")
	for _, name := range []string{"ZONE", "TIMEZONE"} {
		if zone, found := clock.Variable(name); found {
			return zone, nil
		}
	}
	return "", errors.Join(errors.New("Unable to determine timezone: "+localTime+" is no link"), err)
}

type zoneArg struct {
	Zone string `arg:"timezone,required" doc:"The zone, such as Europe/Oslo."`
}

func (a zoneArg) rules(h *host.Reader) ([]byte, error) {
	data, err := h.ReadFile(zoneFolder + a.Zone)
	if err != nil || !filepath.IsLocal(a.Zone) {
		return nil, fmt.Errorf(`Can't find a local timezone "%s"`, a.Zone)
	}
	return data, nil
}

func isInZone(_ context.Context, env *module.Env, a zoneArg) (bool, error) {
	want, err := a.rules(env.Host)
	have, _ := env.Host.ReadFile(localTime) // If it is missing, it needs to be set.
	return err == nil && bytes.Equal(want, have), err
}

func setZone(ctx context.Context, env *module.Env, w *host.Writer, a zoneArg) (bool, error) {
	_, err := a.rules(env.Host)
	switch {
	case err != nil:
	case hasTimedated(env.Host):
		err = w.Do(ctx, host.Cmd("timedatectl", "set-timezone", a.Zone))
	case env.Grains.Text("kernel") == "Darwin":
		err = w.Do(ctx, host.Cmd("systemsetup", "-settimezone", a.Zone))
	default:
		err = w.Substitute(localTime, func(spare string) error { return w.Symlink(zoneFolder+a.Zone, spare) })
	}
	if err != nil {
		return false, err
	}
	for _, path := range []string{"/etc/timezone", "/var/db/zoneinfo"} {
		if w.IsFile(path) {
			err = errors.Join(err, w.WriteText(path, a.Zone+"\n", host.Attributes{}))
		}
	}
	return tool.Done(errors.Join(err, updateVariables(w, "/etc/sysconfig/clock", `"`+a.Zone+`"`, "ZONE", "TIMEZONE")))
}

// updateVariables sets those of the variables that the file has.
func updateVariables(w *host.Writer, path, text string, names ...string) error {
	file, err := sysfile.Read(&w.Reader, path)
	if err != nil {
		return err
	}
	for _, name := range names {
		if _, found := file.Variable(name); found {
			file.SetVariable(name, text)
		}
	}
	return file.Save(w)
}

func getClock(_ context.Context, env *module.Env, _ module.NoArgs) (string, error) {
	text, err := env.Host.ReadText(adjustment)
	if slices.Contains(strings.Fields(text), "LOCAL") {
		return local, err
	}
	return universal, err
}

type clockArg struct {
	Clock string `arg:"clock,required" doc:"UTC or localtime."`
}

func setClock(ctx context.Context, env *module.Env, w *host.Writer, a clockArg) (bool, error) {
	mode := map[string]string{universal: "UTC", local: "LOCAL"}[a.Clock]
	if mode == "" {
		return false, errors.New("Only 'UTC' and 'localtime' are allowed")
	}
	if hasTimedated(env.Host) {
		return tool.Done(w.Do(ctx, host.Cmd("timedatectl", "set-local-rtc", fmt.Sprint(a.Clock == local))))
	}
	file, err := sysfile.Read(env.Host, adjustment)
	if err != nil {
		return false, err
	}
	if len(file.Lines) < 2 {
		file.Lines = []string{"0.0 0 0.0", "0"}
	}
	file.Lines = append(file.Lines[:2], mode)
	return tool.Done(file.Save(w))
}

type systemArgs struct {
	Name string `arg:"name,required" doc:"The zone, such as Europe/Oslo."`
	UTC  bool   `arg:"utc" default:"true" doc:"Keep the hardware clock in UTC. If false, the clock is left alone."`
}

func planSystem(ctx context.Context, env *module.Env, a systemArgs) (module.Plan, error) {
	inZone, err := isInZone(ctx, env, zoneArg{a.Name})
	if err != nil && !env.Foreseen(module.PackageThing, "tzdata") {
		return module.Plan{}, fmt.Errorf("Unable to compare desired timezone '%s' to system timezone: %w", a.Name, err)
	}
	clock, err := getClock(ctx, env, module.NoArgs{})
	var plan module.Plan
	var pending, done []string
	if !inZone {
		pending = append(pending, "Timezone "+a.Name+" needs to be set")
		done = append(done, "Set timezone "+a.Name)
		tool.AddStep(&plan, "timezone", a.Name, tool.Calls(env, setZone, zoneArg{a.Name}))
	}
	if a.UTC && clock != universal {
		pending = append(pending, "UTC needs to be set to True")
		done = append(done, "Set UTC to True")
		tool.AddStep(&plan, "utc", true, tool.Calls(env, setClock, clockArg{universal}))
	}
	if len(done) == 0 {
		done = []string{"Timezone " + a.Name + " already set"}
		if a.UTC {
			done = append(done, "UTC already set to "+a.Name)
		}
	}
	plan.Pending = strings.Join(pending, ", ")
	plan.Comment = strings.Join(done, ", ")
	return plan, err
}
