package pip

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/brine-cm/brine/internal/modules/tool"
)

var patterns = sync.OnceValue(func() (p struct{ version, named, clause, egg, wheel, separators *regexp.Regexp }) {
	p.version = regexp.MustCompile(`^v?(?:(\d+)!)?(\d+(?:\.\d+)*)(?:[-_.]?(alpha|a|beta|b|preview|pre|c|rc)[-_.]?(\d*))?` +
		`(-\d+|[-_.]?(?:post|rev|r)[-_.]?\d*)?([-_.]?dev[-_.]?\d*)?(?:\+([a-z0-9._-]+))?$`)
	p.named = regexp.MustCompile(`^([A-Za-z0-9][\w.-]*)\s*(?:\[[^\]]*\])?\s*($|[@;(<>=!~].*)`)
	p.clause = regexp.MustCompile(`^\s*(===|==|!=|~=|<=|>=|<|>)\s*([\w.*+!-]+)\s*$`)
	p.egg = regexp.MustCompile(`[#&]egg=([\w.-]+)`)
	p.wheel = regexp.MustCompile(`([\w.]+)-([\w.!+]+)-[^/]*\.whl$`)
	p.separators = regexp.MustCompile(`[-_.]+`)
	return p
})

// canonical gives the form in which PEP 503 compares names.
func canonical(name string) string {
	return strings.ToLower(patterns().separators.ReplaceAllString(name, "-"))
}

type stage int

const (
	development stage = iota
	alpha
	beta
	candidate
	final
)

// version is a version of PEP 440. One that is malformed has no release, and sorts first.
type version struct {
	epoch          int
	release        []int
	stage          stage
	pre, post, dev int
	local          string
}

const noPost, noDev = -1, math.MaxInt

func parseVersion(text string) version {
	v := version{stage: final, post: noPost, dev: noDev}
	parts := patterns().version.FindStringSubmatch(strings.ToLower(text))
	if parts == nil {
		return v
	}
	number := func(text string) int {
		n, _ := strconv.Atoi(strings.TrimLeft(text, "-_.postrevd")) // No digits mean 0.
		return n
	}
	v.epoch = number(parts[1])
	v.pre = number(parts[4])
	v.local = parts[7]
	for part := range strings.SplitSeq(parts[2], ".") {
		v.release = append(v.release, number(part))
	}
	if parts[5] != "" {
		v.post = number(parts[5])
	}
	if parts[6] != "" {
		v.dev = number(parts[6])
	}
	switch {
	case strings.HasPrefix(parts[3], "a"):
		v.stage = alpha
	case strings.HasPrefix(parts[3], "b"):
		v.stage = beta
	case parts[3] != "":
		v.stage = candidate
	case v.dev != noDev && v.post == noPost:
		v.stage = development
	}
	return v
}

func (v version) isPrerelease() bool { return v.stage != final || v.dev != noDev }

// padded returns the first n numbers of the release.
func (v version) padded(n int) []int {
	numbers := make([]int, n)
	copy(numbers, v.release)
	return numbers
}

func (v version) compareRelease(other version) int {
	n := max(len(v.release), len(other.release))
	return cmp.Or(cmp.Compare(v.epoch, other.epoch), slices.Compare(v.padded(n), other.padded(n)))
}

func (v version) compare(other version) int {
	return cmp.Or(v.compareRelease(other), cmp.Compare(v.stage, other.stage),
		cmp.Compare(v.pre, other.pre), cmp.Compare(v.post, other.post), cmp.Compare(v.dev, other.dev))
}

func (v version) beginsWith(release []int) bool { return slices.Equal(v.padded(len(release)), release) }

type clause struct{ operator, version string }

func (c clause) admits(text string) bool {
	bound, wildcard := strings.CutSuffix(c.version, ".*")
	have, want := parseVersion(text), parseVersion(bound)
	order := have.compare(want)
	switch c.operator {
	case "==", "!=":
		same := order == 0 && (want.local == "" || want.local == have.local)
		if wildcard {
			same = have.beginsWith(want.release)
		}
		return same == (c.operator == "==")
	case "~=":
		return order >= 0 && have.beginsWith(want.release[:max(len(want.release)-1, 0)])
	case "<=":
		return order <= 0
	case ">=":
		return order >= 0
	case "<":
		return order < 0 && (want.isPrerelease() || !have.isPrerelease() || have.compareRelease(want) != 0)
	case ">":
		return order > 0 && (want.post != noPost || have.post == noPost || have.compareRelease(want) != 0)
	}
	return strings.EqualFold(text, c.version)
}

// requirement is one thing that pip is asked to install.
type requirement struct {
	text    string
	name    string // empty for a path or URL that does not tell
	clauses []clause
	direct  bool // it comes from a path or URL, not from the index
}

func (r requirement) String() string { return tool.Redact(r.text) }

func (r requirement) admits(version string) bool {
	return !slices.ContainsFunc(r.clauses, func(c clause) bool { return !c.admits(version) })
}

func parseRequirement(text string) (requirement, error) {
	p := patterns()
	r := requirement{text: strings.TrimSpace(text), direct: true}
	named := p.named.FindStringSubmatch(r.text)
	if wheel := p.wheel.FindStringSubmatch(r.text); wheel != nil {
		r.name, r.clauses = wheel[1], []clause{{"==", wheel[2]}}
		return r, nil
	}
	if named == nil || strings.HasSuffix(named[1], ".tar.gz") || strings.HasSuffix(named[1], ".zip") {
		if egg := p.egg.FindStringSubmatch(r.text); egg != nil {
			r.name = egg[1]
		}
		return r, tool.CheckOperands(r.text)
	}
	r.name, r.direct = named[1], strings.HasPrefix(named[2], "@")
	clauses, _, _ := strings.Cut(named[2], ";")
	if clauses = strings.Trim(clauses, "() "); r.direct || clauses == "" {
		return r, nil
	}
	for part := range strings.SplitSeq(clauses, ",") {
		found := p.clause.FindStringSubmatch(part)
		switch {
		case found != nil:
			r.clauses = append(r.clauses, clause{found[1], found[2]})
		case strings.HasPrefix(strings.TrimSpace(part), "="):
			return r, fmt.Errorf("Invalid version specification in package %s. '=' is not supported, use '==' instead.", r)
		default:
			return r, fmt.Errorf("Invalid version specification in package %s: '%s'", r, part)
		}
	}
	return r, nil
}
