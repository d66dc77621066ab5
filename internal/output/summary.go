package output

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/brine-cm/brine/internal/value"
)

// tally counts the states of one run.
type tally struct {
	succeeded, failed, pending int
	changed, warned            int
	serial, longestParallel    float64 // milliseconds
}

func (t *tally) add(st state, changed bool) {
	switch {
	case st.failed():
		t.failed += st.count
	case st.pending():
		t.pending += st.count
	default:
		t.succeeded += st.count
	}
	if changed {
		t.changed += max(st.Dict.Dict("changes").Dict(compressedChanges).Len(), 1)
	}
	if st.Has("__parallel__") {
		t.longestParallel = max(t.longestParallel, milliseconds(st.Get("duration")))
	} else {
		t.serial += milliseconds(st.Get("duration"))
	}
}

// milliseconds reads a duration, which older minions send as text with its unit.
func milliseconds(duration value.Value) float64 {
	if text, ok := duration.(value.Str); ok {
		duration = value.Str(strings.TrimSuffix(string(text), " ms"))
	}
	ms, err := value.ToFloat(duration)
	if err != nil {
		return 0
	}
	return ms
}

// round is Python's round(f, places).
func round(f float64, places int) value.Float {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(f, 'f', places, 64), 64) // it parses what it printed
	return value.Float(rounded)
}

func (r *report) summary(host string) {
	t := r.tally
	total := t.succeeded + t.failed + t.pending
	size := len("Succeeded: ")
	if total > 0 {
		size += len(strconv.Itoa(max(t.succeeded, t.failed, t.pending, t.warned)))
	}
	count := func(c color, label string, n value.Value, suffix string) {
		r.line(0, c, label+": "+alignRight(value.String(n), size-len(label+": ")), suffix)
	}
	failureColor := cyan
	if t.failed > 0 {
		failureColor = red
	}
	dashes := strings.Repeat("-", size)
	r.line(0, cyan, "\nSummary for "+r.harmless(host)+"\n"+dashes, "")
	count(green, "Succeeded", value.Int(total-t.failed), r.changeCounts())
	count(failureColor, "Failed", value.Int(t.failed), "")
	if r.flag("state_output_pct", false) && total > 0 {
		count(green, "Success %", round(float64(total-t.failed)/float64(total)*100, 2), "")
		count(failureColor, "Failure %", round(float64(t.failed)/float64(total)*100, 2), "")
	}
	if t.warned > 0 {
		count(lightRed, "Warnings", value.Int(t.warned), "")
	}
	// The totals are padded as Salt pads them, which aligns them with nothing.
	r.line(0, cyan, fmt.Sprintf("%s\nTotal states run: %*d", dashes, size-7, total), "")
	if r.flag("state_output_profile", true) {
		elapsed, unit := t.serial+t.longestParallel, "ms"
		if elapsed > 999 {
			elapsed, unit = elapsed/1000, "s"
		}
		r.line(0, cyan, fmt.Sprintf("Total run time: %*.3f %s", size-5, elapsed, unit), "")
	}
}

func (r *report) changeCounts() string {
	var counts []string
	if r.tally.pending > 0 {
		counts = append(counts, r.paint(lightYellow, fmt.Sprintf("unchanged=%d", r.tally.pending)))
	}
	if r.tally.changed > 0 {
		counts = append(counts, r.paint(green, fmt.Sprintf("changed=%d", r.tally.changed)))
	}
	if counts == nil {
		return ""
	}
	return " (" + strings.Join(counts, ", ") + ")"
}
