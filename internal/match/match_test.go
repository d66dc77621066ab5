package match_test

import (
	"strings"
	"testing"

	"github.com/brine-cm/brine/internal/match"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/yaml"
)

func dict(t *testing.T, text string) *value.Dict {
	t.Helper()
	v, err := yaml.LoadString(text)
	d, isDict := v.(*value.Dict)
	if !isDict {
		t.Fatalf("%s is no dict: %v", text, err)
	}
	return d
}

func web01(t *testing.T) match.Subject {
	t.Helper()
	return match.Subject{
		ID: "web01.ams",
		Grains: dict(t, `{os: Debian, roles: [web, {db: replica}], site: {rack: 12}, url: 'http://a:1',
			ipv4: [10.1.2.3], ipv6: ['fe80::1']}`),
		Pillar: dict(t, "{tier: gold}"),
		Nodegroups: dict(t, `{listed: [db1, web01.ams], either: 'db* or web*', nested: 'N@either and G@os:Debian',
			pattern: 'web\d+', loop: 'N@loop'}`),
	}
}

func TestMatches(t *testing.T) {
	for _, c := range []struct {
		kind    string
		yes, no []string
	}{
		{"glob", []string{"*", "web0[1-3].*"}, []string{"web01", "WEB*"}},
		{"pcre", []string{`web\d+`}, []string{"ams"}},
		{"list", []string{"db1,web01.ams"}, []string{"db1,web*"}},
		{
			"grain", []string{"os:deb*", "roles:web", "roles:db:replica", "site:rack:12", "site:rack", "site:*:12", "url:http://a:1", "*:debian"},
			[]string{"os:Ubuntu", "missing:*", "site:12"},
		},
		{"grain_pcre", []string{"os:(debian|ubuntu)$", "os:(?:deb)"}, []string{"os:bian"}},
		{"pillar", []string{"tier:g*"}, []string{"os:*"}},
		{"pillar_exact", []string{"tier:GOLD"}, []string{"tier:g*"}},
		{"ipcidr", []string{"10.0.0.0/8", "10.1.2.3", "10.1.0.0/255.255.0.0", "fe80::/10"}, []string{"192.0.2.0/24"}},
		{"nodegroup", []string{"listed", "nested", "pattern"}, nil},
		{
			"compound", []string{"web* or db* and db*", "* not db*", "( db* or I@tier:gold ) and S@10.0.0.0/8", "G;@site;rack;12"},
			[]string{"not N@either", "( web* or db* ) and db*"},
		},
	} {
		for i, target := range append(c.yes, c.no...) {
			if got, err := web01(t).Matches(c.kind, value.Str(target)); got != (i < len(c.yes)) || err != nil {
				t.Errorf("%s %q: got %v, %v", c.kind, target, got, err)
			}
		}
	}
}

func TestMalformedTargetsSelectNothing(t *testing.T) {
	for target, want := range map[string]string{
		"web* db*":                   `before "db*"`,
		"web* and":                   "at the end",
		"or web*":                    `before "or"`,
		"( web*":                     `expected ")"`,
		"not G@os":                   "a key and a value",
		"not E@(":                    "regular expression",
		"not S@10.0.0.1/8":           "host bits",
		"not N@typo":                 "not defined",
		"N@loop":                     "includes itself",
		"R@%cluster":                 "cannot be used",
		strings.Repeat("( ", 10_000): "limit",
	} {
		if got, err := web01(t).Matches("compound", value.Str(target)); got || err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.20q: got %v, %.80v; want %q", target, got, err, want)
		}
	}
}

func TestGlob(t *testing.T) {
	for _, c := range []struct {
		pattern, name string
		want          bool
	}{
		{"", "", true},
		{"a*c", "a/b.c", true},
		{"?", "é", true},
		{"[!a-c]", "b", false},
		{"[]a]", "]", true},
		{"[a-]", "-", true},
		{"[^a]", "^", true},
		{"[a", "[a", true},
		{"[]", "[]", true},
		{`\*`, `\x`, true},
		{strings.Repeat("*a", 50) + "b", strings.Repeat("a", 1000), false},
	} {
		if got := match.Glob(c.pattern, c.name); got != c.want {
			t.Errorf("Glob(%q, %q) = %v", c.pattern, c.name, got)
		}
	}
}

func TestLookup(t *testing.T) {
	for want, datum := range map[string]value.Value{
		"{'pkg': 'apache2', 'port': 81}": value.Of([]string{"other", "Debian"}),
		"{'pkg': 'httpd', 'port': 81}":   nil,
	} {
		lookup := match.Lookup{
			Table:   dict(t, "{common: {pkg: none, port: 80}, Deb*: {pkg: apache2}, default: {pkg: httpd}}"),
			Default: value.Str("default"), Base: value.Str("common"), Merge: dict(t, "{port: 81}"),
		}
		if got, err := lookup.Choose(datum); value.Repr(got) != want || err != nil {
			t.Errorf("got %s, %v; want %s", value.Repr(got), err, want)
		}
	}
}
