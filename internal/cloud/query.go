package cloud

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/value"
)

// view is how a query shows a machine.
type view struct {
	needsDetails bool
	fields       []string // nil for all
}

var errNoSuchQuery = errors.New("a query is list_nodes, list_nodes_min, list_nodes_full or list_nodes_select")

func (o *operation) viewOf(query string) (view, error) {
	switch query {
	case "list_nodes":
		return view{}, nil
	case "list_nodes_min":
		return view{fields: []string{"id", "state"}}, nil
	case "list_nodes_full":
		return view{needsDetails: true}, nil
	case "list_nodes_select":
		if fields := o.Config.Main.Strings("query.selection"); len(fields) > 0 {
			return view{true, fields}, nil
		}
		return view{}, errors.New("query.selection is not set in the cloud file")
	}
	return view{}, errNoSuchQuery
}

func (v view) show(s sighting) *value.Dict {
	all := s.Summary
	if v.needsDetails {
		all = s.Details
	}
	if v.fields == nil {
		return all
	}
	chosen := value.NewDict()
	for name, field := range all.Named() {
		if slices.Contains(v.fields, strings.TrimSuffix(name, "_dict")) { // size brings size_dict along
			chosen.Set(name, field)
		}
	}
	return chosen
}

func (o *operation) query(ctx context.Context) (*tally, error) {
	v, err := o.viewOf(o.Function)
	if err != nil {
		return nil, err
	}
	wishes, err := o.readMap(ctx)
	if err != nil {
		return nil, err
	}
	c, err := o.surveyScope(ctx, v.needsDetails)
	if err != nil {
		return nil, err
	}
	t := newTally()
	for _, s := range c.machines {
		if key := s.Name; !o.hasMap() {
			if t.at(s.provider).Has(key) { // names need not be unique
				key += " (" + s.ID + ")"
			}
			t.at(s.provider).Set(key, v.show(s))
		}
	}
	for _, w := range wishes {
		if found := c.named(w.name); len(found) > 0 {
			t.at(found[0].provider).Set(w.name, v.show(found[0]))
		} else if c.failures[site{provider: w.provider}] == nil {
			t.at(w.provider).Set(w.name, value.Str("Absent"))
		}
	}
	for _, s := range c.sites {
		if err := c.failures[s]; err != nil {
			t.blame(s.provider, err)
		}
	}
	return t, nil
}

// find answers None only if every provider that could have the machine has answered.
func (o *operation) find(ctx context.Context) (*tally, error) {
	c, err := o.surveyScope(ctx, true)
	if err != nil {
		return nil, err
	}
	for _, name := range o.Names {
		if found := c.named(name); len(found) > 0 {
			return &tally{answer: found[0].Details}, nil
		}
	}
	return &tally{}, c.failure()
}

func (o *operation) listProviders(context.Context) (*tally, error) {
	providers, err := o.Config.lookUp("all")
	t := newTally()
	for _, p := range providers {
		t.at(p)
	}
	return t, err
}

func (o *operation) listProfiles(ctx context.Context) (*tally, error) {
	for name := range o.Config.profiles.Named() {
		if _, _, err := o.Config.profile(name); err != nil {
			o.Log.WarnContext(ctx, err.Error())
		}
	}
	providers, err := o.Config.lookUp(o.Provider)
	t := newTally()
	for _, p := range providers {
		for _, name := range o.Config.profileNames(p) {
			if p.driver == o.Provider && p.alias != o.Provider {
				t.answer.Child(name).Child(p.driver)
			} else {
				t.answer.Child(name).Child(p.alias)
			}
		}
	}
	return t, err
}

// list calls a function of several providers.
func (o *operation) list(ctx context.Context) (*tally, error) {
	providers, err := o.Config.lookUp(o.Provider)
	t := newTally()
	for _, p := range providers {
		if answer, err := o.callAt(ctx, p); err != nil {
			t.blame(p, err)
		} else {
			t.answer.Child(p.alias).Set(p.driver, answer)
		}
	}
	return t, err
}

func (o *operation) call(ctx context.Context) (*tally, error) {
	p, err := o.Config.one(o.Provider)
	if err != nil {
		return nil, err
	}
	if _, err := o.viewOf(o.Function); !errors.Is(err, errNoSuchQuery) {
		o.Provider = p.String()
		return o.query(ctx)
	}
	answer, err := o.callAt(ctx, p)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", p, err)
	}
	return &tally{answer: value.DictOf(p.alias, value.DictOf(p.driver, answer))}, nil
}

func (o *operation) callAt(ctx context.Context, p *provider) (value.Value, error) {
	session, err := o.connect(ctx, site{provider: p})
	if err != nil {
		return nil, err
	}
	functions := session.Functions()
	switch function, isKnown := functions[o.Function]; {
	case !isKnown:
		return nil, fmt.Errorf("Brine does not support the function '%s' of this driver. It has %s.", o.Function, strings.Join(slices.Sorted(maps.Keys(functions)), ", "))
	case function.Changes && o.DryRun:
		return value.DictOf("Message", o.Function+" would be called"), nil
	default:
		return function.Do(ctx, o.Arguments.Dict().Copy())
	}
}
