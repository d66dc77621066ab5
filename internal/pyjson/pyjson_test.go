package pyjson_test

import (
	"encoding/json"
	"io"
	"strings"
	"testing"

	"github.com/brine-cm/brine/internal/pyjson"
	"github.com/brine-cm/brine/internal/value"
)

func TestLoadAndDump(t *testing.T) {
	type options = pyjson.Options
	for _, c := range []struct {
		text string
		opts options
		want string
	}{
		{"\ufeff" + ` {"z":1,"a":[2.0,1e20,-0,null],"z":true} `, options{}, `{"z": true, "a": [2.0, 1e+20, 0, null]}`},
		{`[1180591620717411303424,NaN,-Infinity]`, options{ItemSeparator: ","}, `[1180591620717411303424,NaN,-Infinity]`},
		{`{"b":[1,{}],"a":[]}`, options{Indent: "  ", SortKeys: true}, "{\n  \"a\": [],\n  \"b\": [\n    1,\n    {}\n  ]\n}"},
		{`[1]`, options{}.WithIndent(value.Int(0)), "[\n1\n]"},
		{`"\u00e9\ud83d\ude00\/\n\u0001<"`, options{}, `"é😀/\n\u0001<"`},
		{`"é😀"`, options{ASCII: true}, `"\u00e9\ud83d\ude00"`},
	} {
		v, err := pyjson.LoadString(c.text)
		if err != nil {
			t.Fatalf("load %s: %v", c.text, err)
		}
		if got, err := pyjson.Dump(v, c.opts); got != c.want || err != nil {
			t.Errorf("dump %s: got %s, %v; want %s", c.text, got, err, c.want)
		}
	}
}

func TestLoadErrors(t *testing.T) {
	for text, want := range map[string]string{
		"":                         "1:1: invalid JSON: expected a value",
		"[1,\n]":                   "2:1: invalid JSON: expected a value",
		"{'a': 1}":                 "double quotes",
		`"\q"`:                     "unknown escape",
		`"open`:                    "never closed",
		"1.":                       "expected a digit",
		"1 2":                      "more text",
		strings.Repeat("[", 1<<20): "limit of 1000 levels",
		strings.Repeat("9", 1<<20): "limit of 4300 digits",
	} {
		if _, err := pyjson.LoadString(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("load %.20q: got %v, want %q", text, err, want)
		}
	}
}

func TestDumpOfWhatJSONLacks(t *testing.T) {
	d := value.NewDict()
	d.Put(value.Int(1), value.NewSet(value.Int(2)))
	if got, err := pyjson.Dump(d, pyjson.Options{Default: value.Repr}); got != `{"1": "{2}"}` || err != nil {
		t.Errorf("with a default: got %s, %v", got, err)
	}
	if _, err := pyjson.Dump(d, pyjson.Options{}); err == nil {
		t.Error("a set was written without a default")
	}
	d.Put(value.Int(1), d)
	if _, err := pyjson.Dump(d, pyjson.Options{}); err == nil {
		t.Error("a dict that holds itself was written")
	}
}

// FuzzLoad checks that valid JSON is read, and is valid when written again.
func FuzzLoad(f *testing.F) {
	f.Add(`{"a": [1, -2.5e3, "\ud83d\ude00\n", null]}`)
	f.Fuzz(func(t *testing.T, text string) {
		v, err := pyjson.LoadString(text)
		if !json.Valid([]byte(text)) || len(text) > pyjson.MaxDepth {
			return
		}
		written, _ := pyjson.Dump(v, pyjson.Options{})
		if err != nil || !json.Valid([]byte(strings.ReplaceAll(written, "Infinity", "1"))) {
			t.Errorf("%q: read with %v, written as %q", text, err, written)
		}
	})
}

func TestAnEscapeIsFoundAtEveryOffset(t *testing.T) {
	for char := range rune(0x100) {
		for offset := range 18 {
			text := strings.Repeat("~", offset) + string(char) + strings.Repeat(" ", 17-offset)
			written, _ := pyjson.Dump(value.Str(text), pyjson.Options{ASCII: true})
			var read string
			if err := json.Unmarshal([]byte(written), &read); err != nil || read != text || strings.ContainsFunc(written, func(r rune) bool { return r > '~' }) {
				t.Fatalf("%q was written as %s: %v", text, written, err)
			}
		}
	}
}

func manyStates() *value.Dict {
	states := value.NewDict()
	for i := range 1000 {
		states.Put(value.Str(value.String(value.Int(i))), value.DictOf("comment", "File /etc/motd is in the correct state", "order", i))
	}
	return states
}

func TestWriteLineWritesAllOrNothing(t *testing.T) {
	var out strings.Builder
	data, opts := manyStates(), pyjson.Options{Indent: "    "}
	want, _ := pyjson.Dump(data, opts)
	if err := pyjson.WriteLine(&out, data, opts); err != nil || out.String() != want+"\n" {
		t.Errorf("wrote %d bytes of %d: %v", out.Len(), len(want)+1, err)
	}
	out.Reset()
	data.Put(value.Tuple{}, value.None)
	if err := pyjson.WriteLine(&out, data, opts); err == nil || out.Len() > 0 {
		t.Errorf("wrote %d bytes of data that JSON cannot hold: %v", out.Len(), err)
	}
}

func BenchmarkWriteLine(b *testing.B) {
	data := manyStates()
	b.ReportAllocs()
	for b.Loop() {
		if err := pyjson.WriteLine(io.Discard, data, pyjson.Options{Indent: "    "}); err != nil {
			b.Fatal(err)
		}
	}
}
