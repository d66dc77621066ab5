package builtin

import (
	"strings"

	"github.com/brine-cm/brine/internal/jinja/object"
	"github.com/brine-cm/brine/internal/jinja/pytext"
	"github.com/brine-cm/brine/internal/value"
)

func addOrderFilters(filters object.Library) {
	filters.Add("sort(value, reverse?, case_sensitive?, attribute?)", sortFilter)
	filters.Add("dictsort(value, case_sensitive?, by?, reverse?)", dictsort)
	filters.Add("groupby(value, attribute, default?, case_sensitive?)", groupby)
	filters.Add("unique(value, case_sensitive?, attribute?)", unique)
	filters.Add("min(value, case_sensitive?, attribute?)", func(c *object.Call) value.Value { return extreme(c, -1) })
	filters.Add("max(value, case_sensitive?, attribute?)", func(c *object.Call) value.Value { return extreme(c, +1) })
}

func foldCase(key value.Value, caseSensitive bool) value.Value {
	if text, isText := object.AsText(key); isText && !caseSensitive {
		if lowered := pytext.Lower(text); lowered != text {
			return value.Str(lowered)
		}
	}
	return key
}

// sortKey returns the function that gives what an item is compared by.
func sortKey(c *object.Call, get getter, caseSensitive bool) func(value.Value) value.Value {
	return func(item value.Value) value.Value { return foldCase(c.Result(get(item)), caseSensitive) }
}

func sortFilter(c *object.Call) value.Value {
	var keys []func(value.Value) value.Value
	if paths, isText := object.AsText(c.Raw(3)); isText {
		for path := range strings.SplitSeq(paths, ",") {
			keys = append(keys, sortKey(c, attributeGetter(c, value.Str(path), nil), c.Bool(2)))
		}
	} else {
		keys = append(keys, sortKey(c, attributeGetter(c, c.Raw(3), nil), c.Bool(2)))
	}
	items := c.Items(0)
	// The key is a list even for one attribute, so equal items need no order of their own.
	return value.NewList(c.Sorted(items, func(item value.Value) value.Value {
		key := make(value.Tuple, len(keys))
		for i, part := range keys {
			key[i] = part(item)
			if len(items) > 1 {
				c.Check(object.Usable(key[i]))
			}
		}
		return key
	}, c.Bool(1))...)
}

func dictsort(c *object.Call) value.Value {
	by, caseSensitive := c.StrOr(2, "key"), c.Bool(1)
	if by != "key" && by != "value" {
		return c.Fail(`dictsort(): by must be "key" or "value", not %q`, by)
	}
	dict, column := c.Dict(0), 0
	if by == "value" {
		column = 1
	}
	pairs := object.Pairs(dict)
	c.Sort(pairs, func(item value.Value) value.Value {
		pair, _ := item.(value.Tuple)
		return foldCase(pair[column], caseSensitive)
	}, c.Bool(3))
	return value.NewList(pairs...)
}

// group is a tuple of the value that some items share, and those items.
type group struct {
	grouper value.Value
	list    *value.List
}

func (*group) TypeName() string      { return "tuple" }
func (g *group) Unwrap() value.Value { return value.Tuple{g.grouper, g.list} }

func (g *group) Attr(name string) value.Value {
	return value.DictOf("grouper", g.grouper, "list", g.list).Get(name)
}

func groupby(c *object.Call) value.Value {
	get := attributeGetter(c, c.Raw(1), c.Raw(2))
	key, groups := sortKey(c, get, c.Bool(3)), value.NewList()
	var current *group
	for _, item := range c.Sorted(c.Items(0), key, false) {
		if current == nil || !value.Equal(key(item), key(current.list.Items[0])) {
			current = &group{c.Result(get(item)), value.NewList()}
			groups.Append(current)
		}
		current.list.Append(item)
	}
	return groups
}

func unique(c *object.Call) value.Value {
	key := sortKey(c, attributeGetter(c, c.Raw(2), nil), c.Bool(1))
	seen := value.NewSet()
	var kept []value.Value
	for _, item := range c.Items(0) {
		if identity := c.Key(key(item)); !seen.Has(identity) {
			seen.Add(identity)
			kept = append(kept, item)
		}
	}
	return c.GenerateItems(kept)
}

// extreme returns the first of the smallest items for direction -1, and of the largest for +1.
func extreme(c *object.Call, direction int) value.Value {
	items := c.Items(0)
	key := sortKey(c, attributeGetter(c, c.Raw(2), nil), c.Bool(1))
	if len(items) == 0 {
		return c.Undefined("there is no smallest or largest item: the sequence is empty")
	}
	return Extreme(c, items, key, direction)
}

// Extreme is Python's min, for direction -1, or max, for +1. There must be an item.
func Extreme(c *object.Call, items []value.Value, key func(value.Value) value.Value, direction int) value.Value {
	best := object.Keyed{Key: key(items[0]), Item: items[0]}
	for _, item := range items[1:] {
		candidate := object.Keyed{Key: key(item), Item: item}
		if order, err := object.Order(candidate.Key, best.Key); c.Check(err) && order*direction > 0 {
			best = candidate
		}
	}
	return best.Item
}
