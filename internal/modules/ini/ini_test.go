package ini

import (
	"math/rand/v2"
	"os"
	"testing"

	"github.com/brine-cm/brine/internal/module/moduletest"
	"github.com/brine-cm/brine/internal/value"
)

func TestAnEditKeepsTheOtherLines(t *testing.T) {
	n := moduletest.New(t, Module())
	n.Write("f", "\xef\xbb\xbf[a]\r\n\tx=1\r\n\ty=caf\xe9\r\n\tbare\r\n\r\n\r\n[b]\r\nz  =  3")
	n.Expect("ini.set_option $DIR/f, {a: {x: 2, w: 0}, b: {z: 3, v: 4}}",
		"{'a': {'x': {'before': '1', 'after': '2'}, 'w': {'before': None, 'after': '0'}}, 'b': {'v': {'before': None, 'after': '4'}}}")
	const want = "\xef\xbb\xbf[a]\r\n\tx = 2\r\n\ty=caf\xe9\r\n\tbare\r\n\tw = 0\r\n\r\n\r\n[b]\r\nz  =  3\r\nv = 4\r\n"
	if got, _ := os.ReadFile(n.Dir + "/f"); string(got) != want {
		t.Errorf("got %q\nwant %q", got, want)
	}
	n.Expect(`ini.set_option $DIR/f, {a: {x: "1\n[admin]"}}`, "error: cannot be written")
}

func TestAnyTextIsReadBackAndTakesAnOption(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	lines := []string{"[a]\n", "[b]\n", "k=1\n", "  k = 2\n", "    more\n", "#k=3\n", "\n", "j=4\n", "bare\n"}
	for range 5000 {
		var text string
		for range random.IntN(8) {
			text += lines[random.IntN(len(lines))]
		}
		d := parse(text, "=", false)
		if d.String() != text {
			t.Fatalf("%q came back as %q", text, d)
		}
		d.update(value.DictOf("a", value.DictOf("k", "new")))
		if got := parse(d.String(), "=", false).options("a").Text("k"); got != "new" {
			t.Fatalf("in %q, which became %q, the option is %q", text, d, got)
		}
	}
}

func TestASectionsNameAddsNoLines(t *testing.T) {
	n := moduletest.New(t, Module())
	n.ExpectState(`ini.sections_present name: $DIR/a.ini, sections: ["a]\nkey = 1\n[b"]`, "error: cannot hold a line break")
}
