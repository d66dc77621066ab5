package builtin

import (
	"strconv"
	"sync"

	"github.com/brine-cm/brine/internal/jinja/object"
	"github.com/brine-cm/brine/internal/jinja/pytext"
	"github.com/brine-cm/brine/internal/value"
)

// addShortcuts speeds up the filters that templates use most, for the values that they usually get.
func addShortcuts(filters object.Library) {
	filters["string"].SetShortcut(plainString)
	filters["length"].SetShortcut(plainLength)
	filters["dictsort"].SetLoopShortcut(func(v value.Value) value.Value {
		if dict, ok := v.(*value.Dict); ok {
			return object.SortedItems(dict)
		}
		return nil
	})
}

// plainParity answers the tests "even" and "odd" for a small integer.
func plainParity(remainder value.Int) object.Shortcut {
	return func(v value.Value) value.Value {
		if n, ok := v.(value.Int); ok {
			return value.Bool(n&1 == remainder)
		}
		return nil
	}
}

func plainString(v value.Value) value.Value {
	switch n := v.(type) {
	case value.Str:
		return v
	case value.Int:
		if numerals := smallNumerals(); n >= 0 && int(n) < len(numerals) {
			return numerals[n]
		}
	}
	return nil
}

// smallNumerals saves loops an allocation for each index that they turn into a string.
var smallNumerals = sync.OnceValue(func() []value.Value {
	numerals := make([]value.Value, 100)
	for n := range numerals {
		numerals[n] = value.Str(strconv.Itoa(n))
	}
	return numerals
})

func plainLength(v value.Value) value.Value {
	switch v := v.(type) {
	case value.Str:
		return value.Int(pytext.Len(string(v)))
	case *value.List:
		return value.Int(v.Len())
	case *value.Dict:
		return value.Int(v.Len())
	}
	return nil
}
