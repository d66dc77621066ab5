package object

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/brine-cm/brine/internal/value"
)

// Truth is bool(v).
func Truth(v value.Value) (bool, error) {
	if b, ok := v.(value.Bool); ok {
		return bool(b), nil
	}
	return value.Truth(v), Usable(v)
}

// Equal is a == b.
func Equal(a, b value.Value) (bool, error) {
	if err := cmp.Or(Usable(a), Usable(b)); err != nil {
		return false, err
	}
	return value.Equal(a, b), nil
}

// Comparison returns the function of an operator such as "<" or "not in".
func Comparison(op string) func(a, b value.Value) (bool, error) {
	switch op {
	case "==":
		return Equal
	case "!=":
		return negate(Equal)
	case "in":
		return isIn
	case "not in":
		return negate(isIn)
	}
	wantsLess, wantsEqual := op[0] == '<', len(op) == 2
	return func(a, b value.Value) (bool, error) {
		order, ordered, err := partialOrder(op, a, b)
		return ordered && (order == 0 && wantsEqual || order != 0 && order < 0 == wantsLess), err
	}
}

func isIn(item, container value.Value) (bool, error) { return Contains(container, item) }

func negate(holds func(a, b value.Value) (bool, error)) func(a, b value.Value) (bool, error) {
	return func(a, b value.Value) (bool, error) {
		result, err := holds(a, b)
		return !result, err
	}
}

// partialOrder compares a with b. NaN, and sets of which neither holds the other, have no order.
func partialOrder(op string, a, b value.Value) (order int, ordered bool, err error) {
	if x, y, ok := bothSets(a, b); ok {
		return cmp.Compare(x.Len(), y.Len()), x.SubsetOf(y) || y.SubsetOf(x), nil
	}
	if order, err = value.Compare(a, b); err == nil {
		return order, !isNaN(a) && !isNaN(b), nil
	}
	if value.TypeName(a) != value.TypeName(b) {
		err = fmt.Errorf("'%s' not supported between instances of '%s' and '%s'", op, value.TypeName(a), value.TypeName(b))
	}
	return 0, false, cmp.Or(defined(a, b), err)
}

func isNaN(v value.Value) bool {
	f, ok := v.(value.Float)
	return ok && math.IsNaN(float64(f))
}

// Order compares a with b for sorting.
func Order(a, b value.Value) (int, error) {
	if x, ok := a.(value.Str); ok {
		if y, ok := b.(value.Str); ok {
			return cmp.Compare(x, y), nil
		}
	}
	order, err := value.Compare(a, b)
	if err != nil {
		return 0, cmp.Or(defined(a, b), err)
	}
	return order, nil
}

// Keyed is an item with the key that it sorts by.
type Keyed struct{ Key, Item value.Value }

// SortKeyed sorts by key. Equal items keep their order, also in reverse.
func SortKeyed(items []Keyed, reverse bool) (failure error) {
	slices.SortStableFunc(items, func(a, b Keyed) int {
		order, err := Order(a.Key, b.Key)
		if err != nil && failure == nil {
			failure = err
		}
		if reverse {
			return -order
		}
		return order
	})
	return failure
}

// Sort is Python's list.sort, with the error recorded in the call.
func (c *Call) Sort(items []value.Value, key func(value.Value) value.Value, reverse bool) {
	var room [32]Keyed // enough for most, and needs no allocation
	keyed := slices.Grow(room[:0], len(items))
	for _, item := range items {
		keyed = append(keyed, Keyed{key(item), item})
	}
	c.Check(SortKeyed(keyed, reverse))
	for i := range keyed {
		items[i] = keyed[i].Item
	}
}

// Sorted is [Call.Sort] on a copy.
func (c *Call) Sorted(items []value.Value, key func(value.Value) value.Value, reverse bool) []value.Value {
	sorted := slices.Clone(items)
	c.Sort(sorted, key, reverse)
	return sorted
}

// Same is Python's "is". Equal numbers and strings count as the same object.
func Same(a, b value.Value) bool {
	if x, ok := a.(value.Tuple); ok {
		y, ok := b.(value.Tuple)
		return ok && len(x) == len(y) && (len(x) == 0 || &x[0] == &y[0])
	}
	return a == b
}
