package sysfile

import (
	"context"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
)

// Change is the plan of a state that takes one step. As in Salt's system states,
// a dry run only says what is pending, and a real one reports the changes.
func Change(pending, done string, changes *value.Dict, do func(context.Context, *host.Writer) error) module.Plan {
	plan := module.Plan{Pending: pending, Comment: done}
	plan.Do(func(ctx context.Context, w *host.Writer, out *module.Outcome) error {
		if err := do(ctx, w); err != nil {
			return err
		}
		out.Changes.Update(changes)
		return nil
	})
	return plan
}

// Settled is the plan of a state that has nothing to do, and words that differently in a dry run.
func Settled(dryRun, realRun string) module.Plan {
	return module.Plan{Comment: realRun, Preview: func(_ context.Context, out *module.Outcome) error {
		out.Comment = dryRun
		return nil
	}}
}

// Commit is [File.Save] as the step of a [Change].
func (f *File) Commit(_ context.Context, w *host.Writer) error { return f.Save(w) }

// Runs returns the step of a [Change] that runs one command.
func Runs(words ...string) func(context.Context, *host.Writer) error {
	return func(ctx context.Context, w *host.Writer) error { return w.Do(ctx, host.Cmd(words...)) }
}

// Calls returns the step of a [Change] that calls a function's body, and drops its result.
func Calls[A, R any](env *module.Env, run func(context.Context, *module.Env, *host.Writer, A) (R, error), args A) func(context.Context, *host.Writer) error {
	return func(ctx context.Context, w *host.Writer) error {
		_, err := run(ctx, env, w, args)
		return err
	}
}
