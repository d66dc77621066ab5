package file

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/file/manage"
	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/value"
)

type directoryArgs struct {
	module.Lenient
	Name string `arg:"name,required" doc:"The folder's absolute path."`
	ownerArgs
	Recurse        recursion    `arg:"recurse" doc:"What to set on all that it holds: user, group, mode; and ignore_files, ignore_dirs, silent."`
	MaxDepth       *int         `arg:"max_depth" doc:"How many levels recurse goes down."`
	DirMode        optionalMode `arg:"dir_mode" doc:"The mode of folders."`
	FileMode       optionalMode `arg:"file_mode" doc:"The mode that recurse gives files; by default that of folders."`
	MakeDirs       bool         `arg:"makedirs" doc:"Create missing parent folders."`
	Clean          bool         `arg:"clean" doc:"Remove all that no required file state manages."`
	ExcludePat     []string     `arg:"exclude_pat" doc:"What clean leaves: globs, or regular expressions after E@."`
	FollowSymlinks bool         `arg:"follow_symlinks" doc:"Change what links lead to, rather than the links."`
	Force          bool         `arg:"force" doc:"Remove a file or a link that is in the way."`
	BackupName     string       `arg:"backupname" doc:"Where to move a file or a link that is in the way."`
	AllowSymlink   bool         `arg:"allow_symlink" default:"true" doc:"Accept a link to a folder."`
	ChildrenOnly   bool         `arg:"children_only" doc:"Leave the owner and mode of the folder itself alone."`
	Mode           optionalMode `arg:"mode" doc:"Another name for dir_mode."`
	WindowsArgs
	tool.BeaconArgs
}

// recursion is the recurse argument.
type recursion []string

// BindValue reads an argument.
func (r *recursion) BindValue(v value.Value) error {
	if !value.Truth(v) {
		return nil
	}
	known := []string{"user", "group", "mode", "ignore_files", "ignore_dirs", "silent"}
	*r = value.Strings(v)
	for _, item := range *r {
		if !slices.Contains(known, item) {
			return fmt.Errorf("%q is not one of %s", item, strings.Join(known, ", "))
		}
	}
	if r.has("ignore_files") && r.has("ignore_dirs") {
		return errors.New("ignore_files and ignore_dirs exclude each other")
	}
	return nil
}

func (r *recursion) has(item string) bool { return slices.Contains(*r, item) }

// directoryPlanner holds what was learnt about one folder.
type directoryPlanner struct {
	directoryArgs
	env    *module.Env
	path   string
	access manage.Access
	plan   module.Plan
}

func planDirectory(ctx context.Context, env *module.Env, a directoryArgs) (module.Plan, error) {
	path, err := absolute(ctx, env, a.Name)
	if err != nil {
		return module.Plan{}, err
	}
	if a.MaxDepth != nil && a.Clean {
		return module.Plan{}, errors.New("Cannot specify both max_depth and clean")
	}
	p := &directoryPlanner{directoryArgs: a, env: env, path: trimSlashes(path)}
	p.access = a.with(cmp.Or(a.DirMode.mode, a.Mode.mode)).Resolve(ctx, env.Host)
	err = p.inspect(ctx)
	if p.path != a.Name {
		p.plan.Name = value.Str(path)
	}
	return p.plan, err
}

func (p *directoryPlanner) inspect(ctx context.Context) error {
	info, err := p.env.Host.Lstat(p.path)
	isLink := err == nil && info.Mode()&fs.ModeSymlink != 0
	switch {
	case manage.IsAbsent(err):
		p.planNew()
		return nil
	case err != nil:
		return err
	case info.IsDir(), isLink && p.AllowSymlink && !p.Force && p.env.Host.IsDir(p.path):
		return p.planExisting(ctx)
	}
	noun := "File"
	if isLink && !p.env.Host.IsFile(p.path) {
		noun = "Symlink"
	}
	return p.planReplacement(noun)
}

func (p *directoryPlanner) planNew() {
	p.plan.Pending = "The following files will be changed:\n" + p.path + ": directory - new\n"
	p.plan.Creates = created(p.env, module.FolderThing, p.path)
	p.plan.Add(p.path, value.DictOf("directory", "new"), func(_ context.Context, w *host.Writer) error {
		if parent := filepath.Dir(p.path); !p.MakeDirs && !w.IsDir(parent) {
			return fmt.Errorf("No directory to create %s in (makedirs: True would create %s)", p.path, parent)
		}
		if p.access.Err != nil {
			return p.access.Err
		}
		return w.MkdirAll(p.path, p.access.Attributes())
	})
}

// planReplacement is for a file or a link that is in the folder's way.
func (p *directoryPlanner) planReplacement(noun string) error {
	backupExists := p.BackupName != "" && isPresent(p.env.Host, p.BackupName)
	switch {
	case backupExists && !p.Force:
		return fmt.Errorf("File exists where the backup target %s should go", p.BackupName)
	case p.BackupName == "" && !p.Force:
		return fmt.Errorf("Specified location %s exists and is a %s", p.path, strings.ToLower(noun))
	case p.BackupName == "":
		p.plan.Predict("forced", noun+" would be forcibly replaced")
	case backupExists:
		p.plan.Predict("forced", "Existing file at backup path "+p.BackupName+" would be removed")
	}
	p.plan.Do(func(ctx context.Context, w *host.Writer, out *module.Outcome) error {
		switch {
		case p.access.Err != nil:
			return p.access.Err
		case p.BackupName != "":
			return moveOver(ctx, w, p.path, p.BackupName, true)
		}
		err := w.Remove(p.path)
		if err == nil {
			out.Changes.Set("forced", value.Str(noun+" was forcibly replaced"))
		}
		return err
	})
	if p.BackupName != "" {
		p.plan.Predict("backup", p.path+" would be renamed to "+p.BackupName)
	}
	p.planNew()
	if p.BackupName != "" {
		p.plan.Pending = p.path + " would be backed up and replaced with a new directory"
	}
	return nil
}

func (p *directoryPlanner) planExisting(ctx context.Context) error {
	if err := p.planChildren(); err != nil {
		return err
	}
	if !p.ChildrenOnly {
		children := len(p.plan.Steps)
		if err := p.planAccess(p.path, p.access); err != nil {
			return err
		}
		// Salt predicts the folder's own change last, and makes it first.
		p.plan.Steps = slices.Concat(p.plan.Steps[children:], p.plan.Steps[:children])
	}
	p.plan.Comment = "Directory " + p.path + " updated"
	if p.ChildrenOnly {
		p.plan.Comment = "Directory " + p.path + "/* updated"
	}
	if p.Clean {
		if err := p.planClean(ctx); err != nil {
			return err
		}
	}
	if len(p.plan.Steps) == 0 {
		p.plan.Comment = "The directory " + p.path + " is in the correct state"
		return nil
	}
	if p.Recurse.has("silent") {
		p.plan.Do(silence)
	}
	p.plan.Pending = describeChanges(p.plan.Changes)
	return nil
}

// childAccess returns the part of the folder's owner and mode that recurse passes down.
func (p *directoryPlanner) childAccess() (folders, files manage.Access) {
	folders = p.access
	if !p.Recurse.has("user") {
		folders.User, folders.Owner.UID = manage.Account{}, host.Keep
	}
	if !p.Recurse.has("group") {
		folders.Group, folders.Owner.GID = manage.Account{}, host.Keep
	}
	if !p.Recurse.has("mode") {
		return folders.WithMode(nil), folders.WithMode(nil)
	}
	return folders, folders.WithMode(cmp.Or(p.FileMode.mode, folders.Mode))
}

func (p *directoryPlanner) planChildren() error {
	folders, files := p.childAccess()
	if files.Permissions == (manage.Permissions{}) {
		return nil
	}
	depth := manage.Unlimited
	if p.MaxDepth != nil {
		depth = max(0, *p.MaxDepth)
	}
	return manage.Walk(p.env.Host, p.path, depth, func(path string, entry fs.DirEntry) error {
		switch isFolder := entry.IsDir() || entry.Type() == fs.ModeSymlink && p.env.Host.IsDir(path); {
		case isFolder && !p.Recurse.has("ignore_dirs"):
			return p.planAccess(path, folders)
		case !isFolder && !p.Recurse.has("ignore_files"):
			return p.planAccess(path, files)
		}
		return nil
	})
}

// planAccess adds a step for one path, if it needs one. Salt reports the changes under the path, and again at the top.
func (p *directoryPlanner) planAccess(path string, access manage.Access) error {
	info, err := describe(p.env.Host, path, p.FollowSymlinks)
	if err != nil {
		return err
	}
	drift := access.Drift(info)
	if drift == nil {
		return nil
	}
	p.plan.Predict(path, drift)
	p.plan.Do(func(_ context.Context, w *host.Writer, out *module.Outcome) error {
		// Others may write here, and may have put a link in the file's place since.
		info, err := describe(&w.Reader, path, p.FollowSymlinks)
		if manage.IsAbsent(err) {
			return nil
		}
		if err == nil {
			err = access.Fix(w, path, info)
		}
		if err == nil {
			out.Changes.Set(path, drift)
			out.Changes.Update(drift)
		}
		return err
	})
	return nil
}

func (p *directoryPlanner) planClean(ctx context.Context) error {
	litter, err := findLitter(ctx, p.env, p.path, nil, p.ExcludePat)
	if err != nil || len(litter.all) == 0 {
		return err
	}
	removal := value.DictOf("removed", "Removed due to clean")
	for _, path := range litter.all {
		p.plan.Predict(path, removal)
	}
	p.plan.Comment = "Files cleaned from directory " + p.path
	p.plan.Do(func(ctx context.Context, w *host.Writer, out *module.Outcome) error {
		if err := litter.remove(ctx, w, out); err != nil {
			return err
		}
		for _, path := range litter.all {
			out.Changes.Set(path, removal)
		}
		return nil
	})
	return nil
}

// silence drops the changes that name a path.
func silence(_ context.Context, _ *host.Writer, out *module.Outcome) error {
	for key := range out.Changes.Named() {
		if filepath.IsAbs(key) {
			out.Changes.Delete(key)
		}
	}
	out.Changes.Set("recursion", value.Str("Changes silenced"))
	return nil
}

func describeChanges(changes *value.Dict) string {
	var text strings.Builder
	text.WriteString("The following files will be changed:\n")
	for path := range changes.Named() {
		for key, change := range changes.Dict(path).Named() {
			text.WriteString(path + ": " + key + " - " + value.String(change) + "\n")
		}
	}
	return text.String()
}
