package file

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/file/manage"
	"github.com/brine-cm/brine/internal/source"
	"github.com/brine-cm/brine/internal/value"
)

type recurseArgs struct {
	Name string `arg:"name,required" doc:"The folder's absolute path."`
	selection
	_     struct{} `arg:"keep_source,inert"`
	Clean bool     `arg:"clean" doc:"Remove all that neither the source nor a required file state has."`
	ownerArgs
	DirMode       optionalMode `arg:"dir_mode" doc:"The mode of folders."`
	FileMode      optionalMode `arg:"file_mode" doc:"The mode of files, or keep for those of the source."`
	SymMode       optionalMode `arg:"sym_mode" doc:"The mode of the folders that are created to hold links."`
	Template      word         `arg:"template" doc:"The engine that renders every file, such as jinja."`
	Replace       bool         `arg:"replace" default:"true" doc:"Correct the content of files that exist."`
	ForceSymlinks bool         `arg:"force_symlinks" doc:"Remove a file or a folder that is in a link's way."`
	_             struct{}     `arg:"makedirs,inert"`
	templateArgs
	writeArgs
	WindowsArgs
	Extra *value.Dict `arg:"**kwargs" doc:"Further variables for the templates."`
}

// part is the plan of one path of a tree, or why it has none.
type part struct {
	path string
	plan module.Plan
	err  error
}

// recursePlanner holds what was learnt about one tree.
type recursePlanner struct {
	recurseArgs
	env     *module.Env
	root    string
	tree    tree
	folders manage.Access
	parts   []part // Only those with work to do.
	litter  litter
}

func planRecurse(ctx context.Context, env *module.Env, a recurseArgs) (module.Plan, error) {
	root, err := absolute(ctx, env, a.Name)
	switch {
	case err != nil:
		return module.Plan{}, err
	case a.Extra.Has("mode"):
		return module.Plan{}, errors.New("'mode' is not allowed in 'file.recurse'. Please use 'file_mode' and 'dir_mode'")
	case env.Host.Exists(root) && !env.Host.IsDir(root):
		return module.Plan{}, fmt.Errorf("The path %s exists and is not a directory", root)
	}
	p := &recursePlanner{recurseArgs: a, env: env, root: root, folders: a.with(a.DirMode.mode).Resolve(ctx, env.Host)}
	if err := p.inspect(ctx); err != nil {
		return module.Plan{}, err
	}
	plan := module.Unchanged("The directory %s is in the correct state", root)
	if a.Template == "" {
		plan.Warnings = unusedArguments[recurseArgs]("file.recurse", a.Extra, false, "")
	}
	if len(p.parts)+len(p.litter.all) > 0 {
		plan.Comment = "Recursively updated " + root
		plan.Steps = []module.Step{p.apply}
		plan.Preview = p.preview
		for _, part := range p.parts {
			plan.Creates = append(plan.Creates, part.plan.Creates...)
		}
	}
	return plan, nil
}

func (p *recursePlanner) inspect(ctx context.Context) error {
	t, err := listTree(ctx, p.env, p.root, p.env.Saltenv(), p.selection)
	if err != nil {
		return err
	}
	p.tree = t
	if len(t.files)+len(t.links)+len(t.folders) == 0 && !p.env.Host.Exists(p.root) {
		t.folders[filepath.Clean(p.root)] = true
	}
	add := func(target string, plan module.Plan, err error) {
		if err != nil || len(plan.Steps) > 0 {
			p.parts = append(p.parts, part{target, plan, err})
		}
	}
	for _, target := range slices.Sorted(maps.Keys(t.folders)) {
		plan, err := p.planFolder(ctx, target)
		add(target, plan, err)
	}
	for _, target := range slices.Sorted(maps.Keys(t.links)) {
		plan, err := planSymlink(ctx, p.env, symlinkArgs{
			Name: target, Target: t.links[target], MakeDirs: true, Force: p.ForceSymlinks, ownerArgs: p.ownerArgs, Mode: p.SymMode,
		})
		add(target, plan, err)
	}
	p.planFiles(ctx)
	if p.Clean {
		p.litter, err = findLitter(ctx, p.env, p.root, t.targets(), p.Exclude)
		p.litter.all = slices.DeleteFunc(p.litter.all, t.displaces)
		p.litter.topmost = slices.DeleteFunc(p.litter.topmost, t.displaces)
	}
	return err
}

func (p *recursePlanner) planFolder(ctx context.Context, target string) (module.Plan, error) {
	folder := &directoryPlanner{env: p.env, path: target, access: p.folders}
	folder.MakeDirs, folder.AllowSymlink = true, true
	folder.Force = p.Clean && !p.env.Host.IsDir(target)
	err := folder.inspect(ctx)
	return folder.plan, err
}

// planFiles compares plain files side by side. Templates go in order, since they may share and change data.
func (p *recursePlanner) planFiles(ctx context.Context) {
	files := p.tree.files
	workers := workersFor(len(files))
	if p.Template != "" {
		workers = 1
	}
	unsettled := make([]*part, len(files))
	sideBySide(workers, len(files), func(i int) {
		if plan, err := p.planFile(ctx, files[i].target, files[i].served); err != nil || len(plan.Steps) > 0 {
			unsettled[i] = &part{files[i].target, plan, err}
		}
	})
	for _, part := range unsettled {
		if part != nil {
			p.parts = append(p.parts, *part)
		}
	}
}

// managedFile returns one file of the tree, with its content and mode worked out.
func (a recurseArgs) managedFile(ctx context.Context, env *module.Env, target string, location source.Location) (*managedFile, error) {
	from, err := source.Open(ctx, env, location, source.Options{})
	if err != nil {
		return nil, err
	}
	m := &managedFile{env: env, path: target, source: from, managedArgs: managedArgs{
		ownerArgs: a.ownerArgs, Mode: a.FileMode, Template: a.Template, templateArgs: a.templateArgs, Extra: a.Extra,
	}}
	return m, m.fromSource(ctx)
}

// wanted returns the content and the mode of one file. Either is nil where it is to be left alone.
func (p *recursePlanner) wanted(ctx context.Context, target, served string) (*manage.Content, *host.Mode, error) {
	if !p.Replace && p.env.Host.Exists(target) {
		return nil, p.FileMode.mode, nil
	}
	// Of a plain file the listing has told enough.
	if p.tree.root != "" && p.Template == "" && !p.FileMode.keep {
		return manage.CopyOf(filepath.Join(p.tree.root, served)), p.FileMode.mode, nil
	}
	m, err := p.managedFile(ctx, p.env, target, p.tree.source.In(served))
	if err != nil {
		return nil, nil, err
	}
	return m.content, m.Mode.mode, nil
}

func (p *recursePlanner) planFile(ctx context.Context, target, served string) (module.Plan, error) {
	if plan, declined := p.declines(p.env, target); declined {
		return plan, nil
	}
	content, mode, err := p.wanted(ctx, target, served)
	if err != nil {
		return module.Plan{}, err
	}
	file, access := p.file(target), p.folders.WithMode(mode)
	file.Content, file.MakeDirs = content, true
	plan, err := file.PlanWith(ctx, p.env, access)
	if err == nil || !p.Clean || !p.Replace || !p.env.Host.IsDir(target) {
		return plan, err
	}
	plan.Pending = "Replacing directory " + target + " with a file"
	plan.Add("diff", "New file", func(ctx context.Context, w *host.Writer) error {
		if err := w.RemoveAll(target); err != nil {
			return err
		}
		return content.WriteTo(ctx, w, target, access.Attributes())
	})
	return plan, nil
}

// report gathers the outcomes of the parts.
type report struct {
	*module.Outcome
	sections []string
}

func (r *report) add(path string, outcome module.Outcome) {
	if outcome.Result == module.Failed {
		r.Result = module.Failed
	}
	if outcome.Result != module.Succeeded {
		r.sections = append(r.sections, "#### "+path+" ####\n"+outcome.Comment)
	}
	if outcome.Changes.Len() > 0 {
		r.Changes.Set(path, outcome.Changes)
	}
}

// gather runs or previews every part, going on past those that fail.
func (p *recursePlanner) gather(out *module.Outcome, run func(part) module.Outcome) *report {
	r := &report{Outcome: out}
	for _, part := range p.parts {
		if part.err != nil {
			r.add(part.path, module.Outcome{Result: module.Failed, Comment: part.err.Error()})
		} else {
			r.add(part.path, run(part))
		}
	}
	return r
}

func (r *report) comment() string { return strings.TrimSpace(strings.Join(r.sections, "\n\n")) }

func (p *recursePlanner) preview(ctx context.Context, out *module.Outcome) error {
	r := p.gather(out, func(part part) module.Outcome { return part.plan.DryRun(ctx) })
	if len(p.litter.all) > 0 {
		r.add("removed", module.Outcome{Result: module.Pending, Comment: strings.Join(p.litter.all, "\n")})
	}
	out.Comment = r.comment()
	return nil
}

func (p *recursePlanner) apply(ctx context.Context, w *host.Writer, out *module.Outcome) error {
	if p.folders.Err != nil {
		return p.folders.Err
	}
	// Salt does not report a new top folder, unless it is all that there is to report.
	isNew := !w.Exists(p.root)
	if err := w.MkdirAll(p.root, p.folders.Attributes()); err != nil {
		return err
	}
	r := p.gather(out, func(part part) module.Outcome { return part.plan.Apply(ctx, w) })
	if isNew && out.Changes.Len() > 1 {
		out.Changes.Delete(filepath.Clean(p.root))
	}
	if r.Result == module.Failed {
		return errors.New(r.comment())
	}
	return p.litter.remove(ctx, w, out)
}
