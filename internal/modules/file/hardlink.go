package file

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/file/manage"
	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/value"
)

type hardlinkArgs struct {
	module.Lenient
	Name     string `arg:"name,required" doc:"The link's absolute path."`
	Target   string `arg:"target,required" doc:"The absolute path of the file to link to."`
	Force    bool   `arg:"force" doc:"Replace a file that is in the way."`
	MakeDirs bool   `arg:"makedirs" doc:"Create missing parent folders."`
	ownerArgs
	DirMode optionalMode `arg:"dir_mode" doc:"The mode of the folders that makedirs creates."`
}

func planHardlink(ctx context.Context, env *module.Env, a hardlinkArgs) (module.Plan, error) {
	path, err := absolute(ctx, env, a.Name)
	if err = errors.Join(err, manage.CheckAbsolute(a.Target)); err != nil {
		return module.Plan{}, err
	}
	target, err := env.Host.Lstat(a.Target)
	if err != nil {
		return manage.Await(env, a.Target, fmt.Errorf("Target %s for hard link does not exist", a.Target))
	}
	plan := module.Plan{Comment: "Created new hard link " + path + " -> " + a.Target}
	old, _ := env.Host.Lstat(path)
	forced := old != nil && statusOf(old).links < 2
	switch {
	case env.Host.IsDir(a.Target):
		return plan, fmt.Errorf("Unable to hard link from directory %s", a.Target)
	case env.Host.IsDir(path):
		return plan, fmt.Errorf("Unable to hard link to directory %s", path)
	case old == nil:
		plan.Pending = "Hard link " + path + " to " + a.Target + " is set for creation"
		plan.Creates = created(env, module.FileThing, path)
		plan.Predict("new", path)
	case os.SameFile(old, target):
		return tool.Settled("Target of hard link "+path+" is already pointing to "+a.Target,
			"The hard link "+path+" is presently targetting "+a.Target), nil
	case !forced:
		plan.Comment = "Set target of hard link " + path + " -> " + a.Target
		plan.Pending = "Link " + path + " target is set to be changed to " + a.Target
		plan.Predict("change", path)
	case !a.Force:
		return plan, fmt.Errorf("File exists where the hard link %s should be. Did you mean to use force?", path)
	default:
		plan.Pending = "The file or directory " + path + " is set for removal to make way for a new hard link targeting " + a.Target
	}
	plan.Do(func(ctx context.Context, w *host.Writer, out *module.Outcome) error {
		if err := a.create(ctx, env, w, path); err != nil {
			return err
		}
		if forced {
			out.Changes.Set("forced", value.Str("File for hard link was forcibly replaced"))
		}
		out.Changes.Set("new", value.Str(path))
		return nil
	})
	return plan, nil
}

func (a hardlinkArgs) create(ctx context.Context, env *module.Env, w *host.Writer, path string) error {
	if parent := filepath.Dir(path); !a.MakeDirs && !w.IsDir(parent) {
		return fmt.Errorf("Directory %s for hard link is not present", parent)
	}
	if err := a.orDefault(ctx, env).with(a.DirMode.mode).Resolve(ctx, env.Host).MakeParents(w, path); err != nil {
		return err
	}
	return w.Substitute(path, func(spare string) error { return w.Link(a.Target, spare) })
}
