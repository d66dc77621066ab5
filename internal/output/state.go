package output

import (
	"fmt"
	"strings"

	"github.com/brine-cm/brine/internal/jinja/pytext"
	"github.com/brine-cm/brine/internal/value"
)

// timed reports whether st's start and duration are to be shown.
func (r *report) timed(st state) bool {
	return r.flag("state_output_profile", true) && st.Has("start_time")
}

// full writes a state as a block.
func (r *report) full(st state, tint color, changes string) {
	field := func(label, text string) { r.line(4, tint, label+r.harmless(text), "") }
	r.line(0, tint, rule, "")
	field("      ID: ", st.id)
	field("Function: ", st.module+"."+st.function)
	if st.name != st.id {
		field("    Name: ", st.name)
	}
	field("  Result: ", value.String(st.Get("result")))
	field(" Comment: ", comment(st))
	if r.timed(st) {
		duration := st.Text("duration")
		if duration != "" {
			duration += " ms"
		}
		field(" Started: ", value.String(st.Get("start_time")))
		field("Duration: ", duration)
	}
	r.line(0, tint, "     Changes:   "+changes, "")
	if st.Has("warnings") {
		r.tally.warned++
		wrapper := pytext.Wrapper{Width: 80 - detailIndent, BreakLongWords: true, BreakOnHyphens: true}
		lines := wrapper.Wrap(strings.ReplaceAll(strings.TrimSpace(r.warnings(st)), "\n", " "))
		r.line(3, lightRed, " Warnings: "+strings.Join(lines, "\n"+spaces(detailIndent)), "")
	}
}

func (r *report) warnings(st state) string {
	return r.harmless(strings.Join(value.Strings(st.Get("warnings")), "\n"))
}

// comment is a state's comment, followed by whatever it returned as "data".
func comment(st state) string {
	var text strings.Builder
	text.WriteString(indentRest(strings.TrimSpace(value.String(st.Get("comment"))), spaces(detailIndent)))
	switch data := st.Get("data").(type) {
	case nil:
	case *value.Dict:
		for key, item := range data.Named() {
			text.WriteString("\n\t\t" + key + ": " + value.String(item))
		}
	case *value.List:
		for _, item := range data.Items {
			text.WriteString(" " + value.String(item))
		}
	default:
		text.WriteString(" " + value.String(data))
	}
	return text.String()
}

func verdict(st state) string {
	switch {
	case st.failed():
		return "Failed"
	case st.pending():
		return "Differs"
	case value.Truth(st.Get("changes")):
		return "Changed"
	}
	return "Clean"
}

// terse writes a state as one line.
func (r *report) terse(st state, tint color) {
	tabular := r.Config.Get("state_tabular")
	if format, isCustom := tabular.(value.Str); isCustom {
		r.WriteString(r.customLine(string(format), st, tint) + "\n")
		return
	}
	if st.Has("warnings") {
		r.WriteString(r.paint(lightRed, "Warnings:\n"+r.warnings(st)))
		if value.Truth(tabular) {
			r.WriteByte('\n')
		}
	}
	start, duration := st.Text("start_time"), st.Text("duration")
	if value.Truth(tabular) {
		line := alignRight(st.module, 10) + "." + alignLeft(st.function, 10) + " " + alignLeft(verdict(st), 7) + "   Name: " + st.name
		if r.timed(st) {
			line = start + " [" + alignRight(duration, 7) + " ms] " + line
		}
		r.line(0, tint, r.harmless(line), "")
		return
	}
	line := " Name: " + st.name + " - Function: " + st.module + "." + st.function + " - Result: " + verdict(st)
	if r.timed(st) {
		line += " - Started: " + start + " - Duration: " + duration + " ms"
	}
	r.line(1, tint, r.harmless(line), "")
}

// customLine fills in a state_tabular that is a Python format string.
func (r *report) customLine(format string, st state, tint color) string {
	braces := pytext.Braces{
		Positional: value.Listify(value.Of([]any{
			r.escapes[tint], r.harmless(st.name), st.module, st.function, verdict(st), r.escapes[reset], st.Dict,
		})),
		Member: func(of, key value.Value, _ bool) (value.Value, error) {
			d, _ := of.(*value.Dict)
			found, _ := d.Lookup(key)
			return value.OrNone(found), nil
		},
	}
	line, err := braces.Format(format)
	if err != nil {
		return fmt.Sprintf("%s: %s (state_tabular is invalid: %v)", r.harmless(st.name), verdict(st), err)
	}
	return line
}
