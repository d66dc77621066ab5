package selinux

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/value"
)

// run runs a tool that must succeed, and reports as cmd.run_all does.
func run(ctx context.Context, w *host.Writer, line tool.Line, operand string) (*value.Dict, error) {
	result, err := w.Run(ctx, host.Cmd(append(line, "--", operand)...))
	return value.DictOf("pid", result.PID, "retcode", result.Code, "stdout", strings.TrimSpace(result.Stdout),
		"stderr", strings.TrimSpace(result.Stderr)), cmp.Or(err, result.Err())
}

func parseContext(text string) *value.Dict {
	return tool.Record("sel_user sel_role sel_type sel_level", strings.SplitN(text, ":", 4), tool.Text)
}

type fileTypeArg struct {
	FileType string `arg:"filetype" default:"a" doc:"a for all files, or one of f, d, c, b, s, l and p."`
}

func fileTypeName(_ context.Context, _ *module.Env, a fileTypeArg) (string, error) {
	name := map[string]string{
		"a": "all files", "f": "regular file", "d": "directory", "c": "character device", "b": "block device",
		"s": "socket", "l": "symbolic link", "p": "named pipe",
	}[a.FileType]
	if name == "" {
		return "", fmt.Errorf("Invalid filetype given: %s", a.FileType)
	}
	return name, nil
}

type typeArg struct {
	Type string `arg:"sel_type" doc:"The SELinux type."`
}

type contextArgs struct {
	Pattern string `arg:"name,required" doc:"A regular expression of paths."`
	fileTypeArg
	typeArg
	User  string `arg:"sel_user" doc:"The SELinux user."`
	Level string `arg:"sel_level" doc:"The MLS range."`
}

// find returns the pattern's entry for the file type, or nil, and whether it has the wanted context.
func (a contextArgs) find(ctx context.Context, env *module.Env) (entry *value.Dict, matches bool, err error) {
	fileType, err := fileTypeName(ctx, env, a.fileTypeArg)
	out, listErr := tool.Ask(ctx, env.Host, "semanage", "fcontext", "-l")
	for line := range strings.Lines(out) {
		rest, isPattern := strings.CutPrefix(line, a.Pattern+" ")
		if label, isType := strings.CutPrefix(strings.TrimSpace(rest), fileType); isPattern && isType {
			entry = value.DictOf("filespec", a.Pattern, "filetype", fileType)
			entry.Update(parseContext(strings.TrimSpace(label)))
		}
	}
	has := func(key, want string) bool { return want == "" || entry.Text(key) == want }
	return entry, entry != nil && has("sel_type", a.Type) && has("sel_user", a.User) && has("sel_level", a.Level), cmp.Or(err, listErr)
}

func (a contextArgs) manage(ctx context.Context, w *host.Writer, action string) (*value.Dict, error) {
	line := tool.Line{"semanage", "fcontext", action}
	line.Pair("--ftype", a.FileType)
	line.Pair("--type", a.Type)
	line.Pair("--seuser", a.User)
	line.Pair("--range", a.Level)
	return run(ctx, w, line, a.Pattern)
}

func getContext(ctx context.Context, env *module.Env, a contextArgs) (value.Value, error) {
	entry, matches, err := a.find(ctx, env)
	if !matches {
		entry = nil
	}
	return tool.DictOrNone(entry), err
}

func addContext(ctx context.Context, env *module.Env, w *host.Writer, a contextArgs) (*value.Dict, error) {
	if entry, _, err := a.find(ctx, env); err != nil {
		return nil, err
	} else if entry != nil {
		return a.manage(ctx, w, "--modify")
	}
	return a.manage(ctx, w, "--add")
}

func deleteContext(ctx context.Context, _ *module.Env, w *host.Writer, a contextArgs) (*value.Dict, error) {
	return a.manage(ctx, w, "--delete")
}

func planContext(ctx context.Context, env *module.Env, a contextArgs) (module.Plan, error) {
	if a.Type == "" {
		return module.Plan{}, errNoType
	}
	entry, matches, err := a.find(ctx, env)
	fileType, _ := fileTypeName(ctx, env, a.fileTypeArg)
	if err != nil || matches {
		return module.Unchanged(`SELinux policy for "%s" already present with specified filetype "%s" and sel_type "%s".`, a.Pattern, fileType, a.Type), err
	}
	old := value.NewDict()
	if entry != nil {
		old.Child(a.Pattern).Set("sel_type", entry.Get("sel_type"))
	}
	changes := value.DictOf("old", old, "new", value.DictOf(a.Pattern, value.DictOf("filetype", fileType, "sel_type", a.Type)))
	return tool.OneStep("", "", changes, tool.Calls(env, addContext, a)), nil
}

func planNoContext(ctx context.Context, env *module.Env, a contextArgs) (module.Plan, error) {
	entry, matches, err := a.find(ctx, env)
	if err != nil || !matches {
		return module.Unchanged(`SELinux policy for "%s" already absent with specified filetype "%s" and sel_type "%s".`,
			a.Pattern, a.FileType, cmp.Or(a.Type, "None")), err
	}
	changes := value.DictOf("old", value.DictOf(a.Pattern, entry), "new", value.NewDict())
	return tool.ShownStep("", "", changes, tool.Calls(env, deleteContext, a)), nil
}

type labelArgs struct {
	Path      string `arg:"name,required" doc:"The path."`
	Recursive bool   `arg:"recursive" doc:"Include all that a folder holds."`
}

func (a labelArgs) restorecon(flags string) []string {
	if a.Recursive {
		flags += "R"
	}
	return []string{"restorecon", flags}
}

func pendingLabels(ctx context.Context, env *module.Env, a labelArgs) (string, error) {
	if !env.Host.Exists(a.Path) {
		return "", nil
	}
	return tool.Ask(ctx, env.Host, append(a.restorecon("-nv"), "--", a.Path)...)
}

func applyLabels(ctx context.Context, _ *module.Env, w *host.Writer, a labelArgs) (*value.Dict, error) {
	report, err := run(ctx, w, a.restorecon("-vF"), a.Path)
	changes := report.Child("changes")
	for _, line := range tool.Lines(report.Text("stdout")) {
		// "Relabeled PATH from OLD to NEW", or of old "restorecon reset PATH context OLD->NEW".
		words := strings.Fields(strings.NewReplacer("restorecon reset", "Relabeled", "->", " to ").Replace(line))
		if len(words) < 6 {
			continue
		}
		before := parseContext(words[len(words)-3])
		after := parseContext(words[len(words)-1])
		for key, part := range before.Named() {
			if value.Equal(part, after.Get(key)) {
				before.Delete(key)
				after.Delete(key)
			}
		}
		changes.Set(strings.Join(words[1:len(words)-4], " "), value.DictOf("old", before, "new", after))
	}
	return report, err
}

func planLabels(ctx context.Context, env *module.Env, a labelArgs) (plan module.Plan, err error) {
	if pending, err := pendingLabels(ctx, env, a); err != nil || pending == "" {
		return module.Unchanged(`SElinux policies are already applied for filespec "%s"`, a.Path), err
	}
	plan.Do(func(ctx context.Context, w *host.Writer, out *module.Outcome) error {
		report, err := applyLabels(ctx, env, w, a)
		out.Changes = report.Dict("changes")
		return err
	})
	return plan, nil
}
