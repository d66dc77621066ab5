package yaml_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/yaml"
)

func TestDump(t *testing.T) {
	type options = yaml.DumpOptions
	for _, c := range []struct {
		data string
		opts options
		want string
	}{
		{"text", options{}, "text\n"},
		{"{b: [1, {x: {}}, [2]], a: ~}", options{}, "a: null\nb:\n- 1\n- x: {}\n- - 2\n"},
		{"{b: {c: [1]}, a: 2}", options{Indent: 4, KeepOrder: true}, "b:\n    c:\n    - 1\na: 2\n"},
		{"{b: [1], 2: x}", options{Layout: yaml.FlowLeaves}, "b: [1]\n2: x\n"},
		{
			`['1', 'no', '', 'a: b', 'a,b', '2024-01-02', "it's", é, 1.0e+20]`, options{Layout: yaml.Flow},
			"['1', 'no', '', 'a: b', 'a,b', '2024-01-02', it's, é, 1.0e+20]\n",
		},
		{`["é\t😀"]`, options{ASCII: true}, `- "\xE9\t\U0001F600"` + "\n"},
		{`{t: "one\ntwo\n"}`, options{}, "t: 'one\n\n  two\n\n  '\n"},
		{`{t: "one\n\n"}`, options{Style: '|'}, "\"t\": |+\n  one\n\n...\n"},
		{"[one two three four]", options{Width: 10}, "- one two three\n  four\n"},
		{"{a: &x [1], b: *x}", options{ExplicitStart: true, ExplicitEnd: true}, "---\na: &id001\n- 1\nb: *id001\n...\n"},
		{"[!!binary aGk=, !!set {a}]", options{}, "- !!binary |\n  aGk=\n- !!set\n  a: null\n"},
		{"[1]", options{Canonical: true}, "---\n!!seq [\n  !!int \"1\",\n]\n"},
	} {
		if got := yaml.Dump(mustLoad(t, yaml.Salt, c.data), c.opts); got != c.want {
			t.Errorf("dump %s\n got %q\nwant %q", c.data, got, c.want)
		}
	}
}

func TestDialectsDifferWhenWrittenAgain(t *testing.T) {
	for dialect, want := range map[yaml.Dialect]string{
		yaml.Salt:     "{a: &id001 [1], z: *id001}\n",
		yaml.SLS:      "{z: &id001 [1], a: *id001}\n",
		yaml.Imported: "{a: [1], z: [1]}\n",
	} {
		v := value.DeepCopy(mustLoad(t, dialect, "{z: &x [1], a: *x}"))
		if got := yaml.Dump(v, yaml.DumpOptions{Layout: yaml.Flow, HeedOrdered: true}); got != want {
			t.Errorf("dialect %d: got %q, want %q", dialect, got, want)
		}
	}
}

func TestDumpOfAListThatHoldsItself(t *testing.T) {
	list := value.NewList()
	list.Append(list)
	if got := yaml.Dump(list, yaml.DumpOptions{}); got != "&id001\n- *id001\n" {
		t.Errorf("got %q", got)
	}
}

func randomValue(random *rand.Rand, depth int) value.Value {
	pieces := []string{"word", " ", " ", "\n", ": ", " #", "-", "'", `"`, `\`, "é", "\t", "1", ".", "no", ",", "[", "\u2028", "---", "<<"}
	size := random.IntN(6)
	switch kind := random.IntN(4); {
	case depth > 0 && kind == 0:
		list := value.NewList()
		for range size {
			list.Append(randomValue(random, depth-1))
		}
		return list
	case depth > 0 && kind == 1:
		d := value.NewDict()
		for range size {
			d.Put(randomValue(random, 0), randomValue(random, depth-1))
		}
		return d
	}
	var text strings.Builder
	for range size * size {
		text.WriteString(pieces[random.IntN(len(pieces))])
	}
	return value.Str(text.String())
}

func TestLoadReadsWhatDumpWrote(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for i := range 3000 {
		v := randomValue(random, 3)
		text := yaml.Dump(v, yaml.DumpOptions{Layout: yaml.Layout(i % 3), Width: 30 * (i % 2)})
		if got := mustLoad(t, yaml.Salt, text); !value.Equal(got, v) {
			t.Fatalf("%s was written as %q and read as %s", value.Repr(v), text, value.Repr(got))
		}
	}
}
