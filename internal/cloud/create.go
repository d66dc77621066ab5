package cloud

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/cloud/deploy"
	"github.com/brine-cm/brine/internal/cloud/driver"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/secret"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/wire"
)

// wish is a machine that is asked for.
type wish struct {
	site
	name, profile string
	settings      *value.Dict
}

// wishFor merges all that is said of a machine. Without a profile, providerName says where it is to be.
func (o *operation) wishFor(ctx context.Context, name, profile, providerName string, overrides *value.Dict) (_ *wish, err error) {
	if _, err := wire.ParseMinionID(name); err != nil || strings.HasPrefix(name, "-") {
		return nil, fmt.Errorf("%.80q is not a valid name for a machine", name)
	}
	w := &wish{name: name, profile: profile}
	var written *value.Dict
	if profile != "" {
		if written, w.provider, err = o.Config.profile(profile); err != nil {
			return nil, err
		}
	}
	if providerName = cmp.Or(overrides.Text("provider"), providerName); providerName != "" || profile == "" {
		if w.provider, err = o.Config.one(providerName); err != nil {
			return nil, err
		}
	}
	kind := o.Drivers[w.driver]
	inherited := merged(value.DictOf("deploy", true), o.inherited(kind), without(w.provider.settings, kind.Credentials))
	if w.settings, err = o.resolved(ctx, inherited, written, overrides); err != nil {
		return nil, err
	}
	if location := w.settings.Text("location"); location != cmp.Or(o.Forced.Text("location"), inherited.Text("location")) {
		w.location = location
	}
	return w, nil
}

func (o *operation) createNamed(ctx context.Context) (*tally, error) {
	if len(o.Names) == 0 {
		return nil, errors.New("One or more instances must be named")
	}
	if _, _, err := o.Config.profile(o.Profile); err != nil && o.Profile != "" {
		return failedTally(err), nil
	}
	overrides := o.Arguments.Dict()
	var wishes []*wish
	for _, name := range unique(o.Names) {
		forAll := without(overrides, slices.DeleteFunc(slices.Clone(o.Names), func(name string) bool { return overrides.Dict(name) == nil }))
		w, err := o.wishFor(ctx, name, o.Profile, o.Provider, merged(forAll, overrides.Dict(name)))
		if err != nil {
			return nil, err
		}
		wishes = append(wishes, w)
	}
	c, t := o.surveyFor(ctx, wishes), newTally()
	for _, result := range o.createAll(ctx, c, wishes) {
		t.add(t.answer, result)
	}
	return t, nil
}

// surveyFor asks every provider, since a name is a minion's id wherever the machine is. Only those of the wishes must answer.
func (o *operation) surveyFor(ctx context.Context, wishes []*wish) *census {
	var wanted []site
	for _, w := range wishes {
		if !slices.Contains(wanted, w.site) {
			wanted = append(wanted, w.site)
		}
	}
	others := slices.DeleteFunc(sitesOf(o.Config.providers), func(s site) bool { return slices.Contains(wanted, s) })
	c := o.survey(ctx, slices.Concat(wanted, others), false)
	for _, s := range others {
		if err := c.failures[s]; err != nil {
			o.Log.WarnContext(ctx, fmt.Sprintf("The machines of %s are not known: %v", s, err))
		}
	}
	return c
}

func (o *operation) createAll(ctx context.Context, c *census, wishes []*wish) []outcome {
	outcomes := make([]outcome, len(wishes))
	o.forEach(len(wishes), func(i int) { outcomes[i] = o.create(ctx, c, wishes[i]) })
	return outcomes
}

func notCreated(name string, cause error) outcome {
	return outcome{name: name, existence: absent, err: fmt.Errorf("%s was not created: %w", name, cause)}
}

func (o *operation) create(ctx context.Context, c *census, w *wish) outcome {
	if found := c.named(w.name); len(found) > 0 {
		return outcome{name: w.name, existence: present, err: fmt.Errorf("%s already exists under %s", w.name, found[0].provider)}
	} else if err := c.failures[w.site]; err != nil {
		result := notCreated(w.name, fmt.Errorf("%s: %w", w.provider, err))
		result.existence = uncertain
		return result
	} else if ctx.Err() != nil {
		return notCreated(w.name, errors.New("salt-cloud was interrupted"))
	}
	order := driver.Order{
		Name:     w.name,
		Settings: w.settings,
		Announce: func(step, text string, data *value.Dict) { o.announce(ctx, w.name, step, text, data) },
	}
	blueprint, minion, err := o.plan(ctx, w, order)
	if err != nil {
		return notCreated(w.name, err)
	} else if o.DryRun {
		return outcome{name: w.name, existence: absent, answer: value.DictOf("Message", fmt.Sprintf("%s would be created under %s", w.name, w.provider))}
	}
	about := w.grain()
	about.Set("name", value.Str(w.name))
	order.Announce("creating", "starting create", about)
	result := o.build(ctx, w, order, blueprint, minion)
	if result.err == nil {
		order.Announce("created", "created instance", about)
	} else {
		about.Set("error", value.Str(secret.Mask(result.err.Error())))
		order.Announce("failed", "failed to create instance", about)
	}
	return result
}

// grain is the minion's grain salt-cloud.
func (w *wish) grain() *value.Dict {
	profile := value.None
	if w.profile != "" {
		profile = value.Str(w.profile)
	}
	return value.DictOf("driver", w.driver, "provider", w.String(), "profile", profile)
}

// plan finds what it can of all that could go wrong, before there is a machine to pay for. The minion is nil if there is to be none.
func (o *operation) plan(ctx context.Context, w *wish, order driver.Order) (blueprint driver.Blueprint, minion *deploy.Minion, err error) {
	session, err := o.connect(ctx, w.site)
	if err == nil {
		blueprint, err = session.Plan(ctx, order)
	}
	if err != nil || blueprint.Address == nil || !module.IsOn(w.settings.Get("deploy")) {
		return blueprint, nil, err
	}
	minion, err = deploy.Plan(ctx, deploy.Order{
		Order: order, Grain: w.grain(), Users: blueprint.Users, IsNew: !blueprint.Adopts, Master: o.Config.Master, Log: o.Log,
	})
	return blueprint, minion, err
}

func (o *operation) build(ctx context.Context, w *wish, order driver.Order, blueprint driver.Blueprint, minion *deploy.Minion) outcome {
	requested := w.grain()
	for _, key := range []string{"image", "size", "location", "clonefrom", "num_cpus", "memory"} {
		if w.settings.Has(key) {
			requested.Set(key, w.settings.Get(key))
		}
	}
	requested.Set("name", value.Str(w.name))
	order.Announce("requesting", "requesting instance", requested)
	machine, err := blueprint.Build(ctx)
	switch {
	case err != nil && machine.ID != "" && !machine.IsGone:
		return outcome{
			name:      w.name,
			existence: present,
			isChanged: true,
			err:       fmt.Errorf("%s exists now, as %s, but is not complete: %w", w.name, machine.ID, err),
		}
	case errors.Is(err, driver.ErrUnsure):
		return outcome{name: w.name, existence: uncertain, err: fmt.Errorf("%s may have been created: %w", w.name, err)}
	case err != nil:
		return notCreated(w.name, err)
	case minion == nil && blueprint.Adopts:
		return outcome{name: w.name, existence: absent, answer: value.True} // the login works
	case minion == nil:
		return outcome{name: w.name, existence: present, isChanged: true, answer: machine.Details}
	}
	switch err := o.deploy(ctx, w, blueprint, machine, minion); {
	case err != nil && blueprint.Adopts:
		return outcome{name: w.name, existence: absent, err: fmt.Errorf("%s was not deployed: %w", w.name, err)}
	case err != nil:
		return outcome{name: w.name, existence: present, isChanged: true, err: fmt.Errorf("%s exists now, but has no working minion: %w", w.name, err)}
	}
	answer := machine.Details.Copy()
	answer.Set("deployed", value.True)
	result := outcome{name: w.name, existence: present, isChanged: true, answer: answer}
	if err := minion.Begin(ctx, answer); err != nil {
		result.err = fmt.Errorf("%s exists now and its minion answers, but %w", w.name, err)
	}
	return result
}

func (o *operation) deploy(ctx context.Context, w *wish, blueprint driver.Blueprint, machine driver.Machine, minion *deploy.Minion) (err error) {
	address := w.settings.Text("ssh_host")
	if address == "" {
		if address, err = blueprint.Address(ctx, machine); err != nil {
			return err
		}
	}
	if err := minion.Deploy(ctx, address, o.agents()); err != nil {
		return err
	}
	o.noteMinion(ctx, w.provider, w.name, minion.ID)
	return nil
}
