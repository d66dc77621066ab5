package value

import (
	"cmp"
	"fmt"
	"math"
	"math/big"
	"reflect"
	"slices"
)

// MaxDepth bounds every walk over nested values. A list can hold itself, and in
// Go a stack overflow ends the process.
const MaxDepth = 1000

// Equal is Python's a == b.
func Equal(a, b Value) bool { return equal(a, b, 0) }

func equal(a, b Value, depth int) bool {
	if x, ok := a.(Str); ok {
		if y, ok := b.(Str); ok {
			return x == y
		}
	}
	if x, ok := a.(Equaler); ok {
		return x.Equal(b)
	}
	if y, ok := b.(Equaler); ok {
		return y.Equal(a)
	}
	a, b = OrNone(Unwrap(a)), OrNone(Unwrap(b))
	if IsNumber(a) {
		order, ordered := compareNumbers(a, b)
		return ordered && order == 0
	}
	if depth > MaxDepth {
		return false
	}
	equalItems := func(x, y Value) bool { return equal(x, y, depth+1) }
	switch x := a.(type) {
	case *List:
		y, ok := b.(*List)
		return ok && (x == y || slices.EqualFunc(x.Items, y.Items, equalItems))
	case Tuple:
		y, ok := b.(Tuple)
		return ok && slices.EqualFunc(x, y, equalItems)
	case *Dict:
		y, ok := b.(*Dict)
		return ok && (x == y || equalDicts(x, y, depth))
	case *Set:
		y, ok := b.(*Set)
		return ok && x.Len() == y.Len() && x.SubsetOf(y)
	}
	return reflect.TypeOf(a).Comparable() && a == b
}

func equalDicts(a, b *Dict, depth int) bool {
	if a.Len() != b.Len() {
		return false
	}
	for key, x := range a.All() {
		if y, ok := b.Lookup(key); !ok || !equal(x, y, depth+1) {
			return false
		}
	}
	return true
}

// Contains reports whether one of items is [Equal] to v.
func Contains(items []Value, v Value) bool {
	return slices.ContainsFunc(items, func(item Value) bool { return Equal(item, v) })
}

// Compare orders two values as Python's < does, and fails where Python fails.
// NaN sorts before every number.
func Compare(a, b Value) (int, error) { return compare(a, b, 0) }

func compare(a, b Value, depth int) (int, error) {
	a, b = Unwrap(a), Unwrap(b)
	switch x := a.(type) {
	case Str:
		if y, ok := b.(Str); ok {
			return cmp.Compare(x, y), nil
		}
	case Bytes:
		if y, ok := b.(Bytes); ok {
			return cmp.Compare(x, y), nil
		}
	case *List:
		if y, ok := b.(*List); ok {
			return compareItems(x.Items, y.Items, depth)
		}
	case Tuple:
		if y, ok := b.(Tuple); ok {
			return compareItems(x, y, depth)
		}
	}
	if IsNumber(a) && IsNumber(b) {
		order, _ := compareNumbers(a, b)
		return order, nil
	}
	return 0, fmt.Errorf("'<' not supported between instances of '%s' and '%s'", TypeName(a), TypeName(b))
}

func compareItems(a, b []Value, depth int) (int, error) {
	if depth > MaxDepth {
		return 0, fmt.Errorf("cannot compare values nested more than %d levels deep", MaxDepth)
	}
	for i := range min(len(a), len(b)) {
		if !equal(a[i], b[i], depth+1) {
			return compare(a[i], b[i], depth+1)
		}
	}
	return cmp.Compare(len(a), len(b)), nil
}

// Sort is Python's stable items.sort(). On an error the order is unspecified.
func Sort(items []Value) error {
	var failure error
	slices.SortStableFunc(items, func(a, b Value) int {
		order, err := Compare(a, b)
		failure = cmp.Or(failure, err)
		return order
	})
	return failure
}

// compareNumbers also reports whether the two have an order: NaN has none.
func compareNumbers(a, b Value) (order int, ordered bool) {
	if x, ok := smallInt(a); ok {
		if y, ok := smallInt(b); ok {
			return cmp.Compare(x, y), true
		}
	}
	x, _ := AsFloat(a)
	y, isNumber := AsFloat(b)
	if !isNumber || math.IsNaN(x) || math.IsNaN(y) {
		return cmp.Compare(x, y), false
	}
	if x != y {
		return cmp.Compare(x, y), true
	}
	return exact(a).Cmp(exact(b)), true
}

func exact(number Value) *big.Float {
	if n, ok := AsBig(number); ok {
		return new(big.Float).SetInt(n)
	}
	f, _ := AsFloat(number)
	return big.NewFloat(f)
}
