package file

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/file/manage"
)

type nameArgs struct {
	module.Lenient
	Name string `arg:"name,required" doc:"The absolute path."`
}

func planAbsent(ctx context.Context, env *module.Env, a nameArgs) (module.Plan, error) {
	name, err := absolute(ctx, env, a.Name)
	if err != nil {
		return module.Plan{}, err
	}
	if filepath.Clean(name) == "/" {
		return module.Plan{}, errors.New(`Refusing to make "/" absent`)
	}
	path := trimSlashes(name)
	plan := module.Plan{Comment: "Removed file " + name, Pending: "File " + name + " is set for removal"}
	switch info, err := env.Host.Lstat(path); {
	case manage.IsAbsent(err), path != name && !env.Host.Exists(name): // A last slash spares a file.
		return module.Unchanged("File %s is not present", name), nil
	case err != nil:
		return plan, err
	case info.IsDir():
		plan.Comment = "Removed directory " + name
		plan.Pending = "Directory " + name + " is set for removal"
	}
	plan.Add("removed", name, func(_ context.Context, w *host.Writer) error { return w.RemoveAll(path) })
	return plan, nil
}

func planExists(ctx context.Context, env *module.Env, a nameArgs) (module.Plan, error) {
	path := expandHome(ctx, env, a.Name)
	if !env.Host.Exists(path) {
		return manage.Await(env, path, fmt.Errorf("Specified path %s does not exist", path))
	}
	return module.Unchanged("Path %s exists", path), nil
}

func planMissing(ctx context.Context, env *module.Env, a nameArgs) (module.Plan, error) {
	path := expandHome(ctx, env, a.Name)
	if env.Host.Exists(path) {
		return module.Plan{}, fmt.Errorf("Specified path %s exists", path)
	}
	return module.Unchanged("Path %s is missing", path), nil
}
