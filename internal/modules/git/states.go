package git

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/file/manage"
	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/value"
)

// story is what a state did or would do, a sentence an action.
type story []string

func (s *story) add(format string, args ...any) { *s = append(*s, fmt.Sprintf(format, args...)) }

func (s story) String() string {
	if len(s) > 1 {
		return strings.Join(s, ". ") + "."
	}
	return strings.Join(s, "")
}

// failure adds to an error what was done before it.
func (s story) failure(err error) error {
	if err == nil || len(s) == 0 {
		return err
	}
	return fmt.Errorf("%w\n\nChanges already made: %s", err, s)
}

// origin is the arguments of every state that clones.
type origin struct {
	Name   string `arg:"name,required" doc:"The repository's URL."`
	Target string `arg:"target,required" doc:"The clone's folder."`
	caller
	login
}

func (o origin) shown() string { return tool.Redact(o.Name) }

func (o origin) repository(ctx context.Context, env *module.Env) (repository, error) {
	switch {
	case !filepath.IsAbs(o.Target):
		return repository{}, fmt.Errorf("target '%s' is not an absolute path", o.Target)
	case env.Host.IsFile(o.Target):
		return repository{}, fmt.Errorf("Target '%s' exists and is a regular file, cannot proceed", o.Target)
	}
	return o.open(ctx, env, filepath.Clean(o.Target)).reaching(o.Name, o.login)
}

func (r repository) exists(bare bool) bool {
	if bare {
		return r.env.Host.IsFile(filepath.Join(r.dir, "HEAD"))
	}
	return r.env.Host.Exists(filepath.Join(r.dir, ".git"))
}

func (r repository) isOccupied() bool {
	entries, _ := r.env.Host.ReadDir(r.dir)
	return len(entries) > 0
}

// creates tells the later states of a dry run about a repository that is yet to be made.
func (r repository) creates() []module.Thing {
	return append(manage.Parents(r.env.Host, r.dir), module.Thing{Kind: module.FolderThing, Name: r.dir}, manage.Unexplored(r.dir))
}

// empty removes what the folder holds, and reports that under key.
func (r repository) empty(plan *module.Plan, key string) {
	plan.Add(key, true, func(_ context.Context, w *host.Writer) error {
		entries, err := w.ReadDir(r.dir)
		for _, entry := range entries {
			if err := w.RemoveAll(filepath.Join(r.dir, entry.Name())); err != nil {
				return err
			}
		}
		return err
	})
}

// planRoom begins the plan of a new clone, for which the target must be empty.
func (o origin) planRoom(r repository, force bool) (module.Plan, error) {
	plan := module.Plan{Pending: fmt.Sprintf("Repository %s would be cloned to %s", o.shown(), o.Target), Creates: r.creates()}
	switch {
	case force && r.env.Host.IsDir(r.dir):
		plan.Pending = fmt.Sprintf("Target directory %s exists. Since force_clone=True, the contents of %[1]s would be deleted, "+
			"and %s would be cloned into this directory.", o.Target, o.shown())
		r.empty(&plan, "forced clone")
	case r.isOccupied():
		return plan, fmt.Errorf("Target '%s' exists, is non-empty and is not a git repository. "+
			"Set the 'force_clone' option to True to replace what it holds with the clone", o.Target)
	}
	return plan, nil
}

// named keeps the credentials of the URL out of a plan's report.
func (o origin) named(plan module.Plan, err error) (module.Plan, error) {
	plan.Name = value.Str(o.shown())
	return plan, err
}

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
