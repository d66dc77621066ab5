package edit

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/brine-cm/brine/internal/pyre"
)

func joined(edit func(string) ([]string, error)) func(string) (string, error) {
	return func(text string) (string, error) {
		lines, err := edit(text)
		return strings.Join(lines, ""), err
	}
}

func TestEditsSettle(t *testing.T) {
	keyValues := func(k KeyValues) func(string) (string, error) {
		return func(text string) (string, error) { return k.Apply(text).Text, nil }
	}
	port := []Setting{{Key: "port", Value: "2"}}
	for name, test := range map[string]struct {
		apply      func(string) (string, error)
		text, want string
	}{
		"replace":          {joined(Replace{Pattern: `^a=(\d)$`, Flags: pyre.Multiline, With: `b=\1`}.Lines), "a=1\n\xe9\n", "b=1\n\xe9\n"},
		"replace, append":  {joined(Replace{Pattern: "none", With: "x", Append: true}.Lines), "a", "a\nx\n"},
		"replace, literal": {joined(Replace{Pattern: "a", With: `\1`, Literal: true}.Lines), "a", `\1`},
		"ensure indented":  {joined(Line{Mode: "ensure", Content: "b", After: "a", Indent: true}.Lines), "  a\n", "  a\n  b\n"},
		"ensure between":   {joined(Line{Mode: "ensure", Content: "x", After: "a", Before: "c"}.Lines), "a\nb\nc", "a\nx\nc"},
		"insert at end":    {joined(Line{Mode: "insert", Content: "z", Location: "end"}.Lines), "a\n", "a\nz\n"},
		"two lines after":  {joined(Line{Mode: "ensure", Content: "x\ny", After: "a"}.Lines), "a\nb\n", "a\nx\ny\nb\n"},
		"two lines before": {joined(Line{Mode: "insert", Content: "x\ny\n", Before: "b"}.Lines), "a\nb\n", "a\nx\ny\nb\n"},
		"delete":           {joined(Line{Mode: "delete", Match: "^a"}.Lines), "a\nb\na\n", "b\n"},
		"block":            {Block{Start: "#[", End: "#]", Content: "x", Newline: true}.Apply, "#[\ny\n#]", "#[\nx\n#]\n"},
		"block after":      {Block{Start: "#[", End: "#]", Content: "x\n", AfterMatch: "a"}.Apply, "a\nb\n", "a\n#[\nx\n#]\nb\n"},
		"comment":          {Comments{Pattern: "^.*a$", Marker: "#"}.Comment, "a\nb\n", "#a\nb\n"},
		"uncomment":        {Comments{Pattern: "a", Marker: "* "}.Uncomment, "* a\n* b\n", "a\n* b\n"},
		"key":              {keyValues(KeyValues{Settings: port, Separator: "=", Count: 1, Uncomment: "#"}), "#port=1\nport=3\n", "port=2\n"},
		"key, append":      {keyValues(KeyValues{Settings: port, Separator: "=", Count: -1, Append: true}), "a=1", "a=1\nport=2\n"},
	} {
		for _, text := range []string{test.text, test.want} {
			if got, err := test.apply(text); err != nil || got != test.want {
				t.Errorf("%s of %q = %q, %v; want %q", name, text, got, err, test.want)
			}
		}
	}
}

func TestEditsThatCannotBeMade(t *testing.T) {
	for name, apply := range map[string]func(string) (string, error){
		"bad pattern":  joined(Replace{Pattern: "("}.Lines),
		"ambiguous":    joined(Line{Mode: "ensure", Content: "x", After: "a"}.Lines),
		"no anchor":    joined(Line{Mode: "insert", Content: "x", After: "z"}.Lines),
		"unterminated": Block{Start: "b", End: "z"}.Apply,
		"second start": Block{Start: "a", End: "z"}.Apply,
		"no markers":   Block{Start: "y", End: "z"}.Apply,
	} {
		if got, err := apply("a\nb\na\n"); err == nil {
			t.Errorf("%s gave %q", name, got)
		}
	}
}

func TestHasWords(t *testing.T) {
	const text = "one  two\n\tthree\nfour five\n"
	for chunk, want := range map[string]bool{"one two\nthree": true, "four": false, "two": false, "four five\n": true} {
		if HasWords(text, chunk) != want {
			t.Errorf("HasWords(%q) is not %v", chunk, want)
		}
	}
}

func TestDocumentKeepsItsForm(t *testing.T) {
	for data, want := range map[string]string{
		"a\r\n":               "a\r\nb\r\n",
		"\xef\xbb\xbfa\n":     "\xef\xbb\xbfa\nb\n",
		"\xff\xfea\x00\n\x00": "\xff\xfea\x00\n\x00b\x00\n\x00",
	} {
		document := Parse(data)
		if got := document.With(document.Text + "b\n").Bytes(); document.Text != "a\n" || got != want {
			t.Errorf("%q reads as %q and is written as %q", data, document.Text, got)
		}
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 20000 {
		data := make([]byte, random.IntN(9))
		for i := range data {
			data[i] = "\xff\xfe\x00\r\na\xd8"[random.IntN(7)]
		}
		if got := Parse(string(data)).Bytes(); got != string(data) {
			t.Fatalf("%q came back as %q", data, got)
		}
	}
}
