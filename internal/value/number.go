package value

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"
)

// IsNumber reports whether v is a bool, an int or a float.
func IsNumber(v Value) bool {
	switch v.(type) {
	case Int, Float, Bool, *BigInt:
		return true
	}
	return false
}

func smallInt(v Value) (int64, bool) {
	switch v := v.(type) {
	case Int:
		return int64(v), true
	case Bool:
		if v {
			return 1, true
		}
		return 0, true
	}
	return 0, false
}

// AsInt returns an [Int] or a [Bool] as an int. It converts nothing else.
func AsInt(v Value) (int, bool) {
	n, ok := smallInt(v)
	return int(n), ok
}

// AsBig returns any int or bool as a big.Int, which the caller must not change.
func AsBig(v Value) (*big.Int, bool) {
	if b, ok := v.(*BigInt); ok {
		return b.n, true
	}
	n, ok := smallInt(v)
	return big.NewInt(n), ok
}

// AsFloat returns any number as the nearest float64.
func AsFloat(v Value) (float64, bool) {
	switch v := v.(type) {
	case Float:
		return float64(v), true
	case *BigInt:
		f, _ := v.n.Float64()
		return f, true
	}
	n, ok := smallInt(v)
	return float64(n), ok
}

// ToInt is Python's int(v) for a result that fits an int: it parses text and
// truncates a float.
func ToInt(v Value) (int, error) {
	switch v := Unwrap(v).(type) {
	case Str:
		if n, err := strconv.Atoi(withoutDigitSeparators(string(v))); err == nil {
			return n, nil
		}
	case Float:
		if math.Abs(float64(v)) < math.MaxInt64 {
			return int(v), nil
		}
	default:
		if n, ok := AsInt(v); ok {
			return n, nil
		}
	}
	return 0, fmt.Errorf("%s is not a whole number", Repr(v))
}

// ToFloat is Python's float(v).
func ToFloat(v Value) (float64, error) {
	if f, ok := AsFloat(v); ok {
		return f, nil
	}
	if text, ok := Unwrap(v).(Str); ok && !strings.ContainsAny(string(text), "xX") {
		f, err := strconv.ParseFloat(withoutDigitSeparators(string(text)), 64)
		if err == nil || errors.Is(err, strconv.ErrRange) {
			return f, nil
		}
	}
	return 0, fmt.Errorf("%s is not a number", Repr(v))
}

// withoutDigitSeparators trims space, and drops underscores if each stands between digits.
func withoutDigitSeparators(text string) string {
	text = strings.TrimSpace(text)
	isDigit := func(i int) bool { return i >= 0 && i < len(text) && '0' <= text[i] && text[i] <= '9' }
	for i := range len(text) {
		if text[i] == '_' && (!isDigit(i-1) || !isDigit(i+1)) {
			return text
		}
	}
	return strings.ReplaceAll(text, "_", "")
}

// FormatFloat is Python's repr of a float.
func FormatFloat(f float64) string {
	switch size := math.Abs(f); {
	case math.IsNaN(f):
		return "nan"
	case math.IsInf(f, 1):
		return "inf"
	case math.IsInf(f, -1):
		return "-inf"
	case size >= 1e16 || (size != 0 && size < 1e-4):
		return strconv.FormatFloat(f, 'e', -1, 64)
	}
	text := strconv.FormatFloat(f, 'f', -1, 64)
	if !strings.Contains(text, ".") {
		text += ".0"
	}
	return text
}
