package filters

import (
	"slices"

	"github.com/brine-cm/brine/internal/jinja/object"
	"github.com/brine-cm/brine/internal/value"
)

// Salt's set filters keep the order of lists, and take items that a set cannot
// hold. Where no argument is a list or a dict, the result is a set.

func addSetFilters(filters object.Library) {
	filters.Add("unique(values)", func(c *object.Call) value.Value { return distinct(c.Items(0), c.Raw(0)) })
	add := func(name string, combine func(a, b []value.Value) []value.Value) {
		filters.Add(name+"(lst1, lst2)", func(c *object.Call) value.Value {
			return distinct(combine(c.Items(0), c.Items(1)), c.Raw(0), c.Raw(1))
		})
	}
	add("union", func(a, b []value.Value) []value.Value { return slices.Concat(a, b) })
	add("intersect", func(a, b []value.Value) []value.Value { return without(a, without(a, b)) })
	add("difference", without)
	add("symmetric_difference", func(a, b []value.Value) []value.Value { return append(without(a, b), without(b, a)...) })
	filters.Add("compare_lists(old, new)", func(c *object.Call) value.Value {
		before := c.Items(0)
		after := c.Items(1)
		changes := value.NewDict()
		if added := without(after, before); len(added) > 0 {
			changes.Set("new", value.NewList(added...))
		}
		if removed := without(before, after); len(removed) > 0 {
			changes.Set("old", value.NewList(removed...))
		}
		return changes
	})
}

// bag remembers values of any kind, and finds the hashable ones quickly.
type bag struct {
	hashable value.Set
	others   []value.Value
}

func (b *bag) has(item value.Value) bool {
	if value.CheckHashable(item) == nil {
		return b.hashable.Has(item)
	}
	return value.Contains(b.others, item)
}

func (b *bag) add(item value.Value) {
	if value.CheckHashable(item) == nil {
		b.hashable.Add(item)
	} else {
		b.others = append(b.others, item)
	}
}

func without(items, unwanted []value.Value) []value.Value {
	var dropped bag
	for _, item := range unwanted {
		dropped.add(item)
	}
	return slices.DeleteFunc(slices.Clone(items), dropped.has)
}

// distinct returns the first of each of the items, in the kind of collection that the inputs call for.
func distinct(items []value.Value, inputs ...value.Value) value.Value {
	var seen bag
	kept := value.NewList()
	for _, item := range items {
		if !seen.has(item) {
			seen.add(item)
			kept.Append(item)
		}
	}
	wantsList := func(input value.Value) bool {
		return slices.Contains([]string{"list", "dict", "set", "dict_keys", "dict_items"}, input.TypeName())
	}
	if len(seen.others) > 0 || slices.ContainsFunc(inputs, wantsList) {
		return kept
	}
	return &seen.hashable
}
