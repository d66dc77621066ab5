package match

import (
	"errors"

	"github.com/brine-cm/brine/internal/value"
)

// Lookup is a table whose keys are globs, as a map.jinja gives to filter_by.
type Lookup struct {
	Table   *value.Dict
	Default value.Value // the key to use if none matches
	Base    value.Value // the key of an entry that the chosen one is laid over
	Merge   value.Value // laid over the result
}

// Choose returns the entry for datum, or for the first of its items that has one.
// Merge goes into the table's own entry, as trees that call it twice expect.
func (l Lookup) Choose(datum value.Value) (value.Value, error) {
	chosen := l.entryFor(datum)
	if base, hasBase := l.Table.Lookup(l.Base); hasBase && value.Truth(l.Base) {
		if under, isDict := base.(*value.Dict); value.IsNone(chosen) {
			chosen = base
		} else if isDict {
			over, isDict := chosen.(*value.Dict)
			if !isDict {
				return nil, errors.New("filter_by: with a base, the chosen entry must be a dictionary too")
			}
			chosen = value.Merge(value.DeepCopy(under), over, false)
		}
	}
	return Overlay(chosen, l.Merge, false)
}

func (l Lookup) entryFor(datum value.Value) value.Value {
	candidates := value.Listify(datum)
	if datum != nil && value.IsNone(datum) {
		candidates = []value.Value{datum}
	}
	for _, candidate := range candidates {
		for pattern, entry := range l.Table.Named() {
			if Glob(pattern, value.String(candidate)) {
				if !value.IsNone(entry) {
					return entry
				}
				break
			}
		}
	}
	entry, _ := l.Table.Lookup(value.OrNone(l.Default))
	return entry
}

// Overlay applies the merge argument of filter_by to the chosen entry, in place.
func Overlay(chosen, merge value.Value, mergeLists bool) (value.Value, error) {
	if !value.Truth(merge) {
		return value.OrNone(chosen), nil
	}
	over, isDict := merge.(*value.Dict)
	if !isDict {
		return nil, errors.New("filter_by: the merge argument must be a dictionary, not a " + merge.TypeName())
	}
	if value.IsNone(chosen) {
		return over, nil
	}
	under, isDict := chosen.(*value.Dict)
	if !isDict {
		return nil, errors.New("filter_by: cannot merge into an entry that is a " + chosen.TypeName())
	}
	return value.Merge(under, value.DeepCopy(over), mergeLists), nil
}
