package builtin

import (
	"slices"

	"github.com/brine-cm/brine/internal/jinja/object"
	"github.com/brine-cm/brine/internal/jinja/pytext"
	"github.com/brine-cm/brine/internal/value"
)

func addSequenceFilters(filters object.Library) {
	filters.Add("length(obj)", func(c *object.Call) value.Value {
		if length, ok := value.Len(c.Value(0)); ok {
			return value.Int(length)
		}
		return c.Fail("object of type '%s' has no length", c.Raw(0).TypeName())
	}, "count")
	filters.Add("list(value)", func(c *object.Call) value.Value { return value.NewList(slices.Clone(c.Items(0))...) })
	filters.Add("items(value)", func(c *object.Call) value.Value {
		if object.IsUndefined(c.Raw(0)) {
			return c.GenerateItems(nil)
		}
		return c.GenerateItems(object.Pairs(c.Dict(0)))
	})
	filters.Add("first(seq)", first)
	filters.Add("last(seq)", func(c *object.Call) value.Value { return pickOne(c, "last", func(count int) int { return count - 1 }) })
	filters.Add("reverse(value)", reverse)
	filters.Add("join(value, d?, attribute?)", join)
	filters.Add("batch(value, linecount, fill_with?)", batch)
	filters.Add("slice(value, slices, fill_with?)", columns)
}

func first(c *object.Call) value.Value {
	items := c.Iterate(0)
	if item, err := items.Next(); item != nil || err != nil {
		return c.Result(item, err)
	}
	return c.Undefined("there is no first item: the sequence is empty")
}

func pickOne(c *object.Call, which string, index func(count int) int) value.Value {
	items := c.Items(0)
	if len(items) == 0 {
		return c.Undefined("there is no " + which + " item: the sequence is empty")
	}
	return items[index(len(items))]
}

func reverse(c *object.Call) value.Value {
	if text, ok := object.AsText(c.Raw(0)); ok {
		return object.TextLike(c.Raw(0), pytext.Reverse(text))
	}
	items := slices.Clone(c.Items(0))
	slices.Reverse(items)
	// Python has to make a list of what it cannot walk backwards.
	if is[*object.Generator](c.Raw(0)) || is[*value.Set](c.Raw(0)) {
		return value.NewList(items...)
	}
	return c.GenerateItems(items)
}

func join(c *object.Call) value.Value {
	items, separator := c.Items(0), value.Value(value.Str(""))
	if c.Raw(1) != nil {
		separator = c.Value(1)
	}
	if c.Given(2) {
		get := attributeGetter(c, c.Raw(2), nil)
		items = slices.Clone(items)
		for i, item := range items {
			items[i] = c.Result(get(item))
		}
	}
	escaping := c.Autoescape && (object.IsMarkup(separator) || slices.ContainsFunc(items, object.IsMarkup))
	parts := make([]string, len(items))
	for i, item := range items {
		if !c.Check(c.CheckPrintable(item)) {
			return nil
		}
		if escaping {
			item = object.Escape(item)
		}
		parts[i] = value.String(item)
	}
	if escaping {
		return object.Markup(c.Join(parts, string(object.Escape(separator))))
	}
	return value.Str(c.Join(parts, value.String(separator)))
}

func batch(c *object.Call) value.Value {
	items, size := c.Items(0), c.Size(1, 0)
	if size < 1 {
		return c.Fail("batch(): linecount must be at least 1")
	}
	var rows []value.Value
	for chunk := range slices.Chunk(items, size) {
		row := value.NewList(slices.Clone(chunk)...)
		for c.Given(2) && row.Len() < size {
			row.Append(c.Raw(2))
		}
		rows = append(rows, row)
	}
	return c.GenerateItems(rows)
}

// columns is the filter "slice". The first columns take what does not divide evenly.
func columns(c *object.Call) value.Value {
	items, count := c.Items(0), c.Size(1, 0)
	if count < 1 {
		return c.Fail("slice(): slices must be at least 1")
	}
	short, longer := len(items)/count, len(items)%count
	result := make([]value.Value, count)
	for i := range result {
		column := value.NewList(slices.Clone(items[:short])...)
		items = items[short:]
		if i < longer {
			column.Append(items[0])
			items = items[1:]
		} else if c.Given(2) {
			column.Append(c.Raw(2))
		}
		result[i] = column
	}
	return c.GenerateItems(result)
}
