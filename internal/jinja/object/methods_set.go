package object

import "github.com/brine-cm/brine/internal/value"

// asSet returns a set, or what a view of a dict's keys or items holds.
func asSet(v value.Value) (*value.Set, bool) {
	if v, ok := v.(view); ok && v.part != "values" {
		return value.NewSet(v.items()...), true
	}
	set, ok := v.(*value.Set)
	return set, ok
}

func bothSets(a, b value.Value) (x, y *value.Set, ok bool) {
	if x, ok = asSet(a); ok {
		y, ok = asSet(b)
	}
	return x, y, ok
}

// Union is a | b.
func Union(a, b *value.Set) *value.Set { return value.NewSet(append(a.Items(), b.Items()...)...) }

// Intersection is a & b.
func Intersection(a, b *value.Set) *value.Set { return Difference(a, Difference(a, b)) }

// Difference is a - b.
func Difference(a, b *value.Set) *value.Set {
	result := value.NewSet()
	for item := range a.All() {
		if !b.Has(item) {
			result.Add(item)
		}
	}
	return result
}

// SymmetricDifference is a ^ b.
func SymmetricDifference(a, b *value.Set) *value.Set {
	return Union(Difference(a, b), Difference(b, a))
}

// SetOf is Python's set(v).
func (c *Call) SetOf(v value.Value) *value.Set {
	set := value.NewSet()
	for _, item := range c.ItemsOf(v) {
		set.Add(c.Key(item))
	}
	return set
}

func receiverSet(c *Call) *value.Set {
	set, _ := c.Raw(0).(*value.Set)
	return set
}

func setMethods() Library {
	methods := Library{}
	addSetOperation(methods, "union", "update", Union)
	addSetOperation(methods, "intersection", "intersection_update", Intersection)
	addSetOperation(methods, "difference", "difference_update", Difference)
	addSetOperation(methods, "symmetric_difference", "symmetric_difference_update", SymmetricDifference)
	methods.Add("copy(self)", func(c *Call) value.Value { return c.SetOf(c.Raw(0)) })
	methods.Add("issubset(self, other)", func(c *Call) value.Value { return value.Bool(receiverSet(c).SubsetOf(c.SetOf(c.Raw(1)))) })
	methods.Add("issuperset(self, other)", func(c *Call) value.Value { return value.Bool(c.SetOf(c.Raw(1)).SubsetOf(receiverSet(c))) })
	methods.Add("isdisjoint(self, other)", func(c *Call) value.Value {
		return value.Bool(Intersection(receiverSet(c), c.SetOf(c.Raw(1))).Len() == 0)
	})
	methods.Add("add(self, item)", func(c *Call) value.Value {
		receiverSet(c).Add(c.Key(c.Raw(1)))
		return value.None
	})
	methods.Add("discard(self, item)", func(c *Call) value.Value {
		receiverSet(c).Remove(c.Key(c.Raw(1)))
		return value.None
	})
	methods.Add("remove(self, item)", func(c *Call) value.Value {
		if !receiverSet(c).Remove(c.Key(c.Raw(1))) {
			return c.Fail("the value is not in the set")
		}
		return value.None
	})
	methods.Add("pop(self)", func(c *Call) value.Value {
		for first := range receiverSet(c).All() {
			receiverSet(c).Remove(first)
			return first
		}
		return c.Fail("pop from an empty set")
	})
	methods.Add("clear(self)", func(c *Call) value.Value {
		receiverSet(c).Clear()
		return value.None
	})
	return methods
}

// addSetOperation declares an operation twice: to return a new set, and to work in place.
func addSetOperation(methods Library, name, inPlace string, combine func(a, b *value.Set) *value.Set) {
	apply := func(c *Call) *value.Set {
		result := c.SetOf(c.Raw(0))
		for _, other := range c.Rest().Positional {
			result = combine(result, c.SetOf(other))
		}
		return result
	}
	methods.Add(name+"(self, *)", func(c *Call) value.Value { return apply(c) })
	methods.Add(inPlace+"(self, *)", func(c *Call) value.Value {
		result, set := apply(c), receiverSet(c)
		set.Clear()
		for item := range result.All() {
			set.Add(item)
		}
		return value.None
	})
}
