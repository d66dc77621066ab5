// Package match decides whether a target, from a top file or the command line,
// selects a minion.
package match

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/diag"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/pyre"
	"github.com/brine-cm/brine/internal/value"
)

// Subject is what is known of one minion. Any dict may be nil.
type Subject struct {
	ID         string
	Grains     *value.Dict
	Pillar     *value.Dict
	Nodegroups *value.Dict
	Ranges     Ranges      // nil where no range server is known
	Data       *value.Dict // the minion's store, as the data module keeps it
	// ExactPillar makes every kind of pillar target compare without patterns.
	ExactPillar bool
	Delimiter   string // between the keys of a grain or pillar target; "" means ":"
}

// NodeOf returns the node that env describes.
func NodeOf(ctx context.Context, env *module.Env) Subject {
	cfg := env.Config
	return Subject{ID: cfg.ID(), Grains: env.Grains, Pillar: env.Pillar, Nodegroups: cfg.Dict("nodegroups"), Ranges: RangesOf(ctx, cfg)}
}

// ErrUnknownKind is wrapped by the error for a matcher that does not exist.
var ErrUnknownKind = errors.New("unknown matcher")

// Kinds lists the matchers.
func Kinds() []string {
	return []string{
		"compound", "data", "glob", "grain", "grain_pcre", "ipcidr", "list",
		"nodegroup", "pcre", "pillar", "pillar_exact", "pillar_pcre", "range",
	}
}

// KindOf returns the matcher that the items under a top file's target choose.
func KindOf(items []value.Value) string {
	kind := "compound"
	for _, item := range items {
		if d, ok := item.(*value.Dict); ok && d.Has("match") {
			kind = d.Text("match")
		}
	}
	return kind
}

// Matches reports whether target, read by the matcher kind, selects s. A
// malformed target is an error, and selects nothing.
func (s Subject) Matches(kind string, target value.Value) (bool, error) {
	matched, err := s.match(kind, target)
	if err != nil {
		return false, fmt.Errorf("target %s: %w", value.Repr(target), err)
	}
	return matched, nil
}

func (s Subject) match(kind string, target value.Value) (bool, error) {
	if s.ExactPillar && (kind == "pillar" || kind == "pillar_pcre") {
		kind = "pillar_exact"
	}
	switch text := value.Text(target); kind {
	case "glob":
		return Glob(text, s.ID), nil
	case "pcre":
		return matchRegexp(text, s.ID)
	case "list":
		if _, isList := value.Sequence(target); isList {
			return slices.Contains(value.Strings(target), s.ID), nil
		}
		return text == s.ID || slices.Contains(strings.Split(text, ","), s.ID), nil
	case "grain":
		return s.search(s.Grains, text, matchGlob)
	case "grain_pcre":
		return s.search(s.Grains, text, matchRegexp)
	case "pillar":
		return s.search(s.Pillar, text, matchGlob)
	case "pillar_pcre":
		return s.search(s.Pillar, text, matchRegexp)
	case "pillar_exact":
		return s.search(s.Pillar, text, matchExactly)
	case "data":
		return s.search(s.Data, text, matchGlob)
	case "ipcidr":
		return s.inNetwork(text)
	case "range":
		return s.inRange(text)
	case "compound":
		return s.evaluate(wordsOf(target), nil)
	case "nodegroup":
		if s.Nodegroups.Len() == 0 {
			return false, nil // as on a node without a master, which may share the master's top file
		}
		return s.inNodegroup(text, nil)
	}
	if guess := diag.Nearest(kind, Kinds()); guess != "" {
		return false, fmt.Errorf("%w %q; %s", ErrUnknownKind, kind, guess)
	}
	return false, fmt.Errorf("%w %q; use one of %s", ErrUnknownKind, kind, strings.Join(Kinds(), ", "))
}

// comparison tells whether text fits pattern.
type comparison func(pattern, text string) (bool, error)

func matchGlob(pattern, text string) (bool, error) { return Glob(pattern, text), nil }

func matchExactly(pattern, text string) (bool, error) { return pattern == text, nil }

// matchRegexp is anchored at the start of text only.
func matchRegexp(pattern, text string) (bool, error) {
	re, err := pyre.Compile(pattern, 0)
	if err != nil {
		return false, fmt.Errorf("invalid regular expression: %w", err)
	}
	found, err := re.Match(text)
	return found != nil, err
}
