package filters

import (
	"strings"

	"github.com/brine-cm/brine/internal/jinja/object"
	"github.com/brine-cm/brine/internal/render/jmespath"
	"github.com/brine-cm/brine/internal/value"
)

func addDictFilters(filters object.Library) {
	filters.Add("traverse(data, key, default?, delimiter?)", traverse)
	filters.Add("json_query(data, expr)", func(c *object.Call) value.Value { return c.Result(jmespath.Search(c.Str(1), c.Value(0))) })
	filters.Add("compare_dicts(old, new)", compareDicts)
	filters.Add("to_entries(data)", toEntries)
	filters.Add("from_entries(entries)", fromEntries)
	filters.Add("mysql_to_dict(data, key)", tableToDict)
	filters.Add("json_encode_dict(data, *, **)", func(c *object.Call) value.Value { return encodeStrings(c, c.Dict(0), 0) }, "json_decode_dict")
	filters.Add("json_encode_list(data, *, **)", func(c *object.Call) value.Value {
		return encodeStrings(c, value.NewList(c.Items(0)...), 0)
	}, "json_decode_list")
	addNestedEdit(filters, "set", func(c *object.Call, _ value.Value) value.Value { return c.Raw(2) })
	addNestedEdit(filters, "update", func(c *object.Call, old value.Value) value.Value {
		dict := editable(c, old, value.NewDict())
		c.Update(dict, object.Args{Positional: []value.Value{c.Raw(2)}})
		return dict
	})
	addNestedEdit(filters, "append", func(c *object.Call, old value.Value) value.Value {
		list := editable(c, old, value.NewList())
		c.Extend(list, c.Raw(2))
		return list
	})
	addNestedEdit(filters, "extend", func(c *object.Call, old value.Value) value.Value {
		list := editable(c, old, value.NewList())
		c.Extend(list, c.Items(2)...)
		return list
	})
}

func traverse(c *object.Call) value.Value {
	found := c.Value(0)
	if path, isText := object.AsText(c.Value(1)); isText {
		found = value.Traverse(found, path, c.StrOr(3, ":"))
	} else {
		for _, step := range value.Listify(c.Raw(1)) {
			found = value.Traverse(found, value.String(step), "\x00")
		}
	}
	if found == nil {
		return c.Raw(2)
	}
	return found
}

// addNestedEdit declares a filter that replaces the value at a path such as "a:b:c", and makes the dicts on the way.
func addNestedEdit(filters object.Library, verb string, edit func(c *object.Call, old value.Value) value.Value) {
	filters.Add(verb+"_dict_key_value(in_dict, keys, value, delimiter?, ordered_dict?)", func(c *object.Call) value.Value {
		parent := c.Dict(0)
		keys := strings.Split(c.Str(1), c.StrOr(3, ":"))
		for i, key := range keys {
			if i < len(keys)-1 {
				parent = parent.Child(key)
			} else {
				parent.Set(key, edit(c, parent.Get(key)))
			}
		}
		return c.Raw(0)
	})
}

// editable returns old, which must be of fresh's type, or fresh if old is None.
func editable[T value.Value](c *object.Call, old value.Value, fresh T) T {
	if existing, ok := old.(T); ok {
		return existing
	}
	if !value.IsNone(old) {
		c.Fail("the key %s holds a %s, not a %s", value.Repr(c.Raw(1)), old.TypeName(), fresh.TypeName())
	}
	return fresh
}

func compareDicts(c *object.Call) value.Value {
	before := c.Dict(0)
	after := c.Dict(1)
	changes := value.NewDict()
	for key, now := range after.All() {
		if was, existed := before.Lookup(key); !existed {
			changes.Put(key, value.DictOf("old", "", "new", now))
		} else if !value.Equal(was, now) {
			changes.Put(key, value.DictOf("old", was, "new", now))
		}
	}
	for key, was := range before.All() {
		if _, remains := after.Lookup(key); !remains {
			changes.Put(key, value.DictOf("new", "", "old", was))
		}
	}
	return changes
}

func toEntries(c *object.Call) value.Value {
	entries := value.NewList()
	if list, ok := c.Raw(0).(*value.List); ok {
		for i, item := range list.Items {
			entries.Append(value.DictOf("key", i, "value", item))
		}
		return entries
	}
	for key, item := range c.Dict(0).All() {
		entries.Append(value.DictOf("key", key, "value", item))
	}
	return entries
}

func fromEntries(c *object.Call) value.Value {
	dict := value.NewDict()
	for _, item := range c.Items(0) {
		entry, isDict := item.(*value.Dict)
		if !isDict {
			return c.WrongType(0, "a list of dicts")
		}
		fields := value.NewDict()
		for name, field := range entry.Named() {
			fields.Set(strings.ToLower(name), field)
		}
		for _, name := range []string{"key", "name"} {
			if key := fields.Get(name); value.Truth(key) {
				dict.Put(c.Key(key), fields.Get("value"))
				break
			}
		}
	}
	return dict
}

// tableToDict reads the lines of a table that the mysql client drew, and files each row under one of its columns.
func tableToDict(c *object.Call) value.Value {
	var headers []string
	rows := value.NewDict()
	for _, item := range c.Items(0) {
		line := value.Text(item)
		cells := strings.Split(line, "|")
		if len(cells) < 3 || strings.HasPrefix(line, "+") {
			continue
		}
		cells = cells[1 : len(cells)-1]
		if headers == nil {
			headers = cells
			continue
		}
		row := value.NewDict()
		for i, cell := range cells[:min(len(cells), len(headers))] {
			row.Set(strings.TrimSpace(headers[i]), toNumber(c, value.Str(strings.TrimSpace(cell))))
		}
		if !row.Has(c.Text(1)) {
			return c.Fail("mysql_to_dict(): the table has no column '%s'", c.Text(1))
		}
		rows.Put(row.Get(c.Text(1)), row)
	}
	return rows
}

// encodeStrings copies v with each string as bytes.
func encodeStrings(c *object.Call, v value.Value, depth int) value.Value {
	if depth > value.MaxDepth || c.Failed() {
		return c.Fail("the value nests deeper than the limit of %d levels", value.MaxDepth)
	}
	if text, isText := object.AsText(v); isText {
		return value.Bytes(text)
	}
	if items, ok := value.Sequence(v); ok {
		encoded := value.NewList()
		for _, item := range items {
			encoded.Append(encodeStrings(c, item, depth+1))
		}
		return encoded
	}
	dict, isDict := v.(*value.Dict)
	if !isDict {
		return v
	}
	encoded := value.NewDictSize(dict.Len())
	for key, item := range dict.All() {
		encoded.Put(c.Key(encodeStrings(c, key, depth+1)), encodeStrings(c, item, depth+1))
	}
	return encoded
}
