package pkg

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
)

func planUpToDate(ctx context.Context, s system, a commonArgs) (module.Plan, error) {
	// What apt-get upgrade would keep back is not work, or the state would never settle.
	a.Name, a.DistUpgrade = "", new(a.DistUpgrade != nil && *a.DistUpgrade)
	upgrades, err := s.upgradesAmong(ctx, a, false)
	if err != nil || len(upgrades) == 0 {
		return module.Unchanged("System is already up-to-date"), err
	}
	installed, err := s.installed(ctx)
	plan := module.Plan{Pending: "System update will be performed", Comment: "Upgrade ran successfully"}
	for _, name := range slices.Sorted(maps.Keys(upgrades)) {
		plan.Predict(name, versionChange(installed.Version(name), upgrades[name]))
	}
	plan.Do(func(ctx context.Context, w *host.Writer, out *module.Outcome) error {
		a.Refresh = new(false)
		changes, err := upgrade(ctx, s, w, a)
		out.Changes.Update(changes)
		if err != nil || !value.Truth(a.Pkgs) {
			return err
		}
		return s.checkUpgraded(upgrades)
	})
	return plan, err
}

// upgradesAmong returns the pending upgrades of the named packages, or of all if none is named.
func (s system) upgradesAmong(ctx context.Context, a commonArgs, refreshByDefault bool) (map[string]string, error) {
	if a.Refresh == nil {
		a.Refresh = &refreshByDefault
	}
	if _, err := s.refreshFor(ctx, a.Refresh, a.Options); err != nil {
		return nil, err
	}
	upgrades, err := s.Upgrades(ctx, a.Options)
	if err != nil || (a.Name == "" && !value.Truth(a.Pkgs)) {
		return upgrades, err
	}
	packages, err := a.packages(s)
	maps.DeleteFunc(upgrades, func(name, _ string) bool { return !slices.Contains(namesOf(packages), name) })
	return upgrades, err
}

func upgrade(ctx context.Context, s system, w *host.Writer, a commonArgs) (*value.Dict, error) {
	a.DownloadOnly = a.DownloadOnly || a.FetchUpgrades
	upgrades, err := s.upgradesAmong(ctx, a, true)
	if err != nil {
		return nil, err
	}
	a.Refresh = new(false)
	if a.Name != "" || value.Truth(a.Pkgs) {
		return s.installPackages(ctx, w, anyVersionOf(slices.Sorted(maps.Keys(upgrades))), a)
	}
	changes, err := s.tracking(ctx, func() error { return s.Upgrade(ctx, w, a.Options) })
	if err != nil {
		err = fmt.Errorf("Problem encountered upgrading packages: %w", err)
	}
	return changes, err
}
