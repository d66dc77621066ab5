package diag

import (
	"fmt"
	"strings"
)

const (
	excerptWidth = 160 // a rendered line can be megabytes long
	shownNotes   = 12  // a runaway macro has a thousand callers
)

// Error gives the whole report:
//
//	web/init.sls:14:7: warning: file.managed has no argument "makedir"
//	  14 |     - makedir: True
//	     |       ^^^^^^^ did you mean "makedirs"?
//	  included from top.sls:3:7
func (d *Diagnostic) Error() string {
	var out strings.Builder
	if d.Span.Source != nil {
		out.WriteString(d.Span.String() + ": ")
	}
	if d.Severity == Warning {
		out.WriteString("warning: ")
	}
	out.WriteString(d.Summary)
	writeExcerpt(&out, d.Span, d.Advice())
	for i, note := range d.Notes {
		if hidden := len(d.Notes) - shownNotes; hidden > 0 && i >= shownNotes/2 && i < shownNotes/2+hidden {
			if i == shownNotes/2 {
				fmt.Fprintf(&out, "\n  ... %d more", hidden)
			}
			continue
		}
		out.WriteString("\n  " + strings.TrimSpace(note.Text+" "+note.Span.String()))
		if note.Excerpt {
			writeExcerpt(&out, note.Span, "")
		}
	}
	return out.String()
}

func writeExcerpt(out *strings.Builder, span Span, hint string) {
	line, found := "", false
	if span.Source != nil {
		line, found = span.Source.Line(span.Line)
	}
	if found {
		text, column := window(line, span.Column)
		number := fmt.Sprintf("%4d", span.Line)
		fmt.Fprintf(out, "\n%s | %s", number, string(text))
		if column > 0 {
			carets := strings.Repeat("^", max(1, min(span.Width, len(text)-column+1)))
			marker := fmt.Sprintf("\n%*s | %*s%s %s", len(number), "", column-1, "", carets, hint)
			out.WriteString(strings.TrimRight(marker, " "))
			return
		}
	}
	if hint != "" {
		out.WriteString("\n  hint: " + hint)
	}
}

// window cuts a long line down to the part around column, and returns the column within that part.
func window(line string, column int) ([]rune, int) {
	text := []rune(strings.ReplaceAll(line, "\t", " "))
	column = min(column, len(text)+1)
	if skip := column - excerptWidth/2; len(text) > excerptWidth && skip > 0 {
		text = append([]rune("..."), text[skip:]...)
		column = column - skip + len("...")
	}
	if len(text) > excerptWidth {
		text = append(text[:excerptWidth], []rune("...")...)
	}
	return text, column
}

// Brief gives the place, the summary and the hint on one line.
func (d *Diagnostic) Brief() string {
	text := d.Summary
	if d.Span.Source != nil {
		text = d.Span.String() + ": " + text
	}
	if hint := d.Advice(); hint != "" {
		text += "; " + hint
	}
	return text
}

// Advice returns the hint, unless a no-break space stands nearby where syntax needs a plain one.
// That is the likelier cause, and no excerpt can show it.
func (d *Diagnostic) Advice() string {
	const noBreak = "\u00a0"
	if d.Span.Source == nil || d.Span.Line == 0 {
		return d.Hint
	}
	for _, number := range []int{d.Span.Line, d.Span.Line - 1, d.Span.Line + 1} {
		line, _ := d.Span.Source.Line(number)
		if strings.HasPrefix(strings.TrimLeft(line, " -"), noBreak) || strings.Contains(line, ":"+noBreak) {
			return fmt.Sprintf("line %d has a no-break space (U+00A0); type a plain space there", number)
		}
	}
	return d.Hint
}
