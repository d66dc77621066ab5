package object

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/jinja/pytext"
	"github.com/brine-cm/brine/internal/value"
)

// Operator is a binary arithmetic operator.
type Operator func(s *State, a, b value.Value) (value.Value, error)

// Arithmetic returns the operator written as op: one of + - * / // % **.
func Arithmetic(op string) Operator {
	switch op {
	case "+":
		return Add
	case "-":
		return subtract
	case "*":
		return multiply
	case "%":
		return Modulo
	}
	return func(_ *State, a, b value.Value) (value.Value, error) { return calculate(op, a, b) }
}

func unsupported(op string, a, b value.Value) error {
	return cmp.Or(defined(a, b),
		fmt.Errorf("unsupported operand type(s) for %s: '%s' and '%s'", op, value.TypeName(a), value.TypeName(b)))
}

// Add is a + b.
func Add(s *State, a, b value.Value) (value.Value, error) {
	if x, y, ok := smallInts(a, b); ok {
		return boxed(x + y), nil
	}
	if value.IsNumber(a) && value.IsNumber(b) {
		return calculate("+", a, b)
	}
	if left, ok := AsText(a); ok {
		if right, ok := AsText(b); ok {
			if err := s.CheckText(len(left) + len(right)); err != nil {
				return nil, err
			}
			if IsMarkup(a) || IsMarkup(b) {
				return Escape(a) + Escape(b), nil
			}
			return value.Str(left + right), nil
		}
		return nil, cmp.Or(defined(b), fmt.Errorf(`can only concatenate str (not "%s") to str: use ~ to join any values`, b.TypeName()))
	}
	switch left := value.Unwrap(a).(type) {
	case *value.List:
		if right, ok := value.Unwrap(b).(*value.List); ok {
			return value.NewList(slices.Concat(left.Items, right.Items)...), s.CheckItems(left.Len() + right.Len())
		}
	case value.Tuple:
		if right, ok := value.Unwrap(b).(value.Tuple); ok {
			return slices.Concat(left, right), s.CheckItems(len(left) + len(right))
		}
	case value.Bytes:
		if right, ok := b.(value.Bytes); ok {
			return left + right, s.CheckText(len(left) + len(right))
		}
	}
	return nil, unsupported("+", a, b)
}

func subtract(s *State, a, b value.Value) (value.Value, error) {
	if x, y, ok := smallInts(a, b); ok {
		return boxed(x - y), nil
	}
	left, isSet := asSet(a)
	_, leftIsView := a.(view)
	right, rightIsSet := asSet(b)
	_, rightIsView := b.(view)
	// A dict's view takes any iterable on its other side.
	if isSet && leftIsView || rightIsSet && rightIsView {
		leftItems, leftErr := Items(s, a)
		rightItems, rightErr := Items(s, b)
		if err := cmp.Or(leftErr, rightErr); err != nil {
			return nil, err
		}
		return Difference(value.NewSet(leftItems...), value.NewSet(rightItems...)), nil
	}
	if isSet && rightIsSet {
		return Difference(left, right), nil
	}
	return calculate("-", a, b)
}

func multiply(s *State, a, b value.Value) (value.Value, error) {
	if value.IsNumber(a) && value.IsNumber(b) {
		return calculate("*", a, b)
	}
	repeated, times := a, b
	if value.IsNumber(a) {
		repeated, times = b, a
	}
	count, isCount := value.AsInt(times)
	length, _ := value.Len(repeated)
	if !isCount {
		return nil, unsupported("*", a, b)
	}
	count = max(count, 0)
	if length == 0 {
		count = 0
	}
	if err := s.Limits.Items.Check(length*min(count, s.Limits.Items.Max+1), "items in a repetition"); err != nil {
		return nil, err
	}
	switch sequence := value.Unwrap(repeated).(type) {
	case value.Str:
		return TextLike(repeated, strings.Repeat(string(sequence), count)), nil
	case value.Bytes:
		return value.Bytes(strings.Repeat(string(sequence), count)), nil
	case *value.List:
		return value.NewList(slices.Repeat(sequence.Items, count)...), nil
	case value.Tuple:
		return slices.Repeat(sequence, count), nil
	}
	return nil, unsupported("*", a, b)
}

// Modulo is a % b: a remainder, or formatting if a is a string.
func Modulo(s *State, a, b value.Value) (value.Value, error) {
	if x, y, ok := smallInts(a, b); ok && x >= 0 && y > 0 {
		return x % y, nil
	}
	if format, isBytes := a.(value.Bytes); isBytes {
		text, err := Modulo(s, bytesAsText(format), convertShallow(b, bytesAsText))
		return textAsBytes(text), err
	}
	if _, isText := AsText(a); !isText {
		return calculate("%", a, b)
	}
	if args, ok := value.Unwrap(b).(value.Tuple); ok {
		return Percent(s, a, args, nil)
	}
	mapping, _ := b.(*value.Dict)
	result, err := Percent(s, a, []value.Value{b}, mapping)
	switch b.(type) {
	case *value.List, Range, value.Bytes, *Undefined:
		// Python takes whatever has a subscript for a mapping, which a format need not use.
		if errors.Is(err, pytext.ErrUnusedArguments) {
			return Percent(s, a, nil, nil)
		}
	}
	return result, err
}

// Percent fills in a format in the style of printf. mapping may be nil.
func Percent(s *State, format value.Value, args []value.Value, mapping *value.Dict) (value.Value, error) {
	if IsMarkup(format) {
		args = mapItems(args, escapeUnlessNumber)
		if plain := mapping; plain != nil {
			mapping = value.NewDict()
			for key, v := range plain.All() {
				mapping.Put(key, escapeUnlessNumber(v))
			}
		}
	}
	text, err := pytext.Percent(value.String(format), args, mapping)
	if err != nil {
		return nil, err
	}
	return TextLike(format, text), s.CheckText(len(text))
}

func escapeUnlessNumber(v value.Value) value.Value {
	if value.IsNumber(v) || IsUndefined(v) {
		return v
	}
	return Escape(v)
}

// Signed is -v or +v.
func Signed(op string, v value.Value) (value.Value, error) {
	if f, ok := v.(value.Float); ok && op == "-" {
		return -f, nil
	} else if ok {
		return f, nil
	}
	if !value.IsNumber(v) {
		return nil, cmp.Or(defined(v), fmt.Errorf("bad operand type for unary %s: '%s'", op, value.TypeName(v)))
	}
	return calculate(op, value.Int(0), v)
}
