package cloud

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/cloud/driver"
	"github.com/brine-cm/brine/internal/value"
)

// chosen finds the machines that the request names, or those of its map.
func (o *operation) chosen(ctx context.Context) (picked []sighting, missing []string, err error) {
	wishes, err := o.readMap(ctx)
	if err != nil {
		return nil, nil, err
	}
	if o.hasMap() {
		var names []string
		for _, w := range wishes {
			names = append(names, w.name)
		}
		return o.surveyFor(ctx, wishes).pick(names)
	}
	c, err := o.surveyScope(ctx, false)
	if err != nil {
		return nil, nil, err
	}
	return c.pick(o.Names)
}

func listByProvider(heading string, machines []sighting) string {
	var text strings.Builder
	text.WriteString(heading + "\n")
	machines = slices.Clone(machines)
	slices.SortStableFunc(machines, func(a, b sighting) int { return strings.Compare(a.String(), b.String()) })
	for i, s := range machines {
		if i == 0 || s.provider != machines[i-1].provider {
			fmt.Fprintf(&text, "  %s:\n    %s:\n", s.alias, s.driver)
		}
		fmt.Fprintf(&text, "      %s\n", s.Name)
	}
	return text.String()
}

const destroyHeading = "The following virtual machines are set to be destroyed:"

func (o *operation) destroyNamed(ctx context.Context) (*tally, error) {
	picked, missing, err := o.chosen(ctx)
	if err != nil {
		return nil, err
	} else if len(picked) == 0 {
		return nil, ErrNoneToDestroy
	}
	if err := o.confirm(listByProvider(destroyHeading, picked)); err != nil {
		return nil, err
	}
	t := newTally()
	for i, result := range o.destroyAll(ctx, picked) {
		t.add(t.at(picked[i].provider), result)
	}
	if len(missing) > 0 && !o.hasMap() {
		t.answer.Set("Not Found", value.Of(missing))
	}
	return t, nil
}

func (o *operation) destroyAll(ctx context.Context, machines []sighting) []outcome {
	outcomes := make([]outcome, len(machines))
	o.forEach(len(machines), func(i int) { outcomes[i] = o.destroy(ctx, machines[i]) })
	return outcomes
}

func (o *operation) destroy(ctx context.Context, s sighting) outcome {
	result := outcome{name: s.Name, existence: present}
	if o.DryRun {
		result.answer = value.DictOf("Message", s.Name+" would be destroyed")
		return result
	}
	session, err := o.connect(ctx, s.site)
	if err = cmp.Or(err, ctx.Err()); err == nil {
		o.announce(ctx, s.Name, "destroying", "destroying instance", value.DictOf("name", s.Name))
		result.answer, err = session.Destroy(ctx, s.Machine)
	}
	switch {
	case errors.Is(err, driver.ErrUnsure):
		result.existence = uncertain
		result.err = fmt.Errorf("%s may have been destroyed: %w", s.Name, err)
	case err != nil:
		result.err = fmt.Errorf("%s was not destroyed: %w", s.Name, err)
	default:
		result.existence, result.isChanged = absent, true
		if err := o.forgetMinion(ctx, s); err != nil {
			result.err = fmt.Errorf("%s was destroyed, but its key is still accepted: %w", s.Name, err)
		}
		o.announce(ctx, s.Name, "destroyed", "destroyed instance", value.DictOf("name", s.Name))
	}
	return result
}
