package pkg

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/pkg/manager"
	"github.com/brine-cm/brine/internal/value"
)

// newerVersions returns the candidates that are not installed, nor older than what is.
func (s system) newerVersions(ctx context.Context, names []string, o manager.Options) (map[string]string, error) {
	installed, err := s.installed(ctx)
	if err != nil {
		return nil, err
	}
	candidates, err := manager.Candidates(ctx, s.Manager, names, o)
	maps.DeleteFunc(candidates, func(name, version string) bool {
		return !slices.Contains(names, name) || (installed[name] != nil && s.Compare(last(installed[name]), version) >= 0)
	})
	return candidates, err
}

// mostNamed is how many current packages a comment of pkg.latest names.
const mostNamed = 10

func planLatest(ctx context.Context, s system, a commonArgs) (module.Plan, error) {
	if value.Truth(a.Sources) {
		return module.Plan{}, errors.New(`The "sources" parameter is not supported.`)
	}
	if a.isEmptyList() {
		return module.Unchanged("No packages to install provided"), nil
	}
	packages, err := a.packages(s)
	if err != nil {
		return module.Plan{}, err
	}
	names := slices.Sorted(slices.Values(namesOf(packages)))
	var newer map[string]string
	if a.Options, err = s.refreshFor(ctx, a.Refresh, a.Options); err == nil {
		newer, err = s.newerVersions(ctx, names, a.Options)
	}
	if err != nil {
		return module.Plan{}, fmt.Errorf("An error was encountered while checking the newest available version of package(s): %w", err)
	}
	var current []string
	for _, name := range names {
		versions, err := s.versionsOf(ctx, name, a.Options)
		switch {
		case err != nil:
			return module.Plan{}, err
		case versions == nil && a.OnlyUpgrade:
			delete(newer, name)
		case versions == nil && newer[name] == "":
			return module.Plan{}, fmt.Errorf("No information found for '%s'.", name)
		}
		if newer[name] == "" {
			current = append(current, name)
		}
	}
	switch {
	case len(newer) > 0:
		return s.planNewer(newer, current, a), nil
	case len(names) > mostNamed:
		return module.Unchanged("All %d packages are up-to-date.", len(names)), nil
	case len(names) > 1:
		return module.Unchanged("All packages are up-to-date (%s).", strings.Join(names, ", ")), nil
	}
	return module.Unchanged("Package %s is already up-to-date", names[0]), nil
}

func (s system) planNewer(newer map[string]string, current []string, a commonArgs) module.Plan {
	names := slices.Sorted(maps.Keys(newer))
	plan := module.Plan{
		Pending: "The following packages would be installed/upgraded: " + strings.Join(names, ", "),
		Comment: "The following packages were successfully installed/upgraded: " + strings.Join(names, ", "),
	}
	if len(current) > mostNamed {
		plan.Pending += fmt.Sprintf("\n%d packages are already up-to-date", len(current))
		plan.Comment += fmt.Sprintf(" %d packages were already up-to-date ", len(current))
	} else if len(current) > 0 {
		withVersions := make([]string, len(current))
		for i, name := range current {
			withVersions[i] = fmt.Sprintf("%s (%s)", name, s.packages.Version(name))
		}
		plan.Pending += "\nThe following packages are already up-to-date: " + strings.Join(withVersions, ", ")
		plan.Comment += " The following packages were already up-to-date: " + strings.Join(current, ", ")
	}
	for _, name := range names {
		plan.Predict(name, versionChange(s.packages.Version(name), newer[name]))
		plan.Creates = append(plan.Creates, module.Thing{Kind: module.PackageThing, Name: name})
	}
	plan.Do(func(ctx context.Context, w *host.Writer, out *module.Outcome) error {
		a.Refresh = new(false)
		changes, err := s.installPackages(ctx, w, anyVersionOf(names), a)
		out.Changes.Update(changes)
		if err != nil {
			return err
		}
		return s.checkUpgraded(newer)
	})
	return plan
}

// checkUpgraded follows a change, after which the installed packages are known.
func (s system) checkUpgraded(goals map[string]string) error {
	behind := slices.DeleteFunc(slices.Sorted(maps.Keys(goals)), func(name string) bool {
		return s.packages[name] != nil && s.Compare(last(s.packages[name]), goals[name]) >= 0
	})
	if len(behind) > 0 {
		return errors.New("The following packages failed to update: " + strings.Join(behind, ", "))
	}
	return nil
}
