// Package rsync holds the function and the state that copy trees with rsync.
package rsync

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/value"
)

// Module returns the rsync module.
func Module() module.Module {
	return module.Module{
		Available: module.NeedsProgram("rsync"),
		Functions: []*module.Function{
			module.Action("rsync.rsync", "Copy files with rsync, and report as cmd.run_all does.", copyFiles),
			module.Query("rsync.version", "Return the version of rsync.", version),
			module.Query("rsync.config", "Return the text of the daemon's configuration.", daemonConfig),
		},
		States: []*module.State{module.DefineState("rsync.synchronized", "Keep a folder like its source.", planSynchronized)},
	}
}

func version(ctx context.Context, env *module.Env, _ module.NoArgs) (string, error) {
	out, err := tool.Ask(ctx, env.Host, "rsync", "--version")
	return tool.After(strings.Fields(out), "version"), err
}

type configArgs struct {
	Path string `arg:"conf_path" default:"/etc/rsyncd.conf" doc:"The file."`
}

func daemonConfig(_ context.Context, env *module.Env, a configArgs) (string, error) {
	return env.Host.ReadString(a.Path)
}

type options struct {
	Delete       bool     `arg:"delete" doc:"Delete what the source lacks."`
	Force        bool     `arg:"force" doc:"Let a file replace a folder that is not empty."`
	Update       bool     `arg:"update" doc:"Skip files that are newer at the destination."`
	PasswordFile string   `arg:"passwordfile" doc:"A file with the password for an rsync daemon."`
	Exclude      []string `arg:"exclude" doc:"Patterns to leave out."`
	ExcludeFrom  string   `arg:"excludefrom" doc:"A file of patterns to leave out, in place of exclude."`
}

type copyArgs struct {
	Source      string `arg:"src,required" doc:"What to copy."`
	Destination string `arg:"dst,required" doc:"Where to."`
	options
	DryRun bool     `arg:"dryrun" doc:"Only list what would be copied."`
	Shell  string   `arg:"rsh" doc:"The remote shell."`
	Extra  []string `arg:"additional_opts" doc:"Further options of rsync."`
	_      struct{} `arg:"saltenv,inert"`
}

// withSettings takes what the arguments leave unset from the rsync.* settings.
func (a copyArgs) withSettings(env *module.Env) copyArgs {
	texts := map[string]*string{"src": &a.Source, "dst": &a.Destination, "rsh": &a.Shell, "passwordfile": &a.PasswordFile, "excludefrom": &a.ExcludeFrom}
	for key, text := range texts {
		if setting := env.Option("rsync." + key); *text == "" && value.Truth(setting) {
			*text = value.Text(setting)
		}
	}
	for key, on := range map[string]*bool{"delete": &a.Delete, "force": &a.Force, "update": &a.Update, "dryrun": &a.DryRun} {
		*on = *on || value.Truth(env.Option("rsync."+key))
	}
	if setting := env.Option("rsync.exclude"); len(a.Exclude) == 0 && value.Truth(setting) {
		a.Exclude = value.Strings(setting)
	}
	return a
}

func (a copyArgs) command(env *module.Env) (host.Command, error) {
	a = a.withSettings(env)
	if a.Source == "" || a.Destination == "" {
		return host.Command{}, errors.New("src and dst cannot be empty")
	}
	if strings.HasPrefix(a.Source, "salt://") {
		return host.Command{}, errors.New("Brine does not support a salt:// source for rsync; use file.recurse")
	}
	line := tool.Line{"rsync", "-avz"}
	line.Flag("--delete", a.Delete)
	line.Flag("--force", a.Force)
	line.Flag("--update", a.Update)
	line.Flag("--dry-run", a.DryRun)
	line.Option("--rsh", a.Shell)
	line.Option("--password-file", a.PasswordFile)
	line.Option("--exclude-from", a.ExcludeFrom)
	if a.ExcludeFrom == "" {
		line.Option("--exclude", a.Exclude...)
	}
	return host.Cmd(slices.Concat(line, a.Extra, []string{"--", a.Source, a.Destination})...), nil
}

func copyFiles(ctx context.Context, env *module.Env, w *host.Writer, a copyArgs) (value.Value, error) {
	command, err := a.command(env)
	if err != nil {
		return nil, err
	}
	result, err := w.Run(ctx, command)
	if result.Code != 0 {
		env.Job.SetRetcode(result.Code)
	}
	return value.Of(tool.ReportOf(result)), err
}

type stateArgs struct {
	Name   string `arg:"name,required" doc:"The destination."`
	Source string `arg:"source,required" doc:"What to copy. With a last slash, the folder's contents."`
	options
	Prepare bool     `arg:"prepare" doc:"Create the destination if it is missing."`
	DryRun  bool     `arg:"dryrun" doc:"Only tell whether anything would be copied."`
	Extra   []string `arg:"additional_opts" doc:"Further options of rsync."`
}

// itemMark sets the lines about files apart from the rest of rsync's output.
const itemMark = "item|"

func planSynchronized(_ context.Context, env *module.Env, a stateArgs) (module.Plan, error) {
	missing := !env.Host.Exists(a.Name)
	if missing && !a.Force && !a.Prepare && !env.Foreseen(module.FolderThing, strings.TrimSuffix(a.Name, "/")) {
		return module.Plan{}, fmt.Errorf("Destination directory %s was not found.", a.Name)
	}
	args := copyArgs{Source: a.Source, Destination: a.Name, options: a.options, DryRun: a.DryRun}
	args.Extra = append(slices.Clone(a.Extra), "--out-format="+itemMark+"%i|%n%L")
	command, err := args.command(env)
	if err != nil {
		return module.Plan{}, err
	}
	plan := module.Plan{Preview: func(ctx context.Context, out *module.Outcome) error {
		return predict(ctx, env.Host, command, out)
	}}
	plan.Do(func(ctx context.Context, w *host.Writer, out *module.Outcome) error {
		if slices.Contains(command.Args, "--dry-run") {
			return predict(ctx, &w.Reader, command, out)
		}
		if missing && a.Prepare {
			if err := w.MkdirAll(a.Name, host.Attributes{}); err != nil {
				return err
			}
		}
		result, err := w.Run(ctx, command)
		out.Comment = summary(result.Stdout)
		out.Changes = changes(result.Stdout)
		return cmp.Or(err, result.Err())
	})
	return plan, nil
}

// predict leaves a failure pending, since an earlier state may create the source.
func predict(ctx context.Context, h *host.Reader, command host.Command, out *module.Outcome) error {
	result, err := h.Probe(ctx, host.Cmd(slices.Insert(slices.Clone(command.Args), 1, "--dry-run")...))
	out.Result, out.Comment = module.Pending, summary(result.Stdout)
	if result.Code != 0 {
		out.Comment = strings.TrimSpace(result.Stderr)
	} else if changes(result.Stdout).Len() == 0 {
		out.Result = module.Succeeded
	}
	return err
}

// summary lists the figures of the output's last paragraph.
func summary(output string) string {
	figures := strings.TrimSpace(output)
	figures = strings.TrimSpace(figures[max(0, strings.LastIndex(figures, "\n\n")):])
	return "- " + strings.NewReplacer("  ", "\n- ", "\n", "\n- ").Replace(figures)
}

func changes(output string) *value.Dict {
	var copied, deleted []string
	for _, line := range tool.Lines(output) {
		item, marked := strings.CutPrefix(line, itemMark)
		flags, name, _ := strings.Cut(item, "|")
		flags = strings.TrimSpace(flags)
		switch {
		case !marked, len(flags) <= len(".f"): // -vv lists files that stay as they are.
		case flags == "*deleting":
			deleted = append(deleted, name)
		default:
			copied = append(copied, name)
		}
	}
	if len(copied)+len(deleted) == 0 {
		return value.NewDict()
	}
	listed := func(names []string) string {
		return cmp.Or(strings.Join(slices.Sorted(slices.Values(names)), "\n"), "N/A")
	}
	return value.DictOf("copied", listed(copied), "deleted", listed(deleted))
}
