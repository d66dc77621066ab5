package filters

import (
	"slices"

	"github.com/brine-cm/brine/internal/jinja/builtin"
	"github.com/brine-cm/brine/internal/jinja/object"
	"github.com/brine-cm/brine/internal/jinja/pytext"
	"github.com/brine-cm/brine/internal/render/pyrand"
	"github.com/brine-cm/brine/internal/value"
)

func addListFilters(filters object.Library) {
	filters.Add("is_list(value)", isList)
	filters.Add("is_iter(thing)", func(c *object.Call) value.Value { return value.Bool(isCollection(c.Value(0))) })
	filters.Add("sequence(data)", func(c *object.Call) value.Value {
		switch c.Raw(0).(type) {
		case *value.List, value.Tuple, *value.Set, *value.Dict:
			return c.Raw(0)
		}
		return value.NewList(c.Raw(0))
	})
	filters.Add("min(obj, case_sensitive?, attribute?)", extreme("min", -1))
	filters.Add("max(obj, case_sensitive?, attribute?)", extreme("max", +1))
	filters.Add("avg(lst)", average)
	filters.Add("flatten(data, levels?, preserve_nulls?)", func(c *object.Call) value.Value {
		flat := value.NewList()
		flatten(c, flat, c.Value(0), 0)
		return flat
	})
	filters.Add("sorted_ignorecase(to_sort)", func(c *object.Call) value.Value {
		lowered := func(item value.Value) value.Value { return value.Str(pytext.Lower(value.String(item))) }
		return value.NewList(c.Sorted(c.Items(0), lowered, false)...)
	})
	filters.Add("substring_in_list(string_to_search_for, list_to_search)", func(c *object.Call) value.Value {
		return value.Bool(slices.ContainsFunc(c.Items(1), func(item value.Value) bool {
			found, err := object.Contains(item, c.Raw(0))
			return c.Check(err) && found
		}))
	})
	filters.Add("exactly_n_true(iterable, amount?)", exactlyTrue)
	filters.Add("exactly_one_true(iterable)", exactlyTrue)
	filters.Add("random_sample(value, size, seed?)", func(c *object.Call) value.Value {
		return c.Result(pyrand.Sample(c.Items(0), c.Int(1), c.Value(2)))
	})
	filters.Add("random_shuffle(value, seed?)", func(c *object.Call) value.Value {
		items := c.Items(0)
		return c.Result(pyrand.Sample(items, len(items), c.Value(1)))
	})
}

func isList(c *object.Call) value.Value {
	_, ok := c.Raw(0).(*value.List)
	return value.Bool(ok)
}

// isCollection reports whether v can be looped over and is not a string.
func isCollection(v value.Value) bool {
	_, isText := object.AsText(v)
	return !isText && object.IsIterable(v)
}

// extreme is Python's min or max, which minds case. With arguments, which Salt
// refuses, it is Jinja's filter of that name.
func extreme(name string, direction int) func(*object.Call) value.Value {
	return func(c *object.Call) value.Value {
		if c.Given(1) || c.Given(2) {
			return c.Result(builtin.Filters()[name].Call(c.State, c.All()))
		}
		items := c.Items(0)
		if len(items) == 0 {
			return c.Fail("%s() of an empty sequence", name)
		}
		return builtin.Extreme(c, items, value.OrNone, direction)
	}
}

func average(c *object.Call) value.Value {
	if !isCollection(c.Value(0)) {
		number, err := value.ToFloat(c.Raw(0))
		return c.Result(value.Float(number), err)
	}
	items, total := c.Items(0), value.Value(value.Int(0))
	for _, item := range items {
		total = c.Result(object.Add(c.State, total, item))
	}
	return c.Result(object.Arithmetic("/")(c.State, total, value.Int(len(items))))
}

func flatten(c *object.Call, flat *value.List, nested value.Value, depth int) {
	if depth > value.MaxDepth {
		c.Fail("flatten(): the list holds itself, or nests deeper than the limit of %d levels", value.MaxDepth)
	}
	for _, item := range c.ItemsOf(nested) {
		text, _ := object.AsText(item)
		switch {
		case !c.Check(c.Tick()):
			return
		case !c.Bool(2) && (value.IsNone(item) || text == "None" || text == "null"):
		case isCollection(item) && (!c.Given(1) || depth < c.Int(1)):
			flatten(c, flat, item, depth+1)
		default:
			c.Extend(flat, item)
		}
	}
}

func exactlyTrue(c *object.Call) value.Value {
	count := 0
	for _, item := range c.Items(0) {
		if holds, err := object.Truth(item); c.Check(err) && holds {
			count++
		}
	}
	return value.Bool(count == c.IntOr(1, 1))
}
