package publish

import (
	"context"
	"errors"
	"fmt"

	"github.com/brine-cm/brine/internal/cli"
	"github.com/brine-cm/brine/internal/config"
	"github.com/brine-cm/brine/internal/control"
	"github.com/brine-cm/brine/internal/inventory"
	"github.com/brine-cm/brine/internal/keys"
	"github.com/brine-cm/brine/internal/value"
)

// explainNoMatch gives a target that selects nobody Salt's status, and its words on standard output,
// where scripts look for them. It leaves any other error as it is.
func explainNoMatch(ctx context.Context, in cli.Invocation, cfg *config.Config, printer *cli.Printer, target string, err error) error {
	const exitNoMatch = 2
	if !errors.Is(err, control.ErrNoMatch) {
		return err
	}
	fmt.Fprintln(in.Stdout, err)
	if cfg.Text("output") != "" {
		if err := printer.Print(value.NewDict(), "", 0); err != nil {
			return err
		}
	}
	problem := "ERROR: No return received"
	if pending := pendingKeys(ctx, cfg, target); len(pending) > 0 {
		problem += fmt.Sprintf("\nThe key of %s waits to be accepted: see `salt-key -F`.", pending[0].ID)
	}
	return &cli.ExitError{Status: exitNoMatch, Err: errors.New(problem)}
}

// pendingKeys finds none for a user who may not read them.
func pendingKeys(ctx context.Context, cfg *config.Config, pattern string) (found []keys.Filed) {
	_ = inventory.WithKeys(ctx, cfg, func(ring keys.Ring) (err error) {
		found, err = ring.Find(pattern, keys.Pending)
		return err
	})
	return found
}
