package jinja_test

import (
	"context"
	"errors"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/brine-cm/brine/internal/diag"
	"github.com/brine-cm/brine/internal/value"
)

func sampleTemplates(t testing.TB) (templates []string) {
	t.Helper()
	for _, path := range caseFiles(t) {
		for _, c := range readCases(t, path) {
			templates = append(templates, c.Text("template"))
		}
	}
	return templates
}

// survive renders any text, which must give output or an error with a place.
func survive(t *testing.T, template string, unusual bool) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), time.Second)
	defer cancel()
	var options *value.Dict
	if unusual {
		options = value.DictOf("trim_blocks", true, "lstrip_blocks", true, "line_statement_prefix", "%", "line_comment_prefix", "##")
	}
	in := input(value.DictOf("lenient", unusual, "files", value.DictOf("i", template, "p", "{% block b1 %}{% endblock %}")))
	in.SourceMap = true
	output, err := environment(options).Render(ctx, newFile("main", template), in)
	if err == nil {
		output.Origin(2, 2)
	} else if problem, ok := errors.AsType[*diag.Diagnostic](err); !ok || problem.Span.Source == nil {
		t.Errorf("%q gave an error without a place: %v", template, err)
	}
}

func FuzzRender(f *testing.F) {
	for i, template := range sampleTemplates(f) {
		f.Add(template, i%2 == 0)
	}
	f.Fuzz(survive)
}

func TestSplicedTemplatesSurvive(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	templates := sampleTemplates(t)
	for range 3000 {
		head := templates[random.IntN(len(templates))]
		tail := templates[random.IntN(len(templates))]
		survive(t, head[:random.IntN(len(head)+1)]+tail[random.IntN(len(tail)+1):], random.IntN(2) == 0)
	}
}
