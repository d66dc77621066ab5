package pkg

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/match"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/pkg/manager"
	"github.com/brine-cm/brine/internal/source"
	"github.com/brine-cm/brine/internal/value"
)

type selectionsArgs struct {
	Pattern string `arg:"pattern" default:"*" doc:"Only the packages that match this glob."`
	State   string `arg:"state" doc:"Only this selection: install, hold, deinstall or purge."`
}

func getSelections(_ context.Context, s system, a selectionsArgs) (map[string][]string, error) {
	apt, err := ability[manager.Apt](s, "list selections")
	if err != nil {
		return nil, err
	}
	entries, err := apt.Entries()
	selections := map[string][]string{}
	for _, entry := range entries {
		if match.Glob(a.Pattern, entry.Name) {
			selections[entry.Selection] = append(selections[entry.Selection], entry.Name)
		}
	}
	if a.State != "" {
		selections = map[string][]string{a.State: selections[a.State]}
	}
	return selections, err
}

type setSelectionsArgs struct {
	Path      string      `arg:"path" doc:"The address of a file as dpkg --get-selections prints it."`
	Selection value.Value `arg:"selection" doc:"A mapping from each selection to its packages, or its YAML."`
	Clear     bool        `arg:"clear" doc:"First mark every package that is not essential as deinstall."`
	Saltenv   string      `arg:"saltenv" default:"base" doc:"The environment of a salt:// path."`
}

// pairs returns each package with its selection.
func (a setSelectionsArgs) pairs(ctx context.Context, env *module.Env) (pairs [][]string, err error) {
	if a.Path != "" && value.Truth(a.Selection) {
		return nil, errors.New("The 'selection' and 'path' arguments are mutually exclusive")
	}
	if text, isText := a.Selection.(value.Str); isText {
		a.Selection = module.ParseArg(string(text))
	}
	selections, isMapping := a.Selection.(*value.Dict)
	if !isMapping && value.Truth(a.Selection) {
		return nil, errors.New("The 'selection' argument must be a mapping")
	}
	for selection, names := range selections.Named() {
		for _, name := range value.Strings(names) {
			pairs = append(pairs, []string{name, selection})
		}
	}
	if a.Path != "" {
		location, err := source.Parse(a.Path, a.Saltenv)
		if err != nil {
			return nil, err
		}
		text, err := source.ReadText(ctx, env, location, source.Options{})
		if err != nil {
			return nil, err
		}
		pairs = slices.Collect(slices.Chunk(strings.Fields(strings.TrimPrefix(text, "\ufeff")), 2))
	}
	for _, pair := range pairs {
		if len(pair) != 2 || !slices.Contains([]string{"install", "hold", "deinstall", "purge"}, pair[1]) || strings.ContainsAny(pair[0], " \n") {
			return nil, fmt.Errorf("Invalid selection: %s", strings.Join(pair, " "))
		}
	}
	return pairs, nil
}

func setSelections(ctx context.Context, s system, w *host.Writer, a setSelectionsArgs) (*value.Dict, error) {
	apt, err := ability[manager.Apt](s, "set selections")
	if err != nil {
		return nil, err
	}
	pairs, err := a.pairs(ctx, s.env)
	if err == nil && a.Clear && len(pairs) > 0 {
		err = w.Do(ctx, host.Cmd("dpkg", "--clear-selections"))
	}
	if err != nil {
		return nil, err
	}
	entries, err := apt.Entries()
	before, changes := value.NewDict(), value.NewDict()
	for _, entry := range entries {
		before.Set(entry.Name, value.Str(entry.Selection))
	}
	for _, pair := range pairs {
		if name, selection := pair[0], pair[1]; err == nil && before.Text(name) != selection {
			err = apt.Select(ctx, w, name, selection)
			changes.Set(name, value.DictOf("old", before.Get(name), "new", selection))
		}
	}
	return changes, err
}

type showArgs struct {
	Names   []string         `arg:"*names" doc:"The packages."`
	Refresh bool             `arg:"refresh" doc:"Fetch the repositories' indexes first."`
	Filter  module.CommaList `arg:"filter" doc:"Only these fields."`
}

func show(ctx context.Context, s system, a showArgs) (*value.Dict, error) {
	packages := value.NewDict()
	if _, err := ability[manager.Apt](s, "show packages"); err != nil || len(a.Names) == 0 {
		return packages, err
	}
	if _, err := s.refreshFor(ctx, &a.Refresh, manager.Options{}); err != nil {
		return nil, err
	}
	result, err := s.env.Host.Probe(ctx, host.Cmd(append([]string{"apt-cache", "show", "--"}, a.Names...)...))
	for stanza := range manager.Stanzas(result.Stdout) {
		details := packages.Child(stanza.Field("Package")).Child(stanza.Field("Version"))
		for field := range stanza.Fields().Named() {
			wanted := len(a.Filter) == 0 || slices.ContainsFunc(a.Filter, func(name string) bool { return strings.EqualFold(name, field) })
			if wanted && field != "Package" && field != "Version" {
				details.Set(field, value.Str(stanza.Field(field)))
			}
		}
	}
	return packages, err
}
