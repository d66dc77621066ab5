package filters_test

import (
	"errors"
	"net"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/brine-cm/brine/internal/diag"
	"github.com/brine-cm/brine/internal/module/moduletest"
	"github.com/brine-cm/brine/internal/render"
	"github.com/brine-cm/brine/internal/value"
)

// eachCase reads paragraphs of an expression and its outcome. The first paragraph is a comment.
func eachCase(t *testing.T, path string, check func(expression, want, got string, err error)) {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	n := moduletest.New(t)
	for _, paragraph := range strings.Split(strings.TrimSpace(string(text)), "\n\n")[1:] {
		expression, want, _ := strings.Cut(paragraph, "\n")
		got, err := render.Text(t.Context(), n.Env, "jinja", render.Template{Name: "case", Text: "{{ " + expression + " }}"})
		check(expression, want, got, err)
	}
}

func TestResults(t *testing.T) {
	eachCase(t, "testdata/recorded.txt", func(expression, want, got string, err error) {
		// The recording was made in UTC.
		if _, offset := time.Unix(0, 0).Zone(); offset != 0 && (strings.Contains(expression, "strftime") || strings.Contains(expression, "date_format")) {
			return
		}
		if err != nil || got != want {
			t.Errorf("%s\n got %s, %v\nwant %s", expression, got, err, want)
		}
	})
}

func TestErrors(t *testing.T) {
	eachCase(t, "testdata/errors.txt", func(expression, want, got string, err error) {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s\n got %s, %v\nwant an error with %s", expression, got, err, want)
		}
	})
}

func TestFiltersThatLookAtTheMachine(t *testing.T) {
	n := moduletest.New(t)
	n.Write("tree/text", "hello\n")
	n.Write("tree/sub/binary", "\x00\x01")
	if err := os.Symlink("..", n.Dir+"/tree/sub/up"); err != nil {
		t.Fatal(err)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	got, err := render.Text(t.Context(), n.Env, "jinja", render.Template{
		Context: value.DictOf("tree", n.Dir+"/tree", "port", listener.Addr().(*net.TCPAddr).Port),
		Text: `{{ tree | list_files | map('replace', tree, '.') | join(' ') }}
{{ (tree ~ '/text') | is_text_file }} {{ (tree ~ '/sub/binary') | is_bin_file }} {{ (tree ~ '/none') | is_empty }}
{{ (tree ~ '/text') | file_hashsum('md5') }} {{ 'root' | get_uid }} {{ '127.0.0.1' | dns_check(port) }}`,
	})
	const want = ". ./sub ./sub/binary ./sub/up ./text\nTrue True False\nb1946ac92492d2347c6235b4d2611184 0 127.0.0.1"
	if err != nil || got != want {
		t.Errorf("got %q, %v", got, err)
	}
}

// A printed "| json" writes straight to the output, and a stored one does not.
func TestPrintedJSONIsThatWhichIsStored(t *testing.T) {
	n := moduletest.New(t)
	const macros = `{% macro m(x) %}"é{{ x }}	{% endmacro %}{% macro outer() %}<{{ m('\\' * 9000) | json }}>{% endmacro %}{% macro no() %}{% endmacro %}`
	for _, input := range []string{"m(1)", "m(m(2))", "outer()", "no()", "m(1 / 0)", "m(1) | e", "dict(b=1, a=[none])", "'x'", "nope", "range(2)"} {
		outcome := func(text string) string {
			got, err := render.Text(t.Context(), n.Env, "jinja", render.Template{Name: "case", Text: macros + text})
			if problem, failed := errors.AsType[*diag.Diagnostic](err); failed {
				return problem.Summary
			}
			return got
		}
		if printed, stored := outcome("a{{ "+input+" | json }}z"), outcome("{% set v = "+input+" | json %}a{{ v }}z"); printed != stored || printed == "" {
			t.Errorf("%s: printed %.80q, but stored %.80q", input, printed, stored)
		}
	}
}
