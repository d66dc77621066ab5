package object

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"
	"sync"

	"github.com/brine-cm/brine/internal/jinja/pytext"
	"github.com/brine-cm/brine/internal/value"
)

// maxIntegerBits keeps arithmetic and printing quick.
const maxIntegerBits = 1 << 20

var (
	errDivisionByZero = errors.New("division by zero")
	errHugeInteger    = fmt.Errorf("the result has more bits than the limit of %d", maxIntegerBits)
	errFloatRange     = errors.New("the number is too large for a float")
)

// calculate applies an arithmetic operator to two numbers.
func calculate(op string, a, b value.Value) (value.Value, error) {
	switch x, y, small := smallInts(a, b); {
	case small && op == "*":
		return x * y, nil
	case small && op == "-":
		return x - y, nil
	case small && op == "//" && x >= 0 && y > 0:
		return x / y, nil
	}
	if !value.IsNumber(a) || !value.IsNumber(b) {
		return nil, unsupported(op, a, b)
	}
	if (op[0] == '/' || op == "%") && !value.Truth(b) {
		return nil, errDivisionByZero
	}
	x, leftIsWhole := value.AsBig(a)
	y, rightIsWhole := value.AsBig(b)
	if leftIsWhole && rightIsWhole && (op != "**" || y.Sign() >= 0) {
		return calculateBig(op, x, y)
	}
	left, _ := value.AsFloat(a)
	right, _ := value.AsFloat(b)
	if leftIsWhole && math.IsInf(left, 0) || rightIsWhole && math.IsInf(right, 0) {
		return nil, errFloatRange
	}
	return calculateFloat(op, left, right)
}

// smallInts reports whether a and b are integers with which arithmetic cannot overflow.
func smallInts(a, b value.Value) (x, y value.Int, ok bool) {
	x, leftIsInt := a.(value.Int)
	y, rightIsInt := b.(value.Int)
	return x, y, leftIsInt && rightIsInt && x == value.Int(int32(x)) && y == value.Int(int32(y))
}

// counters saves the sums in loops an allocation. Go does the same, but only below 256.
var counters = sync.OnceValue(func() (all *[1024]value.Value) {
	all = new([1024]value.Value)
	for n := range all {
		all[n] = value.Int(n)
	}
	return all
})

func boxed(n value.Int) value.Value {
	if n >= 256 && n < 1024 {
		return counters()[n]
	}
	return n
}

func calculateBig(op string, x, y *big.Int) (value.Value, error) {
	result := new(big.Int)
	switch op {
	case "+":
		result.Add(x, y)
	case "-":
		result.Sub(x, y)
	case "*":
		result.Mul(x, y)
	case "/":
		quotient, _ := new(big.Rat).SetFrac(x, y).Float64()
		if math.IsInf(quotient, 0) {
			return nil, errFloatRange
		}
		if x.Sign() == 0 {
			quotient = math.Copysign(0, float64(y.Sign()))
		}
		return value.Float(quotient), nil
	case "**":
		if x.BitLen() > 1 && (y.BitLen() > 31 || int64(x.BitLen()-1)*y.Int64() > maxIntegerBits) {
			return nil, errHugeInteger
		}
		result.Exp(x, y, nil)
	default:
		quotient, remainder := new(big.Int).QuoRem(x, y, new(big.Int))
		if remainder.Sign() == -y.Sign() {
			quotient.Sub(quotient, big.NewInt(1))
			remainder.Add(remainder, y)
		}
		result = quotient
		if op == "%" {
			result = remainder
		}
	}
	if result.BitLen() > maxIntegerBits {
		return nil, errHugeInteger
	}
	return value.FromBig(result), nil
}

func calculateFloat(op string, x, y float64) (value.Value, error) {
	switch op {
	case "+":
		return value.Float(x + y), nil
	case "-":
		return value.Float(x - y), nil
	case "*":
		return value.Float(x * y), nil
	case "/":
		return value.Float(x / y), nil
	case "**":
		return power(x, y)
	}
	remainder := math.Mod(x, y)
	quotient := (x - remainder) / y
	if remainder == 0 {
		remainder = math.Copysign(0, y)
	} else if remainder < 0 != (y < 0) {
		remainder, quotient = remainder+y, quotient-1
	}
	switch {
	case op == "%":
		return value.Float(remainder), nil
	case quotient == 0:
		return value.Float(math.Copysign(0, x/y)), nil
	}
	return value.Float(math.Round(quotient)), nil
}

func power(x, y float64) (value.Value, error) {
	result := math.Pow(x, y)
	finite := !math.IsInf(x, 0) && !math.IsInf(y, 0) && !math.IsNaN(x) && !math.IsNaN(y)
	switch {
	case !finite:
	case x == 0 && y < 0:
		return nil, errDivisionByZero
	case math.IsInf(result, 0):
		return nil, errFloatRange
	case math.IsNaN(result):
		return nil, errors.New("the result is a complex number, which templates do not support")
	case y == math.Trunc(y) && math.Abs(y) <= 1024 && x != 0:
		result = exactPower(x, int(y))
	}
	return value.Float(result), nil
}

// exactPower rounds only once, as C's pow does. Go's can be off in the last digit.
func exactPower(x float64, exponent int) float64 {
	const precision = 256
	result := big.NewFloat(1).SetPrec(precision)
	square := big.NewFloat(x).SetPrec(precision)
	for n := max(exponent, -exponent); n > 0; n >>= 1 {
		if n&1 == 1 {
			result.Mul(result, square)
		}
		square.Mul(square, square)
	}
	if exponent < 0 {
		result.Quo(big.NewFloat(1), result)
	}
	rounded, _ := result.Float64()
	return rounded
}

// Truncate is Python's int(f). It reports false for an infinity and for NaN.
func Truncate(f float64) (value.Value, bool) {
	if math.IsInf(f, 0) || math.IsNaN(f) {
		return nil, false
	}
	whole, _ := big.NewFloat(f).Int(nil)
	return value.FromBig(whole), true
}

// ParseInt is Python's int(text, base).
func ParseInt(text string, base int) (value.Value, bool) {
	const maxDigits = 4300
	text = strings.ToLower(strings.TrimFunc(text, pytext.IsSpace))
	digits, negative := strings.CutPrefix(text, "-")
	if !negative {
		digits = strings.TrimPrefix(digits, "+")
	}
	for radix, prefix := range [...]string{2: "0b", 8: "0o", 16: "0x"} {
		if prefix != "" && (base == radix || base == 0) && strings.HasPrefix(digits, prefix) {
			base, digits = radix, strings.TrimPrefix(digits[2:], "_")
		}
	}
	if base == 0 && (!strings.HasPrefix(digits, "0") || strings.Trim(digits, "0_") == "") {
		base = 10
	}
	if base < 2 || base > 36 || len(digits) > maxDigits || strings.ContainsAny(digits, "+-") || strings.Contains("_"+digits+"_", "__") {
		return nil, false
	}
	n, ok := new(big.Int).SetString(strings.ReplaceAll(digits, "_", ""), base)
	if !ok {
		return nil, false
	}
	if negative {
		n.Neg(n)
	}
	return value.FromBig(n), true
}

// numberAttr returns an attribute of a number that is not a method, or nil.
func numberAttr(number value.Value, name string) value.Value {
	f := familyOf(number)
	switch {
	case f != intFamily && f != floatFamily:
	case name == "real", name == "numerator" && f == intFamily:
		plain, _ := Signed("+", number)
		return plain
	case name == "imag" && f == floatFamily:
		return value.Float(0)
	case name == "imag":
		return value.Int(0)
	case name == "denominator" && f == intFamily:
		return value.Int(1)
	}
	return nil
}

func numberMethods() Library {
	methods := Library{}
	methods.Add("conjugate(self)", func(c *Call) value.Value { return numberAttr(c.Raw(0), "real") })
	methods.Add("as_integer_ratio(self)", func(c *Call) value.Value {
		ratio := new(big.Rat)
		if whole, ok := value.AsBig(c.Raw(0)); ok {
			ratio.SetInt(whole)
		} else if f, _ := value.AsFloat(c.Raw(0)); ratio.SetFloat64(f) == nil {
			return c.Fail("cannot convert %s to an integer ratio", value.FormatFloat(f))
		}
		return value.Tuple{value.FromBig(ratio.Num()), value.FromBig(ratio.Denom())}
	})
	return methods
}

func intMethods() Library {
	self := func(c *Call) *big.Int {
		n, _ := value.AsBig(c.Raw(0))
		return n
	}
	methods := numberMethods()
	methods.Add("bit_length(self)", func(c *Call) value.Value { return value.Int(self(c).BitLen()) })
	methods.Add("bit_count(self)", func(c *Call) value.Value { return value.Int(strings.Count(self(c).Text(2), "1")) })
	methods.Add("to_bytes(self, length, byteorder, signed?)", func(c *Call) value.Value {
		n, length := self(c), max(c.Size(1, 0), 0)
		stored, bits := n, n.BitLen()
		if n.Sign() < 0 {
			stored = new(big.Int).Add(n, new(big.Int).Lsh(big.NewInt(1), uint(8*length)))
			bits = new(big.Int).Not(n).BitLen()
		}
		if c.Bool(3) && n.Sign() != 0 {
			bits++
		}
		if bits > 8*length || n.Sign() < 0 && !c.Bool(3) {
			return c.Fail("%s does not fit %d bytes", n, length)
		}
		return value.Bytes(inByteOrder(c, 2, stored.FillBytes(make([]byte, length))))
	})
	methods.Add("from_bytes(self, bytes, byteorder, signed?)", func(c *Call) value.Value {
		data := inByteOrder(c, 2, []byte(c.Data(1)))
		n := new(big.Int).SetBytes(data)
		if c.Bool(3) && len(data) > 0 && data[0] >= 0x80 {
			n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(8*len(data))))
		}
		return value.FromBig(n)
	})
	return methods
}

func floatMethods() Library {
	methods := numberMethods()
	methods.Add("is_integer(self)", func(c *Call) value.Value {
		f, _ := value.AsFloat(c.Raw(0))
		return value.Bool(f == math.Trunc(f) && !math.IsInf(f, 0))
	})
	methods.Add("hex(self)", func(c *Call) value.Value {
		f, _ := value.AsFloat(c.Raw(0))
		digits := 13
		if f == 0 {
			digits = 1
		}
		mantissa, exponent, finite := strings.Cut(strconv.FormatFloat(f, 'x', digits, 64), "p")
		if !finite {
			return value.Str(value.FormatFloat(f))
		}
		return value.Str(mantissa + "p" + exponent[:1] + strings.TrimPrefix(exponent[1:], "0"))
	})
	return methods
}
