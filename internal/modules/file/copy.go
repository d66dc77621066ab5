package file

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/file/manage"
)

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

type copyArgs struct {
	pairArgs
	Recurse        bool `arg:"recurse" doc:"Copy a folder, merging it into the destination. A link to a file becomes a file."`
	RemoveExisting bool `arg:"remove_existing" doc:"With recurse, replace the destination, and copy the folders that links lead to."`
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
	// Salt's merge enters no link to a folder, and so such a link may lead to anything.
	c := copier{w: w, followFiles: true, followFolders: a.RemoveExisting}
	copyTree := c.copy
	if a.RemoveExisting {
		copyTree = c.replace
	}
	if err := copyTree(ctx, from, trimSlashes(to), info); err != nil || !w.IsRoot() {
		return true, err
	}
	return true, w.SetAttributes(to, host.Attributes{Owner: new(host.OwnerOf(info)), Mode: new(host.ModeOf(info))})
}
