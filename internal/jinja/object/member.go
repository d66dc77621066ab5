package object

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/brine-cm/brine/internal/jinja/pytext"
	"github.com/brine-cm/brine/internal/value"
)

// HasAttrs is a value with attributes of its own. They also answer a subscript.
type HasAttrs interface {
	// Attr returns the attribute, or nil if there is none.
	Attr(name string) value.Value
}

// ListsAttrs is a value that can name its attributes, for a hint.
type ListsAttrs interface{ AttrNames() []string }

// Container is a value with its own "in".
type Container interface{ Contains(item value.Value) bool }

// family is a set of types that share their methods.
type family int

const (
	noFamily family = iota
	strFamily
	markupFamily
	bytesFamily
	listFamily
	tupleFamily
	dictFamily
	setFamily
	intFamily
	floatFamily
	families
)

func familyOf(v value.Value) family {
	switch v.(type) {
	case value.Str:
		return strFamily
	case *value.Dict:
		return dictFamily
	case *value.List:
		return listFamily
	case Markup:
		return markupFamily
	case value.Bytes:
		return bytesFamily
	case value.Tuple, Range:
		return tupleFamily
	case *value.Set:
		return setFamily
	case value.Int, value.Bool, *value.BigInt:
		return intFamily
	case value.Float:
		return floatFamily
	}
	return noFamily
}

// The methods look members up themselves, so this cannot be a sync.OnceValue:
// Go would see an initialization cycle.
var (
	methodsOnce   sync.Once
	methodsByType [families]Library
)

func methodsOf(f family) Library {
	methodsOnce.Do(func() {
		text := strMethods()
		methodsByType = [families]Library{
			strFamily: text, markupFamily: markupMethods(text), bytesFamily: bytesMethods(text),
			listFamily: listMethods(), tupleFamily: tupleMethods(), dictFamily: dictMethods(),
			setFamily: setMethods(), intFamily: intMethods(), floatFamily: floatMethods(),
		}
	})
	return methodsByType[f]
}

func memberNames(owner value.Value) []string {
	var names []string
	switch owner := owner.(type) {
	case *value.Dict:
		names = KeyNames(owner)
	case ListsAttrs:
		return owner.AttrNames()
	}
	return append(names, slices.Sorted(maps.Keys(methodsOf(familyOf(owner))))...)
}

// Attribute is the look-up "owner.name", prepared once for any owner.
type Attribute struct {
	name    string
	methods [families]*Func
}

// NewAttribute prepares the look-up of name.
func NewAttribute(name string) *Attribute {
	a := &Attribute{name: name}
	for f := range families {
		a.methods[f] = methodsOf(f)[name]
	}
	return a
}

// Method returns the built-in method that the attribute names on owner, or nil.
func (a *Attribute) Method(owner value.Value) *Func { return a.methods[familyOf(owner)] }

// Get looks for an attribute of owner, and then for an item.
func (a *Attribute) Get(s *State, owner value.Value) (value.Value, error) {
	var found value.Value
	if method := a.Method(owner); method != nil {
		return method.Bind(owner), nil
	}
	switch owner := owner.(type) {
	case *value.Dict:
		found = owner.Get(a.name)
	case *Namespace:
		found = owner.Attributes.Get(a.name)
	case *Undefined:
		return nil, owner.Err()
	case HasAttrs:
		found = owner.Attr(a.name)
	case value.Wrapper:
		return a.Get(s, owner.Unwrap())
	default:
		found = numberAttr(owner, a.name)
	}
	if found == nil {
		return s.Missing(owner, value.Str(a.name)), nil
	}
	return found, nil
}

// Attr is Python's getattr: it never looks at items. It returns nil if there is no such attribute.
func Attr(owner value.Value, name string) value.Value {
	if method := methodsOf(familyOf(owner))[name]; method != nil {
		return method.Bind(owner)
	}
	if owner, ok := owner.(HasAttrs); ok {
		return owner.Attr(name)
	}
	return numberAttr(owner, name)
}

// Item is "owner[key]": it looks for an item, and then for an attribute.
func Item(s *State, owner, key value.Value) (value.Value, error) {
	if err := defined(owner); err != nil {
		return nil, err
	}
	if dict, ok := value.Unwrap(owner).(*value.Dict); ok {
		if err := Usable(key); err != nil {
			return nil, err
		}
		if hashable := value.CheckHashable(key) == nil; hashable {
			if found, ok := dict.Lookup(key); ok {
				return found, nil
			}
		}
	} else if index, ok := value.AsInt(key); ok {
		if found := itemAt(owner, index); found != nil {
			return found, nil
		}
	}
	if name, ok := AsText(key); ok {
		if found := Attr(owner, name); found != nil {
			return found, nil
		}
	}
	if undefined, ok := key.(*Undefined); ok {
		return undefined, nil
	}
	return s.Missing(owner, key), nil
}

func itemAt(owner value.Value, index int) value.Value {
	length, _ := value.Len(owner)
	if index < 0 {
		index += length
	}
	if index < 0 || index >= length {
		return nil
	}
	switch sequence := value.Unwrap(owner).(type) {
	case *value.List:
		return sequence.Items[index]
	case value.Tuple:
		return sequence[index]
	case value.Str:
		rest := string(sequence[pytext.Offset(string(sequence), index):])
		return TextLike(owner, rest[:pytext.Offset(rest, 1)])
	case value.Bytes:
		return value.Int(sequence[index])
	case Range:
		return sequence.at(index)
	}
	return nil
}

// Slice is "owner[low:high:step]". A bound that is left out is nil or None.
func Slice(owner, low, high, step value.Value) (value.Value, error) {
	if err := defined(owner, low, high, step); err != nil {
		return nil, err
	}
	length, _ := value.Len(owner)
	picked, err := sliceIndexes(length, low, high, step)
	if err != nil {
		return nil, err
	}
	switch sequence := value.Unwrap(owner).(type) {
	case *value.List:
		return value.NewList(pick(sequence.Items, picked)...), nil
	case value.Tuple:
		return value.Tuple(pick(sequence, picked)), nil
	case value.Bytes:
		return value.Bytes(pick([]byte(sequence), picked)), nil
	case value.Str:
		return TextLike(owner, sliceText(string(sequence), picked)), nil
	case Range:
		start, stride := sequence.start, sequence.step
		return Range{start + picked.start*stride, start + picked.stop*stride, picked.step * stride, picked.count}, nil
	}
	return nil, fmt.Errorf("'%s' object cannot be sliced", value.TypeName(owner))
}

func sliceText(text string, picked Range) string {
	if picked.step != 1 {
		return string(pick([]rune(text), picked))
	}
	text = text[pytext.Offset(text, picked.start):]
	return text[:pytext.Offset(text, picked.count)]
}

func pick[T any](items []T, picked Range) []T {
	result := make([]T, picked.count)
	for i := range result {
		result[i] = items[picked.start+i*picked.step]
	}
	return result
}

// sliceIndexes returns the indexes that a slice picks from a sequence of the given length.
func sliceIndexes(length int, low, high, step value.Value) (Range, error) {
	var failure error
	read := func(bound value.Value, fallback int) int {
		const far = 1 << 40 // beyond any sequence, and safe to add to
		if n, ok := value.AsInt(bound); ok {
			return min(max(n, -far), far)
		}
		if huge, ok := bound.(*value.BigInt); ok {
			return huge.Big().Sign() * far
		}
		if !value.IsNone(bound) {
			failure = fmt.Errorf("slice indices must be integers or None, not %s", bound.TypeName())
		}
		return fallback
	}
	r := Range{step: read(step, 1)}
	least, most := 0, length
	r.start, r.stop = 0, length
	if r.step < 0 {
		least, most = -1, length-1
		r.start, r.stop = length, -length-1
	}
	clamp := func(index int) int {
		if index < 0 {
			index += length
		}
		return min(max(index, least), most)
	}
	r.start, r.stop = clamp(read(low, r.start)), clamp(read(high, r.stop))
	switch {
	case r.step == 0:
		return r, errors.New("slice step cannot be zero")
	case r.step > 0 && r.start < r.stop:
		r.count = (r.stop-r.start-1)/r.step + 1
	case r.step < 0 && r.start > r.stop:
		r.count = (r.start-r.stop-1)/-r.step + 1
	}
	return r, failure
}

// Contains is "item in container".
func Contains(container, item value.Value) (bool, error) {
	switch within := value.Unwrap(container).(type) {
	case value.Str:
		if text, ok := AsText(item); ok {
			return strings.Contains(string(within), text), nil
		}
	case value.Bytes:
		if data, ok := item.(value.Bytes); ok {
			return strings.Contains(string(within), string(data)), nil
		}
		if n, ok := value.AsInt(item); ok && n >= 0 && n <= 0xff {
			return strings.IndexByte(string(within), byte(n)) >= 0, nil
		}
	case *value.Dict:
		if err := CheckKey(item); err != nil {
			return false, err
		}
		_, found := within.Lookup(item)
		return found, nil
	case *value.Set:
		err := CheckKey(item)
		return err == nil && within.Has(item), err
	case Container:
		return within.Contains(item), Usable(item)
	default:
		return search(container, item)
	}
	if err := defined(item); err != nil {
		return false, err
	}
	return false, fmt.Errorf("'in <string>' requires string as left operand, not %s", value.TypeName(item))
}

func search(container, item value.Value) (bool, error) {
	it, err := Iterate(container)
	for err == nil {
		var next value.Value
		if next, err = it.Next(); next == nil {
			break
		}
		var equal bool
		if equal, err = Equal(item, next); equal {
			return true, err
		}
	}
	return false, err
}
