package pkg

import (
	"context"
	"errors"
	"fmt"
	"strings"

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
