package jinja_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/brine-cm/brine/internal/diag"
	"github.com/brine-cm/brine/internal/jinja"
	"github.com/brine-cm/brine/internal/jinja/object"
	"github.com/brine-cm/brine/internal/jinja/syntax"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/yaml"
)

// variables are what every case in testdata sees.
const variables = `{s: Hello wORLD-x y, n: 7, f: 2.5, l: [3, 1, 2], d: {b: 1, a: {x: [1, 2]}, C: z},
  hs: [{n: b, p: 2}, {n: A, p: 1}, {n: b, p: 0, q: 1}], g: G}`

// A case is a dict with a template, and either the text it must give ("want") or
// parts of its error ("error"). It may have "files", "options" and "lenient".
func readCases(t testing.TB, path string) (cases []*value.Dict) {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	list, err := yaml.Load(&diag.Source{Name: path, Text: string(text)})
	if err != nil {
		t.Fatal(err)
	}
	for _, item := range value.Listify(list) {
		cases = append(cases, item.(*value.Dict))
	}
	return cases
}

func caseFiles(t testing.TB) []string {
	t.Helper()
	paths, _ := filepath.Glob("testdata/*.yaml")
	if len(paths) == 0 {
		t.Fatal("no cases in testdata")
	}
	return paths
}

func newFile(name, text string) *jinja.File {
	return &jinja.File{Source: diag.Source{Name: name, Text: text}}
}

func environment(options *value.Dict) *jinja.Environment {
	return jinja.NewEnvironment(syntax.Options{
		TrimBlocks:          value.Truth(options.Get("trim_blocks")),
		LstripBlocks:        value.Truth(options.Get("lstrip_blocks")),
		KeepTrailingNewline: value.Truth(options.Get("keep_trailing_newline")),
		NewlineSequence:     options.Text("newline_sequence"),
		LineStatementPrefix: options.Text("line_statement_prefix"),
		LineCommentPrefix:   options.Text("line_comment_prefix"),
		BlockStart:          options.Text("block_start_string"),
		BlockEnd:            options.Text("block_end_string"),
		VariableStart:       options.Text("variable_start_string"),
		VariableEnd:         options.Text("variable_end_string"),
	}, jinja.Extension{})
}

func input(c *value.Dict) jinja.Input {
	fresh, _ := yaml.LoadString(variables)
	return jinja.Input{
		Variables: fresh.(*value.Dict),
		Lenient:   value.Truth(c.Get("lenient")),
		Limits:    object.Limits{Source: object.Limit{Max: 1 << 16}, Output: object.Limit{Max: 1 << 16}, Items: object.Limit{Max: 5000}},
		Loader: func(name string, _ *jinja.File) (*jinja.File, error) {
			if !c.Dict("files").Has(name) {
				return nil, &jinja.NotFoundError{Name: name}
			}
			return newFile(name, c.Dict("files").Text(name)), nil
		},
	}
}

func TestCases(t *testing.T) {
	for _, path := range caseFiles(t) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			for _, c := range readCases(t, path) {
				checkCase(t, c)
			}
		})
	}
}

func checkCase(t *testing.T, c *value.Dict) {
	t.Helper()
	template := c.Text("template")
	output, err := environment(c.Dict("options")).Render(t.Context(), newFile("main", template), input(c))
	switch {
	case c.Has("want") && err != nil:
		t.Errorf("%s\n%v", template, err)
	case c.Has("want") && output.Text != c.Text("want"):
		t.Errorf("%s\n got %q\nwant %q", template, output.Text, c.Text("want"))
	case c.Has("error") && err == nil:
		t.Errorf("%s\ngave %q, not an error", template, output.Text)
	case c.Has("error"):
		for _, part := range value.Strings(c.Get("error")) {
			if !strings.Contains(err.Error(), part) {
				t.Errorf("%s\nthe error lacks %q:\n%v", template, part, err)
			}
		}
	}
}

func TestOriginFollowsLoopsMacrosAndIncludes(t *testing.T) {
	const main = "{% macro m() %}\nin macro\n{% endmacro %}\n{% for i in [1, 2] %}\n  row {{ i }}\n{% endfor %}{{ m() }}{% include 'part' %}"
	in := input(value.DictOf("files", value.DictOf("part", "\n\nincluded")))
	in.SourceMap = true
	output, err := environment(nil).Render(t.Context(), newFile("main", main), in)
	if err != nil {
		t.Fatal(err)
	}
	for word, want := range map[string]string{"row 2": "main:5:3", "2": "main:5:10", "in macro": "main:2:1", "included": "part:3:1"} {
		at := (&diag.Source{Text: output.Text}).SpanAt(strings.Index(output.Text, word), 0)
		if got := output.Origin(at.Line, at.Column).String(); got != want {
			t.Errorf("%q comes from %s, want %s", word, got, want)
		}
	}
}

func TestAMacroPrintsIntoTheRenderingThatCallsIt(t *testing.T) {
	e := environment(nil)
	inner := object.Define("inner(m)", func(c *object.Call) value.Value {
		output, err := e.Render(t.Context(), newFile("inner", "<{{ m() }}>"), jinja.Input{Variables: value.DictOf("m", c.Raw(0))})
		if !c.Check(err) {
			return nil
		}
		return value.Str(output.Text)
	})
	main := newFile("main", "{% macro m() %}hi{% endmacro %}[{{ inner(m) }}]")
	output, err := e.Render(t.Context(), main, jinja.Input{Variables: value.DictOf("inner", inner)})
	if err != nil || output.Text != "[<hi>]" {
		t.Errorf("got %v, %v", output, err)
	}
}

func TestDeepNestingIsRefused(t *testing.T) {
	for _, piece := range []string{"(", "[", "-", "not ", "1+", "n if 1 else ", "f("} {
		checkCase(t, value.DictOf("template", "{{ "+strings.Repeat(piece, 2000)+"1 }}", "error", "limit of 1000"))
	}
	checkCase(t, value.DictOf("template", "{{ n"+strings.Repeat("|abs", 2000)+" }}", "error", "limit of 1000"))
	checkCase(t, value.DictOf("template", strings.Repeat("{% if 1 %}", 2000), "error", "limit of 1000"))
	checkCase(t, value.DictOf("template", strings.Repeat("x", 1<<17), "error", "bytes in a template"))
}

func TestCancellingStopsALoop(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	const endless = "{% for a in range(5000) %}{% for b in range(5000) %}{% for c in range(5000) %}{% endfor %}{% endfor %}{% endfor %}"
	if _, err := environment(nil).Render(ctx, newFile("main", endless), input(nil)); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestOneEnvironmentServesManyGoroutines(t *testing.T) {
	const template = "{% macro m(a) %}{{ a * 2 }}{% endmacro %}{% set seen = [] %}{% for i in l %}{% do seen.append(m(i)) %}{% endfor %}{{ seen }}"
	shared := environment(nil)
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() {
			output, err := shared.Render(t.Context(), newFile("main", template), input(nil))
			if err != nil || output.Text != "['6', '2', '4']" {
				t.Errorf("got %v, %v", output, err)
			}
		})
	}
	group.Wait()
}

func BenchmarkMacrosInLoops(b *testing.B) {
	file := newFile("main", `{% macro line(i, key, v) %}{{ '%s.%d' | format(key | upper, i) }}={{ v | replace('z', 'y') }};{% endmacro %}
{%- for i in range(1000) %}{% for key, v in d | dictsort if not key.endswith('a') %}{{ line(i, key, v) }}{% endfor %}{% endfor %}`)
	shared, in := environment(nil), input(nil)
	b.ReportAllocs()
	for b.Loop() {
		if _, err := shared.Render(b.Context(), file, in); err != nil {
			b.Fatal(err)
		}
	}
}
