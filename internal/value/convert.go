package value

import (
	"fmt"
	"math/big"
	"reflect"
	"slices"
	"strings"
)

// Valuer is a Go type that knows its own form as data.
type Valuer interface{ Value() Value }

// Of converts Go data: a Value, a [Valuer], nil, booleans, numbers, strings,
// []byte, slices, pointers, maps with string keys (sorted), and structs, whose
// fields are named by a tag such as `value:"name"` or `value:"name,omitempty"`.
// A nil *Dict or *List gives an empty one, and any other nil pointer None.
// Anything else is a mistake in the program, and panics.
func Of(x any) Value {
	switch x := x.(type) {
	case nil:
		return None
	case string:
		return Str(x)
	case bool:
		return Bool(x)
	case int:
		return Int(x)
	case []byte:
		return Bytes(x)
	case []Value:
		return NewList(x...)
	case *Dict:
		if x == nil {
			return NewDict()
		}
		return x
	case *List:
		if x == nil {
			return NewList()
		}
		return x
	case Value:
		return x
	}
	return ofReflected(reflect.ValueOf(x))
}

func ofReflected(x reflect.Value) Value {
	if x.Kind() == reflect.Pointer && x.IsNil() {
		return None
	}
	if valuer, ok := x.Interface().(Valuer); ok {
		return valuer.Value()
	}
	switch kind := x.Kind(); {
	case kind == reflect.String:
		return Str(x.String())
	case kind == reflect.Bool:
		return Bool(x.Bool())
	case x.CanInt():
		return Int(x.Int())
	case x.CanUint():
		return FromBig(new(big.Int).SetUint64(x.Uint()))
	case x.CanFloat():
		return Float(x.Float())
	case kind == reflect.Pointer:
		return Of(x.Elem().Interface())
	case kind == reflect.Slice || kind == reflect.Array:
		items := make([]Value, x.Len())
		for i := range items {
			items[i] = Of(x.Index(i).Interface())
		}
		return NewList(items...)
	case kind == reflect.Map && x.Type().Key().Kind() == reflect.String:
		return ofMap(x)
	case kind == reflect.Struct:
		return ofStruct(x)
	}
	panic(fmt.Sprintf("value.Of: cannot convert a %s", x.Type()))
}

func ofMap(x reflect.Value) *Dict {
	keys := x.MapKeys()
	slices.SortFunc(keys, func(a, b reflect.Value) int { return strings.Compare(a.String(), b.String()) })
	d := NewDictSize(len(keys))
	for _, key := range keys {
		d.Set(key.String(), Of(x.MapIndex(key).Interface()))
	}
	return d
}

func ofStruct(x reflect.Value) *Dict {
	d := NewDictSize(x.NumField())
	for i := range x.NumField() {
		name, option, _ := strings.Cut(x.Type().Field(i).Tag.Get("value"), ",")
		if name != "" && (option != "omitempty" || !x.Field(i).IsZero()) {
			d.Set(name, Of(x.Field(i).Interface()))
		}
	}
	return d
}

// Listify reads a value that may be one thing or a list of things. None is no things.
func Listify(v Value) []Value {
	if IsNone(v) {
		return nil
	}
	if items, ok := Sequence(v); ok {
		return items
	}
	return []Value{v}
}

// Strings is [Listify] with each item as [Text].
func Strings(v Value) []string {
	var texts []string
	for _, item := range Listify(v) {
		texts = append(texts, Text(item))
	}
	return texts
}

// CommaList is [Strings], but splits a single string at its commas and trims the parts.
func CommaList(v Value) []string {
	text, ok := v.(Str)
	if !ok {
		return Strings(v)
	}
	var parts []string
	for part := range strings.SplitSeq(string(text), ",") {
		if part = strings.TrimSpace(part); part != "" {
			parts = append(parts, part)
		}
	}
	return parts
}

// OnlyEntry returns the entry of a dict that has exactly one, such as an item
// of a state's argument list.
func OnlyEntry(v Value) (key, val Value, ok bool) {
	if d, isDict := v.(*Dict); isDict && d.Len() == 1 {
		for key, val := range d.All() {
			return key, val, true
		}
	}
	return nil, nil, false
}
