package module

import (
	"fmt"
	"log/slog"
	"reflect"

	"github.com/brine-cm/brine/internal/value"
)

// Binder is a field type that reads its own argument. It is never given None.
type Binder interface {
	BindValue(v value.Value) error
}

// Secret is a password or a token. It prints as redacted; string(s) is its text.
type Secret string

const redacted = "<redacted>"

// String hides the secret from fmt.
func (Secret) String() string { return redacted }

// GoString hides the secret from %#v.
func (Secret) GoString() string { return redacted }

// LogValue hides the secret from logs.
func (Secret) LogValue() slog.Value { return slog.StringValue(redacted) }

// Value hides the secret from results.
func (Secret) Value() value.Value { return value.Str(redacted) }

// CommaList is an argument that is a list, or one string of comma-separated items.
type CommaList []string

// BindValue implements [Binder].
func (l *CommaList) BindValue(v value.Value) error {
	*l = value.CommaList(v)
	return nil
}

var (
	valueType  = reflect.TypeFor[value.Value]()
	dictType   = reflect.TypeFor[*value.Dict]()
	binderType = reflect.TypeFor[Binder]()
)

func bindable(t reflect.Type) bool {
	if t == valueType || t == dictType || reflect.PointerTo(t).Implements(binderType) {
		return true
	}
	switch t.Kind() {
	case reflect.String, reflect.Bool, reflect.Int, reflect.Int64, reflect.Float64:
		return true
	case reflect.Pointer, reflect.Slice:
		return bindable(t.Elem())
	default:
		return false
	}
}

// assign stores v in a field of a bindable type. The package comment has the rules.
func assign(field reflect.Value, v value.Value) error {
	if field.Type() == valueType {
		field.Set(reflect.ValueOf(value.OrNone(v)))
		return nil
	}
	if v = value.Unwrap(v); value.IsNone(v) && field.Kind() != reflect.Bool {
		return nil
	}
	switch target := field.Addr().Interface().(type) {
	case Binder:
		return target.BindValue(v)
	case **value.Dict:
		d, err := AsDict(v)
		*target = d
		return err
	}
	return assignByKind(field, v)
}

func assignByKind(field reflect.Value, v value.Value) error {
	switch field.Kind() {
	case reflect.Bool:
		field.SetBool(value.Truth(v))
	case reflect.String:
		switch v.(type) {
		case *value.List, *value.Dict, *value.Set, value.Tuple:
			return fmt.Errorf("want a string, not a %s", v.TypeName())
		}
		field.SetString(value.Text(v))
	case reflect.Int, reflect.Int64:
		n, err := value.ToInt(v)
		field.SetInt(int64(n))
		return err
	case reflect.Float64:
		f, err := value.ToFloat(v)
		field.SetFloat(f)
		return err
	case reflect.Pointer:
		field.Set(reflect.New(field.Type().Elem()))
		return assign(field.Elem(), v)
	default:
		items := value.Listify(v)
		field.Set(reflect.MakeSlice(field.Type(), len(items), len(items)))
		for i, item := range items {
			if err := assign(field.Index(i), item); err != nil {
				return err
			}
		}
	}
	return nil
}

// AsDict reads a mapping that may be written as a list of mappings. An empty
// value of any type gives nil.
func AsDict(v value.Value) (*value.Dict, error) {
	if d, ok := v.(*value.Dict); ok {
		return d, nil
	}
	var joined *value.Dict
	if !value.Truth(v) {
		return joined, nil
	}
	joined = value.NewDict()
	for _, item := range value.Listify(v) {
		d, ok := item.(*value.Dict)
		if !ok {
			return nil, fmt.Errorf("want a mapping, not a %s", value.TypeName(item))
		}
		joined.Update(d)
	}
	return joined, nil
}
