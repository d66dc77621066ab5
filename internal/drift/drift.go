// Package drift keeps what scheduled dry runs of the highstate find: which states differ on each minion, and since when.
package drift

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/brine-cm/brine/internal/inventory"
	"github.com/brine-cm/brine/internal/store"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/wire"
)

const bank = "drift"

// Minion is how one minion differs from its highstate.
type Minion struct {
	ID      wire.MinionID `json:"minion"`
	Checked time.Time     `json:"checked,omitzero"` // zero if it never was
	Job     wire.JobID    `json:"jid,omitempty"`
	// Error is why the latest run gave no results. States are then those of the run before.
	Error  string  `json:"error,omitempty"`
	States []State `json:"states"`
}

// State is one that would change something, or that failed.
type State struct {
	ID       string    `json:"id"`
	Function string    `json:"function"`
	Name     string    `json:"name"`
	SLS      string    `json:"sls"`
	Failed   bool      `json:"failed"`
	Comment  string    `json:"comment"`
	Changes  wire.Data `json:"changes"`
	Since    time.Time `json:"since"`
}

// Fleet returns the drift of the minions that a target selects, in the order of their ids.
func Fleet(ctx context.Context, minions inventory.Inventory, target inventory.Target) ([]Minion, error) {
	ids, err := minions.Select(ctx, target)
	fleet := make([]Minion, len(ids))
	for i := 0; i < len(ids) && err == nil; i++ {
		fleet[i], err = read(ctx, minions.Store, ids[i])
	}
	return fleet, err
}

func read(ctx context.Context, kept *store.Store, id wire.MinionID) (Minion, error) {
	minion := Minion{ID: id}
	packed, err := kept.Reserved(bank).Get(ctx, string(id))
	if packed == nil {
		return minion, err
	}
	text, err := packed.Unpack()
	if err == nil {
		err = json.Unmarshal([]byte(value.Text(text)), &minion)
	}
	return minion, err
}

// Record takes note of any job's return. A scheduled dry run of the highstate begins
// a minion's record, and from then on every highstate brings it up to date.
func Record(ctx context.Context, kept *store.Store, job wire.Job, id wire.MinionID, result wire.Return, now time.Time) error {
	isHighstate, isDry := classify(job)
	if !isHighstate || result.Missing != "" {
		return nil
	}
	minion, err := read(ctx, kept, id)
	if err != nil || (minion.Checked.IsZero() && (job.Schedule == "" || !isDry)) {
		return err
	}
	minion.Checked = now.UTC().Truncate(time.Second)
	minion.Job = job.ID
	minion.Error = ""
	answer := result.Public().Shown()
	if results, hasRun := answer.(*value.Dict); hasRun {
		minion.States = differing(results, minion)
	} else {
		minion.Error = strings.Join(value.Strings(answer), "\n")
	}
	text, err := json.Marshal(minion)
	if err != nil {
		return err
	}
	return kept.Reserved(bank).Put(string(id), wire.Pack(value.Str(text)))
}

// Forget drops all that is kept of a minion, so that the next machine with its id does not inherit it.
func Forget(kept *store.Store, id wire.MinionID) error {
	return errors.Join(kept.Reserved(bank).Delete(string(id)), kept.Reserved(latestBank).Delete(string(id)))
}

// classify tells whether a job is the minion's whole highstate, with its own pillar.
func classify(job wire.Job) (isHighstate, isDry bool) {
	if len(job.Calls) != 1 || !slices.Contains([]string{"state.apply", "state.highstate", "state.test"}, job.Calls[0].Function) {
		return false, false
	}
	args, err := job.Calls[0].Args()
	for name, arg := range args.Keywords.Named() {
		if value.Truth(arg) && !slices.Contains([]string{"test", "queue", "concurrent", "saltenv", "pillarenv"}, name) {
			return false, false
		}
	}
	return err == nil && len(args.Positional) == 0, job.Calls[0].Function == "state.test" || value.Truth(args.Keywords.Get("test"))
}

// differing returns the states that are pending or failed, in the order of the run.
func differing(results *value.Dict, before Minion) (states []State) {
	since := map[[3]string]time.Time{}
	for _, state := range before.States {
		since[[3]string{state.ID, state.Function, state.Name}] = state.Since
	}
	for tag := range results.Named() {
		report, parts := results.Dict(tag), strings.Split(tag, "_|-")
		if report.Get("result") == value.True {
			continue
		}
		state := State{
			ID: report.Text("__id__"), Function: parts[0] + "." + parts[len(parts)-1], Name: report.Text("name"), SLS: report.Text("__sls__"),
			Failed: report.Get("result") == value.False, Comment: report.Text("comment"), Changes: wire.Pack(report.Get("changes")),
		}
		state.Since = cmp.Or(since[[3]string{state.ID, state.Function, state.Name}], before.Checked)
		states = append(states, state)
	}
	return states
}
