// Package aliases holds the aliases.* functions and the alias states, for mail aliases.
package aliases

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/sysfile"
	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/value"
)

// Module returns the aliases module.
func Module() module.Module {
	return module.Module{
		Functions: []*module.Function{
			module.Query("aliases.list_aliases", "Map each mail alias to its target.", list).ShownBy("yaml"),
			module.Query("aliases.get_target", "Return an alias's target, or nothing.", getTarget).ShownBy("txt"),
			module.Query("aliases.has_target", "Tell whether an alias has a target.", hasTarget).ShownBy("txt"),
			module.Action("aliases.set_target", "Set an alias's target.", setTarget).ShownBy("txt"),
			module.Action("aliases.rm_alias", "Remove an alias.", remove).ShownBy("txt"),
		},
		States: []*module.State{
			module.DefineState("alias.present", "Keep a mail alias.", planPresent),
			module.DefineState("alias.absent", "Remove a mail alias.", planAbsent),
		},
	}
}

// alias is an entry, which goes on over the indented lines that follow it.
type alias struct {
	name, target, comment string
	from, to              int // its lines
}

type table struct{ *sysfile.File }

func read(env *module.Env) (table, error) {
	file, err := sysfile.Read(env.Host, cmp.Or(value.Text(env.Option("aliases.file")), "/etc/aliases"))
	return table{file}, err
}

func (t table) aliases() (all []alias) {
	for i, line := range t.Lines {
		text := line
		if at := strings.Index(strings.ReplaceAll(" "+line, "\t", " "), " #"); at >= 0 {
			text = line[:at]
		}
		text = strings.TrimRight(text, " \t\r")
		name, target, defines := strings.Cut(text, ":")
		if last := len(all) - 1; text != "" && last >= 0 && (text[0] == ' ' || text[0] == '\t') {
			all[last].target = strings.TrimSpace(all[last].target + " " + strings.TrimSpace(text))
			all[last].to = i + 1
		} else if defines {
			all = append(all, alias{strings.TrimSpace(name), strings.TrimSpace(target), line[len(text):], i, i + 1})
		}
	}
	return all
}

func (t table) target(name string) (target string) {
	for _, a := range t.aliases() {
		if a.name == name {
			target = a.target
		}
	}
	return target
}

// remove returns the first entry that it removed, or one at the end of the file.
func (t table) remove(name string) alias {
	first := alias{from: len(t.Lines)}
	for _, a := range slices.Backward(t.aliases()) {
		if a.name == name {
			t.Lines, first = slices.Delete(t.Lines, a.from, a.to), a
		}
	}
	return first
}

func (t table) set(name, target string) error {
	if name == "" || target == "" {
		return errors.New("neither an alias nor its target can be an empty string")
	}
	if err := sysfile.OneLine("an alias", name, target); err != nil {
		return err
	}
	if t.target(name) != target {
		old := t.remove(name)
		t.Lines = slices.Insert(t.Lines, old.from, name+": "+target+old.comment)
	}
	if t.target(name) != target {
		return fmt.Errorf("the alias '%s' cannot be written: a name cannot hold a colon, and no word may begin with '#'", name)
	}
	return nil
}

// save also rebuilds the mail server's database. If that fails the file is put back, so that the next run tries again.
func (t table) save(ctx context.Context, w *host.Writer) error {
	before, err := w.ReadText(t.Path)
	if err != nil || !t.Changed() {
		return err
	}
	if err := t.Save(w); err != nil || w.Which("newaliases") == "" {
		return err
	}
	if err := w.Do(ctx, host.Cmd("newaliases")); err != nil {
		return errors.Join(err, w.WriteText(t.Path, before, host.Attributes{}))
	}
	return nil
}

func list(_ context.Context, env *module.Env, _ module.NoArgs) (*value.Dict, error) {
	t, err := read(env)
	targets := value.NewDict()
	for _, a := range t.aliases() {
		targets.Set(a.name, value.Str(a.target))
	}
	return targets, err
}

type nameArg struct {
	Name string `arg:"name,required,alias=alias" doc:"The alias."`
}

type targetArgs struct {
	nameArg
	Targets []string `arg:"target,required" doc:"Where its mail goes, or a list of places."`
}

func (a targetArgs) target() string { return strings.TrimSpace(strings.Join(a.Targets, ", ")) }

func getTarget(_ context.Context, env *module.Env, a nameArg) (string, error) {
	t, err := read(env)
	return t.target(a.Name), err
}

func hasTarget(_ context.Context, env *module.Env, a targetArgs) (bool, error) {
	t, err := read(env)
	return a.target() != "" && t.target(a.Name) == a.target(), err
}

func setTarget(ctx context.Context, env *module.Env, w *host.Writer, a targetArgs) (bool, error) {
	t, err := read(env)
	if err = cmp.Or(err, t.set(a.Name, a.target())); err != nil {
		return false, err
	}
	return tool.Done(t.save(ctx, w))
}

func remove(ctx context.Context, env *module.Env, w *host.Writer, a nameArg) (bool, error) {
	t, err := read(env)
	if err != nil {
		return false, err
	}
	t.remove(a.Name)
	return tool.Done(t.save(ctx, w))
}

func planPresent(_ context.Context, env *module.Env, a targetArgs) (module.Plan, error) {
	t, err := read(env)
	if err = cmp.Or(err, t.set(a.Name, a.target())); err != nil || !t.Changed() {
		return module.Unchanged("Alias %s already present", a.Name), err
	}
	shown := a.target()
	if len(a.Targets) > 1 {
		shown = value.Repr(value.Of(a.Targets))
	}
	return tool.OneStep(fmt.Sprintf("Alias %s -> %s is set to be added", a.Name, shown),
		fmt.Sprintf("Set email alias %s -> %s", a.Name, shown), value.DictOf("alias", a.Name), t.save), nil
}

func planAbsent(_ context.Context, env *module.Env, a nameArg) (module.Plan, error) {
	t, err := read(env)
	t.remove(a.Name)
	if err != nil || !t.Changed() {
		return module.Unchanged("Alias %s already absent", a.Name), err
	}
	return tool.OneStep("Alias "+a.Name+" is set to be removed", "Removed alias "+a.Name, value.DictOf("alias", a.Name), t.save), nil
}
