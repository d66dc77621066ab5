package file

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
	"github.com/brine-cm/brine/internal/modules/file/manage"
	"github.com/brine-cm/brine/internal/value"
)

// copier copies files and folders with their modes. Links within a folder stay links.
type copier struct {
	w         *host.Writer
	owner     *host.Owner // Of all that is copied.
	keepOwner bool        // If there is no owner, each copy gets its original's.
}

func (c copier) copy(ctx context.Context, from, to string, info fs.FileInfo) error {
	attrs := host.Attributes{Mode: new(host.ModeOf(info)), Owner: c.owner}
	if c.keepOwner && c.w.IsRoot() {
		attrs.Owner = new(host.OwnerOf(info))
	}
	switch {
	case info.Mode().IsRegular():
		return manage.CopyOf(from).WriteTo(ctx, c.w, to, attrs)
	case info.IsDir():
		return c.copyFolder(ctx, from, to, attrs)
	case info.Mode()&fs.ModeSymlink == 0:
		return fmt.Errorf("%s is not a file, a folder or a link, and cannot be copied", from)
	}
	target, err := c.w.Readlink(from)
	if err != nil {
		return err
	}
	err = c.w.Substitute(to, func(spare string) error { return c.w.Symlink(target, spare) })
	if err != nil || attrs.Owner == nil {
		return err
	}
	return c.w.Lchown(to, *attrs.Owner)
}

// copyFolder merges a folder into another, which gets its attributes last, since they may forbid writing.
func (c copier) copyFolder(ctx context.Context, from, to string, attrs host.Attributes) error {
	if isWithin(c.w.RealPath(to), c.w.RealPath(from)) {
		return fmt.Errorf("cannot copy %s into itself", from)
	}
	entries, err := c.w.ReadDir(from)
	if err != nil {
		return err
	}
	if c.w.IsDir(to) {
		attrs = host.Attributes{}
	} else if err := c.w.Mkdir(to, host.Attributes{Mode: new(host.Mode(0o700))}); err != nil {
		return err
	}
	for _, entry := range entries {
		info, err := entry.Info()
		if err != nil {
			return err
		}
		path := filepath.Join(to, entry.Name())
		if err := c.copy(ctx, filepath.Join(from, entry.Name()), path, info); err != nil {
			return err
		}
		if entry.Type() != fs.ModeSymlink {
			_ = c.w.Chtimes(path, statusOf(info).accessed, info.ModTime()) // Not every file system keeps times.
		}
	}
	return c.w.SetAttributes(to, attrs)
}

// replace makes the whole copy before it removes what is in the way.
func (c copier) replace(ctx context.Context, from, to string, info fs.FileInfo) error {
	if err := checkApart(&c.w.Reader, "copy", c.w.RealPath(from), to); err != nil {
		return err
	}
	return c.w.Substitute(to, func(spare string) error {
		if err := c.copy(ctx, from, spare, info); err != nil {
			return err
		}
		return clearWay(c.w, to, info)
	})
}

// checkApart refuses to replace a path that is, or holds, the source. The links above from must be resolved.
func checkApart(h *host.Reader, verb, from, to string) error {
	if !h.IsLink(to) && isWithin(from, h.RealPath(to)) {
		return fmt.Errorf("cannot %s %s over %s, which holds it", verb, from, to)
	}
	return nil
}

// clearWay removes what a rename of the file that info describes could not replace.
func clearWay(w *host.Writer, path string, info fs.FileInfo) error {
	if old, err := w.Lstat(path); err == nil && (old.IsDir() || info.IsDir()) {
		return w.RemoveAll(path)
	}
	return nil
}

// moveOver moves from to the path to, whatever is there. Between file systems it copies, if it may.
func moveOver(ctx context.Context, w *host.Writer, from, to string, mayCopy bool) error {
	info, err := w.Lstat(from)
	if err != nil {
		return err
	}
	if err := checkApart(&w.Reader, "move", filepath.Join(w.RealPath(filepath.Dir(from)), filepath.Base(from)), to); err != nil {
		return err
	}
	err = w.Rename(from, to)
	if errors.Is(err, fs.ErrExist) || errors.Is(err, syscall.ENOTDIR) || errors.Is(err, syscall.EISDIR) {
		if err = clearWay(w, to, info); err == nil {
			err = w.Rename(from, to)
		}
	}
	if !errors.Is(err, syscall.EXDEV) || !mayCopy {
		return err
	}
	if err := (copier{w: w, keepOwner: true}).replace(ctx, from, to, info); err != nil {
		return err
	}
	return w.RemoveAll(from)
}

type transferArgs struct {
	module.Lenient
	Name     string `arg:"name,required" doc:"The absolute path of the destination."`
	Source   string `arg:"source,required" doc:"The path of a file or a folder on this machine."`
	Force    bool   `arg:"force" doc:"Replace a destination that exists."`
	MakeDirs bool   `arg:"makedirs" doc:"Create missing parent folders."`
}

func (a transferArgs) kept() module.Plan {
	return module.Unchanged(`The target file "%s" exists and will not be overwritten`, a.Name)
}

// planTransfer adds the step of a copy or a move. As in Salt, a dry run predicts no changes.
func (a transferArgs) planTransfer(env *module.Env, plan module.Plan, parents manage.Access, do func(context.Context, *host.Writer) error) module.Plan {
	plan.Creates = created(env, module.FileThing, a.Name)
	plan.Add(a.Name, a.Source, func(ctx context.Context, w *host.Writer) error {
		if parent := filepath.Dir(a.Name); !a.MakeDirs && !w.IsDir(parent) {
			return fmt.Errorf("The target directory %s is not present", parent)
		}
		if err := parents.MakeParents(w, a.Name); err != nil {
			return err
		}
		return do(ctx, w)
	})
	plan.Changes = nil
	return plan
}

type copyStateArgs struct {
	transferArgs
	Preserve bool `arg:"preserve" doc:"Keep the source's owner and mode."`
	ownerArgs
	Mode    optionalMode `arg:"mode" doc:"The copy's mode; by default that of the source."`
	DirMode optionalMode `arg:"dir_mode" doc:"The mode of the folders that makedirs creates."`
	Subdir  bool         `arg:"subdir" doc:"If the destination is a folder, put the copy inside it."`
}

func planCopy(ctx context.Context, env *module.Env, a copyStateArgs) (module.Plan, error) {
	var err error
	if a.Name, err = absolute(ctx, env, trimSlashes(a.Name)); err != nil {
		return module.Plan{}, err
	}
	a.Source = expandHome(ctx, env, a.Source)
	info, err := env.Host.Stat(a.Source)
	if err != nil {
		return manage.Await(env, a.Source, fmt.Errorf(`Source file "%s" is not present`, a.Source))
	}
	plan := module.Plan{Comment: `Copied "` + a.Source + `" to "` + a.Name + `"`}
	if a.Subdir && env.Host.IsDir(a.Name) {
		a.Name = filepath.Join(a.Name, filepath.Base(a.Source))
	}
	plan.Pending = `File "` + a.Source + `" is set to be copied to "` + a.Name + `"`
	switch overlap := checkApart(env.Host, "copy", env.Host.RealPath(a.Source), a.Name); {
	case !isPresent(env.Host, a.Name):
	case !a.Force:
		return a.kept(), nil
	case overlap != nil:
		return plan, overlap
	case env.Host.IsFile(a.Name):
		if same, _ := manage.CopyOf(a.Source).Equal(ctx, env.Host, manage.CopyOf(a.Name)); same {
			plan.Comment += " - files are identical but force flag is set"
		}
	}
	if a.Preserve {
		a.ownerArgs = ownerArgs{}.orThoseOf(ctx, env, info)
		a.Mode = optionalMode{}
	}
	access := a.orDefault(ctx, env).with(cmp.Or(a.Mode.mode, new(host.ModeOf(info)))).Resolve(ctx, env.Host)
	parents := access.WithMode(cmp.Or(a.DirMode.mode, manage.FolderMode(access.Mode)))
	plan = a.planTransfer(env, plan, parents, func(ctx context.Context, w *host.Writer) error {
		return w.Substitute(a.Name, func(spare string) error {
			if err := (copier{w: w, owner: &access.Owner}).copy(ctx, a.Source, spare, info); err != nil {
				return err
			}
			return cmp.Or(w.Chmod(spare, *access.Mode), clearWay(w, a.Name, info))
		})
	})
	if !a.Preserve {
		plan.Do(func(_ context.Context, _ *host.Writer, out *module.Outcome) error {
			out.Changes.Update(access.DriftFrom(host.Owner{UID: os.Geteuid(), GID: os.Getegid()}, host.ModeOf(info)))
			return nil
		})
	}
	return plan, nil
}

func planRename(ctx context.Context, env *module.Env, a transferArgs) (module.Plan, error) {
	var err error
	if a.Name, err = absolute(ctx, env, expandVariables(env, a.Name)); err != nil {
		return module.Plan{}, err
	}
	a.Source = expandVariables(env, expandHome(ctx, env, a.Source))
	switch {
	case !isPresent(env.Host, a.Source) && !env.Foreseen(module.FileThing, a.Source):
		return module.Unchanged(`Source file "%s" has already been moved out of place`, a.Source), nil
	case isPresent(env.Host, a.Name) && !a.Force:
		return a.kept(), nil
	}
	plan := module.Plan{
		Comment: `Moved "` + a.Source + `" to "` + a.Name + `"`,
		Pending: `File "` + a.Source + `" is set to be moved to "` + a.Name + `"`,
	}
	return a.planTransfer(env, plan, manage.Access{}, func(ctx context.Context, w *host.Writer) error {
		return moveOver(ctx, w, trimSlashes(a.Source), trimSlashes(a.Name), true)
	}), nil
}

// expandVariables replaces $NAME and ${NAME}, and leaves those that are not set.
func expandVariables(env *module.Env, path string) string {
	complete := true
	expanded := os.Expand(path, func(name string) string {
		text, isSet := env.Host.LookupEnv(name)
		complete = complete && isSet
		return text
	})
	if !complete {
		return path
	}
	return expanded
}

type pairArgs struct {
	From string `arg:"src,required" doc:"The absolute path of the source."`
	To   string `arg:"dst,required" doc:"The path of the destination."`
}

func (a pairArgs) paths(ctx context.Context, env *module.Env) (from, to string, err error) {
	from, err = absolute(ctx, env, a.From)
	return from, expandHome(ctx, env, a.To), err
}

type copyArgs struct {
	pairArgs
	Recurse        bool `arg:"recurse" doc:"Copy a folder, merging it into the destination."`
	RemoveExisting bool `arg:"remove_existing" doc:"With recurse, replace the destination."`
}

func copyPath(ctx context.Context, env *module.Env, w *host.Writer, a copyArgs) (bool, error) {
	from, to, err := a.paths(ctx, env)
	if err != nil {
		return false, err
	}
	info, err := w.Stat(from)
	switch {
	case err != nil:
		return false, fmt.Errorf("No such file or directory '%s'", from)
	case !info.IsDir() && w.IsDir(to):
		return false, fmt.Errorf("%s is a directory: name the copy itself", to)
	case !info.IsDir():
		return true, copier{w: w, keepOwner: true}.copy(ctx, from, to, info)
	case !a.Recurse:
		return false, fmt.Errorf("%s is a directory, which needs recurse=True", from)
	}
	if err := w.MkdirAll(filepath.Dir(trimSlashes(to)), host.Attributes{}); err != nil {
		return false, err
	}
	copyTree := copier{w: w}.copy
	if a.RemoveExisting {
		copyTree = copier{w: w}.replace
	}
	if err := copyTree(ctx, from, trimSlashes(to), info); err != nil || !w.IsRoot() {
		return true, err
	}
	return true, w.SetAttributes(to, host.Attributes{Owner: new(host.OwnerOf(info)), Mode: new(host.ModeOf(info))})
}

func rename(ctx context.Context, env *module.Env, w *host.Writer, a pairArgs) (bool, error) {
	from, to, err := a.paths(ctx, env)
	if err != nil {
		return false, err
	}
	return true, w.Rename(from, to)
}

type moveArgs struct {
	pairArgs
	NoCopy bool `arg:"disallow_copy_and_unlink" doc:"Fail rather than copy to another file system."`
}

func move(ctx context.Context, env *module.Env, w *host.Writer, a moveArgs) (any, error) {
	if a.NoCopy {
		return rename(ctx, env, w, a.pairArgs)
	}
	from, to, err := a.paths(ctx, env)
	if err = cmp.Or(err, manage.CheckAbsolute(to)); err != nil {
		return nil, err
	}
	result := value.DictOf("result", true, "comment", "'"+from+"' moved to '"+to+"'")
	if w.IsDir(to) {
		to = filepath.Join(to, filepath.Base(from))
		if isPresent(&w.Reader, to) {
			return nil, fmt.Errorf("Unable to move '%s': %s already exists", from, to)
		}
	} else if w.IsDir(from) && isPresent(&w.Reader, to) {
		return nil, fmt.Errorf("Unable to move the directory '%s' over the file %s", from, to)
	}
	return result, moveOver(ctx, w, from, to, true)
}
