package pillar

import (
	"fmt"
	"slices"

	"github.com/brine-cm/brine/internal/value"
)

// strategyKey is how a dict, or the first item of a list, tells PillarStack how to merge it.
const strategyKey = "__"

func checkStackStrategy(chosen value.Value) (string, error) {
	if chosen == nil {
		return "merge-last", nil
	}
	name := value.Text(chosen)
	if !slices.Contains([]string{"merge-last", "merge-first", "overwrite", "remove"}, name) {
		return "", fmt.Errorf("unknown strategy %q; use merge-last, merge-first, overwrite or remove", name)
	}
	return name, nil
}

// stackValues merges over into under, and may change both.
func stackValues(under, over value.Value) (value.Value, error) {
	switch over := over.(type) {
	case *value.Dict:
		if under, isDict := under.(*value.Dict); isDict {
			return stackDicts(under, over)
		}
	case *value.List:
		if under, isList := under.(*value.List); isList {
			return stackLists(under.Items, over.Items)
		}
	}
	return withoutStrategies(over), nil
}

func stackDicts(under, over *value.Dict) (*value.Dict, error) {
	strategy, err := checkStackStrategy(over.Delete(strategyKey))
	if err != nil {
		return nil, err
	}
	if strategy == "overwrite" {
		under = value.NewDict()
	}
	for key, v := range over.All() {
		old, exists := under.Lookup(key)
		switch {
		case strategy == "remove":
			under.Remove(key)
			continue
		case strategy == "merge-first" && exists:
			old, v = withoutStrategies(v), old
		}
		if v, err = stackValues(old, v); err != nil {
			return nil, err
		}
		under.Put(key, v)
	}
	return under, nil
}

func stackLists(under, over []value.Value) (*value.List, error) {
	chosen, over := cutStrategy(over)
	switch strategy, err := checkStackStrategy(chosen); strategy {
	case "overwrite":
		return value.NewList(over...), nil
	case "remove":
		return value.NewList(slices.DeleteFunc(slices.Clone(under), func(item value.Value) bool { return value.Contains(over, item) })...), nil
	case "merge-first":
		return value.NewList(slices.Concat(over, under)...), nil
	default:
		return value.NewList(slices.Concat(under, over)...), err
	}
}

func cutStrategy(items []value.Value) (strategy value.Value, rest []value.Value) {
	if len(items) > 0 {
		if first, _ := items[0].(*value.Dict); first.Has(strategyKey) {
			return first.Get(strategyKey), items[1:]
		}
	}
	return nil, items
}

// withoutStrategies drops the markers from a value that has nothing to merge with.
func withoutStrategies(v value.Value) value.Value {
	switch v := v.(type) {
	case *value.Dict:
		v.Delete(strategyKey)
		for _, inner := range v.All() {
			withoutStrategies(inner)
		}
	case *value.List:
		_, v.Items = cutStrategy(v.Items)
	}
	return v
}
