// Package webutil holds the webutil.* functions and states, for htpasswd files.
package webutil

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/sysfile"
	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/value"
)

// Module returns the webutil module.
func Module() module.Module {
	return module.Module{
		Available: module.NeedsProgram("htpasswd"),
		Functions: []*module.Function{
			module.Action("webutil.useradd", "Add a user to an htpasswd file, or set their password.", addUser),
			module.Action("webutil.userdel", "Remove a user from an htpasswd file.", removeUser),
			module.Query("webutil.verify", "Tell whether a password is a user's.", verify),
		},
		States: []*module.State{
			module.DefineState("webutil.user_exists", "Keep a user in an htpasswd file.", planExists),
			module.DefineState("webutil.user_absent", "Keep a user out of an htpasswd file.", planAbsent),
		},
	}
}

type entry struct {
	File string `arg:"pwfile,required" doc:"The htpasswd file."`
	User string `arg:"user,required" doc:"The user."`
}

func (e entry) exists(h *host.Reader) (bool, error) {
	file, err := sysfile.Read(h, e.File)
	return slices.ContainsFunc(file.Lines, func(line string) bool { return strings.HasPrefix(line, e.User+":") }), err
}

type runAsArg struct {
	RunAs string `arg:"runas" doc:"Run htpasswd as this user."`
}

func (r runAsArg) command(flags string, e entry) host.Command {
	return host.Command{Args: []string{"htpasswd", flags, "--", e.File, e.User}, User: r.RunAs}
}

type passwordArgs struct {
	entry
	Password module.Secret `arg:"password,required" doc:"The password."`
	Options  string        `arg:"opts" doc:"Letters of htpasswd's options, such as B for bcrypt."`
	runAsArg
}

// withPassword hands the password over on standard input, where ps cannot show it.
func (a passwordArgs) withPassword(letters string) (host.Command, error) {
	command := a.command("-i"+letters, a.entry)
	command.Stdin = strings.NewReader(string(a.Password) + "\n")
	return command, sysfile.OneLine("a user's name or password", a.User, string(a.Password))
}

func (a passwordArgs) store(ctx context.Context, w *host.Writer) (host.Result, error) {
	if strings.Contains(a.Options, "n") {
		return host.Result{}, errors.New("the option n prints the hash and stores nothing")
	}
	letters := strings.NewReplacer("b", "", "c", "", "-", "").Replace(a.Options) // c would drop the other users.
	if !w.Exists(a.File) {
		letters = "c" + letters
	}
	command, err := a.withPassword(letters)
	if err != nil {
		return host.Result{}, err
	}
	result, err := w.Run(ctx, command)
	return result, cmp.Or(err, result.Err())
}

func addUser(ctx context.Context, _ *module.Env, w *host.Writer, a passwordArgs) (tool.Report, error) {
	result, err := a.store(ctx, w)
	return tool.ReportOf(result), err
}

// wrongPassword is an exit status of htpasswd.
const wrongPassword = 3

func verify(ctx context.Context, env *module.Env, a passwordArgs) (bool, error) {
	command, err := a.withPassword("v")
	exists, readErr := a.exists(env.Host)
	if err = cmp.Or(err, readErr); err != nil || !exists {
		return false, err
	}
	result, err := env.Host.Probe(ctx, command)
	if result.Code == wrongPassword {
		return false, err
	}
	return tool.Done(cmp.Or(err, result.Err()))
}

type removeArgs struct {
	entry
	runAsArg
	Whole bool `arg:"all_results" doc:"Report as cmd.run_all does."`
}

func (a removeArgs) remove(ctx context.Context, w *host.Writer) (host.Result, error) {
	result, err := w.Run(ctx, a.command("-D", a.entry))
	return result, cmp.Or(err, result.Err())
}

func removeUser(ctx context.Context, _ *module.Env, w *host.Writer, a removeArgs) (value.Value, error) {
	result, err := a.remove(ctx, w)
	if a.Whole {
		return value.Of(tool.ReportOf(result)), err
	}
	return value.Of(tool.Lines(result.Stderr)), err
}

// change is the plan of one run of htpasswd, whose words become the comment.
func change(user, pending string, run func(context.Context, *host.Writer) (host.Result, error)) module.Plan {
	plan := module.Plan{Pending: "User '" + user + "' is set to be " + pending + " htpasswd file"}
	plan.Predict(user, true)
	plan.Do(func(ctx context.Context, w *host.Writer, out *module.Outcome) error {
		result, err := run(ctx, w)
		if err == nil {
			out.Comment = strings.TrimSpace(result.Stderr)
			out.Changes = plan.Changes
		}
		return err
	})
	return plan
}

type existsArgs struct {
	Name     string         `arg:"name,required" doc:"The user."`
	Password *module.Secret `arg:"password" doc:"The password."`
	File     string         `arg:"htpasswd_file,required" doc:"The htpasswd file."`
	Options  string         `arg:"options" doc:"Letters of htpasswd's options, such as B for bcrypt."`
	Force    bool           `arg:"force" doc:"Set the password on every run."`
	runAsArg
	Update bool `arg:"update" doc:"Set the password if it differs."`
}

func planExists(ctx context.Context, env *module.Env, a existsArgs) (module.Plan, error) {
	args := passwordArgs{entry: entry{a.File, a.Name}, Options: a.Options, runAsArg: a.runAsArg}
	right, err := args.exists(env.Host)
	if a.Password != nil {
		args.Password = *a.Password
	} else if err == nil && (!right || a.Force || a.Update) {
		return module.Plan{}, errors.New("webutil.user_exists needs a password to set")
	}
	if right && a.Update && !a.Force {
		right, err = verify(ctx, env, args)
	}
	if err != nil || (right && !a.Force) {
		return module.Unchanged("User already known"), err
	}
	return change(a.Name, "added to", args.store), nil
}

type absentArgs struct {
	Name string `arg:"name,required" doc:"The user."`
	File string `arg:"htpasswd_file,required" doc:"The htpasswd file."`
	runAsArg
}

func planAbsent(_ context.Context, env *module.Env, a absentArgs) (module.Plan, error) {
	args := removeArgs{entry: entry{a.File, a.Name}, runAsArg: a.runAsArg}
	if exists, err := args.exists(env.Host); err != nil || !exists {
		return module.Unchanged("User already not in file"), err
	}
	return change(a.Name, "removed from", args.remove), nil
}
