package jinja

import (
	"github.com/brine-cm/brine/internal/diag"
	"github.com/brine-cm/brine/internal/jinja/object"
	"github.com/brine-cm/brine/internal/jinja/syntax"
	"github.com/brine-cm/brine/internal/value"
)

// maxNotes bounds the chain of places in an error, which recursion would make endless.
const maxNotes = 12

// site is a place in a template. Its line and column are worked out only for an error.
type site struct {
	syntax.Range
	source  *diag.Source
	literal bool // the place is template text, which reaches the output as it is
}

// Span returns the place as a diagnostic shows it.
func (s *site) Span() diag.Span { return s.source.SpanAt(s.Start, s.End-s.Start) }

func (s *site) errorf(format string, args ...any) *diag.Diagnostic {
	return diag.Errorf(s.Span(), format, args...)
}

// blame places an error that arose here. It passes nil through.
func (s *site) blame(err error) error {
	if err == nil {
		return nil
	}
	return s.via(err, "used at")
}

// via records that err was reached through this place, unless it already tells of this line.
func (s *site) via(err error, how string) error {
	here := s.Span()
	problem := diag.Via(err, how, here)
	count := len(problem.Notes)
	if count == 0 || problem.Notes[count-1].Span != here {
		return problem
	}
	previous := problem.Span
	if count > 1 {
		previous = problem.Notes[count-2].Span
	}
	if previous.Source == here.Source && previous.Line == here.Line {
		problem.Notes = problem.Notes[:count-1]
	} else if count > maxNotes {
		problem.Notes = append(problem.Notes[:maxNotes-1], problem.Notes[count-1])
	}
	return problem
}

// result places the error of an operation, and lets an undefined result remember where it arose.
func (s *site) result(v value.Value, err error) (value.Value, error) {
	if err != nil {
		return nil, s.blame(err)
	}
	if undefined, ok := v.(*object.Undefined); ok && undefined.Origin == nil {
		undefined.Origin = s
	}
	return v, nil
}
