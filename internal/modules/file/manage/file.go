// Package manage plans what it takes to give one file its content, owner and
// mode. It is the heart of file.managed, for any state that keeps a file:
//
//	plan, err := manage.File{
//		Path:        path,
//		Content:     manage.Text(pem),
//		Permissions: manage.Permissions{User: args.User, Mode: args.Mode},
//		MakeDirs:    true,
//		HideDiff:    true,
//	}.Plan(ctx, env)
//
// The plan has file.managed's comments and changes. A caller with words of its
// own replaces them, or runs the plan's steps inside its own.
package manage

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/file/diff"
	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/value"
)

// HiddenDiff stands for a diff that show_changes forbids.
const HiddenDiff = "<show_changes=False>"

// File is what a file should be.
type File struct {
	Path string
	// Content is nil to leave an existing file's alone, and to make a new one empty.
	Content *Content
	Permissions
	Labels Labels

	MakeDirs bool
	DirMode  *host.Mode // For new parents; if nil, it derives from Mode.

	ReplaceLink bool   // If Path is a link, replace it rather than write to what it leads to.
	HideDiff    bool   // The content is secret.
	Backup      string // "minion" keeps a copy of the old file; if empty, backup_mode decides.
	Check       Check
}

// filePlanner holds what was learnt about one File.
type filePlanner struct {
	File
	env    *module.Env
	access Access
	old    fs.FileInfo // Nil if there is no file yet.
	diff   string      // Empty if the content is right.
	plan   module.Plan
}

// Plan inspects the file.
func (f File) Plan(ctx context.Context, env *module.Env) (module.Plan, error) {
	return f.PlanWith(ctx, env, f.Resolve(ctx, env.Host))
}

// PlanWith is Plan with access in place of the file's Permissions, so that many files share one look-up.
func (f File) PlanWith(ctx context.Context, env *module.Env, access Access) (module.Plan, error) {
	if err := CheckAbsolute(f.Path); err != nil {
		return module.Plan{}, err
	}
	old, err := env.Host.Stat(f.Path)
	// A planner is large, and most files need none.
	planner := func() *filePlanner { return &filePlanner{File: f, env: env, access: access, old: old} }
	switch {
	case IsAbsent(err):
		return planner().planNew(), nil
	case err != nil:
		return module.Plan{}, err
	case old.IsDir():
		return module.Plan{}, fmt.Errorf("Specified target %s is a directory", f.Path)
	case f.Content == nil:
		return planner().planPermissions(ctx)
	case !old.Mode().IsRegular() && !f.replacesLink(env.Host):
		return module.Plan{}, fmt.Errorf("Specified target %s is not a regular file", f.Path)
	}
	equal, err := f.Content.equal(ctx, env.Host, CopyOf(f.Path), old.Size())
	switch {
	case err != nil:
		return module.Plan{}, err
	case equal && !f.replacesLink(env.Host) && access.Drift(old) == nil && f.Labels == (Labels{}):
		return settled(f.Path), nil
	}
	return planner().planUpdate(ctx, equal)
}

func (f File) replacesLink(h *host.Reader) bool { return f.ReplaceLink && h.IsLink(f.Path) }

func settled(path string) module.Plan {
	return tool.Settled("File "+path+" is in the correct state", "The file "+path+" is in the correct state")
}

// worded returns the plan with file.managed's comments.
func (p *filePlanner) worded() module.Plan {
	if len(p.plan.Steps) == 0 {
		return settled(p.Path)
	}
	p.plan.Comment = cmp.Or(p.plan.Comment, "File "+p.Path+" updated")
	p.plan.Pending = "The file " + p.Path + " is set to be changed\nNote: No changes made, actual changes may\nbe different due to other states."
	return p.plan
}

func (p *filePlanner) planNew() module.Plan {
	p.plan.Predict("newfile", p.Path)
	p.plan.Creates = append(Parents(p.env.Host, p.Path), module.Thing{Kind: module.FileThing, Name: p.Path})
	made := value.DictOf("diff", "New file")
	if p.Content == nil {
		p.Content, p.plan.Comment, made = Text(""), "Empty file", value.DictOf("new", "file "+p.Path+" created")
	}
	p.plan.Do(func(ctx context.Context, w *host.Writer, out *module.Outcome) error {
		if err := p.prepare(ctx, w); err != nil {
			return err
		}
		if err := p.makeParents(w); err != nil {
			return err
		}
		if err := p.write(ctx, w); err != nil {
			return err
		}
		out.Changes.Update(made)
		out.Changes.Update(p.newFileDrift(w))
		if err := relabel(ctx, w, p.Path); err != nil {
			return err
		}
		return p.Labels.Apply(ctx, p.env, w, p.Path, out.Changes)
	})
	return p.worded()
}

// newFileDrift is what Salt reports of a new file: how it differs from a private draft.
func (p *filePlanner) newFileDrift(w *host.Writer) *value.Dict {
	access := p.access
	owner := host.Owner{UID: os.Geteuid(), GID: os.Getegid()}
	if access.Mode == nil && p.Content.copied {
		access.Mode = new(0o666 &^ w.Umask())
	}
	if parent, err := w.Stat(filepath.Dir(p.Path)); err == nil && parent.Mode()&fs.ModeSetgid != 0 {
		owner.GID = host.OwnerOf(parent).GID
	}
	return access.DriftFrom(owner, 0o600)
}

func (p *filePlanner) makeParents(w *host.Writer) error {
	if parent := filepath.Dir(p.Path); !p.MakeDirs && !w.IsDir(parent) {
		return fmt.Errorf("Parent directory not present: %s (makedirs: True would create it)", parent)
	}
	return p.access.WithMode(cmp.Or(p.DirMode, FolderMode(p.access.Mode))).MakeParents(w, p.Path)
}

// planUpdate is for a file that exists. equal tells whether its content is right.
func (p *filePlanner) planUpdate(ctx context.Context, equal bool) (_ module.Plan, err error) {
	if p.diff, err = p.describeContent(ctx, equal); err != nil {
		return module.Plan{}, err
	}
	changes := p.access.Drift(p.old)
	if p.diff != "" {
		drift := changes
		changes = value.DictOf("diff", p.diff)
		changes.Update(drift)
	}
	if err := p.addChanges(ctx, changes); err != nil {
		return module.Plan{}, err
	}
	return p.worded(), nil
}

// describeContent returns the diff, or "" if the file need not be written.
func (p *filePlanner) describeContent(ctx context.Context, equal bool) (string, error) {
	switch {
	case equal && p.replacesLink(p.env.Host):
		return "Replace symbolic link with regular file", nil
	case equal:
		return "", nil
	case value.Truth(p.env.Option("obfuscate_templates")):
		return "<Obfuscated Template>", nil
	case p.HideDiff:
		return HiddenDiff, nil
	}
	return CopyOf(p.Path).Diff(ctx, p.env.Host, p.Content, diff.Header{})
}

// planPermissions is for a file whose content is not ours to judge.
func (p *filePlanner) planPermissions(ctx context.Context) (module.Plan, error) {
	if p.replacesLink(p.env.Host) {
		var err error
		if p.old, err = p.env.Host.Lstat(p.Path); err != nil {
			return p.plan, err
		}
	}
	if err := p.addChanges(ctx, p.access.Drift(p.old)); err != nil {
		return p.plan, err
	}
	p.plan.Pending = "File " + p.Path + " not updated"
	if len(p.plan.Steps) == 0 {
		return tool.Settled("File "+p.Path+" exists with proper permissions. No changes made.", p.plan.Pending), nil
	}
	if p.plan.Changes.Has("mode") {
		p.plan.Pending = fmt.Sprintf("File %s will be updated with permissions %s from its current state of %s",
			p.Path, p.access.Mode, host.ModeOf(p.old))
	}
	return p.plan, nil
}

// addChanges adds the steps for an existing file. changes is nil if only its labels may be wrong.
func (p *filePlanner) addChanges(ctx context.Context, changes *value.Dict) error {
	labelChanges, err := p.Labels.Drift(ctx, p.env.Host, p.Path)
	if err != nil || changes.Len()+labelChanges.Len() == 0 {
		return err
	}
	p.plan.Changes = changes.Copy()
	p.plan.Changes.Update(labelChanges)
	if labelChanges.Has("attrs") && p.Content != nil {
		p.plan.Predict("attrs", p.Labels.Attrs) // Here Salt predicts only the new ones.
	}
	p.plan.Do(func(ctx context.Context, w *host.Writer, out *module.Outcome) error {
		if err := p.update(ctx, w); err != nil {
			return err
		}
		out.Changes.Update(changes)
		return p.Labels.Apply(ctx, p.env, w, p.Path, out.Changes)
	})
	return nil
}

func (p *filePlanner) update(ctx context.Context, w *host.Writer) error {
	if p.Content != nil { // check_cmd judges a new owner or mode too.
		if err := p.prepare(ctx, w); err != nil {
			return err
		}
	}
	if p.diff == "" {
		return p.access.Fix(w, p.Path, p.old)
	}
	if mode := cmp.Or(p.Backup, p.env.Config.Text("backup_mode")); mode == "minion" || mode == "both" {
		if err := SaveBackup(ctx, p.env, w, p.Path); err != nil {
			return fmt.Errorf("back up %s: %w", p.Path, err)
		}
	}
	return p.write(ctx, w)
}

// prepare does all that may fail before anything is changed.
func (p *filePlanner) prepare(ctx context.Context, w *host.Writer) error {
	if p.access.Err != nil {
		return p.access.Err
	}
	if _, _, err := p.Content.Origin(ctx); err != nil {
		return err
	}
	return p.Check.run(ctx, p.env, w, p.Content, p.finalAttributes())
}

// finalAttributes fills what was not asked for from the old file.
func (p *filePlanner) finalAttributes() host.Attributes {
	if p.old == nil {
		return p.access.Attributes()
	}
	owner := host.OwnerOf(p.old)
	if p.access.User.IsSet() {
		owner.UID = p.access.Owner.UID
	}
	if p.access.Group.IsSet() {
		owner.GID = p.access.Owner.GID
	}
	return host.Attributes{Owner: &owner, Mode: cmp.Or(p.access.Mode, new(host.ModeOf(p.old)))}
}

func (p *filePlanner) write(ctx context.Context, w *host.Writer) error {
	if !p.replacesLink(p.env.Host) {
		return p.Content.WriteTo(ctx, w, p.Path, p.access.Attributes())
	}
	return w.Substitute(p.Path, func(spare string) error { return p.Content.WriteTo(ctx, w, spare, p.finalAttributes()) })
}

// Parents returns the folders above path that do not exist, for [module.Plan.Creates].
func Parents(h *host.Reader, path string) []module.Thing {
	var missing []module.Thing
	for parent := filepath.Dir(path); parent != path && !h.Exists(parent); path, parent = parent, filepath.Dir(parent) {
		missing = append(missing, module.Thing{Kind: module.FolderThing, Name: parent})
	}
	return missing
}

// CheckAbsolute refuses a path that depends on the working folder.
func CheckAbsolute(path string) error {
	if !filepath.IsAbs(path) {
		return fmt.Errorf("Specified file %s is not an absolute path", path)
	}
	return nil
}

// IsAbsent reports whether an error of Stat means that nothing is there.
func IsAbsent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}
