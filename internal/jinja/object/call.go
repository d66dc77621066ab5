package object

import (
	"fmt"

	"github.com/brine-cm/brine/internal/value"
)

// Call is one call of a [Func]. Arguments are read by their place in the
// signature.
//
// Like a bufio.Scanner, a Call remembers its first error. A method that meets
// a wrong argument records it and returns a harmless value, and the function's
// result is then dropped. So only a function with side effects need look at
// [Call.Failed]. A Call is valid until its function returns.
type Call struct {
	*State
	function *Func
	args     Args
	err      error
}

// Check records err, and reports whether all is still well.
func (c *Call) Check(err error) bool {
	if c.err == nil && err != nil {
		c.err = err
	}
	return c.err == nil
}

// Failed reports whether an error has been recorded.
func (c *Call) Failed() bool { return c.err != nil }

// Fail records an error. Its result is there to be returned.
func (c *Call) Fail(format string, args ...any) value.Value {
	c.Check(fmt.Errorf(format, args...))
	return value.None
}

// Result records err and returns v, or None after an error.
func (c *Call) Result(v value.Value, err error) value.Value {
	if !c.Check(err) {
		return value.None
	}
	return v
}

// TextResult is [Call.Result] for a string.
func (c *Call) TextResult(text string, err error) value.Value { return c.Result(value.Str(text), err) }

// WrongType records that argument i is not what the function wants, such as "a list".
func (c *Call) WrongType(i int, wanted string) value.Value {
	if undefined, ok := c.Raw(i).(*Undefined); ok {
		return c.Result(nil, undefined.Err())
	}
	name := "an argument"
	if i < len(c.function.params) {
		name = "'" + c.function.params[i] + "'"
	}
	return c.Fail("%s(): %s must be %s, not %s", c.function.name, name, wanted, value.TypeName(c.Raw(i)))
}

// Raw returns argument i as it came, even if undefined, or nil if it was left out.
func (c *Call) Raw(i int) value.Value {
	if i < len(c.args.Positional) {
		return c.args.Positional[i]
	}
	return nil
}

// Value returns argument i, or None if it was left out.
func (c *Call) Value(i int) value.Value {
	v := c.Raw(i)
	c.Check(Usable(v))
	return value.OrNone(v)
}

// Given reports whether argument i was passed and is not None.
func (c *Call) Given(i int) bool { return !value.IsNone(c.Raw(i)) }

// All returns every argument.
func (c *Call) All() Args { return c.args }

// Rest returns the arguments that "*" and "**" took.
func (c *Call) Rest() Args {
	return Args{c.args.Positional[min(len(c.function.params), len(c.args.Positional)):], c.args.Keywords}
}

// Text returns str() of argument i.
func (c *Call) Text(i int) string {
	if text, ok := c.Raw(i).(value.Str); ok {
		return string(text)
	}
	return value.String(c.Printable(i))
}

// Printable is [Call.Value] for an argument that is about to be written out whole.
func (c *Call) Printable(i int) value.Value {
	return c.Result(value.OrNone(c.Raw(i)), c.CheckPrintable(c.Raw(i)))
}

// Str returns argument i, which must be a string.
func (c *Call) Str(i int) string {
	text, ok := AsText(c.Raw(i))
	if !ok {
		c.WrongType(i, "a string")
	}
	return text
}

// StrOr is [Call.Str] for an argument that may be left out or None.
func (c *Call) StrOr(i int, fallback string) string {
	if !c.Given(i) {
		return fallback
	}
	return c.Str(i)
}

// Data returns the bytes of argument i, which must be a string or bytes.
func (c *Call) Data(i int) string {
	if data, ok := c.Raw(i).(value.Bytes); ok {
		return string(data)
	}
	return c.Str(i)
}

// Int returns argument i, which must be an int.
func (c *Call) Int(i int) int {
	n, ok := value.AsInt(c.Raw(i))
	if !ok {
		c.WrongType(i, "an integer")
	}
	return n
}

// IntOr is [Call.Int] for an argument that may be left out or None.
func (c *Call) IntOr(i, fallback int) int {
	if !c.Given(i) {
		return fallback
	}
	return c.Int(i)
}

// Size is [Call.IntOr] for a number of things to make, which the limit on items bounds.
func (c *Call) Size(i, fallback int) int {
	n := c.IntOr(i, fallback)
	if !c.Check(c.CheckItems(n)) {
		return fallback
	}
	return n
}

// Bool returns the truth of argument i, which is false if it was left out.
func (c *Call) Bool(i int) bool { return c.Raw(i) != nil && value.Truth(c.Value(i)) }

// BoolOr is [Call.Bool] with another default.
func (c *Call) BoolOr(i int, fallback bool) bool {
	if c.Raw(i) == nil {
		return fallback
	}
	return c.Bool(i)
}

// Items returns the items of argument i. The slice may be a list's own.
func (c *Call) Items(i int) []value.Value { return c.ItemsOf(c.Raw(i)) }

// ItemsOf is [Call.Items] for any value.
func (c *Call) ItemsOf(v value.Value) []value.Value {
	items, err := Items(c.State, v)
	c.Check(err)
	return items
}

// Iterate returns an iterator over argument i.
func (c *Call) Iterate(i int) Iterator {
	iterator, err := Iterate(c.Raw(i))
	c.Check(err)
	return iterator
}

// Dict returns argument i, which must be a dict.
func (c *Call) Dict(i int) *value.Dict {
	dict, ok := value.Unwrap(c.Raw(i)).(*value.Dict)
	if !ok {
		c.WrongType(i, "a dict")
		return value.NewDict()
	}
	return dict
}

// Key returns v, which must be able to serve as a dict's key.
func (c *Call) Key(v value.Value) value.Value {
	return c.Result(v, CheckKey(v))
}
