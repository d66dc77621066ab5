package jmespath

import (
	"github.com/brine-cm/brine/internal/jinja/object"
	"github.com/brine-cm/brine/internal/value"
)

func identity(current value.Value) (value.Value, error) { return current, nil }

func constant(v value.Value) node { return func(value.Value) (value.Value, error) { return v, nil } }

// reference is an expression that is passed to a function, as in sort_by(@, &name).
type reference struct{ evaluate node }

func (*reference) TypeName() string { return "expression" }

// isTrue differs from Python's truth in that every number is true.
func isTrue(v value.Value) bool { return kindOf(v) == "number" || value.Truth(v) }

func chain(first, second node) node {
	return func(current value.Value) (value.Value, error) {
		between, err := first(current)
		if err != nil {
			return nil, err
		}
		return second(between)
	}
}

func field(name value.Value) node {
	return func(current value.Value) (value.Value, error) {
		members, _ := current.(*value.Dict)
		found, _ := members.Lookup(name)
		return value.OrNone(found), nil
	}
}

func index(position value.Value) node {
	return func(current value.Value) (value.Value, error) {
		items, _ := value.Sequence(current)
		at, _ := value.AsInt(position)
		if at < 0 {
			at += len(items)
		}
		if at < 0 || at >= len(items) {
			return value.None, nil
		}
		return items[at], nil
	}
}

func slice(bounds [3]value.Value) node {
	return func(current value.Value) (value.Value, error) {
		if kindOf(current) != "array" {
			return value.None, nil
		}
		return object.Slice(current, bounds[0], bounds[1], bounds[2])
	}
}

func objectValues(v value.Value) ([]value.Value, bool) {
	members, isObject := v.(*value.Dict)
	return members.Values(), isObject
}

func flattened(v value.Value) (flat []value.Value, isArray bool) {
	items, isArray := value.Sequence(v)
	for _, item := range items {
		if inner, nested := value.Sequence(item); nested {
			flat = append(flat, inner...)
		} else {
			flat = append(flat, item)
		}
	}
	return flat, isArray
}

// project applies each to the items that itemsOf finds, and keeps the results that are not None.
func project(itemsOf func(value.Value) ([]value.Value, bool), each node) node {
	return func(current value.Value) (value.Value, error) {
		items, ok := itemsOf(current)
		if !ok {
			return value.None, nil
		}
		results := value.NewList()
		for _, item := range items {
			result, err := each(item)
			if err != nil {
				return nil, err
			}
			if !value.IsNone(result) {
				results.Append(result)
			}
		}
		return results, nil
	}
}

func where(condition, then node) node {
	return func(current value.Value) (value.Value, error) {
		if verdict, err := condition(current); err != nil || !isTrue(verdict) {
			return value.None, err
		}
		return then(current)
	}
}

// logical evaluates right unless the truth of left is decisive.
func logical(left, right node, decisive bool) node {
	return func(current value.Value) (value.Value, error) {
		if first, err := left(current); err != nil || isTrue(first) == decisive {
			return first, err
		}
		return right(current)
	}
}

func comparison(op string, left, right node) node {
	operands, compare := []node{left, right}, object.Comparison(op)
	return func(current value.Value) (value.Value, error) {
		pair, err := evaluateAll(operands, current)
		if err != nil {
			return nil, err
		}
		kind := kindOf(pair[0])
		alike := kind == kindOf(pair[1])
		switch {
		case op == "==" || op == "!=":
			return value.Bool((alike && value.Equal(pair[0], pair[1])) == (op == "==")), nil
		case !alike || kind != "number" && kind != "string":
			return value.None, nil
		}
		holds, err := compare(pair[0], pair[1])
		return value.Bool(holds), err
	}
}

func selection(parts []node, build func([]value.Value) value.Value) node {
	return func(current value.Value) (value.Value, error) {
		if value.IsNone(current) {
			return value.None, nil
		}
		items, err := evaluateAll(parts, current)
		if err != nil {
			return nil, err
		}
		return build(items), nil
	}
}

func evaluateAll(nodes []node, current value.Value) (_ []value.Value, err error) {
	results := make([]value.Value, len(nodes))
	for i, evaluate := range nodes {
		if results[i], err = evaluate(current); err != nil {
			return nil, err
		}
	}
	return results, nil
}
