package pkg

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/pkg/manager"
)

func (s system) patcher() (manager.Patcher, error) {
	return ability[manager.Patcher](s, "install advisory patches")
}

type patchListArgs struct {
	module.Lenient
	Refresh bool `arg:"refresh" doc:"Fetch the repositories' indexes first."`
	manager.Options
}

func listPatches(ctx context.Context, s system, a patchListArgs) (map[string]manager.Patch, error) {
	patcher, err := s.patcher()
	if err == nil {
		_, err = s.refreshFor(ctx, &a.Refresh, a.Options)
	}
	if err != nil {
		return nil, err
	}
	return patcher.Patches(ctx, a.Options)
}

func listInstalledPatches(ctx context.Context, s system, a patchListArgs) (map[string]manager.Patch, error) {
	patches, err := listPatches(ctx, s, a)
	maps.DeleteFunc(patches, func(_ string, patch manager.Patch) bool { return !patch.Installed })
	return patches, err
}

type patchArgs struct {
	module.Lenient
	Name       string    `arg:"name,required" doc:"The advisory, unless advisory_ids names several."`
	Advisories *[]string `arg:"advisory_ids" doc:"The advisories."`
	Refresh    *bool     `arg:"refresh" doc:"Whether to fetch the repositories' indexes first. By default a state does so once in a run."`
	manager.Options
}

// missing returns the advisories that are not installed, and refuses one that no repository has.
func (a patchArgs) missing(ctx context.Context, s system) (ids []string, err error) {
	ids = []string{a.Name}
	if a.Advisories != nil {
		ids = slices.Clone(*a.Advisories)
	}
	if _, err := s.refreshFor(ctx, a.Refresh, a.Options); err != nil {
		return nil, err
	}
	patches, err := listPatches(ctx, s, patchListArgs{Options: a.Options})
	for _, id := range ids {
		if _, known := patches[id]; !known {
			return nil, cmp.Or(err, fmt.Errorf(`Advisory id "%s" not found`, id))
		}
	}
	return slices.DeleteFunc(ids, func(id string) bool { return patches[id].Installed }), err
}

func planPatchesInstalled(ctx context.Context, s system, a patchArgs) (module.Plan, error) {
	patcher, err := s.patcher()
	if err != nil || (a.Advisories != nil && len(*a.Advisories) == 0) {
		return module.Unchanged("No advisory ids provided"), err
	}
	ids, err := a.missing(ctx, s)
	switch {
	case len(ids) == 0 && a.Advisories == nil:
		return module.Unchanged("Advisory patch %s is already installed", a.Name), err
	case len(ids) == 0:
		return module.Unchanged("All specified advisory patches are already installed"), err
	}
	goal := "installed"
	if a.DownloadOnly {
		goal = "downloaded"
	}
	plan := module.Plan{Pending: "The following advisory patches would be " + goal + ": " + strings.Join(ids, ", ")}
	plan.Do(func(ctx context.Context, w *host.Writer, out *module.Outcome) error {
		track := s.tracking
		if a.DownloadOnly {
			track = s.trackingDownloads
		}
		changes, err := track(ctx, func() error { return patcher.InstallPatches(ctx, w, ids, a.Options) })
		out.Changes.Update(changes)
		if changes.Len() == 0 {
			out.Comment = "Advisory patch is not needed or related packages are already " + goal
		}
		return err
	})
	return plan, err
}

func planPatchesDownloaded(ctx context.Context, s system, a patchArgs) (module.Plan, error) {
	a.DownloadOnly = true
	return planPatchesInstalled(ctx, s, a)
}
