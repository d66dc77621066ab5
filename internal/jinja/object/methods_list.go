package object

import (
	"slices"

	"github.com/brine-cm/brine/internal/value"
)

func tupleMethods() Library {
	methods := Library{}
	methods.Add("count(self, value)", func(c *Call) value.Value {
		count := 0
		for _, item := range c.Items(0) {
			if value.Equal(item, c.Value(1)) {
				count++
			}
		}
		return value.Int(count)
	})
	methods.Add("index(self, value, start?, stop?)", func(c *Call) value.Value { return value.Int(indexOf(c)) })
	return methods
}

// indexOf finds argument 1 in the receiver, between the optional arguments 2 and 3.
func indexOf(c *Call) int {
	items, wanted := c.Items(0), c.Value(1)
	within, err := sliceIndexes(len(items), c.Raw(2), c.Raw(3), nil)
	c.Check(err)
	for i := within.start; i < within.stop; i++ {
		if value.Equal(items[i], wanted) {
			return i
		}
	}
	c.Fail("the value is not in the %s", c.Raw(0).TypeName())
	return 0
}

func listMethods() Library {
	methods := tupleMethods()
	add := func(signature string, run func(c *Call, list *value.List) value.Value) {
		methods.Add(signature, func(c *Call) value.Value {
			list, _ := c.Raw(0).(*value.List)
			return run(c, list)
		})
	}
	add("append(self, item)", func(c *Call, list *value.List) value.Value { return c.Extend(list, c.Raw(1)) })
	add("extend(self, iterable)", func(c *Call, list *value.List) value.Value { return c.Extend(list, c.Items(1)...) })
	add("insert(self, index, item)", listInsert)
	add("pop(self, index?)", listPop)
	add("sort(self, key?, reverse?)", listSort)
	add("copy(self)", func(_ *Call, list *value.List) value.Value { return value.NewList(slices.Clone(list.Items)...) })
	add("remove(self, value)", func(c *Call, list *value.List) value.Value {
		if at := indexOf(c); !c.Failed() {
			list.Items = slices.Delete(list.Items, at, at+1)
		}
		return value.None
	})
	add("clear(self)", func(_ *Call, list *value.List) value.Value {
		list.Items = nil
		return value.None
	})
	add("reverse(self)", func(_ *Call, list *value.List) value.Value {
		slices.Reverse(list.Items)
		return value.None
	})
	return methods
}

// Extend appends items to list, within the limit on items, and returns None.
func (c *Call) Extend(list *value.List, items ...value.Value) value.Value {
	if c.Check(c.CheckItems(list.Len() + len(items))) {
		list.Append(items...)
	}
	return value.None
}

func listInsert(c *Call, list *value.List) value.Value {
	at := c.Int(1)
	if at < 0 {
		at += list.Len()
	}
	if c.Check(c.CheckItems(list.Len() + 1)) {
		list.Items = slices.Insert(list.Items, min(max(at, 0), list.Len()), c.Raw(2))
	}
	return value.None
}

func listPop(c *Call, list *value.List) value.Value {
	at := c.IntOr(1, -1)
	if at < 0 {
		at += list.Len()
	}
	if at < 0 || at >= list.Len() || c.Failed() {
		return c.Fail("pop index out of range: the list has %d items", list.Len())
	}
	item := list.Items[at]
	if at == 0 {
		list.Items = list.Items[1:] // so that emptying a queue takes linear time
	} else {
		list.Items = slices.Delete(list.Items, at, at+1)
	}
	return item
}

func listSort(c *Call, list *value.List) value.Value {
	key := func(item value.Value) value.Value {
		if !c.Given(1) {
			return item
		}
		return c.Result(Invoke(c.State, c.Raw(1), Args{Positional: []value.Value{item}}))
	}
	list.Items = c.Sorted(list.Items, key, c.Bool(2))
	return value.None
}
