package engine

import (
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/module"
)

// decision is what a state's requisites make of it.
type decision struct {
	outcome  *module.Outcome // set if the state does not run
	skipped  bool            // because onchanges or onfail did not fire
	triggers []*module.Chunk // the watched states that changed
}

func refuse(comment string) decision {
	return decision{outcome: &module.Outcome{Result: module.Failed, Comment: comment}}
}

func skip(comment string) decision {
	return decision{outcome: &module.Outcome{Comment: comment}, skipped: true}
}

// tally counts the targets of one kind of requisite.
type tally struct {
	total   int
	failed  []*module.Chunk
	changed []*module.Chunk // without failing
	ran     int             // without failing
	pending int
}

func (t *tally) count(report *Report) {
	t.total++
	if report.Result == module.Failed {
		t.failed = append(t.failed, report.Chunk)
		return
	}
	if report.Changes.Len() > 0 {
		t.changed = append(t.changed, report.Chunk)
	}
	if !report.Skipped {
		t.ran++
	}
	if report.Result == module.Pending {
		t.pending++
	}
}

// decide weighs the results of n's targets. Every kind that n uses must allow it to run.
func decide(n *node) decision {
	if len(n.edges) == 0 {
		return decision{}
	}
	of := map[kind]tally{}
	for _, e := range n.edges {
		report := e.target.prediction
		if e.kind != prereq {
			report = e.target.finished()
		}
		if t := of[e.kind]; report != nil {
			t.count(report)
			of[e.kind] = t
		}
	}
	if blockers := blockers(of); len(blockers) > 0 {
		return refuse("One or more requisite failed: " + strings.Join(blockers, ", "))
	}
	noneFailed := func(k kind) bool { return of[k].total > 0 && len(of[k].failed) == 0 }
	switch {
	case of[prereq].total > 0 && of[prereq].pending == 0:
		return decision{outcome: &module.Outcome{Comment: "No changes detected"}}
	case noneFailed(onfail) || noneFailed(onfailAny) || len(of[onfailAll].failed) < of[onfailAll].total:
		return skip("State was not run because onfail req did not change")
	case of[onchanges].total+of[onchangesAny].total > 0 && len(of[onchanges].changed)+len(of[onchangesAny].changed) == 0:
		return skip("State was not run because none of the onchanges reqs changed")
	}
	return decision{triggers: slices.Concat(of[watch].changed, of[watchAny].changed)}
}

// blockers names the failed targets that keep a state from running.
func blockers(of map[kind]tally) []string {
	failed := slices.Concat(of[require].failed, of[watch].failed, of[prereq].failed, of[onchanges].failed, of[prerequired].failed)
	for _, k := range []kind{requireAny, watchAny} {
		if of[k].ran == 0 {
			failed = append(failed, of[k].failed...)
		}
	}
	if len(of[onchangesAny].changed) == 0 {
		failed = append(failed, of[onchangesAny].failed...)
	}
	names := make([]string, len(failed))
	for i, chunk := range failed {
		names[i] = strings.TrimPrefix(chunk.SLS+"."+chunk.ID, ".")
	}
	slices.Sort(names)
	return slices.Compact(names)
}
