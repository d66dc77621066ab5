package tool

import (
	"context"
	"errors"
	"fmt"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
)

// Deed is the one change that a state makes on a server.
type Deed struct {
	Pending, Done string // the comments of a dry run and of a real one
	Key, Change   string // what a real run reports in its changes
	Do            func(context.Context, *host.Writer) error
}

// Plan returns the plan that does d, unless there is no need; then the state says settled.
// doubt is why the server could not be asked. See [Doubtful].
func (d Deed) Plan(needed bool, doubt error, settled string) (module.Plan, error) {
	switch {
	case doubt != nil:
		return Doubtful(d.Pending, doubt), nil
	case !needed:
		return module.Plan{Comment: settled}, nil
	}
	return OneStep(d.Pending, d.Done, value.DictOf(d.Key, d.Change), d.Do), nil
}

// Doubtful is the plan of a state whose server could not be asked. A real run fails with the cause.
// A dry run warns of it and stays pending, since earlier states may start the server or create the database.
func Doubtful(pending string, cause error) module.Plan {
	plan := module.Plan{Pending: pending}
	plan.Preview = func(_ context.Context, out *module.Outcome) error {
		out.Warnings = append(out.Warnings, fmt.Sprintf("This will fail unless an earlier state mends it: %v", cause))
		return nil
	}
	plan.Do(func(context.Context, *host.Writer, *module.Outcome) error { return cause })
	return plan
}

// OneStep is the plan of a state that takes one step. As in Salt's system states,
// a dry run only says what is pending, and a real one reports the changes.
func OneStep(pending, done string, changes *value.Dict, do func(context.Context, *host.Writer) error) module.Plan {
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

// ShownStep is a [OneStep] whose changes a dry run shows too.
func ShownStep(pending, done string, changes *value.Dict, do func(context.Context, *host.Writer) error) module.Plan {
	plan := OneStep(pending, done, changes, do)
	plan.Changes = changes
	return plan
}

// AddStep is [module.Plan.Add] for a change that a dry run does not show.
func AddStep(plan *module.Plan, key string, change any, do func(context.Context, *host.Writer) error) {
	plan.Steps = append(plan.Steps, OneStep("", "", value.DictOf(key, change), do).Steps...)
}

// Silently returns a step that reports no change of its own.
func Silently(do func(context.Context, *host.Writer) error) module.Step {
	return func(ctx context.Context, w *host.Writer, _ *module.Outcome) error { return do(ctx, w) }
}

// Runs returns the step of a [OneStep] that runs one command.
func Runs(words ...string) func(context.Context, *host.Writer) error {
	return func(ctx context.Context, w *host.Writer) error { return w.Do(ctx, host.Cmd(words...)) }
}

// Calls returns the step of a [OneStep] that calls a function's body, and drops its result.
func Calls[A, R any](env *module.Env, run func(context.Context, *module.Env, *host.Writer, A) (R, error), args A) func(context.Context, *host.Writer) error {
	return func(ctx context.Context, w *host.Writer) error {
		_, err := run(ctx, env, w, args)
		return err
	}
}

// Settled is the plan of a state with nothing to do, which Salt words differently in a dry run.
func Settled(comment, dryRunComment string) module.Plan {
	return module.Plan{Comment: comment, Preview: func(_ context.Context, out *module.Outcome) error {
		out.Comment = dryRunComment
		return nil
	}}
}

// CarryOut applies a state's plan for a function, and returns its changes.
func CarryOut(ctx context.Context, w *host.Writer, plan module.Plan) (*value.Dict, error) {
	out := plan.Apply(ctx, w)
	if out.Result == module.Failed {
		return out.Changes, errors.New(out.Comment)
	}
	return out.Changes, nil
}
