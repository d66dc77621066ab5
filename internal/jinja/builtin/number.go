package builtin

import (
	"fmt"
	"math"
	"math/big"

	"github.com/brine-cm/brine/internal/jinja/object"
	"github.com/brine-cm/brine/internal/value"
)

func addNumberFilters(filters object.Library) {
	filters.Add("abs(x)", abs)
	filters.Add("int(value, default?, base?)", toInt)
	filters.Add("float(value, default?)", func(c *object.Call) value.Value {
		if number, ok := floatOf(c); ok {
			return value.Float(number)
		}
		return fallback(c, value.Float(0))
	})
	filters.Add("round(value, precision?, method?)", round)
	filters.Add("filesizeformat(value, binary?)", fileSize)
	filters.Add("sum(iterable, attribute?, start?)", sum)
}

func abs(c *object.Call) value.Value {
	if whole, ok := value.AsBig(c.Raw(0)); ok {
		return value.FromBig(new(big.Int).Abs(whole))
	}
	if number, ok := value.AsFloat(c.Raw(0)); ok {
		return value.Float(math.Abs(number))
	}
	return c.WrongType(0, "a number")
}

// fallback returns the second argument, or else standard.
func fallback(c *object.Call, standard value.Value) value.Value {
	if c.Raw(1) != nil {
		return c.Raw(1)
	}
	return standard
}

// floatOf is Python's float() of the first argument.
func floatOf(c *object.Call) (float64, bool) {
	input := c.Raw(0)
	if data, ok := input.(value.Bytes); ok {
		input = value.Str(data)
	} else if object.IsUndefined(input) {
		c.WrongType(0, "defined")
	}
	number, err := value.ToFloat(input)
	return number, err == nil
}

func toInt(c *object.Call) value.Value {
	if whole, ok := value.AsBig(c.Raw(0)); ok {
		return value.FromBig(whole)
	}
	if text, ok := object.AsText(c.Raw(0)); ok {
		if parsed, ok := object.ParseInt(text, c.IntOr(2, 10)); ok {
			return parsed
		}
	}
	if number, ok := floatOf(c); ok {
		if whole, ok := object.Truncate(number); ok {
			return whole
		}
	}
	return fallback(c, value.Int(0))
}

func round(c *object.Call) value.Value {
	// Past this many digits, a float is either unchanged or zero.
	const far = 400
	number, isNumber := value.AsFloat(c.Raw(0))
	digits := min(max(c.IntOr(1, 0), -far), far)
	if !isNumber {
		return c.WrongType(0, "a number")
	}
	switch method := c.StrOr(2, "common"); method {
	case "ceil":
		return roundWith(c, math.Ceil, digits)
	case "floor":
		return roundWith(c, math.Floor, digits)
	case "common":
	default:
		return c.Fail("round(): method must be common, ceil or floor, not %q", method)
	}
	if whole, ok := value.AsBig(c.Raw(0)); ok {
		return value.FromBig(roundHalfEven(new(big.Rat).SetInt(whole), digits).Num())
	}
	exact := new(big.Rat).SetFloat64(number)
	if exact == nil {
		return c.Raw(0)
	}
	rounded, _ := roundHalfEven(exact, digits).Float64()
	return value.Float(math.Copysign(rounded, number))
}

func roundHalfEven(number *big.Rat, digits int) *big.Rat {
	scale := new(big.Rat).SetInt(new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(max(digits, -digits))), nil))
	if digits < 0 {
		scale.Inv(scale)
	}
	raised := new(big.Rat).Mul(number, scale)
	raised.Add(raised, big.NewRat(1, 2))
	nearest := new(big.Int).Div(raised.Num(), raised.Denom())
	if raised.IsInt() && nearest.Bit(0) == 1 {
		nearest.Sub(nearest, big.NewInt(1))
	}
	return raised.SetInt(nearest).Quo(raised, scale)
}

func roundWith(c *object.Call, direction func(float64) float64, digits int) value.Value {
	calculate := func(a value.Value, op string, b value.Value) value.Value {
		return c.Result(object.Arithmetic(op)(c.State, a, b))
	}
	scale := calculate(value.Int(10), "**", value.Int(digits))
	raised := calculate(c.Raw(0), "*", scale)
	if number, ok := raised.(value.Float); ok {
		if raised, ok = object.Truncate(direction(float64(number))); !ok {
			return c.Fail("round(): %s is not finite", value.Repr(number))
		}
	}
	return calculate(raised, "/", scale)
}

func fileSize(c *object.Call) value.Value {
	size, ok := floatOf(c)
	base, prefixes, suffix := 1000.0, "kMGTPEZY", "B"
	if c.Bool(1) {
		base, prefixes, suffix = 1024, "KMGTPEZY", "iB"
	}
	switch {
	case !ok:
		return c.WrongType(0, "a number")
	case size == 1:
		return value.Str("1 Byte")
	case size < base:
		whole, _ := object.Truncate(size)
		return value.Str(value.String(whole) + " Bytes")
	}
	unit := base * base
	for ; size >= unit && len(prefixes) > 1; prefixes = prefixes[1:] {
		unit *= base
	}
	return value.Str(fmt.Sprintf("%.1f %c%s", base*size/unit, prefixes[0], suffix))
}

func sum(c *object.Call) value.Value {
	total, get := c.Raw(2), attributeGetter(c, c.Raw(1), nil)
	if total == nil {
		total = value.Int(0)
	}
	for _, item := range c.Items(0) {
		total = c.Result(object.Add(c.State, total, c.Result(get(item))))
	}
	return total
}
