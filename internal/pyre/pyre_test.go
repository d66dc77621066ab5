package pyre

import (
	"errors"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
	"time"
)

func compile(t testing.TB, pattern string, flags Flags) *Regexp {
	t.Helper()
	re, err := Compile(pattern, flags)
	if err != nil {
		t.Fatalf("Compile(%q): %v", pattern, err)
	}
	return re
}

func TestSub(t *testing.T) {
	for _, test := range []struct {
		pattern              string
		flags                Flags
		text, template, want string
	}{
		{`a$`, 0, "a\na\n", "X", "a\nX\n"},
		{`a\Z`, 0, "a\n", "X", "a\n"},
		{`^`, Multiline, "a\nb\n", "#", "#a\n#b\n#"},
		{`\w+`, 0, "héé ٣", "X", "X X"},
		{`\w+`, ASCII, "héé", "X", "Xéé"},
		{`x*`, 0, "abxd", "-", "-a-b--d-"},
		{`|a`, 0, "a", "-", "---"},
		{`(?P<k>\w+)=(\d)?`, 0, "a=1 b=", `\2:\g<k>\n`, "1:a\n :b\n"},
		{`b`, 0, "\xffb\xe9", `\.\101`, "\xff\\.A\xe9"},
		{`.`, Bytes, "é", "x", "xx"},
		{`b(?i)`, 0, "B", "x", "x"},
		{`a b # c`, Verbose, "ab", "x", "x"},
		{`(<)?a(?(1)>|!)`, 0, "<a> a!", "x", "x x"},
		{`(?<=a)(b)\1`, 0, "abb bb", "x", "ax bb"},
		{`[]a-]{,2}x{`, 0, "]-x{", "y", "y"},
		{`[^\W_]`, 0, "é_ ", "x", "x_ "},
	} {
		got, _, err := compile(t, test.pattern, test.flags).Sub(test.text, test.template, 0)
		if err != nil || got != test.want {
			t.Errorf("sub(%q, %q, %q) = %q, %v; want %q", test.pattern, test.template, test.text, got, err, test.want)
		}
	}
}

func TestAnchoringAndGroups(t *testing.T) {
	re := compile(t, `(?P<first>a|ab)(c)?`, 0)
	if match, _ := re.Match("xab"); match != nil {
		t.Errorf("Match found %q away from the start", match)
	}
	if match, _ := re.Search("éab"); match == nil || match.String() != "a" || match.Group(2).Matched {
		t.Errorf("Search = %v", match)
	}
	if match, _ := re.FullMatch("ab"); match == nil || match.Named("first").Text != "ab" {
		t.Errorf("FullMatch = %v", match)
	}
	pieces, _ := re.Split("1a2a3", 1)
	if want := []Group{{"1", true}, {"a", true}, {}, {"2a3", true}}; !reflect.DeepEqual(pieces, want) {
		t.Errorf("Split = %v, want %v", pieces, want)
	}
}

func TestErrors(t *testing.T) {
	for pattern, want := range map[string]string{
		`*a`:      "nothing to repeat at position 0",
		`a**`:     "multiple repeat at position 2",
		`(a`:      "missing ), unterminated subpattern at position 0",
		`a)`:      "unbalanced parenthesis at position 1",
		`[z-a]`:   "bad character range z-a at position 1",
		`\q`:      `bad escape \q at position 0`,
		`(a)\2`:   "invalid group reference 2 at position 4",
		`(?<=a+)`: "look-behind requires fixed-width pattern at position 0",
	} {
		if _, err := Compile(pattern, 0); err == nil || err.Error() != want {
			t.Errorf("Compile(%q) = %v, want %s", pattern, err, want)
		}
	}
	if _, _, err := compile(t, "a", 0).Sub("", `\1`, 0); err == nil {
		t.Error("a template may name a group that does not exist")
	}
}

func TestParseFlags(t *testing.T) {
	if flags, err := ParseFlags("ignorecase", "8", "S"); err != nil || flags != IgnoreCase|Multiline|DotAll {
		t.Errorf("ParseFlags = %v, %v", flags, err)
	}
	if _, err := ParseFlags("greedy"); err == nil {
		t.Error("an unknown flag was accepted")
	}
}

func TestRunawayMatchIsStopped(t *testing.T) {
	re := compile(t, `(a+)+\1b`, 0)
	program, _ := re.general.programs[anywhere]()
	program.MatchTimeout = time.Millisecond
	if _, err := re.Search(strings.Repeat("a", 60) + "cb"); !errors.Is(err, ErrLimit) {
		t.Errorf("Search = %v, want ErrLimit", err)
	}
}

func TestEnginesAgree(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	join := func(most int, pieces ...string) (text string) {
		for range random.IntN(most) + 1 {
			text += pieces[random.IntN(len(pieces))]
		}
		return text
	}
	for range 5000 {
		pattern := join(8, "a", "b", ".", `\w`, `\s`, `\b`, `\B`, "^", "$", "(", "(", ")", ")", "|", "*", "+", "?", "{2}", "[^a]")
		re, err := Compile(pattern, Flags(random.IntN(32))&^Locale)
		if err != nil {
			continue
		}
		text := join(8, "a", "b", "A", " ", "\n")
		for where := range advancing {
			if program := re.linear.program(text, where); program != nil {
				want, _ := re.general.find(newSubject(text, 0), 0, where)
				if got := program.FindStringSubmatchIndex(text); !reflect.DeepEqual(got, want) {
					t.Errorf("%q in %q: linear %v, general %v", pattern, text, got, want)
				}
			}
		}
	}
}

func FuzzEscapeMatchesItself(f *testing.F) {
	f.Add("a.b [c]\n\xff é#")
	f.Fuzz(func(t *testing.T, text string) {
		if match, err := compile(t, Escape(text), Verbose).FullMatch(text); match == nil {
			t.Errorf("Escape(%q) does not match it: %v", text, err)
		}
	})
}

func BenchmarkSub(b *testing.B) {
	for _, text := range []string{"web-server-01.example.com", "wéb-server-01.example.com"} {
		b.Run(text, func(b *testing.B) {
			for b.Loop() {
				_, _, _ = compile(b, `[^a-z0-9]+`, 0).Sub(text, "_", 0)
			}
		})
	}
}
