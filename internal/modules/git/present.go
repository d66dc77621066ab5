package git

import (
	"context"
	"fmt"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
)

type presentArgs struct {
	Name  string `arg:"name,required" doc:"The repository's folder."`
	Force bool   `arg:"force" doc:"Delete what the folder holds if it is no repository."`
	Bare  bool   `arg:"bare" default:"true" doc:"Make a repository without a working tree."`
	layout
	caller
}

func planPresent(ctx context.Context, env *module.Env, a presentArgs) (module.Plan, error) {
	r, kind := a.open(ctx, env, a.Name), "repository"
	if a.Bare {
		kind = "bare repository"
	}
	plan := module.Plan{Pending: fmt.Sprintf("New %s would be created", kind), Creates: r.creates()}
	switch {
	case r.exists(a.Bare):
		return module.Plan{}, nil
	case a.Force && env.Host.IsDir(r.dir):
		plan.Pending = fmt.Sprintf("Target directory %s exists. Since force=True, the contents of %[1]s would be deleted, "+
			"and a %s would be initialized in its place.", a.Name, kind)
		if env.Host.IsLink(r.dir) {
			plan.Add("forced init", true, func(_ context.Context, w *host.Writer) error { return w.Remove(r.dir) })
		} else {
			r.empty(&plan, "forced init")
		}
	case r.isOccupied():
		return plan, fmt.Errorf("Target '%s' exists, is non-empty, and is not a git repository. "+
			"Set the 'force' option to True to replace what it holds with one", a.Name)
	}
	done := story{fmt.Sprintf("Initialized %s in %s", kind, a.Name)}
	if a.Template != "" {
		done.add("Template directory set to %s", a.Template)
	}
	if a.GitDir != "" {
		done.add("Gitdir set to %s", a.GitDir)
	}
	plan.Comment = done.String()
	plan.Add("new", a.Name, func(ctx context.Context, w *host.Writer) error {
		return r.writable(w).outside().do(ctx, append(a.initLine(a.Bare), r.dir)...)
	})
	return plan, nil
}
