package grains

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
)

// target is the grain that a state manages.
type target struct {
	Name string `arg:"name,required" doc:"The grain, or a path into it such as site:rack."`
	delimiterArg
}

// begin gives the edit and the empty plan. Both name the grain with colons, whatever the delimiter.
func (t target) begin(env *module.Env) (edit, module.Plan) {
	key := strings.ReplaceAll(t.Name, cmp.Or(t.Delimiter, ":"), ":")
	return edit{env: env, key: key, delimiter: ":"}, module.Plan{Name: value.Str(key)}
}

func planExists(_ context.Context, env *module.Env, a target) (module.Plan, error) {
	e, plan := a.begin(env)
	if e.current() == nil {
		return plan, refusal("Grain does not exist")
	}
	plan.Comment = "Grain exists"
	return plan, nil
}

type valueArgs struct {
	target
	Value value.Value `arg:"value,required" doc:"The value."`
}

type presentArgs struct {
	valueArgs
	forceArg
}

func planPresent(_ context.Context, env *module.Env, a presentArgs) (module.Plan, error) {
	e, plan := a.begin(env)
	e.force = a.Force
	switch current := e.current(); {
	case current == nil:
		plan.Pending = fmt.Sprintf("Grain %s is set to be added", e.key)
		plan.Predict("new", e.key)
	case value.Equal(current, a.Value):
		plan.Comment = alreadySet
		return plan, nil
	default:
		plan.Pending = fmt.Sprintf("Grain %s is set to be changed", e.key)
		plan.Predict("changed", value.DictOf(e.key, a.Value))
	}
	plan.Comment = fmt.Sprintf("Set grain %s to %s", e.key, value.String(a.Value))
	plan.Do(func(_ context.Context, w *host.Writer, out *module.Outcome) error {
		changes, err := e.replace(w, a.Value)
		if err == nil {
			out.Changes.Update(changes)
		}
		return err
	})
	return plan, nil
}

type absentArgs struct {
	target
	destructiveArg
	forceArg
}

func planAbsent(_ context.Context, env *module.Env, a absentArgs) (module.Plan, error) {
	e, plan := a.begin(env)
	e.force, e.destructive = a.Force, a.Destructive
	switch current := e.current(); {
	case current == nil:
		plan.Comment = fmt.Sprintf("Grain %s does not exist", e.key)
		return plan, nil
	case a.Destructive:
		plan.Pending = fmt.Sprintf("Grain %s is set to be deleted", e.key)
		plan.Comment = fmt.Sprintf("Grain %s was deleted", e.key)
		plan.Changes = value.DictOf("deleted", e.key)
	case value.IsNone(current):
		plan.Comment = alreadySet
		return plan, nil
	default:
		plan.Pending = fmt.Sprintf("Value for grain %s is set to be deleted (None)", e.key)
		plan.Comment = fmt.Sprintf("Value for grain %s was set to None", e.key)
		plan.Changes = value.DictOf("grain", e.key, "value", nil)
	}
	plan.Do(func(_ context.Context, w *host.Writer, out *module.Outcome) error {
		_, err := e.replace(w, value.None)
		if err == nil {
			out.Changes.Update(plan.Changes)
		}
		return err
	})
	return plan, nil
}

func notAList(key string) error { return refusef("Grain %s is not a valid list", key) }

func containsAll(items, wanted []value.Value) bool {
	return !slices.ContainsFunc(wanted, func(item value.Value) bool { return !value.Contains(items, item) })
}

func planListPresent(_ context.Context, env *module.Env, a valueArgs) (module.Plan, error) {
	e, plan := a.begin(env)
	current, shown := e.current(), value.String(a.Value)
	items, err := e.items(false)
	switch {
	case err != nil:
		return plan, notAList(e.key)
	case current != nil && containsAll(items, oneOrMany(a.Value)):
		plan.Comment = fmt.Sprintf("Value %s is already in grain %s", shown, e.key)
		return plan, nil
	case len(items) > 0:
		plan.Pending = fmt.Sprintf("Value %s is set to be appended to grain %s", shown, e.key)
	default:
		plan.Pending = fmt.Sprintf("Grain %s is set to be added", e.key)
	}
	plan.Predict("new", defaultArg{}.or(current))
	plan.Comment = fmt.Sprintf("Append value %s to grain %s", shown, e.key)
	plan.Do(func(_ context.Context, w *host.Writer, out *module.Outcome) error {
		changes, err := e.add(w, a.Value, false)
		if err == nil {
			out.Changes.Set("new", changes)
		}
		return err
	})
	return plan, nil
}

func planListAbsent(_ context.Context, env *module.Env, a valueArgs) (module.Plan, error) {
	e, plan := a.begin(env)
	if !value.Truth(e.current()) {
		plan.Comment = fmt.Sprintf("Grain %s does not exist", e.key)
		return plan, nil
	}
	items, err := e.items(false)
	if err != nil {
		return plan, notAList(e.key)
	}
	var deleted []value.Value
	var done, pending []string
	for _, unwanted := range oneOrMany(a.Value) {
		shown := value.String(unwanted)
		if !value.Contains(items, unwanted) {
			absent := fmt.Sprintf("Value %s is absent from grain %s", shown, e.key)
			done, pending = append(done, absent), append(pending, absent)
			continue
		}
		items = slices.DeleteFunc(items, func(item value.Value) bool { return value.Equal(item, unwanted) })
		deleted = append(deleted, unwanted)
		done = append(done, fmt.Sprintf("Value %s was deleted from grain %s", shown, e.key))
		pending = append(pending, fmt.Sprintf("Value %s in grain %s is set to be deleted", shown, e.key))
	}
	plan.Comment = strings.Join(done, "\n")
	plan.Pending = strings.Join(pending, "\n")
	if len(deleted) > 0 {
		plan.Add("deleted", deleted, e.storing(items))
	}
	return plan, nil
}

// storing is the step that makes the grain a list of items.
func (e edit) storing(items []value.Value) func(context.Context, *host.Writer) error {
	return func(_ context.Context, w *host.Writer) error {
		_, err := e.store(w, value.NewList(items...))
		return err
	}
}

type appendStateArgs struct {
	valueArgs
	convertArg
}

func planAppend(_ context.Context, env *module.Env, a appendStateArgs) (module.Plan, error) {
	e, plan := a.begin(env)
	items, err := e.items(a.Convert)
	_, isList := e.current().(*value.List)
	shown := value.String(a.Value)
	switch {
	case e.current() == nil:
		return plan, refusef("Grain %s does not exist", e.key)
	case err != nil:
		return plan, notAList(e.key)
	case !isList:
		plan.Pending = fmt.Sprintf("Grain %s is set to be converted to list and value %s will be added", e.key, shown)
	case value.Contains(items, a.Value) || containsAll(items, oneOrMany(a.Value)):
		plan.Comment = fmt.Sprintf("Value %s is already in the list for grain %s", shown, e.key)
		return plan, nil
	default:
		plan.Pending = fmt.Sprintf("Value %s in grain %s is set to be added", shown, e.key)
	}
	plan.Comment = fmt.Sprintf("Value %s was added to grain %s", shown, e.key)
	plan.Add("added", a.Value, e.storing(append(items, oneOrMany(a.Value)...)))
	return plan, nil
}
