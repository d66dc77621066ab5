package pkg

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/match"
	"github.com/brine-cm/brine/internal/modules/pkg/manager"
)

// matcher tells whether a version meets what was asked for.
type matcher struct {
	compare      func(a, b string) int
	ignoreEpoch  *bool
	allowUpdates bool
}

func (m matcher) anyMeets(versions []string, conditions string) bool {
	return slices.ContainsFunc(versions, func(version string) bool { return m.meets(version, conditions) })
}

func (m matcher) meets(version, conditions string) bool {
	if conditions == "" {
		return true
	}
	for condition := range strings.SplitSeq(conditions, ",") {
		if !m.meetsOne(version, strings.TrimSpace(condition), !strings.Contains(conditions, ",")) {
			return version == conditions // FreeBSD writes an epoch after a comma
		}
	}
	return true
}

func (m matcher) meetsOne(version, condition string, alone bool) bool {
	goal := strings.TrimLeft(condition, "<>=! ")
	operator := strings.TrimSpace(condition[:len(condition)-len(goal)])
	if operator == "" || operator == "=" || operator == "==" {
		operator = "="
		if m.allowUpdates && alone {
			operator = ">="
		}
	}
	ignoreEpoch := !strings.ContainsAny(operator, "<>") && !strings.Contains(goal, ":")
	if m.ignoreEpoch != nil {
		ignoreEpoch = *m.ignoreEpoch
	}
	if ignoreEpoch {
		version, goal = withoutEpoch(version), withoutEpoch(goal)
	}
	if match.IsGlob(goal) && match.Glob(goal, version) {
		return strings.Contains(operator, "=") && operator != "!="
	}
	order := m.compare(version, goal)
	if operator == "!=" {
		return order != 0
	}
	return strings.Contains(operator, [...]string{"<", "=", ">"}[order+1])
}

func withoutEpoch(version string) string {
	if _, rest, ok := strings.Cut(version, ":"); ok {
		return rest
	}
	return version
}

// targets turns what is wanted into what the manager is to install: each condition becomes the newest version that meets it.
func (s system) targets(ctx context.Context, packages []wanted, m matcher, o manager.Options) ([]manager.Target, error) {
	installed, err := s.installed(ctx)
	if err != nil {
		return nil, err
	}
	constrained := slices.DeleteFunc(slices.Clone(packages), func(p wanted) bool { return p.version == "" || p.file != "" })
	available := manager.Packages{}
	if len(constrained) > 0 {
		if available, err = s.Available(ctx, namesOf(constrained), o); err != nil {
			return nil, err
		}
	}
	m.allowUpdates = false
	targets := make([]manager.Target, len(packages))
	for i, p := range packages {
		targets[i] = manager.Target{Name: p.name, Version: p.version, File: p.file, Installed: last(installed[p.name])}
		if p.version == "" || p.file != "" {
			continue
		}
		fitting := slices.DeleteFunc(slices.Clone(available[p.name]), func(version string) bool { return !m.meets(version, p.version) })
		if len(fitting) == 0 {
			return nil, fmt.Errorf("No version matching '%s' could be found (available: %s)", p, available.Version(p.name))
		}
		targets[i].Version = slices.MaxFunc(fitting, s.Compare)
	}
	return targets, nil
}

func anyVersionOf(names []string) []wanted {
	packages := make([]wanted, len(names))
	for i, name := range names {
		packages[i].name = name
	}
	return packages
}
