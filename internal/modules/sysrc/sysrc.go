// Package sysrc holds the sysrc.* functions and states, for FreeBSD's rc.conf.
package sysrc

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/sysfile"
	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/value"
)

// Module returns the sysrc module.
func Module() module.Module {
	return module.Module{
		Available: module.NeedsProgram("sysrc"),
		Functions: []*module.Function{
			module.Query("sysrc.get", "Return rc variables, by file.", get),
			module.Action("sysrc.set", "Set an rc variable.", set),
			module.Action("sysrc.remove", "Remove an rc variable.", remove),
		},
		States: []*module.State{
			module.DefineState("sysrc.managed", "Keep an rc variable at a value.", planManaged),
			module.DefineState("sysrc.absent", "Keep an rc variable unset.", planAbsent),
		},
	}
}

type place struct {
	File string `arg:"file" doc:"The file, in place of rc.conf."`
	Jail string `arg:"jail" doc:"The jail's name or number."`
}

func (p place) command(words ...string) host.Command {
	args := []string{"sysrc", "-v"}
	if p.File != "" {
		args = append(args, "-f", p.File)
	}
	if p.Jail != "" {
		args = append(args, "-j", p.Jail)
	}
	return host.Cmd(append(args, words...)...)
}

// read returns variables by file, or nil for a variable that no file sets.
func (p place) read(ctx context.Context, h *host.Reader, selector string) (*value.Dict, error) {
	result, err := h.Probe(ctx, p.command(selector))
	if err != nil || strings.Contains(result.Stderr+result.Stdout, "sysrc: unknown variable") {
		return nil, err
	}
	files := value.NewDict()
	for _, line := range tool.Lines(result.Stdout) {
		file, rest, _ := strings.Cut(line, ": ")
		if name, text, found := strings.Cut(rest, ":"); found {
			files.Child(file).Set(name, value.Str(strings.TrimPrefix(text, " ")))
		}
	}
	return files, result.Err()
}

// checkName refuses what sysrc would take for an option or an assignment.
func checkName(name string) error {
	if name == "" || strings.Contains(name, "=") {
		return fmt.Errorf("'%s' is not the name of a variable", name)
	}
	return tool.CheckOperands(name)
}

func (p place) variable(ctx context.Context, h *host.Reader, name string) (*value.Dict, error) {
	if err := checkName(name); err != nil {
		return nil, err
	}
	return p.read(ctx, h, name)
}

type getArgs struct {
	Name string `arg:"name" doc:"The variable. By default, all."`
	place
	Defaults bool `arg:"includeDefaults" doc:"List the system's defaults too."`
}

func get(ctx context.Context, env *module.Env, a getArgs) (value.Value, error) {
	if a.Name != "" {
		files, err := a.variable(ctx, env.Host, a.Name)
		return tool.DictOrNone(files), err
	}
	selector := "-a"
	if a.Defaults {
		selector = "-A"
	}
	files, err := a.read(ctx, env.Host, selector)
	return tool.DictOrNone(files), err
}

type setArgs struct {
	module.Lenient
	Name  string      `arg:"name,required" doc:"The variable."`
	Value value.Value `arg:"value,required" doc:"Its value. True and False are written YES and NO."`
	place
}

func (a setArgs) text() string {
	switch a.Value {
	case value.Bool(true):
		return "YES"
	case value.Bool(false):
		return "NO"
	}
	return value.Text(a.Value)
}

func set(ctx context.Context, _ *module.Env, w *host.Writer, a setArgs) (*value.Dict, error) {
	if err := cmp.Or(checkName(a.Name), sysfile.OneLine("an rc variable", a.text())); err != nil {
		return nil, err
	}
	if err := w.Do(ctx, a.command(a.Name+"="+a.text())); err != nil {
		return nil, err
	}
	return a.read(ctx, &w.Reader, a.Name)
}

type removeArgs struct {
	module.Lenient
	Name string `arg:"name,required" doc:"The variable."`
	place
}

func remove(ctx context.Context, _ *module.Env, w *host.Writer, a removeArgs) (string, error) {
	if err := checkName(a.Name); err != nil {
		return "", err
	}
	return a.Name + " removed", w.Do(ctx, a.command("-x", a.Name))
}

func planManaged(ctx context.Context, env *module.Env, a setArgs) (module.Plan, error) {
	old, err := a.variable(ctx, env.Host, a.Name)
	for file := range old.Named() {
		if old.Dict(file).Text(a.Name) == a.text() {
			return module.Unchanged("%s is already set to the desired value.", a.Name), err
		}
	}
	return module.Plan{
		Pending: fmt.Sprintf("The value of %q will be changed!", a.Name),
		Comment: fmt.Sprintf("The value of %q was changed!", a.Name),
		Changes: value.DictOf("old", tool.DictOrNone(old), "new", a.Name+" = "+a.text()+" will be set."),
		Steps: []module.Step{func(ctx context.Context, w *host.Writer, out *module.Outcome) error {
			files, err := set(ctx, env, w, a)
			if err == nil {
				out.Changes = value.DictOf("old", tool.DictOrNone(old), "new", tool.DictOrNone(files))
			}
			return err
		}},
	}, err
}

func planAbsent(ctx context.Context, env *module.Env, a removeArgs) (module.Plan, error) {
	old, err := a.variable(ctx, env.Host, a.Name)
	if err != nil || old == nil || old.Has("/etc/defaults/rc.conf") {
		return module.Unchanged("%q is already absent.", a.Name), err
	}
	plan := tool.OneStep(fmt.Sprintf("%q will be removed!", a.Name), fmt.Sprintf("%q was removed!", a.Name),
		value.DictOf("old", old, "new", a.Name+" removed"), tool.Calls(env, remove, a))
	plan.Changes = value.DictOf("old", old, "new", fmt.Sprintf("%q will be removed.", a.Name))
	return plan, nil
}
