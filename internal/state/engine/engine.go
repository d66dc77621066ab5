// Package engine runs compiled states: it follows their requisites, asks each
// for a plan at its turn, and applies the plan or, in a dry run, reports it.
//
// The engine holds the only host.Writer of a run, and a dry run never hands it
// to a step. That is how no built-in state can act under test=True.
package engine

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/match"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/python"
	"github.com/brine-cm/brine/internal/value"
)

// Options are the choices of one run.
type Options struct {
	DryRun bool
	Mock   bool // follow requisites and guards, but call no state
	// Only, if set, picks the states to run. What they need runs too.
	Only func(*module.Chunk) bool
	// Proceed, if set, is asked before each state. It may wait; false ends the run.
	Proceed func(context.Context, *module.Chunk) bool
}

type run struct {
	Options
	env    *module.Env
	writer *host.Writer
	graph  *graph
	ranges match.Ranges // keeps its answers for the whole run

	path     []*node // the states being visited, outermost first
	reports  []*Report
	halted   bool // by failhard
	foreseen sync.Map
	parallel sync.WaitGroup
}

// Run runs the chunks, which must be in order. When ctx ends, so does the run:
// the results then hold the states that had begun.
func Run(ctx context.Context, env *module.Env, w *host.Writer, chunks []*module.Chunk, options Options) Results {
	r := &run{Options: options, env: env, writer: w, ranges: match.RangesOf(ctx, env.Config)}
	r.graph = newGraph(chunks, env.Config.Strings("disabled_requisites"))
	for _, n := range r.graph.nodes {
		if r.Only == nil || r.Only(n.chunk) {
			r.visit(ctx, n)
		}
	}
	r.parallel.Wait()
	r.notifyListeners(ctx)
	r.addBeacons(ctx)
	r.forgiveHandledFailures()
	return Results(r.reports).withParts()
}

func (r *run) stopped(ctx context.Context) bool { return r.halted || ctx.Err() != nil }

// visit runs a state, after all that it waits for.
func (r *run) visit(ctx context.Context, n *node) {
	if n.report != nil || r.stopped(ctx) {
		return
	}
	n.visiting, r.path = true, append(r.path, n)
	defer func() { n.visiting, r.path = false, r.path[:len(r.path)-1] }()

	decision := r.prepare(ctx, n, false)
	if r.Proceed != nil && !r.stopped(ctx) && !r.Proceed(ctx, n.chunk) {
		r.halted = true
	}
	if !r.stopped(ctx) {
		r.start(ctx, n, decision)
	}
}

// prepare visits what n waits for, and decides what n does. For a prediction it
// passes over the states that are themselves waiting for that prediction.
func (r *run) prepare(ctx context.Context, n *node, predicting bool) decision {
	if missing := n.missingRequisites(); missing != "" {
		return refuse(missing)
	}
	for _, e := range n.edges {
		switch {
		case r.stopped(ctx):
			return decision{}
		case e.kind == prereq:
			r.predict(ctx, e.target)
		case predicting && (e.kind == prerequired || e.target.visiting):
		case e.target.visiting:
			return refuse("Recursive requisite found: " + r.cycleThrough(e.target))
		default:
			r.visit(ctx, e.target)
		}
	}
	return decide(n)
}

func (r *run) cycleThrough(first *node) string {
	var ids []string
	for _, n := range r.path {
		if n == first || len(ids) > 0 {
			ids = append(ids, n.chunk.ID)
		}
	}
	return strings.Join(append(ids, first.chunk.ID), " -> ")
}

// predict works out what n would do, for the states that name it as a prereq.
func (r *run) predict(ctx context.Context, n *node) {
	if n.prediction != nil || n.predicting {
		return
	}
	n.predicting = true
	decision := r.prepare(ctx, n, true)
	report := newReport(n.chunk)
	if !r.stopped(ctx) {
		r.newTurn(r.env, n, decision, true).take(ctx, report)
	}
	n.prediction, n.predicting = report, false
}

// start gives n its place in the results and runs it, beside later states if it is parallel.
func (r *run) start(ctx context.Context, n *node, d decision) {
	report := newReport(n.chunk)
	report.RunNumber, r.reports = len(r.reports), append(r.reports, report)
	n.report = report
	if d.outcome == nil {
		r.aggregate(n)
	}
	if d.outcome == nil && value.Truth(n.chunk.Data.Get("parallel")) {
		turn := r.newTurn(r.env.Fork(), n, d, false)
		done := make(chan struct{})
		n.running, report.Parallel = done, true
		r.parallel.Go(func() {
			defer close(done)
			turn.take(ctx, report)
			r.announce(ctx, turn.env, report)
		})
		return
	}
	r.newTurn(r.env, n, d, false).take(ctx, report)
	if d.outcome == nil {
		r.reload(ctx, report)
	}
	r.announce(ctx, r.env, report)
	failhard := n.chunk.Data.Get("failhard")
	if failhard == nil {
		failhard = r.env.Config.Get("failhard")
	}
	if report.Result == module.Failed && value.Truth(failhard) && !r.DryRun {
		r.halted = true
	}
}

// reload lets later states see the libraries, grains or pillar that this one changed.
func (r *run) reload(ctx context.Context, report *Report) {
	// A package may bring what a plug-in lacked.
	if value.Truth(report.Chunk.Data.Get("reload_modules")) || (report.Changes.Len() > 0 && python.HasRefusals(r.env.Job)) {
		python.Reload(r.env.Job)
	}
	var err error
	if value.Truth(report.Chunk.Data.Get("reload_grains")) {
		err = r.env.ReloadGrains(ctx)
	}
	if err == nil && value.Truth(report.Chunk.Data.Get("reload_pillar")) {
		err = r.env.ReloadPillar(ctx)
	}
	if err != nil {
		report.Result, report.Comment = module.Failed, strings.TrimSpace(report.Comment+"\nThe reload failed: "+err.Error())
	}
}

// announce logs a finished state, and sends the event that it or the config asks for.
func (r *run) announce(ctx context.Context, env *module.Env, report *Report) {
	if report.Result == module.Failed {
		env.Log.ErrorContext(ctx, module.RedactURLs(report.Comment))
	}
	env.Log.InfoContext(ctx, "Completed state", "name", module.RedactURLs(report.Chunk.Name()), "duration", report.Duration.Round(time.Microsecond))
	if env.Job.OnResult != nil {
		env.Job.OnResult(report.Chunk, report.Result, report.Duration)
	}

	var tag string
	wanted := report.Chunk.Data.Get("fire_event")
	switch {
	case wanted == value.True:
		tag = fmt.Sprintf("salt/state_result/%s/%s/%s", env.Job.ID, env.Config.ID(), module.RedactURLs(report.Chunk.Name()))
	case value.Truth(wanted):
		tag = fmt.Sprintf("salt/state_result/%s/%s/%s", env.Job.ID, env.Config.ID(), value.String(wanted))
	case env.Config.Bool("state_events"):
		tag = fmt.Sprintf("salt/job/%s/prog/%s/%d", env.Job.ID, env.Config.ID(), report.RunNumber)
	default:
		return
	}
	data := value.DictOf("ret", report)
	if !value.Truth(wanted) {
		data.Set("len", value.Int(len(r.graph.nodes)))
	}
	if err := env.Upstream.FireEvent(ctx, tag, data); err != nil {
		env.Log.WarnContext(ctx, "The event "+tag+" was not sent: "+err.Error())
	}
}

// forgiveHandledFailures marks the failures for which a state with "onfail_stop: False" stepped in.
func (r *run) forgiveHandledFailures() {
	for _, n := range r.graph.nodes {
		if n.chunk.Data.Get("onfail_stop") != value.False || n.report == nil || n.report.Result != module.Succeeded {
			continue
		}
		for _, e := range n.edges {
			if e.kind == onfail && e.target.report != nil {
				e.target.report.handled = true
			}
		}
	}
}
