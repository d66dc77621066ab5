package pkg

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/match"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/pkg/manager"
	"github.com/brine-cm/brine/internal/value"
)

// residual returns the packages that are removed, and whose configuration is still there.
func (s system) residual() (manager.Packages, error) {
	if apt, ok := s.Manager.(manager.Apt); ok {
		return apt.Residual()
	}
	return manager.Packages{}, nil
}

// toRemove returns what there is to remove of the packages, whose names may be globs, sorted by name.
func (s system) toRemove(ctx context.Context, packages []wanted, purge bool, a commonArgs) ([]manager.Target, error) {
	present, err := s.installed(ctx)
	if err == nil && purge {
		installed := present
		present, err = s.residual()
		maps.Copy(present, installed)
	}
	m := matcher{compare: s.Compare, ignoreEpoch: a.IgnoreEpoch}
	var targets []manager.Target
	for _, p := range packages {
		names := []string{p.name}
		if match.IsGlob(p.name) {
			names = slices.DeleteFunc(slices.Collect(maps.Keys(present)), func(name string) bool { return !match.Glob(p.name, name) })
		}
		for _, name := range names {
			for _, version := range present[name] {
				if m.meets(version, p.version) {
					targets = append(targets, manager.Target{Name: name, Version: version})
				}
			}
		}
	}
	slices.SortStableFunc(targets, func(a, b manager.Target) int { return strings.Compare(a.Name, b.Name) })
	return slices.Compact(targets), err
}

func targetNames(targets []manager.Target) []string {
	names := make([]string, len(targets))
	for i, t := range targets {
		names[i] = t.Name
	}
	return slices.Compact(names)
}

// removeTargets returns the changes. Those of a purge on apt are under "installed" and "removed", as in Salt.
func (s system) removeTargets(ctx context.Context, w *host.Writer, targets []manager.Target, purge bool, o manager.Options) (*value.Dict, error) {
	before, err := s.residual()
	if err != nil || len(targets) == 0 {
		return value.NewDict(), err
	}
	changes, err := s.tracking(ctx, func() error { return s.Remove(ctx, w, targets, purge, o) })
	if _, isApt := s.Manager.(manager.Apt); isApt && purge {
		after, _ := s.residual() // tracking has just read the same file
		if leftovers := differences(before, after); leftovers.Len()+changes.Len() > 0 {
			changes = value.DictOf("removed", leftovers, "installed", changes)
		}
	}
	if err != nil {
		err = fmt.Errorf("Problem encountered removing package(s): %w", err)
	}
	return changes, err
}

func removing(purge bool) func(context.Context, system, *host.Writer, commonArgs) (*value.Dict, error) {
	return func(ctx context.Context, s system, w *host.Writer, a commonArgs) (*value.Dict, error) {
		packages, err := a.packages(s)
		if err != nil {
			return nil, err
		}
		targets, err := s.toRemove(ctx, packages, purge, a)
		if err != nil {
			return nil, err
		}
		return s.removeTargets(ctx, w, targets, purge, a.Options)
	}
}

func planRemoval(purge bool) func(context.Context, system, commonArgs) (module.Plan, error) {
	verb := "remove"
	if purge {
		verb = "purge"
	}
	return func(ctx context.Context, s system, a commonArgs) (module.Plan, error) {
		packages, err := a.packages(s)
		if err != nil {
			return module.Plan{}, err
		}
		targets, err := s.toRemove(ctx, packages, purge, a)
		if err != nil || len(targets) == 0 {
			return module.Plan{Comment: s.nothingToRemove(packages, purge)}, err
		}
		names := targetNames(targets)
		if onlyGlobsMatch(packages, names) {
			warning := fmt.Sprintf("Only a glob matches %s, and so nothing is %sd. Name a package, or call pkg.%s.", strings.Join(names, ", "), verb, verb)
			return module.Plan{Comment: s.nothingToRemove(packages, purge), Warnings: []string{warning}}, nil
		}
		plan := module.Plan{
			Pending: fmt.Sprintf("The following packages will be %sd: %s.", verb, strings.Join(names, ", ")),
			Comment: fmt.Sprintf("All targeted packages were %sd.", verb),
		}
		absent := slices.DeleteFunc(namesOf(packages), func(name string) bool { return slices.Contains(names, name) || match.IsGlob(name) })
		slices.Sort(absent)
		if len(absent) > 0 {
			plan.Comment = fmt.Sprintf("The following packages were not installed: %s The following packages were %sd: %s.",
				strings.Join(absent, ", "), verb, strings.Join(names, ", "))
		}
		for _, name := range names {
			plan.Predict(name, versionChange("", verb+"d"))
		}
		plan.Do(func(ctx context.Context, w *host.Writer, out *module.Outcome) error {
			changes, err := s.removeTargets(ctx, w, targets, purge, a.Options)
			out.Changes.Update(changes)
			if err != nil {
				return err
			}
			left, err := s.toRemove(ctx, packages, purge, a)
			if err == nil && len(left) > 0 {
				err = fmt.Errorf("The following packages failed to %s: %s.", verb, strings.Join(targetNames(left), ", "))
			}
			return err
		})
		return plan, nil
	}
}

// onlyGlobsMatch reports whether no target is named outright. Salt's states then remove nothing,
// so a tree may have carried such a glob for years, and must not lose packages to it now.
func onlyGlobsMatch(packages []wanted, targets []string) bool {
	return !slices.ContainsFunc(packages, func(p wanted) bool { return slices.Contains(targets, p.name) })
}

func (s system) nothingToRemove(packages []wanted, purge bool) string {
	switch {
	case purge:
		return "None of the targeted packages are installed or partially installed"
	case slices.ContainsFunc(packages, func(p wanted) bool { return s.packages[p.name] != nil }):
		return "All specified packages (matching specified versions) are already absent"
	}
	return "All specified packages are already absent"
}

type autoremoveArgs struct {
	ListOnly bool `arg:"list_only" doc:"Only list the packages."`
	Purge    bool `arg:"purge" doc:"Also remove their configuration."`
}

func autoremove(ctx context.Context, s system, w *host.Writer, a autoremoveArgs) (value.Value, error) {
	cleaner, err := ability[manager.Cleaner](s, "find unneeded packages")
	if err != nil {
		return nil, err
	}
	names, err := cleaner.Unneeded(ctx)
	slices.Sort(names)
	if err != nil || a.ListOnly {
		return value.Of(names), err
	}
	targets, err := s.toRemove(ctx, anyVersionOf(names), false, commonArgs{})
	if err != nil || len(targets) == 0 {
		return value.NewDict(), err
	}
	return s.tracking(ctx, func() error { return s.Remove(ctx, w, targets, a.Purge, manager.Options{}) })
}
