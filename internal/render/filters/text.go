package filters

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/brine-cm/brine/internal/charset"
	"github.com/brine-cm/brine/internal/jinja/object"
	"github.com/brine-cm/brine/internal/jinja/pytext"
	"github.com/brine-cm/brine/internal/shell"
	"github.com/brine-cm/brine/internal/value"
)

func addTextFilters(filters object.Library) {
	filters.Add("skip(data)", func(*object.Call) value.Value { return value.Str("") })
	filters.Add("to_bool(val)", toBool)
	filters.Add("to_num(text)", func(c *object.Call) value.Value { return toNumber(c, c.Value(0)) }, "str_to_num")
	filters.Add("to_bytes(s, encoding?, errors?)", func(c *object.Call) value.Value {
		if data, ok := c.Raw(0).(value.Bytes); ok {
			return data
		}
		data, err := charset.Encode(c.Str(0), c.StrOr(1, ""), c.StrOr(2, ""))
		return c.Result(value.Bytes(data), err)
	})
	filters.Add("is_hex(value)", func(c *object.Call) value.Value {
		text, _ := object.AsText(c.Raw(0))
		_, isHex := object.ParseInt(text, 16)
		return value.Bool(isHex)
	})
	filters.Add("contains_whitespace(text)", func(c *object.Call) value.Value {
		return value.Bool(strings.ContainsFunc(c.Str(0), pytext.IsSpace))
	})
	filters.Add("quote(txt)", shellQuote)
	filters.Add("human_to_bytes(size, default_unit?, handle_metric?)", humanToBytes)
	filters.Add("to_snake_case(camel_input)", snakeCase)
	filters.Add("to_camelcase(snake_input, uppercamel?)", camelCase)
	filters.Add("path_join(first, *, **)", pathJoin)
}

func toBool(c *object.Call) value.Value {
	switch v := value.Unwrap(c.Raw(0)).(type) {
	case value.Str:
		return value.Bool(slices.Contains([]string{"yes", "1", "true"}, strings.ToLower(string(v))))
	case value.Bool, *value.List, *value.Dict, *value.Set:
		return value.Bool(value.Truth(v))
	default:
		whole, isWhole := value.AsBig(v)
		return value.Bool(isWhole && whole.Sign() > 0)
	}
}

// toNumber reads text as an int or a float, and leaves it alone if it is neither.
func toNumber(c *object.Call, v value.Value) value.Value {
	text, isText := object.AsText(v)
	if whole, ok := object.ParseInt(text, 10); ok {
		return whole
	}
	if whole, ok := value.AsBig(v); ok {
		return value.FromBig(whole)
	}
	number, err := value.ToFloat(v)
	switch whole, finite := object.Truncate(number); {
	case isText && err == nil:
		return value.Float(number)
	case isText:
		return v
	case err == nil && finite:
		return whole
	}
	return c.Fail("to_num(): %s is not a number", value.Repr(v))
}

func shellQuote(c *object.Call) value.Value {
	if !c.Bool(0) {
		return value.Str("''")
	}
	return value.Str(shell.Quote(c.Str(0)))
}

// humanToBytes reads a size such as "1.5G". One that it cannot read is 0.
func humanToBytes(c *object.Call) value.Value {
	size := strings.TrimSpace(c.Text(0))
	unit := strings.TrimLeft(size, "0123456789.")
	amount := toNumber(c, value.Str(size[:len(size)-len(unit)]))
	if unit = strings.ToLower(strings.TrimSpace(unit)); unit == "" {
		unit = strings.ToLower(c.StrOr(1, "B"))
	}
	if unit == "" || !value.IsNumber(amount) {
		return value.Int(0)
	}
	power := strings.IndexByte("bkmgtpezy", unit[0])
	suffix := unit[1:]
	base := value.Int(1024)
	if power < 0 || suffix != "" && (power == 0 || suffix != "b" && suffix != "ib") {
		return value.Int(0)
	}
	if suffix == "b" && c.Bool(2) {
		base = 1000
	}
	scale := c.Result(object.Arithmetic("**")(c.State, base, value.Int(power)))
	amount = c.Result(object.Arithmetic("*")(c.State, amount, scale))
	if fraction, ok := amount.(value.Float); ok {
		amount, _ = object.Truncate(float64(fraction))
	}
	return amount
}

func snakeCase(c *object.Call) value.Value {
	letters := []rune(c.Str(0))
	var snake strings.Builder
	for i, letter := range letters {
		if i > 0 && unicode.IsUpper(letter) && (unicode.IsLower(letters[i-1]) || i+1 < len(letters) && unicode.IsLower(letters[i+1])) {
			snake.WriteByte('_')
		}
		snake.WriteRune(unicode.ToLower(letter))
	}
	return value.Str(snake.String())
}

func camelCase(c *object.Call) value.Value {
	words := strings.Split(c.Str(0), "_")
	for i, word := range words {
		if i > 0 || c.Bool(1) {
			words[i] = pytext.Capitalize(word)
		}
	}
	return value.Str(strings.Join(words, ""))
}

// pathJoin differs from Python's join in that a later absolute part does not start afresh.
func pathJoin(c *object.Call) value.Value {
	for _, keyword := range c.Rest().Keywords {
		if keyword.Name != "use_posixpath" {
			return c.Fail("path_join() has no argument '%s'", keyword.Name)
		}
	}
	parts := make([]string, len(c.All().Positional))
	for i := range parts {
		parts[i] = path.Clean(c.Data(i))
	}
	return value.Str(path.Join(parts...))
}
