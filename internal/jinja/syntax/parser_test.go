package syntax_test

import (
	"errors"
	"slices"
	"testing"

	"github.com/brine-cm/brine/internal/jinja/syntax"
)

// The grammar is tested through the cases of package jinja.

func TestNodesKnowTheirText(t *testing.T) {
	const text = "a {{ x.y[0] + f(1) | g }}"
	body, err := syntax.Parse(text, syntax.Options{}, nil)
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	syntax.WalkAll(body, func(node syntax.Node) bool {
		got = append(got, text[node.Extent().Start:node.Extent().End])
		return true
	})
	want := []string{"a ", "x.y[0] + f(1) | g", "x.y[0] + f(1) | g", "x.y[0]", "x.y", "x", "0", "g", "f(1)", "f", "1"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestExtensionTags(t *testing.T) {
	tags := map[string]syntax.TagParser{"twice": func(p *syntax.Parser, tag syntax.Range) []syntax.Stmt {
		body, _ := p.Body(tag, "endtwice")
		return slices.Repeat(body, 2)
	}}
	if body, err := syntax.Parse("{% twice %}a{% endtwice %}", syntax.Options{}, tags); err != nil || len(body) != 2 {
		t.Errorf("got %v, %v", body, err)
	}
	_, err := syntax.Parse("{% twise %}", syntax.Options{}, tags)
	if mistake, ok := errors.AsType[*syntax.Error](err); !ok || mistake.Word != "twise" || !slices.Contains(mistake.Known, "twice") {
		t.Errorf("got %v", err)
	}
}
