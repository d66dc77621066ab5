// Package value is Brine's one data model. Templates, YAML, arguments and
// return data all use it, and it behaves as Python's built-in types do, because
// Salt trees depend on that.
//
// Traps for a Go reader:
//   - A nil Value means "not given". [None] is Python's None. [IsNone] accepts
//     both, and every function here treats nil as None.
//   - [*List], [*Dict] and [*Set] are shared and mutable, and not safe for
//     concurrent writes. [DeepCopy] gives a private copy.
//   - Use [Equal], not ==: 1, 1.0 and True are equal, and a [Tuple] is a slice.
//   - A [Str] holds UTF-8, and lengths count code points.
package value

import (
	"iter"
	"math/big"
	"slices"
	"unicode/utf8"
)

// Value is any datum. Other packages add types of their own, such as Jinja's
// macros, and give them behaviour through the optional interfaces below.
type Value interface {
	// TypeName is the name of the Python type, for error messages.
	TypeName() string
}

// Optional abilities of a Value that is defined outside this package.
type (
	// Reprer gives its own repr().
	Reprer interface{ Repr() string }
	// Stringer gives its own str().
	Stringer interface{ String() string }
	// Truther gives its own bool().
	Truther interface{ Truth() bool }
	// Equaler gives its own ==.
	Equaler interface{ Equal(other Value) bool }
	// Iterable can be looped over.
	Iterable interface{ All() iter.Seq[Value] }
	// Sized gives its own len().
	Sized interface{ Len() int }
	// Wrapper stands for a plainer value, as a subclass of str stands for a str.
	Wrapper interface{ Unwrap() Value }
)

// The immutable types.
type (
	// NoneType is the type of [None].
	NoneType struct{}
	// Bool is Python's bool.
	Bool bool
	// Int is a Python int that fits 64 bits. Larger ones are [*BigInt].
	Int int64
	// Float is Python's float.
	Float float64
	// Str is Python's str.
	Str string
	// Bytes is Python's bytes.
	Bytes string
	// Tuple is Python's tuple. Do not change its items.
	Tuple []Value
)

// Python's constants.
var (
	None  Value = NoneType{}
	True  Value = Bool(true)
	False Value = Bool(false)
)

// BigInt is a Python int that does not fit an [Int]. Make one with [FromBig].
type BigInt struct{ n *big.Int }

// FromBig returns n as an [Int] where it fits. It keeps n.
func FromBig(n *big.Int) Value {
	if n.IsInt64() {
		return Int(n.Int64())
	}
	return &BigInt{n}
}

// Big returns the number, which the caller must not change.
func (b *BigInt) Big() *big.Int { return b.n }

// List is Python's list.
type List struct {
	Items     []Value
	Aggregate bool // see [Dict.Aggregate]
}

// NewList returns a list that keeps items.
func NewList(items ...Value) *List { return &List{Items: items} }

// Append adds items at the end.
func (l *List) Append(items ...Value) { l.Items = append(l.Items, items...) }

// Len returns the number of items; a nil list has none.
func (l *List) Len() int {
	if l == nil {
		return 0
	}
	return len(l.Items)
}

// TypeName implements [Value].
func (NoneType) TypeName() string { return "NoneType" }

// TypeName implements [Value].
func (Bool) TypeName() string { return "bool" }

// TypeName implements [Value].
func (Int) TypeName() string { return "int" }

// TypeName implements [Value].
func (*BigInt) TypeName() string { return "int" }

// TypeName implements [Value].
func (Float) TypeName() string { return "float" }

// TypeName implements [Value].
func (Str) TypeName() string { return "str" }

// TypeName implements [Value].
func (Bytes) TypeName() string { return "bytes" }

// TypeName implements [Value].
func (Tuple) TypeName() string { return "tuple" }

// TypeName implements [Value].
func (*List) TypeName() string { return "list" }

// TypeName is v.TypeName for a v that may be nil.
func TypeName(v Value) string { return OrNone(v).TypeName() }

// IsNone reports whether v is None or was not given.
func IsNone(v Value) bool {
	_, none := v.(NoneType)
	return none || v == nil
}

// OrNone turns nil into None.
func OrNone(v Value) Value {
	if v == nil {
		return None
	}
	return v
}

// Unwrap returns the plain value that a [Wrapper] stands for, or else v.
func Unwrap(v Value) Value {
	if w, ok := v.(Wrapper); ok {
		return w.Unwrap()
	}
	return v
}

// Truth is Python's bool(v).
func Truth(v Value) bool {
	switch v := v.(type) {
	case nil, NoneType:
		return false
	case Bool:
		return bool(v)
	case Str:
		return v != ""
	case Int:
		return v != 0
	case Float:
		return v != 0
	case Truther:
		return v.Truth()
	}
	n, sized := Len(v)
	return !sized || n > 0
}

// Len is Python's len(v). It reports false for a value without a length.
func Len(v Value) (int, bool) {
	switch v := v.(type) {
	case Str:
		return utf8.RuneCountInString(string(v)), true
	case Bytes:
		return len(v), true
	case Tuple:
		return len(v), true
	case Sized:
		return v.Len(), true
	case Wrapper:
		return Len(v.Unwrap())
	}
	return 0, false
}

// Sequence returns the items of a list or tuple, without copying them.
func Sequence(v Value) ([]Value, bool) {
	switch v := v.(type) {
	case *List:
		if v == nil {
			return nil, true
		}
		return v.Items, true
	case Tuple:
		return v, true
	}
	return nil, false
}

// Items is Python's list(v): a string gives its characters and a dict its keys.
// The result may share memory with v. It reports false if v is not iterable.
func Items(v Value) ([]Value, bool) {
	if items, ok := Sequence(v); ok {
		return items, true
	}
	switch v := v.(type) {
	case *Dict:
		return v.Keys(), true
	case Str:
		items := make([]Value, 0, len(v))
		for len(v) > 0 {
			_, size := utf8.DecodeRuneInString(string(v))
			items, v = append(items, v[:size]), v[size:]
		}
		return items, true
	case Bytes:
		items := make([]Value, len(v))
		for i := range items {
			items[i] = Int(v[i])
		}
		return items, true
	case Iterable:
		return slices.Collect(v.All()), true
	case Wrapper:
		return Items(v.Unwrap())
	}
	return nil, false
}
