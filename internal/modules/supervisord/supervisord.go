// Package supervisord holds the supervisord.* functions and states, which drive supervisorctl.
package supervisord

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/value"
)

// Module returns the supervisord module.
func Module() module.Module {
	return module.Module{
		Functions: []*module.Function{
			module.Action("supervisord.start", "Start processes.", onProcesses("start")),
			module.Action("supervisord.stop", "Stop processes.", onProcesses("stop")),
			module.Action("supervisord.restart", "Restart processes.", onProcesses("restart")),
			module.Action("supervisord.add", "Activate a group that the configuration has.", onGroup("add")),
			module.Action("supervisord.remove", "Deactivate a group.", onGroup("remove")),
			module.Action("supervisord.reread", "Read the configuration again, and list what differs.", reread),
			module.Action("supervisord.update", "Read the configuration again, and apply it.", update),
			module.Query("supervisord.status", "Describe the state of processes.", status),
			module.Action("supervisord.custom", "Run any command of supervisorctl.", custom),
			module.Query("supervisord.status_bool", "Tell whether a process exists, or is in a given state.", hasStatus),
			module.Query("supervisord.status_raw", "Return supervisorctl's table of processes.", statusText),
		},
		States: []*module.State{
			module.DefineState("supervisord.running", "Keep a process or a group running.", planRunning),
			module.DefineState("supervisord.dead", "Keep a process or a group stopped.", planDead),
			module.DefineState("supervisord.mod_watch", "Restart a process or a group when a watched state changes.", planWatch),
		},
	}
}

// control says how to reach the daemon.
type control struct {
	User    string `arg:"user" doc:"Run supervisorctl as this user."`
	Config  string `arg:"conf_file" doc:"Supervisor's configuration file."`
	Program string `arg:"bin_env" doc:"The path of supervisorctl, or of a virtualenv that has it."`
}

func (c control) command(h *host.Reader, verb, name string) host.Command {
	command := host.Cmd(cmp.Or(c.Program, "supervisorctl"))
	if c.Program != "" && h.IsDir(c.Program) {
		command = host.Cmd(filepath.Join(c.Program, "bin", "supervisorctl"))
	}
	if c.Config != "" {
		command.Args = append(command.Args, "-c", c.Config)
	}
	command.Args = append(command.Args, verb)
	if name != "" {
		command.Args = append(command.Args, name)
	}
	command.User = c.User
	return command
}

// run fails unless every complaint only says that the work was done already. Old versions exit with 0 after an error.
func (c control) run(ctx context.Context, w *host.Writer, verb, name string) (string, error) {
	result, err := w.Run(ctx, c.command(&w.Reader, verb, name))
	said, excused := strings.TrimSpace(result.Stdout), false
	for line := range strings.Lines(said) {
		switch {
		case !strings.Contains(line, "ERROR"):
		case strings.Contains(line, "already started"), strings.Contains(line, "not running"), strings.Contains(line, "already active"):
			excused = true
		default:
			return said, errors.New(said)
		}
	}
	if excused {
		return said, err
	}
	return said, cmp.Or(err, result.Err())
}

// target spells "group:*" as "group:".
func target(name string) string {
	if group, found := strings.CutSuffix(name, ":*"); found {
		return group + ":"
	}
	return name
}

func groupName(name string) string { return strings.TrimSuffix(target(name), ":") }

type processArgs struct {
	Name string `arg:"name" doc:"A process, or a group and a colon. By default, all."`
	control
}

func onProcesses(verb string) func(context.Context, *module.Env, *host.Writer, processArgs) (string, error) {
	return func(ctx context.Context, _ *module.Env, w *host.Writer, a processArgs) (string, error) {
		return a.run(ctx, w, verb, cmp.Or(target(a.Name), "all"))
	}
}

type groupArgs struct {
	Name string `arg:"name,required" doc:"The group or program."`
	control
}

func onGroup(verb string) func(context.Context, *module.Env, *host.Writer, groupArgs) (string, error) {
	return func(ctx context.Context, _ *module.Env, w *host.Writer, a groupArgs) (string, error) {
		return a.run(ctx, w, verb, groupName(a.Name))
	}
}

func reread(ctx context.Context, _ *module.Env, w *host.Writer, c control) (string, error) {
	return c.run(ctx, w, "reread", "")
}

type updateArgs struct {
	control
	Name string `arg:"name" doc:"Update only this group."`
}

func update(ctx context.Context, _ *module.Env, w *host.Writer, a updateArgs) (string, error) {
	return a.run(ctx, w, "update", groupName(a.Name))
}

// someAreStopped is the exit status of a listing that has a process which does not run.
const someAreStopped = 3

func statusText(ctx context.Context, env *module.Env, a processArgs) (string, error) {
	result, err := env.Host.Probe(ctx, a.command(env.Host, "status", a.Name))
	if err == nil && result.Code != someAreStopped {
		err = result.Err()
	}
	return strings.TrimSpace(result.Stdout), err
}

func status(ctx context.Context, env *module.Env, a processArgs) (*value.Dict, error) {
	text, err := statusText(ctx, env, a)
	processes := value.NewDict()
	for _, words := range tool.Rows(text) {
		if len(words) > 1 {
			processes.Set(words[0], value.DictOf("state", words[1], "reason", strings.Join(words[2:], " ")))
		}
	}
	return processes, err
}

type expectedArgs struct {
	Name     string `arg:"name,required" doc:"The process."`
	Expected string `arg:"expected_state" doc:"Such as RUNNING. By default, any."`
	control
}

func hasStatus(ctx context.Context, env *module.Env, a expectedArgs) (bool, error) {
	processes, err := status(ctx, env, processArgs{control: a.control})
	return processes.Has(a.Name) && (a.Expected == "" || processes.Dict(a.Name).Text("state") == a.Expected), err
}

type customArgs struct {
	Command string `arg:"command,required" doc:"The command, with its arguments."`
	control
}

func custom(ctx context.Context, _ *module.Env, w *host.Writer, a customArgs) (string, error) {
	verb, rest, _ := strings.Cut(a.Command, " ") // supervisorctl parts the rest itself.
	return a.run(ctx, w, verb, rest)
}

// members sorts the processes that a name stands for by whether they run.
func (c control) members(ctx context.Context, env *module.Env, name string) (up, down []string, err error) {
	processes, err := status(ctx, env, processArgs{control: c})
	for process := range processes.Named() {
		switch {
		case process != name && (!isGroup(name) || !strings.HasPrefix(process+":", name)):
		case slices.Contains([]string{"RUNNING", "STARTING"}, processes.Dict(process).Text("state")):
			up = append(up, process)
		default:
			down = append(down, process)
		}
	}
	return up, down, err
}

func isGroup(name string) bool { return strings.HasSuffix(name, ":") }
