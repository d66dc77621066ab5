package git

import (
	"context"
	"fmt"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/tool"
)

type clonedArgs struct {
	origin
	Branch operand `arg:"branch" doc:"The branch to keep checked out."`
}

func planCloned(ctx context.Context, env *module.Env, a clonedArgs) (module.Plan, error) {
	r, err := a.repository(ctx, env)
	switch {
	case err != nil:
		return module.Plan{}, err
	case r.exists(false):
		return a.named(a.planBranch(ctx, r))
	case r.isOccupied():
		return module.Plan{}, fmt.Errorf("Target '%s' exists, is non-empty and is not a git repository", a.Target)
	}
	var flags tool.Line
	flags.Option("--branch", string(a.Branch))
	place := a.Target
	if a.Branch != "" {
		place += fmt.Sprintf(" with branch '%s'", a.Branch)
	}
	plan := module.Plan{Comment: a.shown() + " cloned to " + place, Pending: a.shown() + " would be cloned to " + place, Creates: r.creates()}
	plan.Add("new", a.shown()+" => "+a.Target, func(ctx context.Context, w *host.Writer) error {
		return r.writable(w).clone(ctx, a.Name, flags...)
	})
	return a.named(plan, nil)
}

func (a clonedArgs) planBranch(ctx context.Context, r repository) (module.Plan, error) {
	if err := r.do(ctx, "rev-parse", "--git-dir"); err != nil || a.Branch == "" {
		return module.Unchanged("Repository already exists at %s", a.Target), err
	}
	current := r.lookup(ctx, "--abbrev-ref", "HEAD")
	wanted := string(a.Branch)
	if current == wanted {
		return module.Unchanged("Repository already exists at %s and is checked out to branch '%s'", a.Target, wanted), nil
	}
	plan := module.Plan{Comment: fmt.Sprintf("Branch changed to '%s'", wanted), Pending: fmt.Sprintf("Branch would be changed to '%s'", wanted)}
	plan.Add("branch", tool.Change(current, wanted), func(ctx context.Context, w *host.Writer) error {
		if r.commit(ctx, wanted) == "" {
			return r.writable(w).do(ctx, "checkout", "-b", wanted, "origin/"+wanted, "--")
		}
		return r.writable(w).do(ctx, "checkout", wanted, "--")
	})
	return plan, nil
}
