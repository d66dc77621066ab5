package object

import (
	"iter"

	"github.com/brine-cm/brine/internal/value"
)

func dictMethods() Library {
	methods := Library{}
	methods.Add("get(self, key, default?)", func(c *Call) value.Value {
		if found, ok := c.Dict(0).Lookup(c.Key(c.Raw(1))); ok {
			return found
		}
		return c.Raw(2)
	})
	for _, part := range []string{"keys", "values", "items"} {
		methods.Add(part+"(self)", func(c *Call) value.Value { return view{c.Dict(0), part} })
	}
	methods.Add("copy(self)", func(c *Call) value.Value { return c.Dict(0).Copy() })
	methods.Add("update(self, *, **)", func(c *Call) value.Value {
		c.Update(c.Dict(0), c.Rest())
		return value.None
	})
	methods.Add("clear(self)", func(c *Call) value.Value {
		c.Dict(0).Clear()
		return value.None
	})
	methods.Add("setdefault(self, key, default?)", dictSetDefault)
	methods.Add("pop(self, key, default?)", dictPop)
	methods.Add("popitem(self, last?)", dictPopItem)
	methods.Add("move_to_end(self, key, last?)", dictMoveToEnd)
	methods.Add("fromkeys(self, iterable, value?)", func(c *Call) value.Value {
		dict := value.NewDict()
		for _, key := range c.Items(1) {
			dict.Put(c.Key(key), c.Raw(2))
		}
		return dict
	})
	return methods
}

// Update is dict.update, and also reads the arguments of dict(): a dict or
// pairs, and then keywords.
func (c *Call) Update(dict *value.Dict, args Args) {
	if len(args.Positional) > 1 {
		c.Fail("expected at most 1 positional argument, got %d", len(args.Positional))
	}
	for _, source := range args.Positional {
		if other, ok := value.Unwrap(source).(*value.Dict); ok {
			dict.Update(other)
			continue
		}
		c.Check(defined(source))
		for _, item := range c.ItemsOf(source) {
			if pair, err := Unpack(c.State, item, 2); c.Check(err) {
				dict.Put(c.Key(pair[0]), pair[1])
			}
		}
	}
	for _, keyword := range args.Keywords {
		dict.Set(keyword.Name, keyword.Value)
	}
}

func dictSetDefault(c *Call) value.Value {
	dict, key := c.Dict(0), c.Key(c.Raw(1))
	if found, ok := dict.Lookup(key); ok {
		return found
	}
	dict.Put(key, c.Raw(2))
	return c.Raw(2)
}

func dictPop(c *Call) value.Value {
	if removed := c.Dict(0).Remove(c.Key(c.Raw(1))); removed != nil {
		return removed
	}
	if c.Raw(2) == nil {
		return c.Fail("the dict has no key %s", value.Repr(c.Raw(1)))
	}
	return c.Raw(2)
}

func dictPopItem(c *Call) value.Value {
	keys := c.Dict(0).Keys()
	if len(keys) == 0 {
		return c.Fail("popitem(): dictionary is empty")
	}
	key := keys[0]
	if c.BoolOr(1, true) {
		key = keys[len(keys)-1]
	}
	return value.Tuple{key, c.Dict(0).Remove(key)}
}

func dictMoveToEnd(c *Call) value.Value {
	dict := c.Dict(0)
	moved := dict.Remove(c.Raw(1))
	if moved == nil {
		return c.Fail("the dict has no key %s", value.Repr(c.Raw(1)))
	}
	var followers *value.Dict
	if !c.BoolOr(2, true) {
		followers = dict.Copy()
		dict.Clear()
	}
	dict.Put(c.Raw(1), moved)
	dict.Update(followers)
	return value.None
}

// Pairs returns the entries of dict as tuples.
func Pairs(dict *value.Dict) []value.Value {
	pairs := make([]value.Value, 0, dict.Len())
	flat := make(value.Tuple, 0, 2*dict.Len())
	for key, v := range dict.All() {
		flat = append(flat, key, v)
		pairs = append(pairs, flat[len(flat)-2:len(flat):len(flat)])
	}
	return pairs
}

// view is a live view of a dict's "keys", "values" or "items".
type view struct {
	dict *value.Dict
	part string
}

func (v view) TypeName() string { return "dict_" + v.part }
func (v view) Len() int         { return v.dict.Len() }
func (v view) Repr() string {
	return v.TypeName() + "(" + value.Repr(value.NewList(v.items()...)) + ")"
}

func (v view) items() []value.Value {
	switch v.part {
	case "keys":
		return v.dict.Keys()
	case "values":
		return v.dict.Values()
	}
	return Pairs(v.dict)
}

func (v view) All() iter.Seq[value.Value] {
	it := Iterator{items: v.items()}
	return sequenceOf(it.Next)
}

func (v view) Contains(item value.Value) bool {
	if v.part == "keys" {
		_, found := v.dict.Lookup(item)
		return found
	}
	return value.Contains(v.items(), item)
}

func (v view) Equal(other value.Value) bool {
	if o, ok := other.(view); ok && v.part == "items" && o.part == "items" {
		return value.Equal(v.dict, o.dict)
	}
	x, y, ok := bothSets(v, other)
	return ok && value.Equal(x, y)
}
