package pkg

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/pkg/manager"
	"github.com/brine-cm/brine/internal/value"
)

// system is the machine's package manager, with what a job has learnt from it.
type system struct {
	manager.Manager
	env *module.Env
	*knowledge
}

type knowledge struct {
	indexes    *manager.Indexes
	packages   manager.Packages
	generation uint64 // of the host, when packages was last known to be true
	stamp      string // of the manager's database, when packages was read
}

// systemFor returns the system that a call's arguments are about.
func systemFor(env *module.Env, args any) (system, error) {
	root, known := "", module.Shared[knowledge](env.Job)
	if rooted, ok := args.(interface{ RootFolder() string }); ok && rooted.RootFolder() != "" {
		root = rooted.RootFolder()
		known = &knowledge{indexes: &manager.Indexes{}}
	} else {
		known.indexes = module.Shared[manager.Indexes](env.Job)
	}
	m, err := manager.For(env, root)
	return system{m, env, known}, err
}

// installed reads the installed packages again only if a command has run since,
// and the manager's database no longer looks the same. Do not change the result.
func (s system) installed(ctx context.Context) (manager.Packages, error) {
	generation := s.env.Host.Generation()
	if s.packages != nil && generation == s.generation {
		return s.packages, nil
	}
	var stamp strings.Builder
	for _, path := range s.Database() {
		if info, err := s.env.Host.Stat(path); err == nil {
			fmt.Fprintln(&stamp, path, info.Size(), info.ModTime().UnixNano())
		}
	}
	if s.packages == nil || stamp.Len() == 0 || stamp.String() != s.stamp {
		packages, err := s.Installed(ctx)
		if err != nil {
			return nil, err
		}
		s.packages, s.stamp = packages, stamp.String()
	}
	s.generation = generation
	return s.packages, nil
}

// refreshFor fetches the indexes as a state's refresh argument says: always,
// never, or by default once in a run.
func (s system) refreshFor(ctx context.Context, wanted *bool, o manager.Options) (manager.Options, error) {
	if (wanted == nil && s.indexes.Fresh.Load()) || (wanted != nil && !*wanted) {
		return o, nil
	}
	o.FailHard = false // in a state that key is the engine's
	_, err := refreshIndexes(ctx, s, refreshArgs{Options: o})
	return o.AfterRefresh(), err
}

// tracking runs change, and returns the packages that it changed, also when it fails.
func (s system) tracking(ctx context.Context, change func() error) (*value.Dict, error) {
	before, err := s.installed(ctx)
	if err != nil {
		return nil, err
	}
	err = change()
	s.packages = nil
	after, readErr := s.installed(context.WithoutCancel(ctx))
	if readErr != nil {
		return nil, errors.Join(err, readErr)
	}
	return differences(before, after), err
}

func differences(before, after manager.Packages) *value.Dict {
	changes := value.NewDict()
	names := slices.AppendSeq(slices.Collect(maps.Keys(before)), maps.Keys(after))
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		if !slices.Equal(before[name], after[name]) {
			changes.Set(name, versionChange(before.Version(name), after.Version(name)))
		}
	}
	return changes
}

func versionChange(before, after string) *value.Dict {
	return value.DictOf("old", before, "new", after)
}

// versionsOf returns the installed versions of a package. A name that is only
// virtual stands for the installed package that provides it.
func (s system) versionsOf(ctx context.Context, name string, o manager.Options) ([]string, error) {
	packages, err := s.installed(ctx)
	resolver, canResolve := s.Manager.(manager.Resolver)
	if err != nil || packages[name] != nil || !canResolve {
		return packages[name], err
	}
	provider, err := resolver.ProviderOf(ctx, name)
	if err != nil || provider == "" {
		return nil, err
	}
	candidates, err := manager.Candidates(ctx, s.Manager, []string{name}, o)
	if candidates[name] != "" {
		return nil, err
	}
	return packages[provider], err
}

// ability returns the manager as a T, or an error that names what it cannot do.
func ability[T any](s system, what string) (T, error) {
	able, ok := s.Manager.(T)
	if !ok {
		return able, fmt.Errorf("The package manager of %s cannot %s", cmp.Or(s.env.Grains.Text("os"), "this system"), what)
	}
	return able, nil
}

func last(versions []string) string {
	if len(versions) == 0 {
		return ""
	}
	return versions[len(versions)-1]
}
