package inspect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/brine-cm/brine/internal/cli"
	"github.com/brine-cm/brine/internal/drift"
	"github.com/brine-cm/brine/internal/inspect"
	"github.com/brine-cm/brine/internal/inventory"
	"github.com/brine-cm/brine/internal/output"
	"github.com/brine-cm/brine/internal/value"
)

const driftSummary = "List the minions that differ from their highstate, in what, and since when."

// DriftCommand returns brine drift.
func DriftCommand() cli.Command {
	return cli.Command{Name: "drift", Summary: driftSummary, Run: runDrift}
}

func runDrift(ctx context.Context, in cli.Invocation) error {
	c := newCommand(in, "[options] [TARGET]", driftSummary, "text", "json")
	c.BoolP("verbose", "v", false, "Show what each state would change.")
	if done, err := c.read(ctx, 0, 1); done {
		return err
	}
	var fleet []drift.Minion
	err := inspect.WithInventory(ctx, c.master, func(minions inventory.Inventory) (err error) {
		fleet, err = drift.Fleet(ctx, minions, inventory.Target{Kind: "compound", Expression: value.Str(cmp.Or(c.Arg(0), "*"))})
		return err
	})
	if err != nil {
		return err
	}
	if c.Text("out") == "json" {
		err = c.printValue(value.DictOf("minions", fleet))
	} else {
		err = c.print(driftText(fleet, c.IsOn("verbose")))
	}
	switch {
	case err != nil:
		return err
	case !slices.ContainsFunc(fleet, func(m drift.Minion) bool { return m.Status() != drift.Unchecked }):
		return errors.New("no dry run is on record for these minions; schedule state.apply with test=True on them")
	case slices.ContainsFunc(fleet, func(m drift.Minion) bool { return m.Status() == drift.Differs || m.Status() == drift.Broken }):
		return cli.Exit(exitFound)
	}
	return nil
}

func driftText(fleet []drift.Minion, verbose bool) string {
	var out strings.Builder
	byStatus := map[drift.Status][]string{}
	for _, minion := range fleet {
		byStatus[minion.Status()] = append(byStatus[minion.Status()], string(minion.ID))
		switch checked := minion.Checked.Format(time.RFC3339); minion.Status() {
		case drift.Broken:
			fmt.Fprintf(&out, "%s could not be checked at %s:\n%s", minion.ID, checked, inspect.Indent(minion.Error, 4))
		case drift.Differs:
			fmt.Fprintf(&out, "%s differs (checked %s)\n", minion.ID, checked)
		case drift.Matches, drift.Unchecked:
		}
		for _, state := range minion.States {
			writeState(&out, state, verbose)
		}
	}
	if unchecked := byStatus[drift.Unchecked]; len(unchecked) > 0 {
		fmt.Fprintln(&out, "Never checked:", inspect.Some(unchecked))
	}
	fmt.Fprintf(&out, "Differing: %d. Matching: %d. Unknown: %d.\n",
		len(byStatus[drift.Differs]), len(byStatus[drift.Matches]), len(byStatus[drift.Broken])+len(byStatus[drift.Unchecked]))
	return out.String()
}

func writeState(out *strings.Builder, state drift.State, verbose bool) {
	verb := "since"
	if state.Failed {
		verb = "failing, since"
	}
	name := ""
	if state.Name != state.ID {
		name = " (" + state.Name + ")"
	}
	fmt.Fprintf(out, "  %s %s%s: %s %s\n", state.Function, state.ID, name, verb, state.Since.Format(time.RFC3339))
	if verbose || state.Failed {
		out.WriteString(inspect.Indent(state.Comment, 6))
	}
	if changes := state.Changes.Dict(); verbose && changes.Len() > 0 {
		out.WriteString(inspect.Indent(output.Nested(changes, 0), 6))
	}
}
