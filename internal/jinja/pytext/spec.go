package pytext

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/brine-cm/brine/internal/charset"
	"github.com/brine-cm/brine/internal/value"
)

// MaxWidth bounds the width and the precision of a formatted field.
const MaxWidth = 10_000_000

var errTooWide = fmt.Errorf("a format's width or precision is over the limit of %d", MaxWidth)

// Checked is a value that may refuse to be formatted, as an undefined one does.
type Checked interface{ Check() error }

func check(v value.Value) error {
	if checked, ok := v.(Checked); ok {
		return checked.Check()
	}
	return nil
}

// convert applies str(), repr() or ascii(), chosen by its first letter.
func convert(v value.Value, how byte) (string, error) {
	if text, ok := v.(value.Str); ok && how == 's' {
		return string(text), nil
	}
	switch how {
	case 's':
		return value.String(v), check(v)
	case 'r':
		return value.Repr(v), nil
	case 'a':
		return charset.Encode(value.Repr(v), "ascii", "backslashreplace")
	}
	return "", fmt.Errorf("unknown conversion specifier %c", how)
}

// spec says how to lay out one field, for both styles of formatting.
type spec struct {
	fill      string
	align     byte // one of <>^=, or 0
	sign      byte // one of "+- ", or 0
	alternate bool
	zero      bool
	width     int
	grouping  byte // ',' or '_', or 0
	precision int  // -1 if not given
	minDigits int  // for an integer under %
	verb      byte
}

// cursor reads a format from left to right.
type cursor struct{ rest string }

// accept reads the next byte if it is in set, and else returns 0.
func (c *cursor) accept(set string) byte {
	if c.rest == "" || strings.IndexByte(set, c.rest[0]) < 0 {
		return 0
	}
	read := c.rest[0]
	c.rest = c.rest[1:]
	return read
}

// number reads digits. It stops counting past MaxWidth.
func (c *cursor) number() int {
	n := 0
	for c.rest != "" && c.rest[0] >= '0' && c.rest[0] <= '9' {
		n = min(n*10+int(c.rest[0]-'0'), MaxWidth+1)
		c.rest = c.rest[1:]
	}
	return n
}

func parseSpec(text string) (spec, error) {
	s, c := spec{precision: -1}, cursor{text}
	if _, size := utf8.DecodeRuneInString(text); size < len(text) && strings.IndexByte("<>^=", text[size]) >= 0 {
		s.fill, c.rest = text[:size], text[size:]
	}
	s.align = c.accept("<>^=")
	s.sign = c.accept("+- ")
	s.alternate = c.accept("#") != 0
	s.zero = s.fill == "" && c.accept("0") != 0
	s.width = c.number()
	s.grouping = c.accept(",_")
	if c.accept(".") != 0 {
		before := c.rest
		s.precision = c.number()
		if c.rest == before {
			return s, errors.New("format specifier missing precision")
		}
	}
	switch {
	case len(c.rest) > 1:
		return s, fmt.Errorf("invalid format specifier '%s'", text)
	case s.width > MaxWidth || s.precision > MaxWidth:
		return s, errTooWide
	case c.rest != "":
		s.verb = c.rest[0]
	}
	return s, nil
}

// Format is Python's format(v, specification).
func Format(v value.Value, specification string) (string, error) {
	if specification == "" {
		return convert(v, 's')
	}
	s, err := parseSpec(specification)
	if err != nil {
		return "", err
	}
	isVerb := func(set string) bool { return s.verb == 0 || strings.IndexByte(set, s.verb) >= 0 }
	text, isText := value.Unwrap(v).(value.Str)
	whole, isWhole := value.AsBig(v)
	number, isNumber := value.AsFloat(v)
	switch {
	case isText && isVerb("s") && s.sign == 0 && !s.alternate && s.align != '=' && s.grouping == 0:
		return s.text(string(text)), nil
	case isWhole && isVerb("dnboxXc"):
		if s.precision >= 0 || s.grouping == ',' && !isVerb("d") {
			break
		}
		return s.integer(whole)
	case isNumber && isVerb("eEfFgGn%"):
		return s.float(number), nil
	}
	if err := check(v); err != nil {
		return "", err
	}
	return "", fmt.Errorf("the format '%s' does not suit a value of type '%s'", specification, value.TypeName(v))
}

func (s spec) text(text string) string {
	if s.precision >= 0 {
		text = text[:Offset(text, s.precision)]
	}
	if s.align == 0 {
		s.align = '<'
	}
	return s.pad("", text)
}

func (s spec) pad(prefix, body string) string {
	if s.width == 0 {
		return prefix + body
	}
	missing := max(0, s.width-len(prefix)-utf8.RuneCountInString(body))
	fill := func(n int) string {
		switch {
		case s.fill != "":
			return strings.Repeat(s.fill, n)
		case s.zero:
			return strings.Repeat("0", n)
		}
		return strings.Repeat(" ", n)
	}
	switch s.align {
	case '<':
		return prefix + body + fill(missing)
	case '^':
		return fill(missing/2) + prefix + body + fill(missing-missing/2)
	case '=':
		return prefix + fill(missing) + body
	}
	return fill(missing) + prefix + body
}

// number lays out a number from its parts. Only digits are grouped.
func (s spec) number(negative bool, radix, digits, tail string, groupSize int) string {
	prefix := radix
	if negative {
		prefix = "-" + radix
	} else if s.sign == '+' || s.sign == ' ' {
		prefix = string(s.sign) + radix
	}
	if s.align == 0 && s.zero {
		s.align = '='
	}
	if s.grouping == 0 || digits == "" {
		return s.pad(prefix, digits+tail)
	}
	if s.align == '=' && (s.zero || s.fill == "0") {
		room := s.width - len(prefix) - len(tail)
		digits = zeroExtend(digits, room-(room-1)/(groupSize+1))
	}
	var grouped []byte
	for i := range len(digits) {
		if i > 0 && (len(digits)-i)%groupSize == 0 {
			grouped = append(grouped, s.grouping)
		}
		grouped = append(grouped, digits[i])
	}
	return s.pad(prefix, string(grouped)+tail)
}

func zeroExtend(digits string, length int) string {
	return strings.Repeat("0", max(0, length-len(digits))) + digits
}

func (s spec) integer(n *big.Int) (string, error) {
	base, groupSize, radix := 10, 3, ""
	switch s.verb {
	case 'c':
		if n.Sign() < 0 || n.Cmp(big.NewInt(unicode.MaxRune)) > 0 {
			return "", fmt.Errorf("%s is not the code of a character", n)
		}
		return s.number(false, "", "", string(rune(n.Int64())), 0), nil
	case 'b':
		base, groupSize = 2, 4
	case 'o':
		base, groupSize = 8, 4
	case 'x', 'X':
		base, groupSize = 16, 4
	}
	if s.alternate && base != 10 {
		radix = "0" + string(s.verb)
	}
	digits := zeroExtend(strings.TrimPrefix(n.Text(base), "-"), s.minDigits)
	if s.verb == 'X' {
		digits = strings.ToUpper(digits)
	}
	return s.number(n.Sign() < 0, radix, digits, "", groupSize), nil
}

func (s spec) float(f float64) string {
	text := s.magnitude(math.Abs(f))
	if s.verb == '%' {
		text += "%"
	}
	if unicode.IsUpper(rune(s.verb)) {
		text = strings.ToUpper(text)
	}
	tail := strings.TrimLeft(text, "0123456789")
	return s.number(math.Signbit(f) && !math.IsNaN(f), "", text[:len(text)-len(tail)], tail, 3)
}

func (s spec) magnitude(f float64) string {
	if math.IsInf(f, 0) || math.IsNaN(f) || s.verb == 0 && s.precision < 0 {
		return value.FormatFloat(f)
	}
	precision := s.precision
	if precision < 0 {
		precision = 6
	}
	var text string
	switch s.verb {
	case '%':
		text = strconv.FormatFloat(f*100, 'f', precision, 64)
	case 'f', 'F':
		text = strconv.FormatFloat(f, 'f', precision, 64)
	case 'e', 'E':
		text = strconv.FormatFloat(f, 'e', precision, 64)
	default:
		text = s.general(f, max(precision, 1))
	}
	if s.alternate && !strings.Contains(text, ".") {
		mantissa, exponent := splitExponent(text)
		return mantissa + "." + exponent
	}
	return text
}

// general writes f to the given number of significant digits, with an exponent
// only where it needs one.
func (s spec) general(f float64, significant int) string {
	text := strconv.FormatFloat(f, 'e', significant-1, 64)
	power, _ := strconv.Atoi(text[strings.IndexByte(text, 'e')+1:])
	limit := significant
	if s.verb == 0 {
		limit-- // room for the ".0" that is added below
	}
	if power >= -4 && power < limit {
		text = strconv.FormatFloat(f, 'f', significant-1-power, 64)
	}
	mantissa, exponent := splitExponent(text)
	if !s.alternate && strings.Contains(mantissa, ".") {
		mantissa = strings.TrimSuffix(strings.TrimRight(mantissa, "0"), ".")
	}
	if s.verb == 0 && exponent == "" && !strings.Contains(mantissa, ".") {
		mantissa += ".0"
	}
	return mantissa + exponent
}

func splitExponent(number string) (mantissa, exponent string) {
	if at := strings.IndexByte(number, 'e'); at >= 0 {
		return number[:at], number[at:]
	}
	return number, ""
}
