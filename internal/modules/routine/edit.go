package routine

import (
	"context"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
)

// edit is a change to one entry of the schedule, with what to say of it.
type edit struct {
	written       value.Value // nil removes it
	change        any
	pending, done string
}

// plan returns the plan of a state that makes an edit.
func (e edit) plan(t *table, entry string, persist bool) module.Plan {
	plan := module.Plan{Comment: e.done, Pending: e.pending}
	plan.Add(entry, e.change, func(ctx context.Context, w *host.Writer) error { return t.set(ctx, w, entry, e.written, persist) })
	return plan
}

// switchWords returns "enabled" and "Enabled", or their opposites.
func switchWords(on bool) (lower, capital string) {
	if on {
		return "enabled", "Enabled"
	}
	return "disabled", "Disabled"
}
