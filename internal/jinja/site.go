package jinja

import (
	"github.com/brine-cm/brine/internal/diag"
	"github.com/brine-cm/brine/internal/jinja/object"
	"github.com/brine-cm/brine/internal/jinja/syntax"
	"github.com/brine-cm/brine/internal/value"
)

// maxNotes bounds the chain of places in an error, which recursion would make endless.
const maxNotes = 12

// site is a part of a template's text. It names no file, since files with the same text share their code.
type site struct {
	syntax.Range
	literal bool // it is template text, which reaches the output as it is
}

// place is a site in one file. Its line and column are worked out only for an error.
type place struct {
	*site
	source *diag.Source
}

func (f *frame) place(s *site) place { return place{s, &f.file.source} }

func (c *compiler) place(node syntax.Node) place { return place{c.site(node), c.source} }

// Span returns the place as a diagnostic shows it.
func (p place) Span() diag.Span { return p.source.SpanAt(p.Start, p.End-p.Start) }

func (p place) errorf(format string, args ...any) *diag.Diagnostic {
	return diag.Errorf(p.Span(), format, args...)
}

// blame places an error that arose here. It passes nil through.
func (p place) blame(err error) error {
	if err == nil {
		return nil
	}
	return p.via(err, "used at")
}

// via records that err was reached through this place, unless it already tells of this line.
func (p place) via(err error, how string) error {
	here := p.Span()
	problem := diag.Via(err, how, here)
	count := len(problem.Notes)
	if count == 0 || problem.Notes[count-1].Span != here {
		return problem
	}
	previous := problem.Span
	if count > 1 {
		previous = problem.Notes[count-2].Span
	}
	if previous.Source != nil && *previous.Source == *here.Source && previous.Line == here.Line {
		problem.Notes = problem.Notes[:count-1]
	} else if count > maxNotes {
		problem.Notes = append(problem.Notes[:maxNotes-1], problem.Notes[count-1])
	}
	return problem
}

// result places the error of an operation, and lets an undefined result remember where it arose.
func (p place) result(v value.Value, err error) (value.Value, error) {
	if err != nil {
		return nil, p.blame(err)
	}
	if undefined, ok := v.(*object.Undefined); ok && undefined.Origin == nil {
		undefined.Origin = p
	}
	return v, nil
}
