package hg

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/value"
)

type latestArgs struct {
	Name string `arg:"name,required" doc:"The repository to follow."`
	revisionArg
	Target     string `arg:"target,required" doc:"Where the clone is."`
	Clean      bool   `arg:"clean" doc:"Discard changes that are not committed."`
	Force      bool   `arg:"force" doc:"Replace a folder that holds something else."`
	UpdateHead bool   `arg:"update_head" default:"true" doc:"Check out what was pulled."`
	remoteArgs
}

func (a *latestArgs) resolve(ctx context.Context, env *module.Env, name string) (string, error) {
	return revision(ctx, env, revisionArgs{folderArg{a.Target}, revisionArg{name}, false, a.userArg})
}

func planLatest(ctx context.Context, env *module.Env, a latestArgs) (module.Plan, error) {
	if !filepath.IsAbs(a.Target) {
		return module.Plan{}, fmt.Errorf("target '%s' is not an absolute path", a.Target)
	}
	if !env.Host.IsDir(filepath.Join(a.Target, ".hg")) {
		return a.planClone(env)
	}
	current, err := a.resolve(ctx, env, ".")
	if current == "" {
		return module.Plan{}, cmp.Or(err, fmt.Errorf("Seems that %s is not a valid hg repo", a.Target))
	}
	var plan module.Plan
	if !a.UpdateHead {
		plan.Comment = "No changes found and update_head=False so will skip updating."
	}
	if behind, err := a.isBehind(ctx, env, current); err != nil || !behind {
		return plan, err
	}
	plan.Pending = fmt.Sprintf("Repository %s update is probably required (current revision is %s)", a.Target, current)
	plan.Do(func(ctx context.Context, w *host.Writer, out *module.Outcome) error {
		return a.catchUp(ctx, env, w, current, out)
	})
	return plan, nil
}

// isBehind tells whether there is anything to pull, to check out or to discard.
func (a *latestArgs) isBehind(ctx context.Context, env *module.Env, current string) (bool, error) {
	const nothingNew = 1
	incoming, err := env.Host.Probe(ctx, a.remote(a.Target, "incoming", a.Name))
	if err != nil || incoming.Code != nothingNew {
		return true, err // If the question failed, the pull tells why.
	}
	if !a.UpdateHead {
		return false, nil
	}
	wanted, err := a.resolve(ctx, env, a.Revision)
	if err != nil || wanted != current || !a.Clean {
		return wanted != current, err
	}
	return a.isDirty(ctx, env)
}

func (a *latestArgs) isDirty(ctx context.Context, env *module.Env) (bool, error) {
	edits, err := env.Host.Output(ctx, a.command(a.Target, "status", "-mard"))
	return edits != "", err
}

func (a *latestArgs) catchUp(ctx context.Context, env *module.Env, w *host.Writer, current string, out *module.Outcome) error {
	if _, err := pull(ctx, env, w, pullArgs{folderArg{a.Target}, a.remoteArgs, []string{a.Name}}); err != nil || !a.UpdateHead {
		out.Comment = "Update is probably required but update_head=False so we will skip updating."
		return err
	}
	dirty, err := a.isDirty(ctx, env)
	if err != nil {
		return err
	}
	if _, err := update(ctx, env, w, updateArgs{folderArg{a.Target}, a.Revision, a.Clean, a.userArg}); err != nil {
		return err
	}
	if dirty && a.Clean {
		out.Changes.Set("forced update", value.True)
	}
	now, err := a.resolve(ctx, env, ".")
	if now != current {
		out.Comment = "Repository " + a.Target + " updated."
		out.Changes.Set("revision", value.Str(current+" => "+now))
	}
	return err
}

func (a *latestArgs) planClone(env *module.Env) (module.Plan, error) {
	name := tool.Redact(a.Name)
	plan := module.Plan{Pending: "Repository " + name + " is about to be cloned to " + a.Target, Comment: "Repository " + name + " cloned to " + a.Target}
	if entries, _ := env.Host.ReadDir(a.Target); len(entries) > 0 { // hg reports a folder that cannot be read.
		if !a.Force {
			return plan, errors.New("Directory exists, and is not empty")
		}
		plan.Do(func(ctx context.Context, w *host.Writer, _ *module.Outcome) error {
			// Nothing is removed for a repository that cannot be reached.
			if _, err := tool.Runner(w.Probe).Output(ctx, a.remote("/", "identify", a.Name)); err != nil {
				return err
			}
			return w.RemoveAll(a.Target)
		})
	}
	plan.Do(func(ctx context.Context, w *host.Writer, out *module.Outcome) error {
		if _, err := clone(ctx, env, w, cloneArgs{folderArg{a.Target}, a.Name, a.remoteArgs}); err != nil {
			return err
		}
		out.Changes.Set("new", value.Str(name))
		if _, err := update(ctx, env, w, updateArgs{folderArg{a.Target}, a.Revision, false, a.userArg}); err != nil {
			return err
		}
		now, err := a.resolve(ctx, env, ".")
		out.Changes.Set("revision", value.Str(now))
		return err
	})
	return plan, nil
}
