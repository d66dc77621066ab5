package dashboard

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/control"
	"github.com/brine-cm/brine/internal/secret"
	"github.com/brine-cm/brine/internal/store"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/wire"
)

// What became of a job on a minion, or of a state.
const (
	failed    = "failed"
	missing   = "missing"
	running   = "running"
	blocked   = "blocked" // by a requisite that failed
	pending   = "pending"
	changed   = "changed"
	succeeded = "succeeded"
)

func urgency(outcome string) int {
	return slices.Index([]string{failed, missing, running, blocked, pending, changed, succeeded}, outcome)
}

// Bounds of a summary, whatever the size of the job. Each that is reached shows as a count.
const (
	mostGroups  = 200 // of each outcome
	mostNamed   = 20  // minions of a group
	mostRows    = 500
	mostSlowest = 10
	longestText = 20 << 10
)

// finding is something that one minion reported.
type finding struct{ outcome, id, function, sls, comment, diff, details string }

// group is the minions that reported the same.
type group struct {
	finding // with <id> where their own ids differ
	named   []wire.MinionID
	last    wire.MinionID
	count   int
}

type row struct {
	id       wire.MinionID
	outcome  string
	progress *wire.Progress
	states   map[string]int // by outcome
}

type timing struct {
	id, function string
	minion       wire.MinionID
	milliseconds float64
}

// summary is a job's returns, boiled down as they arrive.
type summary struct {
	job     wire.Job
	rows    map[wire.MinionID]*row
	groups  []*group
	byCause map[[sha256.Size]byte]*group
	opened  map[string]int // how many groups each outcome has
	leftOut int            // findings for which there was no room
	slowest []timing
}

func newSummary(job wire.Job, targets []store.Target) *summary {
	s := &summary{job: job, rows: map[wire.MinionID]*row{}, byCause: map[[sha256.Size]byte]*group{}, opened: map[string]int{}}
	for _, target := range targets {
		s.rows[target.Minion] = &row{id: target.Minion, outcome: running, states: map[string]int{}}
	}
	return s
}

func (s *summary) add(update control.Update) {
	r := s.rows[update.Minion]
	if r == nil {
		return
	}
	r.progress = update.Progress
	if update.Return == nil {
		return
	}
	result := update.Return.Public()
	if result.Missing != "" {
		reason, _, _ := strings.Cut(result.Missing, " since ") // the time differs for each
		r.outcome = missing
		s.note(r.id, finding{outcome: missing, comment: reason})
		return
	}
	answer := answerOf(s.job, result)
	states := statesOf(answer)
	for _, state := range states {
		s.addState(r, state)
	}
	switch {
	case result.Failed():
		r.outcome = failed
	case r.states[pending] > 0:
		r.outcome = pending
	case r.states[changed] > 0:
		r.outcome = changed
	default:
		r.outcome = succeeded
	}
	if states == nil {
		s.note(r.id, finding{outcome: r.outcome, details: asText(answer)})
	}
}

func (s *summary) addState(r *row, state stateResult) {
	r.states[state.outcome]++
	took, _ := value.AsFloat(state.report.Get("duration"))
	s.time(timing{state.id, state.function, r.id, took})
	if state.outcome == succeeded {
		return
	}
	found := finding{outcome: state.outcome, id: state.id, function: state.function, sls: state.report.Text("__sls__")}
	changes := state.report.Dict("changes").Copy()
	changes.Delete("pid") // which would set every minion apart
	if _, isText := changes.Get("diff").(value.Str); isText {
		found.diff = clip(value.Text(changes.Delete("diff")), longestText)
	}
	found.comment = asText(state.report.Get("comment"))
	found.details = describeChanges(changes)
	s.note(r.id, found)
}

// describeChanges is YAML, except that a command's output is left as it was printed.
func describeChanges(changes *value.Dict) string {
	var parts []string
	for _, stream := range []string{"stderr", "stdout"} {
		if _, isText := changes.Get(stream).(value.Str); !isText {
			continue
		}
		if printed := value.Text(changes.Delete(stream)); printed != "" {
			parts = append(parts, stream+": "+strings.ReplaceAll(clip(printed, longestText), "\n", "\n        "))
		}
	}
	if changes.Len() > 0 {
		parts = append(parts, asText(changes))
	}
	return strings.Join(parts, "\n")
}

// note groups findings that differ at most in the minion's own id.
func (s *summary) note(minion wire.MinionID, found finding) {
	general := found
	if found.outcome != succeeded { // an answer is wanted to the letter
		for _, text := range []*string{&general.id, &general.comment, &general.diff, &general.details} {
			*text = secret.ReplaceWord(*text, string(minion), "<id>")
		}
	}
	cause := sha256.Sum256(fmt.Appendf(nil, "%q", general))
	g := s.byCause[cause]
	if g == nil {
		if s.opened[found.outcome] == mostGroups {
			s.leftOut++
			return
		}
		g = &group{finding: found}
		s.byCause[cause], s.groups = g, append(s.groups, g)
		s.opened[found.outcome]++
	}
	if g.last == minion { // by another of its names
		return
	}
	if g.count > 0 && g.finding != found {
		g.finding = general
	}
	g.count, g.last = g.count+1, minion
	if len(g.named) < mostNamed {
		g.named = append(g.named, minion)
	}
}

// time keeps the states that took longest, each with the minion on which it did.
func (s *summary) time(t timing) {
	i := slices.IndexFunc(s.slowest, func(other timing) bool { return other.id == t.id && other.function == t.function })
	switch {
	case i < 0 && len(s.slowest) < mostSlowest:
		s.slowest = append(s.slowest, t)
	case i < 0:
		i = mostSlowest - 1
		fallthrough
	default:
		if t.milliseconds <= s.slowest[i].milliseconds {
			return
		}
		s.slowest[i] = t
	}
	slices.SortStableFunc(s.slowest, func(a, b timing) int { return cmp.Compare(b.milliseconds, a.milliseconds) })
}

func (s *summary) value(isDone bool) *value.Dict {
	counts := map[string]int{}
	minions := value.NewList()
	groups := value.NewList()
	slowest := value.NewList()
	for _, r := range slices.SortedFunc(maps.Values(s.rows), func(a, b *row) int {
		return cmp.Or(cmp.Compare(urgency(a.outcome), urgency(b.outcome)), cmp.Compare(a.id, b.id))
	}) {
		counts[r.outcome]++
		if minions.Len() < mostRows {
			minions.Append(r.value())
		}
	}
	for _, g := range slices.SortedStableFunc(slices.Values(s.groups), func(a, b *group) int {
		return cmp.Or(cmp.Compare(urgency(a.outcome), urgency(b.outcome)), cmp.Compare(b.count, a.count))
	}) {
		groups.Append(value.DictOf(
			"outcome", g.outcome, "id", g.id, "function", g.function, "sls", g.sls, "comment", g.comment,
			"diff", g.diff, "details", g.details, "minions", g.named, "count", g.count,
		))
	}
	for _, t := range s.slowest {
		slowest.Append(value.DictOf("id", t.id, "function", t.function, "minion", t.minion, "milliseconds", t.milliseconds))
	}
	about := describeJob(s.job)
	about.Update(value.DictOf(
		"done", isDone, "total", len(s.rows), "counts", counts, "minions", minions, "groups", groups, "leftOut", s.leftOut, "slowest", slowest, "hasGraph", hasGraph(s.job),
	))
	return about
}

func (r *row) value() *value.Dict {
	about := value.DictOf("id", r.id, "outcome", r.outcome, "states", r.states)
	if r.progress != nil {
		about.Set("progress", value.DictOf("done", r.progress.Done, "total", r.progress.Total, "state", r.progress.State))
	}
	return about
}
