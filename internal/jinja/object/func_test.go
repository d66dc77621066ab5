package object_test

import (
	"strings"
	"testing"

	"github.com/brine-cm/brine/internal/jinja/object"
	"github.com/brine-cm/brine/internal/value"
)

// Operators and methods are tested through the cases of package jinja.

func TestBinding(t *testing.T) {
	describe := func(c *object.Call) value.Value {
		return value.Tuple{value.Int(c.Int(0)), c.Value(1), value.Tuple(c.Rest().Positional), c.Rest().Named()}
	}
	one, two := value.Int(1), value.Int(2)
	state := &object.State{Context: t.Context()}
	for _, c := range []struct {
		signature  string
		positional []value.Value
		keyword    string
		want       string
	}{
		{"f(a, b?)", []value.Value{value.None}, "", "f(): 'a' must be an integer, not NoneType"},
		{"f(a, b?)", []value.Value{one}, "", "(1, None, (), {})"},
		{"f(a, b?)", []value.Value{one}, "b", "(1, 2, (), {})"},
		{"f(a, b?, *, **)", []value.Value{one, one, one}, "c", "(1, 1, (1,), {'c': 2})"},
		{"f(a, b?)", nil, "b", "needs its argument 'a'"},
		{"f(a, b?)", []value.Value{one}, "a", "two values"},
		{"f(a, b?)", []value.Value{one, one, one}, "", "too many arguments"},
	} {
		args := object.Args{Positional: c.positional}
		if c.keyword != "" {
			args.Keywords = []object.Keyword{{Name: c.keyword, Value: two}}
		}
		result, err := object.Define(c.signature, describe).Call(state, args)
		got := value.Repr(result)
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("%s with %v: got %s, want %s", c.signature, args, got, c.want)
		}
	}
}
