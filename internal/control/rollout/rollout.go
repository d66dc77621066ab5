// Package rollout sends a job in waves, and stops when too many minions have failed.
package rollout

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/brine-cm/brine/internal/control"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/wire"
)

// Plan is how careful to be.
type Plan struct {
	Canaries int // the first wave, in which any failure ends the rollout; may be 0
	Wave     int // the size of the later ones; 0 doubles it each time
	Budget   int // how many minions may fail
	Health   *wire.Call
	Wait     time.Duration // after each wave, before its health is asked

	OnWave   func(number int, minions []wire.MinionID)
	OnUpdate func(control.Update) error
}

// Outcome is what became of each minion.
type Outcome struct {
	Changed, Unchanged []wire.MinionID
	Failed, NotReached map[wire.MinionID]string // with the reason
	// Stopped is why the rollout ended early, or "".
	Stopped string
}

type rollout struct {
	Plan
	Outcome
	master  control.Client
	request control.Request
}

// Run sends a job to the minions of request.Only, in that order. It passes over those that are down.
func Run(ctx context.Context, master control.Client, request control.Request, down []wire.MinionID, plan Plan) Outcome {
	r := &rollout{Plan: plan, master: master, request: request}
	r.Failed, r.NotReached = map[wire.MinionID]string{}, map[wire.MinionID]string{}
	var waiting []wire.MinionID
	for _, id := range request.Only {
		if _, isDown := slices.BinarySearch(down, id); isDown {
			r.NotReached[id] = "not connected"
		} else {
			waiting = append(waiting, id)
		}
	}
	for number, size := 1, 0; len(waiting) > 0 && r.Stopped == ""; number++ {
		size = min(plan.sizeAfter(size), len(waiting))
		plan.OnWave(number, waiting[:size])
		err := r.send(ctx, waiting[:size], size == len(waiting))
		waiting, r.Stopped = waiting[size:], r.reasonToStop(number, err)
	}
	for _, id := range waiting {
		r.NotReached[id] = "the rollout stopped"
	}
	isFailed := func(id wire.MinionID) bool { return r.Failed[id] != "" }
	r.Changed = slices.DeleteFunc(slices.Sorted(slices.Values(r.Changed)), isFailed)
	r.Unchanged = slices.DeleteFunc(slices.Sorted(slices.Values(r.Unchanged)), isFailed)
	return r.Outcome
}

func (p Plan) sizeAfter(previous int) int {
	switch {
	case previous == 0 && p.Canaries > 0:
		return p.Canaries
	case p.Wave > 0:
		return p.Wave
	}
	return max(2*previous, 1)
}

func (r *rollout) reasonToStop(wave int, err error) string {
	switch {
	case err != nil:
		return err.Error()
	case wave == 1 && r.Canaries > 0 && len(r.Failed) > 0:
		return "a canary failed"
	case len(r.Failed) > r.Budget:
		return fmt.Sprintf("%d failed, and at most %d may", len(r.Failed), r.Budget)
	}
	return ""
}

// send runs one wave, and then asks those that succeeded for their health.
func (r *rollout) send(ctx context.Context, wave []wire.MinionID, isLast bool) error {
	var succeeded []wire.MinionID
	err := r.gather(ctx, r.request, wave, "its result is unknown", r.OnUpdate, func(id wire.MinionID, result wire.Return) string {
		switch {
		case result.Failed():
			return describeFailure(result)
		case hasChanges(result):
			r.Changed = append(r.Changed, id)
		default:
			r.Unchanged = append(r.Unchanged, id)
		}
		succeeded = append(succeeded, id)
		return ""
	})
	if err == nil && (!isLast || r.Health != nil) {
		err = module.Sleep(ctx, r.Wait)
	}
	if err != nil || r.Health == nil || len(succeeded) == 0 {
		return err
	}
	// By name, since the job may have changed the grain or pillar that the target matched.
	probe := r.request
	probe.Job = wire.Job{Calls: []wire.Call{*r.Health}, User: probe.Job.User, Target: wire.Pack(value.Of(succeeded)), TargetType: "list"}
	return r.gather(ctx, probe, succeeded, "its health is unknown", nil, func(_ wire.MinionID, result wire.Return) string {
		if answer := result.Shown(); result.Failed() || answer == value.False || value.IsNone(answer) {
			return fmt.Sprintf("it ran the job, and is not healthy: %s gave %s", r.Health.Function, brief(value.Repr(answer)))
		}
		return ""
	})
}

// gather runs a job on some minions. judge returns why one has failed, or "". One without a return has failed as unheard.
func (r *rollout) gather(
	ctx context.Context, request control.Request, minions []wire.MinionID, unheard string,
	show func(control.Update) error, judge func(wire.MinionID, wire.Return) string,
) error {
	request.Only = minions
	for _, id := range minions {
		r.Failed[id] = unheard
	}
	err := r.master.Run(ctx, request, func(update control.Update) error {
		for _, id := range update.Minions {
			r.Failed[id] = unheard + "; run: salt-run jobs.lookup_jid " + string(update.JobID)
		}
		if update.Return != nil {
			if r.Failed[update.Minion] = judge(update.Minion, *update.Return); r.Failed[update.Minion] == "" {
				delete(r.Failed, update.Minion)
			}
		}
		if show == nil {
			return nil
		}
		return show(update)
	})
	if errors.Is(err, control.ErrNoMatch) {
		return nil
	}
	return err
}

// stateResults returns the reports of a state run, or false for any other return.
func stateResults(result wire.Return) (reports []*value.Dict, areStates bool) {
	results, areStates := result.Shown().(*value.Dict)
	for tag := range results.Named() {
		reports = append(reports, results.Dict(tag))
		areStates = areStates && strings.Contains(tag, "_|-")
	}
	return reports, areStates && (len(reports) > 0 || result.Outputter == "highstate")
}

// hasChanges is true of any function but a state run, since no other says.
func hasChanges(result wire.Return) bool {
	reports, areStates := stateResults(result)
	return !areStates || slices.ContainsFunc(reports, func(report *value.Dict) bool { return value.Truth(report.Get("changes")) })
}

func describeFailure(result wire.Return) string {
	reports, areStates := stateResults(result)
	if i := slices.IndexFunc(reports, func(report *value.Dict) bool { return report.Get("result") == value.False }); areStates && i >= 0 {
		return brief(fmt.Sprintf("the state %s failed: %s", reports[i].Text("__id__"), reports[i].Text("comment")))
	}
	if result.Missing != "" {
		return result.Missing
	}
	return brief(fmt.Sprintf("status %d: %s", result.Retcode, value.String(result.Public().Shown())))
}

func brief(text string) string {
	const longest = 200
	line, _, _ := strings.Cut(text, "\n")
	return strings.ToValidUTF8(line[:min(len(line), longest)], "")
}

// Succeeded reports whether every minion was reached, and none failed.
func (o Outcome) Succeeded() bool { return o.Stopped == "" && len(o.Failed)+len(o.NotReached) == 0 }

// Text is the outcome for people.
func (o Outcome) Text() string {
	var out strings.Builder
	if o.Stopped == "" {
		out.WriteString("The rollout is complete.\n")
	} else {
		fmt.Fprintf(&out, "The rollout stopped: %s.\n", o.Stopped)
	}
	list := func(title string, ids []wire.MinionID) {
		fmt.Fprintln(&out, strings.TrimSpace(fmt.Sprintf("%s (%d): %s", title, len(ids), strings.Join(value.Strings(value.Of(ids)), ", "))))
	}
	list("Changed", o.Changed)
	list("Unchanged", o.Unchanged)
	list("Failed", slices.Sorted(maps.Keys(o.Failed)))
	for _, id := range slices.Sorted(maps.Keys(o.Failed)) {
		fmt.Fprintf(&out, "  %s: %s\n", id, o.Failed[id])
	}
	list("Not reached", slices.Sorted(maps.Keys(o.NotReached)))
	return out.String()
}

// Describe is the outcome for scripts.
func (o Outcome) Describe() *value.Dict {
	reasons := func(all map[wire.MinionID]string) *value.Dict {
		d := value.NewDict()
		for _, id := range slices.Sorted(maps.Keys(all)) {
			d.Set(string(id), value.Str(all[id]))
		}
		return d
	}
	return value.DictOf("changed", o.Changed, "unchanged", o.Unchanged, "failed", reasons(o.Failed), "not_reached", reasons(o.NotReached), "stopped", o.Stopped)
}
