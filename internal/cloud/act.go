package cloud

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/value"
)

func (o *operation) act(ctx context.Context) (*tally, error) {
	if o.Function == "destroy" {
		return o.destroyNamed(ctx)
	}
	picked, missing, err := o.chosen(ctx)
	if err != nil {
		return nil, err
	}
	question := fmt.Sprintf("The following virtual machines are set to be actioned with %q:\n", o.Function)
	for _, s := range picked {
		question += "  " + s.Name + "\n"
	}
	if len(picked) > 0 {
		if err := o.confirm(question); err != nil {
			return nil, err
		}
	}
	t, outcomes := newTally(), make([]outcome, len(picked))
	o.forEach(len(picked), func(i int) {
		outcomes[i] = outcome{name: picked[i].Name, existence: present}
		outcomes[i].answer, outcomes[i].err = o.actOn(ctx, picked[i])
	})
	for i, result := range outcomes {
		t.add(t.at(picked[i].provider), result)
	}
	if len(missing) > 0 {
		t.answer.Update(value.DictOf("Not Actioned/Not Running", missing, "Not Found", missing))
		t.problems = append(t.problems, "No provider has "+strings.Join(missing, ", "))
	}
	return t, nil
}

func (o *operation) actOn(ctx context.Context, s sighting) (value.Value, error) {
	session, err := o.connect(ctx, s.site)
	if err != nil {
		return nil, err
	}
	actions := session.Actions()
	switch action, isKnown := actions[o.Function]; {
	case !isKnown:
		return nil, fmt.Errorf("Brine does not support the action '%s' of the driver %s. It has %s.", o.Function, s.driver, strings.Join(slices.Sorted(maps.Keys(actions)), ", "))
	case action.Changes && o.DryRun:
		return value.DictOf("Message", fmt.Sprintf("%s would be actioned with %s", s.Name, o.Function)), nil
	default:
		if doing := map[string]string{"start": "starting", "stop": "stopping"}[o.Function]; doing != "" {
			o.announce(ctx, s.Name, doing, doing+" instance", value.DictOf("name", s.Name, "instance_id", s.ID))
		}
		return action.Do(ctx, s.Machine, o.Arguments.Dict().Copy())
	}
}
