package pkg

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/match"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/pkg/manager"
	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/value"
)

type namesArgs struct {
	module.Lenient
	Names []string `arg:"*names" doc:"The packages."`
}

// oneOrMany is the answer for one name, or a mapping for several, as Salt gives it.
func oneOrMany(names []string, answer func(name string) value.Value) value.Value {
	switch len(names) {
	case 0:
		return value.Str("")
	case 1:
		return answer(names[0])
	}
	answers := value.NewDict()
	for _, name := range names {
		answers.Set(name, answer(name))
	}
	return answers
}

type listArgs struct {
	module.Lenient
	AsList  bool     `arg:"versions_as_list" doc:"Give each package's versions as a list."`
	Removed bool     `arg:"removed" doc:"apt: list the removed packages whose configuration is left."`
	ToPurge bool     `arg:"purge_desired" doc:"apt: list the packages that are selected to be purged."`
	_       struct{} `arg:"use_context,inert"`
	manager.RootArg
}

func (a listArgs) versions(packages manager.Packages, name string) value.Value {
	if a.AsList {
		return value.Of(packages[name])
	}
	return value.Str(packages.Version(name))
}

func listPackages(ctx context.Context, s system, a listArgs) (*value.Dict, error) {
	packages, err := s.installed(ctx)
	if a.Removed {
		packages, err = s.residual()
	} else if apt, isApt := s.Manager.(manager.Apt); isApt && a.ToPurge {
		packages, err = apt.ToPurge()
	}
	listing := value.NewDictSize(len(packages))
	for _, name := range slices.Sorted(maps.Keys(packages)) {
		listing.Set(name, a.versions(packages, name))
	}
	return listing, err
}

type versionArgs struct {
	Names []string `arg:"*names" doc:"The packages, or globs of them."`
	listArgs
}

func installedVersion(ctx context.Context, s system, a versionArgs) (value.Value, error) {
	packages, err := s.installed(ctx)
	if !slices.ContainsFunc(a.Names, match.IsGlob) {
		return oneOrMany(a.Names, func(name string) value.Value { return a.versions(packages, s.Normalize(name)) }), err
	}
	versions := value.NewDict()
	for _, pattern := range a.Names {
		if !match.IsGlob(pattern) {
			versions.Set(pattern, a.versions(packages, pattern))
		}
		for _, name := range slices.Sorted(maps.Keys(packages)) {
			if match.Glob(pattern, name) {
				versions.Set(name, a.versions(packages, name))
			}
		}
	}
	return versions, err
}

type repositoryArgs struct {
	namesArgs
	Refresh *bool `arg:"refresh" doc:"Whether to fetch the repositories' indexes first."`
	manager.Options
	ShowInstalled bool `arg:"show_installed" doc:"Give the candidate even if it is installed."`
}

// prepare checks the names, and refreshes as the arguments or else the default say.
func (a repositoryArgs) prepare(ctx context.Context, s system, refreshByDefault bool) error {
	for _, name := range a.Names {
		if err := manager.CheckName(name); err != nil {
			return err
		}
	}
	_, err := s.refreshFor(ctx, cmp.Or(a.Refresh, &refreshByDefault), a.Options)
	return err
}

func latestVersion(ctx context.Context, s system, a repositoryArgs) (value.Value, error) {
	if err := a.prepare(ctx, s, len(a.Names) > 0); err != nil {
		return nil, err
	}
	var versions map[string]string
	var err error
	if a.ShowInstalled {
		versions, err = manager.Candidates(ctx, s.Manager, a.Names, a.Options)
	} else {
		versions, err = s.newerVersions(ctx, a.Names, a.Options)
	}
	return oneOrMany(a.Names, func(name string) value.Value { return value.Str(versions[name]) }), err
}

func upgradeAvailable(ctx context.Context, s system, a commonArgs) (bool, error) {
	version, err := latestVersion(ctx, s, repositoryArgs{namesArgs: namesArgs{Names: []string{a.Name}}, Refresh: a.Refresh, Options: a.Options})
	return value.Truth(version), err
}

type listUpgradesArgs struct {
	module.Lenient
	Refresh bool `arg:"refresh" default:"true" doc:"Fetch the repositories' indexes first."`
	manager.Options
}

func listUpgrades(ctx context.Context, s system, a listUpgradesArgs) (map[string]string, error) {
	return s.upgradesAmong(ctx, commonArgs{Options: a.Options}, a.Refresh)
}

func listAvailable(ctx context.Context, s system, a repositoryArgs) (manager.Packages, error) {
	if err := a.prepare(ctx, s, false); err != nil {
		return nil, err
	}
	packages, err := s.Available(ctx, a.Names, a.Options)
	for _, versions := range packages {
		slices.SortFunc(versions, func(a, b string) int { return s.Compare(b, a) })
	}
	return packages, err
}

type refreshArgs struct {
	module.Lenient
	manager.Options
}

func refreshIndexes(ctx context.Context, s system, a refreshArgs) (value.Value, error) {
	fetched, err := s.Refresh(ctx, a.Options)
	if err == nil {
		s.indexes.Fresh.Store(true)
	}
	return fetched, err
}

type compareArgs struct {
	module.Lenient
	First       string `arg:"pkg1,required,alias=ver1" doc:"A version."`
	Second      string `arg:"pkg2,required,alias=ver2" doc:"Another version."`
	IgnoreEpoch bool   `arg:"ignore_epoch" doc:"Compare them without their epochs."`
}

func compareVersions(_ context.Context, s system, a compareArgs) (int, error) {
	if a.IgnoreEpoch {
		return s.Compare(withoutEpoch(a.First), withoutEpoch(a.Second)), nil
	}
	return s.Compare(a.First, a.Second), nil
}

type nameArgs struct {
	Name string `arg:"name,required" doc:"The package."`
}

func normalizeName(_ context.Context, s system, a nameArgs) (string, error) {
	return s.Normalize(a.Name), nil
}

func parseArchitecture(_ context.Context, s system, a nameArgs) (*value.Dict, error) {
	name, arch, _ := strings.Cut(a.Name, ":")
	if _, isApt := s.Manager.(manager.Apt); !isApt {
		name, arch = a.Name, ""
		if suffix := filepath.Ext(a.Name); slices.Contains(strings.Fields(rpmArchitectures), suffix) {
			name, arch = strings.TrimSuffix(a.Name, suffix), suffix[1:]
		}
	}
	return value.DictOf("name", name, "arch", tool.OrNone(arch)), nil
}

const rpmArchitectures = ".noarch .x86_64 .i386 .i586 .i686 .aarch64 .armv7hl .ppc64 .ppc64le .s390 .s390x"

func staleServices(ctx context.Context, s system, _ module.Lenient) ([]string, error) {
	restarter, err := ability[manager.Restarter](s, "find the services that need a restart")
	if err != nil {
		return nil, err
	}
	services, err := restarter.StaleServices(ctx)
	return slices.Compact(slices.Sorted(slices.Values(services))), err
}

type describeArgs struct {
	namesArgs
	FailHard   bool             `arg:"failhard" default:"true" doc:"Fail for a package that is not installed."`
	Attributes module.CommaList `arg:"attr" doc:"Only these details."`
}

func describe(ctx context.Context, s system, a describeArgs) (*value.Dict, error) {
	describer, err := ability[manager.Describer](s, "describe packages")
	if err != nil {
		return nil, err
	}
	present, absent, err := s.installedAmong(ctx, a.Names)
	if err == nil && a.FailHard && len(absent) > 0 {
		return nil, fmt.Errorf("the package %s is not installed", absent[0])
	}
	descriptions := value.NewDict()
	for _, name := range present {
		details, err := describer.Describe(ctx, name)
		if err != nil {
			return nil, err
		}
		for key := range details.Named() {
			if len(a.Attributes) > 0 && !slices.Contains(a.Attributes, key) {
				details.Delete(key)
			}
		}
		descriptions.Set(name, details)
	}
	return descriptions, err
}
