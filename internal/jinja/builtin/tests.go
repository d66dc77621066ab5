package builtin

import (
	"github.com/brine-cm/brine/internal/jinja/object"
	"github.com/brine-cm/brine/internal/jinja/pytext"
	"github.com/brine-cm/brine/internal/value"
)

// Tests returns a new library of Jinja's tests.
func Tests() object.Library {
	tests := object.Library{}
	for name, holds := range map[string]func(value.Value) bool{
		"defined":   func(v value.Value) bool { return !object.IsUndefined(v) },
		"undefined": object.IsUndefined,
		"none":      value.IsNone,
		"boolean":   is[value.Bool],
		"true":      func(v value.Value) bool { return v == value.True },
		"false":     func(v value.Value) bool { return v == value.False },
		"integer":   func(v value.Value) bool { return is[value.Int](v) || is[*value.BigInt](v) },
		"float":     is[value.Float],
		"number":    value.IsNumber,
		"string":    is[value.Str],
		"mapping":   is[*value.Dict],
		"sequence":  isSequence,
		"escaped":   object.IsMarkup,
		"callable":  is[object.Callable],
	} {
		tests.Add(name+"(value)", func(c *object.Call) value.Value { return value.Bool(holds(c.Raw(0))) })
	}
	for op, names := range map[string][]string{
		"==": {"eq", "equalto", "=="}, "!=": {"ne", "!="}, "<": {"lt", "lessthan", "<"}, "<=": {"le", "<="},
		">": {"gt", "greaterthan", ">"}, ">=": {"ge", ">="}, "in": {"in"},
	} {
		compare := object.Comparison(op)
		signature := names[0] + "(value, other)"
		if op == "in" {
			signature = "in(value, seq)"
		}
		tests.Add(signature, func(c *object.Call) value.Value {
			holds, err := compare(c.Raw(0), c.Raw(1))
			return c.Result(value.Bool(holds), err)
		}, names[1:]...)
	}
	tests.Add("odd(value)", func(c *object.Call) value.Value { return leaves(c, value.Int(2), 1) })
	tests.Add("even(value)", func(c *object.Call) value.Value { return leaves(c, value.Int(2), 0) })
	tests["odd"].SetShortcut(plainParity(1))
	tests["even"].SetShortcut(plainParity(0))
	tests.Add("divisibleby(value, num)", func(c *object.Call) value.Value { return leaves(c, c.Raw(1), 0) })
	tests.Add("iterable(value)", func(c *object.Call) value.Value { return value.Bool(object.IsIterable(c.Value(0))) })
	tests.Add("lower(value)", func(c *object.Call) value.Value { return value.Bool(pytext.IsLower(c.Text(0))) })
	tests.Add("upper(value)", func(c *object.Call) value.Value { return value.Bool(pytext.IsUpper(c.Text(0))) })
	tests.Add("sameas(value, other)", func(c *object.Call) value.Value { return value.Bool(object.Same(c.Raw(0), c.Raw(1))) })
	tests.Add("filter(value)", func(c *object.Call) value.Value { return value.Bool(c.Filters[c.Text(0)] != nil) })
	tests.Add("test(value)", func(c *object.Call) value.Value { return value.Bool(c.Tests[c.Text(0)] != nil) })
	tests.MarkPure()
	return tests
}

func is[T any](v value.Value) bool {
	_, ok := value.Unwrap(v).(T)
	return ok
}

// isSequence holds for whatever has a length and a subscript, a dict included.
func isSequence(v value.Value) bool {
	switch value.Unwrap(v).(type) {
	case value.Str, value.Bytes, value.Tuple, *value.List, *value.Dict, object.Range:
		return true
	case *object.Undefined:
		return object.Usable(v) == nil
	}
	return false
}

// leaves tells whether dividing the tested value leaves the given remainder.
func leaves(c *object.Call, divisor value.Value, remainder value.Int) value.Value {
	return value.Bool(value.Equal(c.Result(object.Modulo(c.State, c.Raw(0), divisor)), remainder))
}
