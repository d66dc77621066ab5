// Package builtin holds the filters, tests and global functions that Jinja itself has.
package builtin

import (
	"maps"
	"math/rand/v2"
	"slices"

	"github.com/brine-cm/brine/internal/diag"
	"github.com/brine-cm/brine/internal/jinja/object"
	"github.com/brine-cm/brine/internal/value"
)

// Filters returns a new library of Jinja's filters.
func Filters() object.Library {
	filters := object.Library{}
	addTextFilters(filters)
	addHTMLFilters(filters)
	addNumberFilters(filters)
	addSequenceFilters(filters)
	addOrderFilters(filters)
	filters.Add("default(value, default_value?, boolean?)", defaultFilter, "d")
	filters.Add("attr(obj, name)", attrFilter)
	filters.MarkPure()
	addShortcuts(filters)
	addSelectionFilters(filters) // these run any filter, by name
	filters.Add("random(seq)", func(c *object.Call) value.Value { return pickOne(c, "random", rand.IntN) })
	return filters
}

func defaultFilter(c *object.Call) value.Value {
	switch {
	case !object.IsUndefined(c.Raw(0)) && (!c.Bool(2) || c.Bool(0)):
		return c.Raw(0)
	case c.Raw(1) == nil:
		return value.Str("")
	}
	return c.Raw(1)
}

func attrFilter(c *object.Call) value.Value {
	if object.IsUndefined(c.Raw(0)) {
		return c.WrongType(0, "defined")
	}
	if found := object.Attr(c.Raw(0), c.Str(1)); found != nil {
		return found
	}
	return c.Missing(c.Raw(0), c.Raw(1))
}

// find returns the filter or the test that a template names at run time.
func find(library object.Library, kind string, name value.Value) (*object.Func, error) {
	if err := object.Usable(name); err != nil {
		return nil, err
	}
	text, _ := object.AsText(name)
	if function := library[text]; function != nil {
		return function, nil
	}
	return nil, diag.Errorf(diag.Span{}, "no %s named %s", kind, value.Repr(name)).
		WithHint(diag.Nearest(text, slices.Sorted(maps.Keys(library))))
}
