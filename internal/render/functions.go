package render

import (
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
	"sync"

	"github.com/brine-cm/brine/internal/diag"
	"github.com/brine-cm/brine/internal/jinja"
	"github.com/brine-cm/brine/internal/jinja/object"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
)

// functions is the variable "salt" or, with a prefix such as "cmd.", one of its modules.
type functions struct {
	env    *module.Env
	prefix string
}

// declaredNames holds the sorted names of each *module.Table's functions.
var declaredNames sync.Map

// declared returns the names that start with prefix, whether or not they work here.
func declared(table *module.Table, prefix string) []string {
	known, ok := declaredNames.Load(table)
	if !ok {
		var all []string
		for _, function := range table.Functions() {
			all = append(all, function.Name)
		}
		known, _ = declaredNames.LoadOrStore(table, all)
	}
	names, _ := known.([]string)
	first, _ := slices.BinarySearch(names, prefix)
	last, _ := slices.BinarySearch(names, prefix+"\xff")
	return names[first:last]
}

func (*functions) TypeName() string { return "salt" }

func (f *functions) Attr(name string) value.Value {
	full := f.prefix + name
	switch {
	case f.env.Has(full):
		return &function{f.env, full}
	case strings.Contains(full, "."):
		return f.missing(full)
	case name == "get":
		return object.Define("get(key, default?)", f.get)
	case name == "keys":
		return object.Define("keys()", func(*object.Call) value.Value { return value.NewList(slices.Collect(f.All())...) })
	case slices.ContainsFunc(declared(f.env.Table, name+"."), f.env.Has) || f.env.HasPlugin(name):
		return &functions{f.env, name + "."}
	}
	return f.missing(name)
}

func (f *functions) get(c *object.Call) value.Value {
	if f.Contains(c.Value(0)) {
		return f.Attr(c.Text(0))
	}
	return c.Raw(1)
}

// missing is undefined, so that a template can probe for a function, and tells why once it is used.
func (f *functions) missing(name string) value.Value {
	reason := fmt.Sprintf("'%s' is not available", name)
	_, err := f.env.Table.Function(f.env, name)
	if unavailable, ok := errors.AsType[*module.UnavailableError](err); ok && unavailable.Cause != nil {
		reason += ": " + unavailable.Cause.Error()
	}
	return &object.Undefined{
		Strict: !f.env.Config.Bool("allow_undefined"), Key: value.Str(name), Reason: reason,
		Known: func() []string {
			return slices.DeleteFunc(slices.Clone(declared(f.env.Table, "")), func(other string) bool { return other == name })
		},
	}
}

func (f *functions) Contains(name value.Value) bool { return f.env.Has(f.prefix + value.Text(name)) }

func (f *functions) All() iter.Seq[value.Value] {
	return func(yield func(value.Value) bool) {
		for _, name := range declared(f.env.Table, f.prefix) {
			if f.env.Has(name) && !yield(value.Str(name[len(f.prefix):])) {
				return
			}
		}
	}
}

// function is an execution function, as a template holds it.
type function struct {
	env  *module.Env
	name string
}

func (*function) TypeName() string { return "function" }
func (f *function) Repr() string   { return "<function " + f.name + ">" }

func (f *function) Call(s *object.State, args object.Args) (_ value.Value, err error) {
	// Trees pass what may be undefined as the default of a look-up, where it does no harm until it is used.
	isLookup := strings.HasSuffix(f.name, ".get")
	passed := module.Args{Positional: make([]value.Value, len(args.Positional)), Keywords: value.NewDict()}
	for i, arg := range args.Positional {
		if passed.Positional[i], err = asData(s, arg, isLookup && i == 1 || strings.HasPrefix(f.name, "log.")); err != nil {
			return nil, err
		}
	}
	for _, keyword := range args.Keywords {
		arg, err := asData(s, keyword.Value, isLookup && keyword.Name == "default")
		if err != nil {
			return nil, err
		}
		passed.Keywords.Set(keyword.Name, arg)
	}
	result, err := f.env.Call(s.Context, f.name, passed)
	if _, placed := errors.AsType[*diag.Diagnostic](err); err != nil && !placed && !strings.Contains(err.Error(), f.name) {
		err = fmt.Errorf("%s: %w", f.name, err)
	}
	return value.OrNone(result), err
}

// asData turns Jinja's own kinds of value into the plain ones that functions take.
func asData(s *object.State, arg value.Value, keepUndefined bool) (value.Value, error) {
	switch typed := arg.(type) {
	case *object.Undefined:
		if keepUndefined {
			return arg, nil
		}
		return value.None, object.Usable(arg)
	case *jinja.Module:
		return value.Str(typed.Text), nil
	case *value.Set, *functions:
		return arg, nil
	case value.Iterable:
		items, err := object.Items(s, arg)
		return value.NewList(items...), err
	}
	return value.Unwrap(arg), nil
}
