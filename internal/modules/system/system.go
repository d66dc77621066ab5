// Package system holds the system.* functions: power, the clock and the machine's name.
package system

import (
	"cmp"
	"context"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/sysfile"
	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/value"
)

// Module returns the system module.
func Module() module.Module {
	return module.Module{Functions: []*module.Function{
		module.Action("system.halt", "Halt the machine.", runner("halt")),
		module.Action("system.poweroff", "Switch the machine off.", runner("poweroff")),
		module.Action("system.reboot", "Restart the machine.", reboot),
		module.Action("system.shutdown", "Shut the machine down.", shutDown),
		module.Action("system.init", "Change the run level.", changeRunLevel),
		module.Query("system.get_system_time", "Return the time of day.", clockReader("03:04:05 PM")),
		module.Query("system.get_system_date", "Return the date.", clockReader("Mon 01/02/2006")),
		module.Query("system.get_system_date_time", "Return the date and time.", clockReader("2006-01-02 15:04:05")),
		module.Action("system.set_system_time", "Set the time of day.", setTime),
		module.Action("system.set_system_date", "Set the date.", setDate),
		module.Action("system.set_system_date_time", "Set parts of the date and time.", setDateTime),
		module.Query("system.has_settable_hwclock", "Tell whether the hardware clock can be set.", hasHardwareClock),
		module.Query("system.get_computer_name", "Return the host name.", computerName),
		module.Action("system.set_computer_name", "Change the host name.", setComputerName),
		module.Query("system.get_computer_desc", "Return the machine's pretty name, or False.", description),
		module.Action("system.set_computer_desc", "Set the machine's pretty name.", setDescription),
	}}
}

func runner(program string) func(context.Context, *module.Env, *host.Writer, module.NoArgs) (string, error) {
	return func(ctx context.Context, _ *module.Env, w *host.Writer, _ module.NoArgs) (string, error) {
		return tool.Tell(ctx, w, program)
	}
}

type whenArg struct {
	When string `arg:"at_time" doc:"Minutes to wait, or a time as shutdown takes it. By default, now."`
}

func (a whenArg) shutDown(ctx context.Context, w *host.Writer, flag string) (string, error) {
	if err := tool.CheckOperands(a.When); err != nil {
		return "", err
	}
	if a.When == "0" {
		a.When = ""
	}
	return tool.Tell(ctx, w, "shutdown", flag, cmp.Or(a.When, "now"))
}

func reboot(ctx context.Context, _ *module.Env, w *host.Writer, a whenArg) (string, error) {
	return a.shutDown(ctx, w, "-r")
}

func shutDown(ctx context.Context, env *module.Env, w *host.Writer, a whenArg) (string, error) {
	if env.Grains.Text("kernel") == "FreeBSD" {
		return a.shutDown(ctx, w, "-p")
	}
	return a.shutDown(ctx, w, "-h")
}

type runLevelArg struct {
	Level string `arg:"runlevel,required" doc:"The run level."`
}

func changeRunLevel(ctx context.Context, _ *module.Env, w *host.Writer, a runLevelArg) (string, error) {
	if err := tool.CheckOperands(a.Level); err != nil {
		return "", err
	}
	return tool.Tell(ctx, w, "init", a.Level)
}

func computerName(ctx context.Context, env *module.Env, _ module.NoArgs) (value.Value, error) {
	return env.Query(ctx, "network.get_hostname", module.Args{})
}

type nameArg struct {
	Name string `arg:"hostname,required" doc:"The new name."`
}

func setComputerName(ctx context.Context, env *module.Env, w *host.Writer, a nameArg) (value.Value, error) {
	return env.Act(ctx, w, "network.mod_hostname", module.Positional(a.Name))
}

// hostnamed reads this file again whenever it changes.
const machineInfo, prettyName = "/etc/machine-info", "PRETTY_HOSTNAME"

func description(_ context.Context, env *module.Env, _ module.NoArgs) (any, error) {
	file, err := sysfile.Read(env.Host, machineInfo)
	if text, found := file.Variable(prettyName); found {
		return strings.NewReplacer(`\\`, `\`, `\"`, `"`, `\n`, "\n", `\t`, "\t", `\$`, "$", "\\`", "`").Replace(text), err
	}
	return false, err
}

type descriptionArg struct {
	Text string `arg:"desc,required" doc:"The description."`
}

func setDescription(_ context.Context, env *module.Env, w *host.Writer, a descriptionArg) (bool, error) {
	file, err := sysfile.Read(env.Host, machineInfo)
	if err != nil {
		return false, err
	}
	escaped := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`, "\t", `\t`, "$", `\$`, "`", "\\`").Replace(a.Text)
	file.SetVariable(prettyName, `"`+escaped+`"`)
	return tool.Done(file.Save(w))
}
