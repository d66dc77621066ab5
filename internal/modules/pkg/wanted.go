package pkg

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/match"
	"github.com/brine-cm/brine/internal/modules/pkg/manager"
	"github.com/brine-cm/brine/internal/source"
	"github.com/brine-cm/brine/internal/value"
)

// wanted is a package that a call names.
type wanted struct {
	name    string
	version string // such as "1.2-3", "1.2*", ">=1, <2" or "latest"; "" for any
	address string // of a package file
	file    string // that file on this machine, once fetched
}

func (p wanted) String() string {
	if p.version == "" || p.address != "" {
		return p.name
	}
	if strings.ContainsAny(p.version[:1], "<>=!") {
		return p.name + p.version
	}
	return p.name + "=" + p.version
}

func namesOf(packages []wanted) []string {
	names := make([]string, len(packages))
	for i, p := range packages {
		names[i] = p.name
	}
	return names
}

func labelsOf(packages []wanted) string {
	labels := make([]string, len(packages))
	for i, p := range packages {
		labels[i] = p.String()
	}
	return strings.Join(labels, ", ")
}

// choice is the arguments that name packages.
type choice struct {
	Name        string      `arg:"name" doc:"The package, unless pkgs or sources name several."`
	Version     string      `arg:"version" doc:"Its version: exact, a glob, conditions such as '>=1.2, <2', or latest."`
	Pkgs        value.Value `arg:"pkgs" doc:"Packages, each a name or a mapping from a name to a version."`
	Sources     value.Value `arg:"sources" doc:"Package files, each a mapping from the package's name to an address."`
	Normalize   bool        `arg:"normalize" default:"true" doc:"Drop the machine's own architecture from names."`
	IgnoreEpoch *bool       `arg:"ignore_epoch" doc:"Compare versions without their epoch. By default, where an exact version names none."`
}

// isEmptyList reports whether pkgs is given and names nothing, as a template's loop may leave it.
func (c choice) isEmptyList() bool {
	items, isList := value.Sequence(c.Pkgs)
	return isList && len(items) == 0
}

func (c choice) packages(s system) ([]wanted, error) {
	var entries []value.Value
	switch {
	case value.Truth(c.Pkgs) && value.Truth(c.Sources):
		return nil, errors.New(`Only one of "pkgs" and "sources" is permitted.`)
	case value.Truth(c.Sources):
		entries = value.Listify(c.Sources)
	case value.Truth(c.Pkgs):
		entries = value.Listify(c.Pkgs)
	case c.isEmptyList():
	case c.Version != "":
		entries = []value.Value{value.DictOf(c.Name, c.Version)}
	case c.Name == "":
		return nil, errors.New("One of name, pkgs, or sources must be specified.")
	default:
		entries = value.Listify(value.Of(value.CommaList(value.Str(c.Name))))
	}
	var packages []wanted
	positions := map[string]int{}
	for _, entry := range entries {
		p, err := parseEntry(entry, value.Truth(c.Sources))
		if err != nil {
			return nil, err
		}
		if c.Normalize {
			p.name = s.Normalize(p.name)
		}
		if i, again := positions[p.name]; again {
			packages[i] = p
		} else {
			positions[p.name], packages = len(packages), append(packages, p)
		}
	}
	return packages, nil
}

func parseEntry(entry value.Value, isSource bool) (wanted, error) {
	var p wanted
	name, detail, isPair := value.OnlyEntry(entry)
	switch _, isList := value.Sequence(entry); {
	case isPair && isSource:
		p = wanted{name: value.String(name), address: value.Text(detail)}
	case isPair:
		p = wanted{name: value.String(name), version: strings.TrimSpace(value.Text(detail))}
	case isSource || isList || value.TypeName(entry) == "dict":
		return p, errors.New("Invalidly formatted 'pkgs' or 'sources': each entry must be one name, with its version or address")
	default:
		p.name, p.version, _ = strings.Cut(value.Text(entry), "=")
	}
	return p, manager.CheckName(p.name)
}

// fetch gets a package file, and learns its version where the manager can tell.
func (p *wanted) fetch(ctx context.Context, s system, options source.Options) error {
	location, err := source.Parse(p.address, s.env.Saltenv())
	if err == nil {
		p.file, err = source.Get(ctx, s.env, location, options)
	}
	if err != nil {
		return fmt.Errorf("Unable to cache %s: %w", source.Redact(p.address), err)
	}
	if inspector, ok := s.Manager.(manager.Inspector); ok {
		var name string
		if name, p.version, err = inspector.Inspect(ctx, p.file); err == nil && name != p.name {
			err = fmt.Errorf("%s holds the package %s, not %s", source.Redact(p.address), name, p.name)
		}
	}
	return err
}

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
