package pkg

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/pkg/manager"
	"github.com/brine-cm/brine/internal/value"
)

type download struct {
	Path     string `value:"path"`
	Size     int64  `value:"size"`
	Unix     int64  `value:"creation_date_time_t"`
	Readable string `value:"creation_date_time"`
}

// listDownloaded gives the files by name and version.
func listDownloaded(ctx context.Context, s system, _ module.Lenient) (map[string]map[string]download, error) {
	downloader, err := ability[manager.Downloader](s, "keep downloaded packages")
	if err != nil {
		return nil, err
	}
	files := map[string]map[string]download{}
	for _, glob := range downloader.DownloadGlobs() {
		for _, path := range s.env.Host.Glob(glob) {
			name, version, inspectErr := downloader.Inspect(ctx, path)
			info, statErr := s.env.Host.Stat(path)
			if inspectErr != nil || statErr != nil {
				continue // a damaged file is not a downloaded package
			}
			if files[name] == nil {
				files[name] = map[string]download{}
			}
			files[name][version] = download{path, info.Size(), info.ModTime().Unix(), info.ModTime().UTC().Format("2006-01-02T15:04:05")}
		}
	}
	return files, ctx.Err()
}

func (s system) notDownloaded(ctx context.Context, packages []wanted, a commonArgs) ([]wanted, error) {
	files, err := listDownloaded(ctx, s, a.Lenient)
	m := matcher{compare: s.Compare, ignoreEpoch: a.IgnoreEpoch}
	return slices.DeleteFunc(slices.Clone(packages), func(p wanted) bool { return m.anyMeets(slices.Collect(maps.Keys(files[p.name])), p.version) }), err
}

func planDownloaded(ctx context.Context, s system, a commonArgs) (module.Plan, error) {
	if a.isEmptyList() {
		return module.Unchanged("No packages to download provided"), nil
	}
	packages, err := a.packages(s)
	if err == nil {
		packages, err = s.notDownloaded(ctx, packages, a)
	}
	if err != nil || len(packages) == 0 {
		return module.Unchanged("All specified packages are already downloaded"), err
	}
	names := strings.Join(namesOf(packages), ", ")
	plan := module.Plan{Pending: "The following packages would be downloaded: " + names, Comment: "Packages downloaded: " + names}
	plan.Do(func(ctx context.Context, w *host.Writer, out *module.Outcome) error {
		a.DownloadOnly, a.Reinstall = true, true // an installed package is fetched too
		_, installErr := s.installPackages(ctx, w, packages, a)
		failed, err := s.notDownloaded(ctx, packages, a)
		for _, p := range packages {
			if err == nil && !slices.Contains(failed, p) {
				out.Changes.Set(p.name, value.DictOf("old", "", "new", "downloaded"))
			}
		}
		if installErr == nil && len(failed) > 0 {
			err = errors.New("The following packages failed to download: " + labelsOf(failed))
		}
		return errors.Join(installErr, err)
	})
	return plan, nil
}

// trackingDownloads is [system.tracking] for the packages in the manager's cache.
func (s system) trackingDownloads(ctx context.Context, change func() error) (*value.Dict, error) {
	cached := func() (manager.Packages, error) {
		files, err := listDownloaded(ctx, s, module.Lenient{})
		packages := manager.Packages{}
		for name, versions := range files {
			packages[name] = slices.SortedFunc(maps.Keys(versions), s.Compare)
		}
		return packages, err
	}
	before, err := cached()
	if err != nil {
		return nil, err
	}
	err = change()
	after, readErr := cached()
	return differences(before, after), errors.Join(err, readErr)
}
