package module

import (
	"strings"

	"github.com/brine-cm/brine/internal/value"
)

// Switch is a yes-or-no argument for which Salt also reads text, so that "False" and "0" are no.
type Switch bool

// BindValue implements [Binder].
func (s *Switch) BindValue(v value.Value) error {
	*s = Switch(IsOn(v))
	return nil
}

// IsOn reads a value as a [Switch] does.
func IsOn(v value.Value) bool {
	if n, err := value.ToInt(v); err == nil {
		return n > 0
	}
	if text, ok := v.(value.Str); ok {
		return strings.EqualFold(string(text), "true") || strings.EqualFold(string(text), "yes")
	}
	return value.Truth(v)
}

// BindAs binds keywords to a struct of arguments, for a function that hands its
// own on to the code of a state. name is the function's, for errors.
func BindAs[A any](name string, keywords *value.Dict) (args A, err error) {
	d := Declaration{Name: name, body: func(A) {}}
	bound, unknown, err := d.bind(Args{Keywords: keywords}, nil)
	if err != nil {
		return args, err
	}
	if len(unknown) > 0 && !d.Signature().Lenient {
		return args, unknown[0]
	}
	return bound.Interface().(A), nil //nolint:forcetypeassert // bound from the same A
}
