// Package augeas holds the augeas.* functions and the augeas.change state, which edit configuration files through augtool.
package augeas

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/file/diff"
	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/value"
)

// Module returns the augeas module.
func Module() module.Module {
	return module.Module{
		Available: module.NeedsProgram("augtool"),
		Functions: []*module.Function{
			module.Query("augeas.get", "Return the value at a path.", get),
			module.Query("augeas.match", "Return the paths that match, with their values.", match),
			module.Query("augeas.tree", "Return all that is below a path.", tree),
			module.Action("augeas.execute", "Make a list of changes.", execute),
			module.Action("augeas.setvalue", "Set values, given as pairs of a path and a value.", setValues),
			module.Action("augeas.remove", "Remove what a path matches.", remove),
		},
		States: []*module.State{module.DefineState("augeas.change", "Keep a file as a list of changes makes it.", planChange)},
	}
}

type lensesArg struct {
	LoadPath []string `arg:"load_path" doc:"Further folders of lenses."`
}

type scopeArgs struct {
	Context string `arg:"context" doc:"What the paths begin with, such as /files/etc/hosts."`
	Lens    string `arg:"lens" doc:"With context, the file's lens, such as Hosts.lns."`
}

type pathArg struct {
	Path string `arg:"path,required" doc:"A path, such as /files/etc/hosts/1."`
}

type treeArgs struct {
	pathArg
	lensesArg
}

func tree(ctx context.Context, env *module.Env, a treeArgs) (*value.Dict, error) {
	out, err := (&session{lensesArg: a.lensesArg}).run(ctx, env.Host.Probe, "print "+quote(strings.TrimSuffix(a.Path, "/")))
	return printed(out), err
}

type matchArgs struct {
	pathArg
	Value string `arg:"value" doc:"For match, only those with this value; for get, a label below the path."`
	lensesArg
}

func match(ctx context.Context, env *module.Env, a matchArgs) (*value.Dict, error) {
	below, err := tree(ctx, env, treeArgs{a.pathArg, a.lensesArg})
	matches, last := value.NewDict(), "\n"
	for place, text := range below.Named() {
		if !strings.HasPrefix(place, last+"/") {
			last = place
			if a.Value == "" || a.Value == value.Text(text) {
				matches.Set(place, text)
			}
		}
	}
	return matches, err
}

func get(ctx context.Context, env *module.Env, a matchArgs) (*value.Dict, error) {
	place := strings.TrimSuffix(strings.TrimSuffix(a.Path, "/")+"/"+strings.Trim(a.Value, "/"), "/")
	matches, err := match(ctx, env, matchArgs{pathArg: pathArg{place}, lensesArg: a.lensesArg})
	return value.DictOf(place, append(matches.Values(), value.Str(""))[0]), err
}

type executeArgs struct {
	scopeArgs
	Changes []string `arg:"commands,alias=changes" doc:"The changes: set, setm, mv, ins or rm, each with its arguments."`
	lensesArg
}

func (a executeArgs) session() (*session, error) {
	s := &session{scopeArgs: a.scopeArgs, lensesArg: a.lensesArg}
	for _, change := range a.Changes {
		if err := s.addChange(change); err != nil {
			return nil, err
		}
	}
	return s, nil
}

func execute(ctx context.Context, _ *module.Env, w *host.Writer, a executeArgs) (*value.Dict, error) {
	s, err := a.session()
	if err == nil {
		_, err = s.save(ctx, w)
	}
	return value.DictOf("retval", true), err
}

type valuesArgs struct {
	Pairs  []string `arg:"*args" doc:"Paths, each followed by its value."`
	Prefix string   `arg:"prefix" doc:"What the paths begin with."`
	lensesArg
}

func setValues(ctx context.Context, _ *module.Env, w *host.Writer, a valuesArgs) (*value.Dict, error) {
	if len(a.Pairs)%2 != 0 {
		return nil, errors.New("Uneven number of path/value arguments")
	}
	s := &session{scopeArgs: scopeArgs{Context: a.Prefix}, lensesArg: a.lensesArg}
	for pair := range slices.Chunk(a.Pairs, 2) {
		s.add("set", s.within(pair[0]), pair[1])
	}
	_, err := s.save(ctx, w)
	return value.DictOf("retval", true), err
}

func remove(ctx context.Context, _ *module.Env, w *host.Writer, a treeArgs) (*value.Dict, error) {
	s := &session{lensesArg: a.lensesArg}
	s.add("rm", a.Path)
	out, err := s.save(ctx, w)
	said, _, _ := strings.Cut(out, "\n") // rm : PATH COUNT
	return value.DictOf("retval", true, "count", tool.Number(said[strings.LastIndex(said, " ")+1:])), err
}

type changeArgs struct {
	module.Lenient
	Name string `arg:"name,required" doc:"A label."`
	executeArgs
}

func planChange(ctx context.Context, env *module.Env, a changeArgs) (module.Plan, error) {
	s, err := a.session()
	if err != nil || len(a.Changes) == 0 {
		return module.Plan{}, cmp.Or(err, errors.New("'changes' must be specified as a list"))
	}
	plan := module.Plan{Pending: "Executing commands", Comment: "Changes have been saved"}
	if a.Context != "" {
		plan.Pending += ` in file "` + a.Context + `"`
	}
	files, err := s.rehearse(ctx, env.Host)
	plan.Pending += ":\n" + strings.Join(a.Changes, "\n")
	switch {
	case err != nil:
		return tool.Doubtful(plan.Pending, err), nil // An earlier state may create the file.
	case len(files) == 0:
		return module.Unchanged("No changes made"), nil
	}
	contents := func() (all string) {
		for _, file := range files {
			text, _ := env.Host.ReadText(file) // augtool has read it, or it is new.
			all += text
		}
		return all
	}
	plan.Do(func(ctx context.Context, w *host.Writer, out *module.Outcome) error {
		before := contents()
		_, err := s.run(ctx, w.Run, "save")
		if changed := diff.Text(before, contents()); changed != "" {
			out.Changes.Set("diff", value.Str(changed))
		}
		return err
	})
	return plan, nil
}
