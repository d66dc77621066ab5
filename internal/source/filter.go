package source

import (
	"strings"

	"github.com/brine-cm/brine/internal/match"
	"github.com/brine-cm/brine/internal/pyre"
)

// Filter chooses paths by include_pat and exclude_pat. A pattern is a glob, or
// a regular expression after "E@".
type Filter struct{ Include, Exclude []string }

// Admits reports whether path is included and not excluded.
func (f Filter) Admits(path string) (bool, error) {
	excluded, err := matchesAny(f.Exclude, path)
	if err != nil || excluded || strings.Join(f.Include, "") == "" {
		return !excluded, err
	}
	return matchesAny(f.Include, path)
}

func matchesAny(patterns []string, path string) (bool, error) {
	for _, pattern := range patterns {
		expression, isRegexp := strings.CutPrefix(pattern, "E@")
		if !isRegexp {
			if match.Glob(pattern, path) {
				return true, nil
			}
			continue
		}
		re, err := pyre.Compile(expression, 0)
		if err != nil {
			return false, err
		}
		if found, err := re.MatchString(path); found || err != nil {
			return found, err
		}
	}
	return false, nil
}
