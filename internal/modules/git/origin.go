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
