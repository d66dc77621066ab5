package file

import (
	"context"
	"fmt"
	"io/fs"
	"path/filepath"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/file/manage"
	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/value"
)

type symlinkArgs struct {
	module.Lenient
	Name       string `arg:"name,required" doc:"The link's absolute path."`
	Target     string `arg:"target,required" doc:"What it leads to."`
	Force      bool   `arg:"force" doc:"Remove a file or a folder that is in the way."`
	BackupName string `arg:"backupname" doc:"Where to move a file or a folder that is in the way."`
	MakeDirs   bool   `arg:"makedirs" doc:"Create missing parent folders."`
	ownerArgs
	Mode    optionalMode `arg:"mode" doc:"The mode of the folders that makedirs creates."`
	Atomic  bool         `arg:"atomic" doc:"Replace a file that is in the way. A link is always replaced in one step."`
	NoCopy  bool         `arg:"disallow_copy_and_unlink" doc:"Fail rather than copy a backup to another file system."`
	Inherit bool         `arg:"inherit_user_and_group" doc:"Keep the owner of a link that exists, unless user or group says otherwise."`
	_       struct{}     `arg:"follow_symlinks,inert"`
	WindowsArgs
}

func planSymlink(ctx context.Context, env *module.Env, a symlinkArgs) (module.Plan, error) {
	path, err := absolute(ctx, env, a.Name)
	if err != nil {
		return module.Plan{}, err
	}
	a.Name = trimSlashes(path)
	old, err := env.Host.Lstat(a.Name)
	if err != nil && !manage.IsAbsent(err) {
		return module.Plan{}, err
	}
	current, notLink := env.Host.Readlink(a.Name)
	if notLink == nil && a.Inherit {
		a.ownerArgs = a.orThoseOf(ctx, env, old)
	}
	access := a.orDefault(ctx, env).with(a.Mode.mode).Resolve(ctx, env.Host)

	var plan module.Plan
	switch {
	case notLink == nil && filepath.Clean(current) == filepath.Clean(a.Target):
		return planLinkOwner(ctx, env, a.Name, old, access), nil
	case notLink == nil:
		plan.Pending = "Link " + a.Name + " target is set to be changed to " + a.Target
		plan.Predict("change", a.Name)
	case old != nil:
		if plan, err = a.planClearing(env, old, access); err != nil {
			return plan, err
		}
	default:
		plan = a.planFirstLink(env)
	}
	plan.Comment = "Created new symlink " + a.Name + " -> " + a.Target
	plan.Do(func(_ context.Context, w *host.Writer, out *module.Outcome) error {
		err := a.create(w, access)
		if err == nil {
			out.Changes.Set("new", value.Str(a.Name))
		}
		return err
	})
	return plan, nil
}

func (a symlinkArgs) planFirstLink(env *module.Env) module.Plan {
	plan := module.Plan{Creates: created(env, module.FileThing, a.Name)}
	plan.Pending = "Symlink " + a.Name + " to " + a.Target + " is set for creation"
	plan.Predict("new", a.Name)
	switch parent := filepath.Dir(a.Name); {
	case env.Host.IsDir(parent):
	case a.MakeDirs:
		plan.Pending += "\n" + parent + " will be created"
	default:
		plan.Pending += "\nDirectory " + parent + " for symlink is not present"
	}
	return plan
}

// planClearing is for a file or a folder that is in the link's way.
func (a symlinkArgs) planClearing(env *module.Env, old fs.FileInfo, access manage.Access) (module.Plan, error) {
	plan := module.Plan{Pending: "The file or directory " + a.Name + " is set for removal to make way for a new symlink targeting " + a.Target}
	backup, noun := a.BackupName, "File"
	if backup != "" && backup == filepath.Base(backup) {
		backup = filepath.Join(filepath.Dir(a.Name), backup)
	}
	if old.IsDir() {
		noun = "Directory"
	}
	switch {
	case backup == "" && !a.Force && (!a.Atomic || old.IsDir()):
		return plan, fmt.Errorf("%s exists where the symlink %s should be. Did you mean to use force?", noun, a.Name)
	case backup == "":
	case !filepath.IsAbs(backup):
		return plan, fmt.Errorf("Backupname must be an absolute path or a file name: %s", backup)
	case !a.Force && isPresent(env.Host, backup):
		return plan, fmt.Errorf("%s is in the way of the symlink, and its backup %s exists too. Did you mean to use force?", a.Name, backup)
	}
	plan.Do(func(ctx context.Context, w *host.Writer, _ *module.Outcome) error {
		switch {
		case access.Err != nil:
			return access.Err
		case backup != "":
			return moveOver(ctx, w, a.Name, backup, !a.NoCopy)
		case old.IsDir():
			return w.RemoveAll(a.Name)
		}
		return nil
	})
	return plan, nil
}

func (a symlinkArgs) create(w *host.Writer, access manage.Access) error {
	if parent := filepath.Dir(a.Name); !a.MakeDirs && !w.IsDir(parent) {
		return fmt.Errorf("Directory %s for symlink is not present", parent)
	}
	if err := access.MakeParents(w, a.Name); err != nil {
		return err
	}
	return w.Substitute(a.Name, func(spare string) error {
		if err := w.Symlink(a.Target, spare); err != nil {
			return err
		}
		return w.Lchown(spare, access.Owner)
	})
}

func planLinkOwner(ctx context.Context, env *module.Env, path string, info fs.FileInfo, access manage.Access) module.Plan {
	wanted := access.User.String() + ":" + access.Group.String()
	present := "The symlink " + path + " is present"
	if access.Drift(info) == nil {
		return tool.Settled("Symlink "+path+" is present and owned by "+wanted, present)
	}
	owner := ownerArgs{}.orThoseOf(ctx, env, info)
	current := owner.User.String() + ":" + owner.Group.String()
	plan := module.Plan{
		Comment: "Set ownership of symlink " + path + " to " + wanted,
		Pending: present + ", but the ownership of the symlink would be changed from " + current + " to " + wanted,
	}
	plan.Add("ownership", wanted, func(_ context.Context, w *host.Writer) error { return access.Fix(w, path, info) })
	plan.Predict("ownership", current)
	return plan
}
