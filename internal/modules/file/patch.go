package file

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/file/manage"
	"github.com/brine-cm/brine/internal/shell"
	"github.com/brine-cm/brine/internal/source"
	"github.com/brine-cm/brine/internal/source/rendered"
	"github.com/brine-cm/brine/internal/value"
)

// commandWords are options for a program: a list, or text that is split as a shell would.
type commandWords []string

// BindValue reads an argument.
func (c *commandWords) BindValue(v value.Value) (err error) {
	if _, isList := value.Sequence(v); isList {
		*c = value.Strings(v)
		return nil
	}
	*c, err = shell.Split(value.Text(v))
	return err
}

func (c *commandWords) has(prefixes ...string) bool {
	return slices.ContainsFunc(*c, func(option string) bool {
		return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(option, prefix) })
	})
}

// commandReturn is a result as cmd.run_all gives it.
func commandReturn(result host.Result) *value.Dict {
	trim := func(text string) string { return strings.TrimRight(text, " \t\r\n") }
	return value.DictOf("pid", result.PID, "retcode", result.Code, "stdout", trim(result.Stdout), "stderr", trim(result.Stderr))
}

type patchArgs struct {
	Original string       `arg:"originalfile,required" doc:"The file or the folder to patch."`
	Patch    string       `arg:"patchfile,required" doc:"The path of the patch."`
	Options  commandWords `arg:"options" doc:"Further options for patch."`
	DryRun   bool         `arg:"dry_run" doc:"Only check whether the patch applies."`
}

func (a patchArgs) command(h *host.Reader, more ...string) host.Command {
	options := slices.Concat(a.Options, more)
	words := append([]string{"patch", "--forward"}, options...)
	if a.DryRun {
		words = append(words, "--dry-run")
	}
	if !options.has("-r", "--reject-file") {
		words = append(words, "--reject-file=-")
	}
	words = append(words, "-i", a.Patch)
	if !h.IsDir(a.Original) {
		return host.Cmd(append(words, "--", a.Original)...)
	}
	if !options.has("-p", "--strip") {
		words = append(words, "--strip=0")
	}
	return host.Cmd(append(words, "-d", a.Original)...)
}

func patch(ctx context.Context, _ *module.Env, w *host.Writer, a patchArgs) (*value.Dict, error) {
	result, err := w.Run(ctx, a.command(&w.Reader))
	return commandReturn(result), err
}

type patchStateArgs struct {
	module.Lenient
	Name   string      `arg:"name,required" doc:"The absolute path of the file or the folder to patch."`
	Source value.Value `arg:"source,required" doc:"The patch: a URL or a path, or a list of which the first that exists is taken."`
	verifyArgs
	Template word `arg:"template" doc:"The engine that renders the patch, such as jinja."`
	templateArgs
	Options    commandWords `arg:"options" doc:"Further options for patch."`
	RejectFile string       `arg:"reject_file" doc:"Where to keep the parts of the patch that do not apply."`
	Strip      *int         `arg:"strip" doc:"How many leading folders to drop from the patch's paths."`
}

// patcher applies one patch, which it holds in memory.
type patcher struct {
	patchArgs
	text string
}

// run has runner, which is Probe or Run, feed the patch to the program.
func (p patcher) run(ctx context.Context, h *host.Reader, runner func(context.Context, host.Command) (host.Result, error), more ...string) (host.Result, error) {
	command := p.command(h, more...)
	command.Stdin = strings.NewReader(p.text)
	return runner(ctx, command)
}

func planPatch(ctx context.Context, env *module.Env, a patchStateArgs) (module.Plan, error) {
	path, err := absolute(ctx, env, a.Name)
	switch {
	case err != nil:
		return module.Plan{}, err
	case !env.Host.Exists(path):
		return manage.Await(env, path, fmt.Errorf("%s does not exist", path))
	case a.Options.has("-N", "--forward", "-r", "--reject-file", "-o", "--output"):
		return module.Plan{}, fmt.Errorf("the options -N, -r and -o are not allowed: %s", strings.Join(a.Options, " "))
	case a.RejectFile != "" && (!filepath.IsAbs(a.RejectFile) || !env.Host.IsDir(filepath.Dir(a.RejectFile))):
		return module.Plan{}, fmt.Errorf("reject_file %s must be an absolute path in a folder that exists", a.RejectFile)
	}
	p := patcher{patchArgs: patchArgs{Original: path, Patch: "-", Options: a.Options}}
	if a.Strip != nil && !a.Options.has("-p", "--strip") {
		p.Options = append(slices.Clone(a.Options), "-p"+strconv.Itoa(*a.Strip))
	}
	if p.text, err = a.text(ctx, env, path); err != nil {
		return module.Plan{}, err
	}
	trial, err := p.run(ctx, env.Host, env.Host.Probe, "--dry-run")
	if err != nil {
		return module.Plan{}, err
	}
	if trial.Code != 0 {
		return p.planMisfit(ctx, env.Host, trial, a.RejectFile)
	}
	plan := module.Plan{Comment: "Patch successfully applied", Pending: "The patch would be applied", Changes: commandReturn(trial)}
	plan.Do(func(ctx context.Context, w *host.Writer, out *module.Outcome) error {
		result, err := p.run(ctx, &w.Reader, w.Run)
		out.Changes.Update(commandReturn(result))
		return cmp.Or(err, result.Err())
	})
	return plan, nil
}

func (a patchStateArgs) text(ctx context.Context, env *module.Env, path string) (string, error) {
	file, err := source.Find(ctx, env, a.Source, env.Saltenv(), a.options(""))
	if err != nil {
		return "", err
	}
	local, err := file.Fetch(ctx)
	if err != nil {
		return "", err
	}
	patch, err := rendered.Source(ctx, env, string(a.Template), file.Location, local, a.over(value.DictOf("name", path)))
	return patch.Text, err
}

// planMisfit is for a patch that does not apply, which is as it should be if it applies in reverse.
func (p patcher) planMisfit(ctx context.Context, h *host.Reader, trial host.Result, rejectFile string) (module.Plan, error) {
	reverse, err := p.run(ctx, h, h.Probe, "--dry-run", "-R", "-f")
	if err != nil || reverse.Code == 0 {
		return module.Unchanged("Patch was already applied"), err
	}
	misfit := fmt.Errorf("Patch would not apply cleanly, no changes made:\n%s", strings.TrimSpace(trial.Stdout+trial.Stderr))
	if rejectFile == "" {
		return module.Plan{}, misfit
	}
	return module.Plan{
		Preview: func(context.Context, *module.Outcome) error { return misfit },
		Steps: []module.Step{func(ctx context.Context, w *host.Writer, _ *module.Outcome) error {
			scratch, remove, err := w.TempDir()
			if err != nil {
				return err
			}
			defer remove()
			_, err = p.run(ctx, h, w.Run, "-r", rejectFile, "-o", filepath.Join(scratch, "patched"))
			return cmp.Or(err, misfit)
		}},
	}, nil
}
