package pkg

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/pkg/manager"
	"github.com/brine-cm/brine/internal/value"
)

type ownerArgs struct {
	module.Lenient
	Paths []string `arg:"*paths" doc:"The paths."`
}

func owner(ctx context.Context, s system, a ownerArgs) (owners value.Value, failure error) {
	owners = oneOrMany(a.Paths, func(path string) value.Value {
		name, err := s.Owner(ctx, path)
		failure = cmp.Or(failure, err)
		return value.Str(name)
	})
	return owners, failure
}

// installedAmong returns the named packages, or all for none, and those of them that are not installed.
func (s system) installedAmong(ctx context.Context, names []string) (present, absent []string, err error) {
	packages, err := s.installed(ctx)
	if len(names) == 0 {
		names = slices.Sorted(maps.Keys(packages))
	}
	for _, name := range names {
		if packages[name] != nil {
			present = append(present, name)
		} else {
			absent = append(absent, name)
		}
	}
	return present, absent, err
}

func fileDict(ctx context.Context, s system, a namesArgs) (*value.Dict, error) {
	present, absent, err := s.installedAmong(ctx, a.Names)
	byPackage := value.NewDict()
	for _, name := range present {
		files, err := s.Files(ctx, name)
		if err != nil {
			return nil, err
		}
		byPackage.Set(name, value.Of(files))
	}
	for i, name := range absent {
		absent[i] = "no packages found matching " + name
	}
	return value.DictOf("errors", absent, "packages", byPackage), err
}

func fileList(ctx context.Context, s system, a namesArgs) (*value.Dict, error) {
	listing, err := fileDict(ctx, s, a)
	var files []string
	for _, paths := range listing.Dict("packages").All() {
		files = append(files, value.Strings(paths)...)
	}
	slices.Sort(files)
	return value.DictOf("errors", listing.Get("errors"), "files", slices.Compact(files)), err
}

type verifyArgs struct {
	Names       []string         `arg:"*names" doc:"The packages; without any, all."`
	IgnoreTypes module.CommaList `arg:"ignore_types" doc:"Types of file to pass over: config, doc, ghost, license or readme."`
	_           struct{}         `arg:"verify_options,unsupported"`
}

func verify(ctx context.Context, s system, a verifyArgs) (*value.Dict, error) {
	verifier, err := ability[manager.Verifier](s, "verify packages")
	if err != nil {
		return nil, err
	}
	present, _, err := s.installedAmong(ctx, a.Names)
	files := value.NewDict()
	for _, name := range present {
		alterations, err := verifier.Verify(ctx, name)
		if err != nil {
			return nil, err
		}
		for _, altered := range alterations {
			if !slices.Contains(a.IgnoreTypes, altered.Type) {
				files.Set(altered.Path, value.Of(altered))
			}
		}
	}
	return files, err
}
