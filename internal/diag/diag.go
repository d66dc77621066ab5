// Package diag describes a problem in a user's file: where it is, what led
// there and what might mend it. A [*Diagnostic] is an error, so it travels up
// like any other, and whoever knows more adds to it on the way.
package diag

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Source is a named text that positions refer to.
type Source struct {
	Name string
	Text string
}

// Line returns line n, counted from 1, without its ending.
func (s *Source) Line(n int) (string, bool) {
	for line := range strings.Lines(s.Text) {
		n--
		if n == 0 {
			return strings.TrimRight(line, "\r\n"), true
		}
	}
	return "", false
}

// Span is a place in a source. Line and Column count from 1, and Column and
// Width count characters. Each is 0 where unknown; the zero Span is nowhere.
type Span struct {
	Source *Source
	Line   int
	Column int
	Width  int
}

// SpanAt returns the span of the given bytes of s.
func (s *Source) SpanAt(offset, length int) Span {
	offset = min(max(offset, 0), len(s.Text))
	before := s.Text[:offset]
	marked, _, _ := strings.Cut(s.Text[offset:min(offset+max(length, 0), len(s.Text))], "\n")
	return Span{
		Source: s,
		Line:   strings.Count(before, "\n") + 1,
		Column: len([]rune(before[strings.LastIndexByte(before, '\n')+1:])) + 1,
		Width:  len([]rune(marked)),
	}
}

// String gives "file:line:column", as far as those are known.
func (s Span) String() string {
	switch {
	case s.Source == nil:
		return ""
	case s.Line == 0:
		return s.Source.Name
	case s.Column == 0:
		return fmt.Sprintf("%s:%d", s.Source.Name, s.Line)
	}
	return fmt.Sprintf("%s:%d:%d", s.Source.Name, s.Line, s.Column)
}

// Severity tells whether work can go on.
type Severity int

// The severities.
const (
	Error Severity = iota
	Warning
)

// Diagnostic is one problem.
type Diagnostic struct { //nolint:errname // it may be a warning
	Severity Severity
	Span     Span
	Summary  string
	Hint     string // what to try, such as the result of [Nearest]
	Notes    []Note // related places; for a chain of includes, innermost first
	Cause    error  // for errors.Is and errors.As; Summary already tells of it
}

// Note is a related place, such as the include that led to the problem.
type Note struct {
	Text    string // such as "imported from"
	Span    Span
	Excerpt bool // show the line too
}

// Errorf returns an error at span. A %w argument becomes its cause.
func Errorf(span Span, format string, args ...any) *Diagnostic {
	err := fmt.Errorf(format, args...)
	return &Diagnostic{Span: span, Summary: err.Error(), Cause: errors.Unwrap(err)}
}

// WithHint sets the hint and returns d.
func (d *Diagnostic) WithHint(hint string) *Diagnostic {
	d.Hint = hint
	return d
}

// Unwrap returns the cause.
func (d *Diagnostic) Unwrap() error { return d.Cause }

// Via records that err was reached through span, as in Via(err, "included
// from", span). An error that has no place yet gets span as its own.
func Via(err error, how string, span Span) *Diagnostic {
	inner, ok := err.(*Diagnostic) //nolint:errorlint // a wrapped one would lose its wrapper's words
	if !ok {
		return &Diagnostic{Span: span, Summary: err.Error(), Cause: err}
	}
	d := *inner
	if d.Span.Source == nil {
		d.Span = span
	} else {
		d.Notes = append(slices.Clip(d.Notes), Note{Text: how, Span: span})
	}
	return &d
}

// Messages returns the text of each error that [errors.Join] put into err.
func Messages(err error) []string {
	joined, ok := err.(interface{ Unwrap() []error })
	if !ok {
		return []string{err.Error()}
	}
	var messages []string
	for _, inner := range joined.Unwrap() {
		messages = append(messages, Messages(inner)...)
	}
	return messages
}
