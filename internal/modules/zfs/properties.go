package zfs

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/value"
)

// isSize tells whether a property counts bytes, and so may be written as 10G.
func isSize(property string) bool {
	name, _, _ := strings.Cut(property, "@")
	return !isUsers(property) && slices.ContainsFunc([]string{"quota", "reservation", "size", "special_small_blocks"}, func(end string) bool {
		return strings.HasSuffix(name, end) && name != "dnodesize"
	})
}

// isUsers tells whether a property is a user's own, which ZFS keeps as text.
func isUsers(property string) bool { return strings.Contains(property, ":") }

// decode gives a property's value its type: on is True, none is None, and a size is bytes.
func decode(property string, given value.Value) value.Value {
	text := encode(given)
	switch {
	case isUsers(property):
		return value.Str(text)
	case text == "on" || text == "yes":
		return value.True
	case text == "off" || text == "no":
		return value.False
	case text == "none":
		return value.None
	case isSize(property):
		return bytesIn(text)
	}
	return tool.Number(text)
}

func bytesIn(size string) value.Value {
	text := strings.TrimSuffix(strings.TrimSuffix(strings.ToUpper(size), "B"), "I")
	digits := strings.TrimRight(text, "KMGTPE")
	number, err := strconv.ParseFloat(digits, 64)
	if err != nil || len(text) != len(digits)+1 {
		return tool.Number(size)
	}
	return value.Int(math.Ldexp(number, 10*(1+strings.Index("KMGTPE", text[len(digits):]))))
}

// encode spells a value as zfs takes it.
func encode(given value.Value) string {
	switch on, isBool := given.(value.Bool); {
	case bool(on):
		return "on"
	case isBool:
		return "off"
	case value.IsNone(given):
		return "none"
	}
	return value.Text(given)
}

func decodeAll(properties *value.Dict) *value.Dict {
	decoded := value.NewDict()
	for property, given := range properties.Named() {
		decoded.Set(property, decode(property, given))
	}
	return decoded
}

// same compares decoded values. ZFS lists a size of none as 0.
func same(property string, a, b value.Value) bool {
	return value.Equal(a, b) || (isSize(property) && !value.Truth(a) && !value.Truth(b))
}

// assignments returns NAME=value for each property, after flag if there is one.
func assignments(flag string, properties *value.Dict) (line tool.Line) {
	for property, given := range properties.Named() {
		line.Operands(flag, property+"="+encode(given))
	}
	return line
}
