// Package alternatives holds the alternatives.* functions and states.
package alternatives

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/sysfile"
	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/value"
)

// Module returns the alternatives module.
func Module() module.Module {
	return module.Module{
		Available: module.NeedsProgram("update-alternatives", "alternatives"),
		Functions: []*module.Function{
			module.Query("alternatives.display", "Return what the tool says of a group of alternatives.", display).ShownBy("txt"),
			module.Query("alternatives.show_link", "Return a group's link, or False.", showLink),
			module.Query("alternatives.show_current", "Return the path that a group uses, or False.", showCurrent),
			module.Query("alternatives.check_exists", "Tell whether a path is among a group's alternatives.", isRegistered),
			module.Query("alternatives.check_installed", "Tell whether a group uses a path.", isCurrent),
			module.Action("alternatives.install", "Add a path to a group.", install).ShownBy("txt"),
			module.Action("alternatives.remove", "Take a path out of a group.", onPath("--remove")).ShownBy("txt"),
			module.Action("alternatives.set", "Have a group use a path.", onPath("--set")),
			module.Action("alternatives.auto", "Have a group use the path of highest priority.", automate),
		},
		States: []*module.State{
			module.DefineState("alternatives.install", "Keep a path among a group's alternatives.", planInstall),
			module.DefineState("alternatives.remove", "Take a path out of a group of alternatives.", planRemove),
			module.DefineState("alternatives.set", "Keep a group of alternatives on a path.", planSet),
			module.DefineState("alternatives.auto", "Keep a group of alternatives on the path of highest priority.", planAuto),
		},
	}
}

func program(env *module.Env) string { return env.Host.Which("update-alternatives", "alternatives") }

type nameArg struct {
	Name string `arg:"name,required" doc:"The group, such as editor."`
}

func (a nameArg) current(env *module.Env) string {
	path, _ := env.Host.Readlink("/etc/alternatives/" + a.Name) // There may be none.
	return path
}

func display(ctx context.Context, env *module.Env, a nameArg) (string, error) {
	result, err := env.Host.Probe(ctx, host.Cmd(program(env), "--display", a.Name))
	return strings.TrimSpace(cmp.Or(result.Stdout, result.Stderr)), err
}

func orFalse(text string) any {
	if text == "" {
		return false
	}
	return text
}

func showLink(_ context.Context, env *module.Env, a nameArg) (any, error) {
	for _, folder := range []string{"/var/lib/dpkg/alternatives/", "/var/lib/alternatives/", "/var/lib/rpm/alternatives/"} {
		if file, err := sysfile.Read(env.Host, folder+a.Name); err != nil {
			return nil, err
		} else if len(file.Lines) > 1 {
			return file.Lines[1], nil
		}
	}
	return false, nil
}

func showCurrent(_ context.Context, env *module.Env, a nameArg) (any, error) {
	return orFalse(a.current(env)), nil
}

type pathArg struct {
	Path string `arg:"path,required" doc:"The alternative, such as /usr/bin/vim."`
}

type pathArgs struct {
	nameArg
	pathArg
}

func isRegistered(ctx context.Context, env *module.Env, a pathArgs) (bool, error) {
	text, err := display(ctx, env, a.nameArg)
	return slices.ContainsFunc(tool.Lines(text), func(line string) bool { return strings.HasPrefix(line, a.Path+" - ") }), err
}

func isCurrent(_ context.Context, env *module.Env, a pathArgs) (bool, error) {
	return a.current(env) == a.Path, nil
}

type installArgs struct {
	nameArg
	Link string `arg:"link,required" doc:"The link that leads to the group's choice, such as /usr/bin/editor."`
	pathArg
	Priority value.Value `arg:"priority,required" doc:"In automatic mode, the highest wins."`
}

func install(ctx context.Context, env *module.Env, w *host.Writer, a installArgs) (string, error) {
	return tool.Tell(ctx, w, program(env), "--install", a.Link, a.Name, a.Path, value.Text(a.Priority))
}

func onPath(option string) func(context.Context, *module.Env, *host.Writer, pathArgs) (string, error) {
	return func(ctx context.Context, env *module.Env, w *host.Writer, a pathArgs) (string, error) {
		return tool.Tell(ctx, w, program(env), option, a.Name, a.Path)
	}
}

func automate(ctx context.Context, env *module.Env, w *host.Writer, a nameArg) (string, error) {
	return tool.Tell(ctx, w, program(env), "--auto", a.Name)
}

func planInstall(ctx context.Context, env *module.Env, a installArgs) (module.Plan, error) {
	if registered, err := isRegistered(ctx, env, pathArgs{a.nameArg, a.pathArg}); err != nil || registered {
		return module.Unchanged("Alternative %s for %s is already registered", a.Path, a.Name), err
	}
	priority := value.Text(a.Priority)
	plan := module.Plan{
		Pending: fmt.Sprintf("Alternative will be set for %s to %s with priority %s", a.Name, a.Path, priority),
		Comment: fmt.Sprintf("Alternative for %s set to path %s with priority %s", a.Name, a.Path, priority),
		Creates: []module.Thing{{Kind: module.FileThing, Name: a.Link}, {Kind: module.FileThing, Name: "/etc/alternatives/" + a.Name}},
	}
	plan.Do(func(ctx context.Context, w *host.Writer, out *module.Outcome) error {
		if _, err := install(ctx, env, w, a); err != nil {
			return fmt.Errorf("Alternative for %s not installed: %w", a.Name, err)
		}
		if a.current(env) != a.Path {
			out.Comment = fmt.Sprintf("Alternative %s for %s registered with priority %s and not set to default", a.Path, a.Name, priority)
		}
		out.Changes = value.DictOf("name", a.Name, "link", a.Link, "path", a.Path, "priority", a.Priority)
		return nil
	})
	return plan, nil
}

func planRemove(ctx context.Context, env *module.Env, a pathArgs) (module.Plan, error) {
	if registered, err := isRegistered(ctx, env, a); err != nil || !registered {
		if current := a.current(env); current != "" {
			return module.Unchanged("Alternative for %s is set to it's default path %s", a.Name, current), err
		}
		return module.Unchanged("Alternative for %s doesn't exist", a.Name), err
	}
	plan := module.Plan{Pending: "Alternative for " + a.Name + " will be removed", Comment: "Alternative for " + a.Name + " removed"}
	plan.Do(func(ctx context.Context, w *host.Writer, out *module.Outcome) error {
		if _, err := onPath("--remove")(ctx, env, w, a); err != nil {
			return err
		}
		out.Changes.Set("path", value.None)
		if a.current(env) != "" {
			out.Comment += ". Falling back to path " + a.current(env)
			out.Changes.Set("path", value.Str(a.current(env)))
		}
		return nil
	})
	return plan, nil
}

func planSet(ctx context.Context, env *module.Env, a pathArgs) (module.Plan, error) {
	if a.current(env) == a.Path {
		return module.Unchanged("Alternative for %s already set to %s", a.Name, a.Path), nil
	}
	if registered, err := isRegistered(ctx, env, a); err != nil || !registered && !env.Foreseen(module.FileThing, "/etc/alternatives/"+a.Name) {
		return module.Plan{}, cmp.Or(err, fmt.Errorf("Alternative %s for %s doesn't exist", a.Path, a.Name))
	}
	return tool.OneStep(fmt.Sprintf("Alternative for %s will be set to path %s", a.Name, a.Path),
		fmt.Sprintf("Alternative for %s set to path %s", a.Name, a.Path), value.DictOf("path", a.Path),
		tool.Runs(program(env), "--set", a.Name, a.Path)), nil
}

func planAuto(ctx context.Context, env *module.Env, a nameArg) (module.Plan, error) {
	text, err := display(ctx, env, a)
	if heading, _, _ := strings.Cut(text, "\n"); err != nil || strings.HasSuffix(heading, " auto mode") || strings.HasSuffix(heading, " is auto.") {
		return module.Unchanged("%s already in auto mode", a.Name), err
	}
	plan := module.Plan{Pending: a.Name + " will be put in auto mode"}
	plan.Do(func(ctx context.Context, w *host.Writer, out *module.Outcome) error {
		said, err := automate(ctx, env, w, a)
		if err == nil {
			out.Changes.Set("result", value.Str(said))
		}
		return err
	})
	return plan, nil
}
