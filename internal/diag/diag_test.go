package diag

import (
	"errors"
	"io/fs"
	"strings"
	"testing"
)

func TestReportHasPlaceExcerptHintAndChain(t *testing.T) {
	source := &Source{"web/init.sls", "é:\r\n  - makedir: True\r\n"}
	inner := Errorf(source.SpanAt(strings.Index(source.Text, "makedir"), len("makedir")), "no such argument: %w", fs.ErrInvalid)
	err := Via(inner.WithHint(Nearest("makedir", []string{"mode", "makedirs"})), "included from", Span{Source: &Source{Name: "top.sls"}, Line: 3})
	want := `web/init.sls:2:5: no such argument: invalid argument
   2 |   - makedir: True
     |     ^^^^^^^ did you mean "makedirs"?
  included from top.sls:3`
	if err.Error() != want || !errors.Is(err, fs.ErrInvalid) || len(inner.Notes) != 0 {
		t.Errorf("got:\n%v\nwant:\n%s", err, want)
	}
}

func TestReportStaysShort(t *testing.T) {
	source := &Source{"big", strings.Repeat("x", 100_000) + "HERE" + strings.Repeat("y", 100_000)}
	err := Errorf(source.SpanAt(100_000, 4), "bad")
	for range 1000 {
		err = Via(err, "called from", Span{Source: source, Line: 1})
	}
	if text := err.Error(); len(text) > 1000 || !strings.Contains(text, "HERE") || !strings.Contains(text, "988 more") {
		t.Errorf("got:\n%s", text)
	}
}

func TestNearestGuessesOnlyWhatIsClose(t *testing.T) {
	for word, want := range map[string]string{"mdoe": `did you mean "mode"?`, "owner": "", "x": ""} {
		if got := Nearest(word, []string{"mode", "user", "y"}); got != want {
			t.Errorf("%s: got %q, want %q", word, got, want)
		}
	}
}

func TestNoBreakSpaceIsNamed(t *testing.T) {
	for text, named := range map[string]bool{
		"a:\u00a01\nb: 2\n":           true,
		"a:\n\u00a0\u00a0b: 2\n":      true,
		"a: 1\nb:\n-\u00a0c\n":        true,
		"a: 10\u00a0km\nb: 2\n":       false,
		"a: 1\nb: 2\n\nc:\u00a0far\n": false,
	} {
		err := Errorf(Span{Source: &Source{"a.sls", text}, Line: 2, Column: 1}, "bad")
		for _, report := range []string{err.Error(), err.Brief()} {
			if strings.Contains(report, "no-break space") != named {
				t.Errorf("%q: got %s", text, report)
			}
		}
	}
}
