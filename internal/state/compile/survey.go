package compile

import (
	"context"
	"slices"

	"github.com/brine-cm/brine/internal/diag"
	"github.com/brine-cm/brine/internal/match"
	"github.com/brine-cm/brine/internal/module"
)

// Survey is as much of a run as compiles, for a tool that looks at a tree. It must never be run.
type Survey struct {
	Chunks   []*module.Chunk
	Problems []error
	// Unrendered are the SLS files whose states are missing, with the text of each.
	Unrendered map[string]string

	high       *High
	choices    []Choice
	extensions []*block
}

// TakeSurvey is [Load] and [High.Compile], but goes on past every problem.
func TakeSurvey(ctx context.Context, env *module.Env, choices []Choice) *Survey {
	l := newLoader(env)
	l.unrendered = map[string]string{}
	l.loadAll(ctx, choices)
	h := l.high
	s := &Survey{Unrendered: l.unrendered, high: h, choices: choices, extensions: h.extensions}
	h.applyExtensions()
	h.verify()
	h.applyReverseRequisites(env.Config.Strings("disabled_requisites"))
	h.applyExclusions()
	s.Problems = slices.Concat(l.failures, h.problems)
	h.problems = nil
	var err error
	if s.Chunks, err = h.Chunks(); err != nil {
		s.Problems = append(s.Problems, err)
	}
	return s
}

// Provenance is how an ID came into a run.
type Provenance struct {
	Declared     diag.Span
	Extended     []diag.Span
	IncludedFrom []string  // innermost first
	Chosen       diag.Span // the line of the top file, if one chose it
}

// Provenance tells of an ID of the run.
func (s *Survey) Provenance(id string) Provenance {
	b := s.high.byID[id]
	p := Provenance{Declared: b.place.span(), IncludedFrom: b.includedFrom}
	finder := finder{high: s.high}
	for _, extension := range s.extensions {
		isByName := s.high.byID[extension.id] == nil && len(extension.states) > 0 &&
			slices.ContainsFunc(finder.byName(extension.states[0].module, extension.id), func(found *declaration) bool { return found.block == b })
		if extension.id == id || isByName {
			p.Extended = append(p.Extended, extension.place.span())
		}
	}
	outermost := b.sls
	if len(b.includedFrom) > 0 {
		outermost = b.includedFrom[len(b.includedFrom)-1]
	}
	if i := slices.IndexFunc(s.choices, func(c Choice) bool { return match.Glob(c.SLS, outermost) }); i >= 0 {
		p.Chosen = s.choices[i].place.span()
	}
	return p
}
