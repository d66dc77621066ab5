// Package filters holds the filters, tests and global functions that Salt adds
// to Jinja. Those that look at the machine expect a *module.Env as the
// rendering's host.
package filters

import (
	"github.com/brine-cm/brine/internal/jinja/object"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
)

// Filters returns a new library of Salt's filters.
func Filters() object.Library {
	filters := object.Library{}
	addSerializers(filters)
	addTextFilters(filters)
	addRegexFilters(filters)
	addSetFilters(filters)
	addCombinatorics(filters)
	addDictFilters(filters)
	filters.MarkPure() // among the rest are those that draw random numbers or look at the machine
	addHashFilters(filters)
	addListFilters(filters)
	addNetworkFilters(filters)
	addMachineFilters(filters)
	filters.Add("strftime(date?, format?)", strftimeFilter, "date_format")
	filters.Add("method_call(obj, f_name, *, **)", func(c *object.Call) value.Value {
		if method := object.Attr(c.Value(0), c.Str(1)); method != nil {
			return c.Result(object.Invoke(c.State, method, c.Rest()))
		}
		return value.None
	})
	return filters
}

// Tests returns a new library of Salt's tests.
func Tests() object.Library {
	tests := object.Library{}
	tests.Add("list(value)", isList)
	tests.Add("match(txt, rgx, ignorecase?, multiline?)", func(c *object.Call) value.Value {
		return value.Bool(findMatch(c, true) != nil)
	})
	tests.MarkPure()
	return tests
}

// Globals returns a new library of Salt's global functions.
func Globals() object.Library {
	globals := object.Library{}
	globals.Add("raise(msg)", func(c *object.Call) value.Value { return c.Fail("%s", c.Text(0)) })
	globals.Add("odict(*, **)", func(c *object.Call) value.Value {
		dict := &value.Dict{Ordered: true}
		c.Update(dict, c.Rest())
		return dict
	})
	globals.Add("ifelse(*, **)", func(c *object.Call) value.Value { return delegate(c, "match.ifelse") })
	return globals
}

// Env returns the Env in which the calling template is rendered.
func Env(c *object.Call) *module.Env {
	env, _ := c.Host.(*module.Env)
	return env
}

// delegate hands a call, with all its arguments, to an execution function.
func delegate(c *object.Call, function string) value.Value {
	args := module.Args{Keywords: c.All().Named()}
	for i := range c.All().Positional {
		args.Positional = append(args.Positional, value.Unwrap(c.Value(i)))
	}
	if c.Failed() {
		return nil
	}
	return c.Result(Env(c).Call(c.Context, function, args))
}
