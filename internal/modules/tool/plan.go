package tool

import (
	"context"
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
	plan := module.Plan{Comment: d.Done, Pending: d.Pending}
	plan.Do(func(ctx context.Context, w *host.Writer, out *module.Outcome) error {
		err := d.Do(ctx, w)
		if err == nil {
			out.Changes.Set(d.Key, value.Str(d.Change))
		}
		return err
	})
	return plan, nil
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
