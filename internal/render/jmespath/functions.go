package jmespath

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/brine-cm/brine/internal/jinja/object"
	"github.com/brine-cm/brine/internal/jinja/pytext"
	"github.com/brine-cm/brine/internal/pyjson"
	"github.com/brine-cm/brine/internal/value"
)

// kindOf returns JMESPath's name for the type of v.
func kindOf(v value.Value) string {
	switch value.Unwrap(v).(type) {
	case value.Bool:
		return "boolean"
	case value.Int, value.Float, *value.BigInt:
		return "number"
	case value.Str:
		return "string"
	case *value.List, value.Tuple:
		return "array"
	case *value.Dict:
		return "object"
	case *reference:
		return "expression"
	}
	return "null"
}

// fits reports whether v is of one of the kinds that "|" separates. "numbers"
// and "strings" are arrays of those.
func fits(v value.Value, kinds string) bool {
	return slices.ContainsFunc(strings.Split(kinds, "|"), func(kind string) bool {
		itemKind, plural := strings.CutSuffix(kind, "s")
		if items, isArray := value.Sequence(v); plural && isArray {
			return !slices.ContainsFunc(items, func(item value.Value) bool { return kindOf(item) != itemKind })
		}
		return kind == "any" || kind == kindOf(v)
	})
}

type arguments = []value.Value

// function is built in. params lists the kinds of its arguments; after "..." the last may repeat.
type function struct {
	params string
	run    func(arguments) (value.Value, error)
}

func (f function) call(name string, args arguments) (value.Value, error) {
	listed, repeats := strings.CutSuffix(f.params, "...")
	params := strings.Fields(listed)
	if len(args) < len(params) || len(args) > len(params) && !repeats {
		return nil, fmt.Errorf("json_query: %s() takes %d argument(s), not %d", name, len(params), len(args))
	}
	for i, arg := range args {
		if kinds := params[min(i, len(params)-1)]; !fits(arg, kinds) {
			return nil, fmt.Errorf("json_query: argument %d of %s() must be %s, not %s", i+1, name, kinds, kindOf(arg))
		}
	}
	result, err := f.run(args)
	return value.OrNone(result), err
}

// total declares a function that cannot fail.
func total(params string, run func(arguments) value.Value) function {
	return function{params, func(args arguments) (value.Value, error) { return run(args), nil }}
}

var functions = sync.OnceValue(func() map[string]function {
	const sortable = "numbers|strings"
	texts := func(holds func(a, b string) bool) function {
		return total("string string", func(args arguments) value.Value { return value.Bool(holds(value.Text(args[0]), value.Text(args[1]))) })
	}
	return map[string]function{
		"abs": {"number", abs}, "ceil": rounding(math.Ceil), "floor": rounding(math.Floor),
		"sum": {"numbers", sum}, "avg": {"numbers", average},
		"sort": {sortable, sorted}, "sort_by": {"array expression", sorted},
		"min": {sortable, extreme(false)}, "min_by": {"array expression", extreme(false)},
		"max": {sortable, extreme(true)}, "max_by": {"array expression", extreme(true)},
		"starts_with": texts(strings.HasPrefix), "ends_with": texts(strings.HasSuffix),
		"contains": {"array|string any", contains}, "map": {"expression array", mapped},
		"to_string": {"any", toString}, "to_number": total("any", toNumber), "to_array": total("any", toArray),
		"length": total("string|array|object", length), "reverse": total("array|string", reversed),
		"merge": total("object...", merged), "not_null": total("any...", firstNotNull),
		"type": total("any", func(args arguments) value.Value { return value.Str(kindOf(args[0])) }),
		"keys": total("object", func(args arguments) value.Value { return value.NewList(itemsOf(args[0])...) }),
		"values": total("object", func(args arguments) value.Value {
			members, _ := objectValues(args[0])
			return value.NewList(members...)
		}),
		"join": total("string strings", func(args arguments) value.Value {
			return value.Str(strings.Join(value.Strings(args[1]), value.Text(args[0])))
		}),
	}
})

func itemsOf(v value.Value) []value.Value {
	items, _ := value.Items(v)
	return items
}

func abs(args arguments) (value.Value, error) {
	if number, _ := value.AsFloat(args[0]); number < 0 {
		return object.Signed("-", args[0])
	}
	return args[0], nil
}

func rounding(direction func(float64) float64) function {
	return total("number", func(args arguments) value.Value {
		number, isFloat := args[0].(value.Float)
		if !isFloat {
			return args[0]
		}
		whole, _ := object.Truncate(direction(float64(number)))
		return whole
	})
}

// Arithmetic on numbers meets no limit, so it needs no State.
func sum(args arguments) (result value.Value, err error) {
	result = value.Int(0)
	for _, item := range itemsOf(args[0]) {
		if result, err = object.Add(nil, result, item); err != nil {
			return nil, err
		}
	}
	return result, nil
}

func average(args arguments) (value.Value, error) {
	added, err := sum(args)
	if count := len(itemsOf(args[0])); err == nil && count > 0 {
		return object.Arithmetic("/")(nil, added, value.Int(count))
	}
	return nil, err
}

func mapped(args arguments) (value.Value, error) {
	each, _ := args[0].(*reference)
	results := value.NewList()
	for _, item := range itemsOf(args[1]) {
		result, err := each.evaluate(item)
		if err != nil {
			return nil, err
		}
		results.Append(result)
	}
	return results, nil
}

// inOrder sorts the first argument by the second, if there is one.
func inOrder(args arguments, descending bool) (_ []object.Keyed, err error) {
	keys := args[0]
	if len(args) > 1 {
		if keys, err = mapped(arguments{args[1], args[0]}); err != nil {
			return nil, err
		}
		if !fits(keys, "numbers|strings") {
			return nil, errors.New("json_query: the keys to sort by must be all numbers or all strings")
		}
	}
	items := itemsOf(args[0])
	keyed := make([]object.Keyed, len(items))
	for i, key := range itemsOf(keys) {
		keyed[i] = object.Keyed{Key: key, Item: items[i]}
	}
	return keyed, object.SortKeyed(keyed, descending)
}

func sorted(args arguments) (value.Value, error) {
	keyed, err := inOrder(args, false)
	items := value.NewList()
	for _, entry := range keyed {
		items.Append(entry.Item)
	}
	return items, err
}

func extreme(largest bool) func(arguments) (value.Value, error) {
	return func(args arguments) (value.Value, error) {
		keyed, err := inOrder(args, largest)
		if len(keyed) == 0 {
			return nil, err
		}
		return keyed[0].Item, err
	}
}

func contains(args arguments) (value.Value, error) {
	found, err := object.Contains(args[0], args[1])
	return value.Bool(found), err
}

func toString(args arguments) (value.Value, error) {
	if kindOf(args[0]) == "string" {
		return args[0], nil
	}
	text, err := pyjson.Dump(args[0], pyjson.Options{ItemSeparator: ",", KeySeparator: ":", ASCII: true, Default: value.String})
	return value.Str(text), err
}

func toNumber(args arguments) value.Value {
	if kindOf(args[0]) == "number" {
		return args[0]
	}
	text, _ := object.AsText(args[0])
	if whole, ok := object.ParseInt(text, 10); ok {
		return whole
	}
	if number, err := value.ToFloat(value.Str(text)); err == nil {
		return value.Float(number)
	}
	return nil
}

func toArray(args arguments) value.Value {
	if kindOf(args[0]) == "array" {
		return args[0]
	}
	return value.NewList(args[0])
}

func length(args arguments) value.Value {
	count, _ := value.Len(args[0])
	return value.Int(count)
}

func reversed(args arguments) value.Value {
	if text, isText := object.AsText(args[0]); isText {
		return value.Str(pytext.Reverse(text))
	}
	items := slices.Clone(itemsOf(args[0]))
	slices.Reverse(items)
	return value.NewList(items...)
}

func merged(args arguments) value.Value {
	all := value.NewDict()
	for _, arg := range args {
		members, _ := arg.(*value.Dict)
		all.Update(members)
	}
	return all
}

func firstNotNull(args arguments) value.Value {
	for _, arg := range args {
		if !value.IsNone(arg) {
			return arg
		}
	}
	return nil
}
