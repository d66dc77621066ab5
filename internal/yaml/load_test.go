package yaml_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/brine-cm/brine/internal/diag"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/yaml"
)

func mustLoad(t testing.TB, dialect yaml.Dialect, text string) value.Value {
	t.Helper()
	v, err := dialect.Load(&diag.Source{Name: "t.sls", Text: text})
	if err != nil {
		t.Fatalf("load %q: %v", text, err)
	}
	return v
}

func checkLoads(t *testing.T, dialect yaml.Dialect, cases [][2]string) {
	t.Helper()
	for _, c := range cases {
		if got := value.Repr(mustLoad(t, dialect, c[0])); got != c[1] {
			t.Errorf("load %q\n got %s\nwant %s", c[0], got, c[1])
		}
	}
}

func TestScalarTypes(t *testing.T) {
	checkLoads(t, yaml.Salt, [][2]string{
		{"", "None"},
		{"[yes, Off, y, tRUE, ~, None, 'no']", "[True, False, 'y', 'tRUE', None, 'None', 'no']"},
		{"[0644, 00, 08, -010, 0x1F, 0b11, 0o7, 1_000]", "[644, 0, '08', -8, 31, 3, '0o7', 1000]"},
		{"[12345678901234567890123, -9223372036854775808]", "[12345678901234567890123, -9223372036854775808]"},
		{"[1.10, .5, -.5, 5., 1e3, 1.0e3, 1.0e+3, -.inf, 1.2.3]", "[1.1, 0.5, '-.5', 5.0, '1e3', '1.0e3', 1000.0, -inf, '1.2.3']"},
		{"[12:30, 80:80, 05:30, 1:30.5, 2024-01-02]", "[750, '80:80', '05:30', 90.5, '2024-01-02']"},
		{"[!!str 0644, !!int '12', !!float 1, !!binary aGk=, ! '1', !<tag:yaml.org,2002:str> 1]", "['0644', 12, 1.0, b'hi', 1, '1']"},
		{"%TAG !y! tag:yaml.org,2002:\n---\n- !y!set {a}\n- !!pairs [a: 1]", "[{'a'}, [('a', 1)]]"},
	})
	checkLoads(t, yaml.Standard, [][2]string{{"{a: 010, b: 1, b: 2}", "{'a': 8, 'b': 2}"}})
}

func TestText(t *testing.T) {
	checkLoads(t, yaml.Salt, [][2]string{
		{"a: one\n  two\n\n  three # note\nb: x#y", `{'a': 'one two\nthree', 'b': 'x#y'}`},
		{"'it''s\n  folded\n\n  '", `"it's folded\n"`},
		{`"\t\x41\u00e9\/\ud83d\ude00 \` + "\n" + `  joined"`, `'\tAé/😀 joined'`},
		{"- |\n  a\n   b\n\n- |-\n  a\n- |+\n  a\n\n- |2\n    a", `['a\n b\n', 'a', 'a\n\n', '  a']`},
		{">\n a\n b\n\n c\n   d\n e\n", `'a b\nc\n  d\ne\n'`},
		{"a:\n|\n text\n", `{'a': 'text\n'}`},
		{"\ufeffa:\tb\t\r\nc: |\r\n  café\r\n  \tmake", `{'a': 'b', 'c': 'café\n\tmake'}`},
	})
}

func TestCollections(t *testing.T) {
	checkLoads(t, yaml.Salt, [][2]string{
		{"a:\n- x:\n  y: 1\n- - 2\n-\nb:", "{'a': [{'x': None, 'y': 1}, [2], None], 'b': None}"},
		{`{a: [http://x/y?z=1, k: v], "c":3, d, e: }`, "{'a': ['http://x/y?z=1', {'k': 'v'}], 'c': 3, 'd': None, 'e': None}"},
		{"a:\n  b: {\n\"c\": [\n1,\n]\n}\n  d: 2", "{'a': {'b': {'c': [1]}, 'd': 2}}"},
		{"--- # start\n? a\n: b\n? c\n80 : x\n...\n", "{'a': 'b', 'c': None, 80: 'x'}"},
		{"a: &m\n  &k x: 1\n  y: 2\nb: {y: 3, <<: *m, z: *k}", "{'a': {'x': 1, 'y': 2}, 'b': {'x': 1, 'y': 3, 'z': 'x'}}"},
		{"<<: [{a: 1}, {b: 2}]\nc: 3", "{'b': 2, 'a': 1, 'c': 3}"},
	})
}

func TestExtended(t *testing.T) {
	checkLoads(t, yaml.Extended, [][2]string{
		{"a: !aggregate x\na: !aggregate [y, x]\na: !aggregate", "{'a': ['x', 'y']}"},
		{"a: !aggregate {x: 1}\n!aggregate a: {y: 2}", "{'a': {'x': 1, 'y': 2}}"},
		{"a: {k: !aggregate 1, gone: 1}\na: {k: !aggregate 2}", "{'a': {'k': [1, 2]}}"},
		{"a: !aggregate 1\n!reset a: !aggregate 2\nb: !aggregate 1\nb: [2]", "{'a': [2], 'b': [2]}"},
	})
}

func TestErrorsNameCauseAndPlace(t *testing.T) {
	for _, c := range []struct{ text, place, says string }{
		{"a: 1\nb: 2\na: 3", "3:1", "first used at t.sls:1:1"},
		{"<<: [{a: 1}, {a: 2}]", "1:1", "conflicting ID 'a'"},
		{"a:\r\n\tb", "2:1", "tab"},
		{"é: echo x: y", "1:10", "mapping values"},
		{"a:\n    - x\n   - y", "3:4", "indented"},
		{"a: 1\nb\nc: 2", "2:1", `expected ":"`},
		{"a: - b", "1:4", "a list cannot start"},
		{`a: "open`, "1:4", "never closed"},
		{"a: {", "1:4", "never closed"},
		{"[", "1:1", "never closed"},
		{`a: "^\d"`, "1:6", "single quotes"},
		{"a: */5", "1:4", "in quotes"},
		{"a: &name 1\nb: *nmae", "2:4", "undefined alias"},
		{"a: %admin", "1:4", "'%'"},
		{"a: !!python/object:os.system x", "1:4", "tag"},
		{"a: {{ b }}", "1:5", "Jinja"},
		{"a: =", "1:4", "quotes"},
		{"a: 1\n---\nb: 2", "2:1", "single document"},
		{"a: caf\xe9", "1:7", "UTF-8"},
		{"\xff\xfea\x00", "1:1", "UTF-16"},
		{"a: \x1b", "1:4", "U+001B"},
	} {
		_, err := yaml.Load(&diag.Source{Name: "t.sls", Text: c.text})
		problem, ok := errors.AsType[*diag.Diagnostic](err)
		if !ok || problem.Span.String() != "t.sls:"+c.place || !strings.Contains(err.Error(), c.says) {
			t.Errorf("load %q: got %v\nwant %q at %s", c.text, err, c.says, c.place)
		}
	}
}

func TestLimits(t *testing.T) {
	var swollen, chained strings.Builder
	swollen.WriteString("- &a0 x\n")
	chained.WriteString("- &a0 x\n")
	for i := range yaml.MaxDepth + 1 {
		fmt.Fprintf(&swollen, "- &a%d [*a%d, *a%[2]d]\n", i+1, i)
		fmt.Fprintf(&chained, "- &a%d [*a%d]\n", i+1, i)
	}
	for text, limit := range map[string]string{
		swollen.String():            "10000000 nodes",
		chained.String():            "1000 levels",
		strings.Repeat("[", 1<<20):  "1000 levels",
		strings.Repeat("- ", 1<<20): "1000 levels",
	} {
		if _, err := yaml.LoadString(text); err == nil || !strings.Contains(err.Error(), limit) {
			t.Errorf("load %.20q: got %v, want the limit of %s", text, err, limit)
		}
	}
	mustLoad(t, yaml.Salt, strings.Repeat("- ", yaml.MaxDepth))
}

func TestLocate(t *testing.T) {
	const text = "a:\n  b:\n    - x\n    - {k: v}\n"
	for want, path := range map[string][]any{
		"1 1 true":  {"a"},
		"3 7 true":  {"a", "b", 0},
		"4 8 true":  {"a", "b", 1, "k"},
		"0 0 false": {"a", "b", 0, "deeper"},
	} {
		if got := fmt.Sprint(yaml.NewIndex(text).Locate(value.Listify(value.Of(path))...)); got != want {
			t.Errorf("locate %v: got %s, want %s", path, got, want)
		}
	}
}

// FuzzLoad checks that any text is read or refused, and that what is read survives being written.
func FuzzLoad(f *testing.F) {
	for _, seed := range []string{
		"a:\n- b: [1, {c: 'd'}]\n  e: >-\n    f\n", "? &x \"\\u00e9\"\n: *x", "<<: {a: 1:30.5}\nb: !!binary aGk=",
		"%YAML 1.1\n--- !!set {a}\n...", "a: !aggregate 1\n!reset a: |+\n x\n\n",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		yaml.NewIndex(text).Locate(value.Str("a"))
		v, err := yaml.LoadString(text)
		if err != nil {
			return
		}
		opts := yaml.DumpOptions{KeepOrder: true, Layout: yaml.Layout(len(text) % 3), Width: 20}
		first := yaml.Dump(v, opts)
		if second := yaml.Dump(mustLoad(t, yaml.Standard, first), opts); second != first {
			t.Errorf("%q was written as %q, and then as %q", text, first, second)
		}
	})
}

func BenchmarkLoad(b *testing.B) {
	var text strings.Builder
	for i := 0; text.Len() < 1<<20; i++ {
		fmt.Fprintf(&text, `/etc/app/conf-%d.ini:
  file.managed:
    - source: salt://app/files/conf.ini
    - user: root
    - mode: '0644'
    - makedirs: True
    - context: {port: %[1]d, hosts: [a, b]}
    - contents: |
        first line
        second line
    - require:
      - pkg: app

`, i)
	}
	b.SetBytes(int64(text.Len()))
	b.ReportAllocs()
	for b.Loop() {
		mustLoad(b, yaml.Salt, text.String())
	}
}
