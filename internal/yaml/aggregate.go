package yaml

import (
	"slices"

	"github.com/brine-cm/brine/internal/value"
)

// Aggregate lays over on under by the rules of the [Extended] dialect, and
// changes neither. Two dicts or two lists accumulate if both were tagged
// !aggregate; otherwise over wins. The first levels levels count as tagged.
func Aggregate(under, over value.Value, levels int) value.Value {
	if levels > 0 {
		under, over = markAggregate(under), markAggregate(over)
	}
	switch over := over.(type) {
	case *value.Dict:
		if under, ok := under.(*value.Dict); ok {
			return aggregateDicts(under, over, levels)
		}
	case *value.List:
		if under, ok := under.(*value.List); ok && under.Aggregate && over.Aggregate {
			fresh := slices.DeleteFunc(slices.Clone(over.Items), func(item value.Value) bool {
				return value.Contains(under.Items, item)
			})
			return &value.List{Items: slices.Concat(under.Items, fresh), Aggregate: true}
		}
	}
	return over
}

func aggregateDicts(under, over *value.Dict, levels int) *value.Dict {
	result := value.NewDict()
	result.Aggregate, result.Ordered = over.Aggregate, over.Ordered
	if under.Aggregate && over.Aggregate {
		result.Update(under)
	}
	for key, v := range over.All() {
		if old, ok := under.Lookup(key); ok {
			v = Aggregate(old, v, levels-1)
		}
		result.Put(key, v)
	}
	return result
}

// markAggregate returns v as the tag !aggregate makes it: a scalar becomes a list of one.
func markAggregate(v value.Value) value.Value {
	if d, ok := v.(*value.Dict); ok {
		marked := d.Copy()
		marked.Aggregate = true
		return marked
	}
	return &value.List{Items: slices.Clone(value.Listify(v)), Aggregate: true}
}

// combined returns what e's key holds once e is added to d.
func combined(d *value.Dict, e entry) value.Value {
	if e.role == aggregateKey {
		e.val = markAggregate(e.val)
	}
	if old, repeated := d.Lookup(e.key); repeated && e.role != resetKey {
		return Aggregate(old, e.val, 0)
	}
	return e.val
}
