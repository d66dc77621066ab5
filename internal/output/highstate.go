package output

import (
	"cmp"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/jinja/pytext"
	"github.com/brine-cm/brine/internal/value"
)

const (
	tagSeparator = "_|-"
	detailIndent = 14 // the column at which a state's comment and changes start
)

// highstate shows state runs, one for each minion.
func highstate(s *style, data value.Value) (string, error) {
	plain := *s
	plain.Retcode = 0 // it does not tint the changes
	return runs{style: &plain, level: 1}.show(data)
}

// runs shows state runs at one level of an orchestration.
type runs struct {
	*style
	level int
}

func (r runs) deeper() runs { return runs{style: r.style, level: r.level + 1} }

func (r runs) show(data value.Value) (string, error) {
	data = unwrapRuns(data)
	hosts, ok := data.(*value.Dict)
	if isCollection(data) && !ok || r.level > value.MaxDepth {
		return "", errShape
	} else if !ok {
		return value.String(data), nil
	}
	var reports []string
	for host, result := range hosts.Named() {
		if host == "retcode" && isOrchestration(hosts) {
			continue
		}
		report, _, err := r.host(host, result)
		if err != nil {
			return "", err
		}
		reports = append(reports, report)
	}
	return strings.Join(reports, "\n"), nil
}

// unwrapRuns takes {minion: run} out of the envelopes that runners and the job cache put it in.
func unwrapRuns(data value.Value) value.Value {
	for _, envelope := range []string{"return", "data"} {
		if d, ok := data.(*value.Dict); ok && d.Has(envelope) && !isRun(d.Dict(envelope)) {
			data = d.Get(envelope)
		}
	}
	if _, only, ok := value.OnlyEntry(data); ok {
		if job, _ := only.(*value.Dict); job.Has("jid") && job.Has("fun") && job.Dict("return").Has("data") {
			return job.Dict("return").Get("data")
		}
	}
	return data
}

func isRun(d *value.Dict) bool {
	return slices.ContainsFunc(d.Keys(), func(key value.Value) bool { return strings.Contains(value.Text(key), tagSeparator) })
}

func isOrchestration(hosts *value.Dict) bool {
	return slices.ContainsFunc(hosts.Keys(), func(key value.Value) bool { return strings.HasSuffix(value.Text(key), "_master") })
}

// report is the text for one minion, while it is being written.
type report struct {
	page
	runs  runs
	color color // of the minion's name
	tally tally
}

// host shows one minion's return, and tells whether it has changes.
func (r runs) host(name string, result value.Value) (text string, changed bool, err error) {
	out := report{page: page{style: r.style}, runs: r, color: green}
	switch result := result.(type) {
	case value.Str, value.Int, value.Bool:
		for _, line := range pytext.Lines(value.String(result), false) {
			out.line(0, green, "    "+r.harmless(line), "")
		}
		out.color, out.tally.changed = cyan, 1
	case *value.List:
		out.color = lightRed
		out.line(4, lightRed, "Data failed to compile:", "")
		for _, problem := range result.Items {
			out.line(0, lightRed, rule+"\n    "+r.harmless(value.String(problem)), "")
		}
	case *value.Dict:
		if err := out.run(name, result); err != nil {
			return "", false, err
		}
	}
	heading := r.paint(out.color, r.harmless(name)+":")
	return strings.TrimSuffix(heading+"\n"+out.String(), "\n"), out.tally.changed > 0, nil
}

func (r *report) run(host string, results *value.Dict) error {
	states, err := statesOf(results)
	if err != nil {
		return err
	}
	if r.flag("state_compress_ids", false) {
		states = compress(states)
	}
	for _, st := range states {
		r.state(st)
	}
	r.summary(host)
	return nil
}

// state is one entry of a run.
type state struct {
	*value.Dict
	module, id, name, function string
	count                      int // how many states it stands for, after compression
}

func (st state) failed() bool  { return st.Get("result") == value.False }
func (st state) pending() bool { return value.IsNone(st.Get("result")) }

func (st state) order() float64 {
	order, _ := value.AsFloat(st.Get("__run_num__"))
	return order
}

// statesOf returns the states in the order they ran. It refuses a dict with anything
// else in it, which is better shown whole than left out of the report.
func statesOf(results *value.Dict) ([]state, error) {
	states := make([]state, 0, results.Len())
	for tag, result := range results.Named() {
		d, _ := result.(*value.Dict)
		parts := strings.Split(tag, tagSeparator)
		if !d.Has("result") || len(parts) < 4 {
			return nil, errShape
		}
		last := len(parts) - 1
		states = append(states, state{
			Dict:     d,
			module:   parts[0],
			id:       parts[1],
			name:     strings.Join(parts[2:last], tagSeparator),
			function: parts[last],
			count:    1,
		})
	}
	slices.SortStableFunc(states, func(a, b state) int { return cmp.Compare(a.order(), b.order()) })
	return states, nil
}

func (r *report) state(st state) {
	changes, changed := r.runs.changes(st)
	r.tally.add(st, changed)
	clean := !st.failed() && !st.pending() && !changed
	if clean && (r.flag("state_output_diff", false) || !r.flag("state_verbose", true)) {
		return
	}
	tint := green
	switch {
	case st.failed():
		tint, r.color = red, red
	case st.pending():
		tint, r.color = lightYellow, lightYellow
	case changed:
		tint = cyan
	}
	mode, byID := strings.CutSuffix(strings.ToLower(r.Config.Text("state_output")), "_id")
	if byID {
		st.name = st.id
	}
	switch {
	case mode == "terse", mode == "mixed" && !st.failed(), mode == "changes" && clean,
		mode == "filter" && r.filters("terse", st):
		r.terse(st, tint)
	case mode != "filter" || !r.filters("exclude", st):
		r.full(st, tint, changes)
	}
}

// filters reports whether st's result is in a list of state_output's filter
// mode. The list is a keyword argument of the job, or else a setting.
func (r *report) filters(list string, st state) bool {
	results := r.Config.Get("state_output_" + list)
	for _, arg := range value.Listify(r.Config.Get("arg")) {
		if keywords, _ := arg.(*value.Dict); keywords.Has("__kwarg__") && keywords.Has(list) {
			results = keywords.Get(list)
		} else if text, found := strings.CutPrefix(value.Text(arg), list+"="); found {
			results = value.Str(text)
		}
	}
	result := st.Get("result")
	return slices.Contains(value.CommaList(results), value.String(result)) || value.Contains(value.Listify(results), result)
}

// changes gives the text that follows "Changes:". Those of an orchestration step are state runs themselves.
func (r runs) changes(st state) (text string, changed bool) {
	changes := st.Get("changes")
	if name := st.Text("name"); name == "state.orch" || name == "state.orchestrate" || name == "state.sls" {
		if inner, err := r.deeper().show(changes); err == nil {
			margin := spaces(detailIndent * r.level)
			return margin + indentRest("\n"+inner, margin), true
		}
	}
	d, isDict := changes.(*value.Dict)
	switch {
	case !value.Truth(changes):
		return "", false
	case !isDict:
		return "Invalid Changes data: " + r.harmless(value.String(changes)), true
	case d.Text("out") == "highstate" && d.Dict("ret") != nil:
		if text, changed, err := r.remoteRuns(d.Dict("ret")); err == nil {
			return text, changed
		}
	}
	return "\n" + nestedText(r.style, d, detailIndent), true
}

func (r runs) remoteRuns(hosts *value.Dict) (text string, changed bool, err error) {
	var out strings.Builder
	for host, result := range hosts.Named() {
		report, hostChanged, err := r.host(host, result)
		if err != nil {
			return "", false, err
		}
		out.WriteString(indentRest("\n"+report, spaces(detailIndent)))
		changed = changed || hostChanged
	}
	return out.String(), changed, nil
}

// indentRest puts margin before every line but the first.
func indentRest(text, margin string) string { return strings.ReplaceAll(text, "\n", "\n"+margin) }
