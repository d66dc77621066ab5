package builtin

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/brine-cm/brine/internal/jinja/object"
	"github.com/brine-cm/brine/internal/value"
)

// The filters of this file are lazy. Their generators outlive the call, so they
// keep the State and copies of the arguments, never the Call.

func addSelectionFilters(filters object.Library) {
	filters.Add("map(value, *, **)", mapFilter)
	filters.Add("select(value, *, **)", func(c *object.Call) value.Value { return selection(c, nil, true) })
	filters.Add("reject(value, *, **)", func(c *object.Call) value.Value { return selection(c, nil, false) })
	filters.Add("selectattr(value, attr, *, **)", func(c *object.Call) value.Value { return selection(c, c.Raw(1), true) })
	filters.Add("rejectattr(value, attr, *, **)", func(c *object.Call) value.Value { return selection(c, c.Raw(1), false) })
}

// getter derives a value from an item.
type getter func(item value.Value) (value.Value, error)

// attributeGetter follows a path such as "net.ports.0". With no path it gives
// the item itself. fallback, unless it is None, stands in for what is missing.
func attributeGetter(c *object.Call, path, fallback value.Value) getter {
	if value.IsNone(path) {
		return func(item value.Value) (value.Value, error) { return item, nil }
	}
	var steps []value.Value
	if text, isText := object.AsText(path); isText {
		for step := range strings.SplitSeq(text, ".") {
			if index, err := strconv.ParseUint(step, 10, 63); err == nil {
				steps = append(steps, value.Int(index))
			} else {
				steps = append(steps, value.Str(step))
			}
		}
	} else {
		steps = append(steps, path)
	}
	state := c.State
	return func(item value.Value) (_ value.Value, err error) {
		for _, step := range steps {
			if item, err = object.Item(state, item, step); err != nil {
				return nil, err
			}
			if object.IsUndefined(item) && !value.IsNone(fallback) {
				item = fallback
			}
		}
		return item, nil
	}
}

// applier calls the filter or test that the first of args names, with an item and the rest of args.
func applier(state *object.State, library object.Library, kind string, args object.Args) getter {
	function, unknown := find(library, kind, args.Positional[0])
	if unknown == nil && len(args.Positional) == 1 && len(args.Keywords) == 0 {
		return func(item value.Value) (value.Value, error) { return function.Apply(state, item) }
	}
	args = object.Args{Positional: slices.Clone(args.Positional), Keywords: slices.Clone(args.Keywords)}
	return func(item value.Value) (value.Value, error) {
		if unknown != nil {
			return nil, unknown
		}
		args.Positional[0] = item
		return function.Call(state, args)
	}
}

// transform returns a generator of what step makes of each item of the input.
// step returns nil to leave an item out. An input that is false has no items.
func transform(c *object.Call, step getter) value.Value {
	var items object.Iterator
	if c.Bool(0) {
		items = c.Iterate(0)
	}
	return c.Generate(func() (value.Value, error) {
		for {
			item, err := items.Next()
			if item == nil || err != nil {
				return nil, err
			}
			if result, err := step(item); result != nil || err != nil {
				return result, err
			}
		}
	})
}

func mapFilter(c *object.Call) value.Value {
	args := c.Rest()
	if len(args.Positional) > 0 {
		return transform(c, applier(c.State, c.Filters, "filter", args))
	}
	named := args.Named()
	path := named.Delete("attribute")
	fallback := named.Delete("default")
	if path == nil || named.Len() > 0 {
		return transform(c, func(value.Value) (value.Value, error) {
			return nil, errors.New("map() takes the name of a filter, or else attribute= and default=")
		})
	}
	return transform(c, attributeGetter(c, path, fallback))
}

// selection keeps the items for which a test of the attribute at path comes out as wanted.
func selection(c *object.Call, path value.Value, wanted bool) value.Value {
	get := attributeGetter(c, path, nil)
	test := attributeGetter(c, nil, nil)
	if args := c.Rest(); len(args.Positional) > 0 {
		test = applier(c.State, c.Tests, "test", args)
	}
	return transform(c, func(item value.Value) (value.Value, error) {
		verdict, err := get(item)
		if err == nil {
			verdict, err = test(verdict)
		}
		if err != nil {
			return nil, err
		}
		if holds, err := object.Truth(verdict); holds != wanted || err != nil {
			return nil, err
		}
		return item, nil
	})
}
