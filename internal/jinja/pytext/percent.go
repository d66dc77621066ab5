package pytext

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"strings"
	"unicode/utf8"

	"github.com/brine-cm/brine/internal/value"
)

// Percent is Python's format % args. mapping serves the fields that have a
// name, and may be nil.
func Percent(format string, args []value.Value, mapping *value.Dict) (string, error) {
	p := percent{cursor: cursor{format}, args: args, mapping: mapping}
	var room [128]byte
	out := room[:0]
	for {
		next := strings.IndexByte(p.rest, '%')
		if next < 0 {
			break
		}
		out, p.rest = append(out, p.rest[:next]...), p.rest[next+1:]
		field, err := p.field()
		if err != nil {
			return "", err
		}
		out = append(out, field...)
	}
	if len(p.args) > 0 && mapping == nil {
		return "", ErrUnusedArguments
	}
	return string(append(out, p.rest...)), nil
}

// ErrUnusedArguments says that a format has fewer fields than it got arguments.
var ErrUnusedArguments = errors.New("not all arguments converted during string formatting")

type percent struct {
	cursor
	args    []value.Value // those not used yet
	mapping *value.Dict
}

func (p *percent) nextArgument() (value.Value, error) {
	if len(p.args) == 0 {
		return nil, errors.New("not enough arguments for format string")
	}
	next := p.args[0]
	p.args = p.args[1:]
	return next, nil
}

// field reads what follows a percent sign, and returns what it stands for.
func (p *percent) field() (string, error) {
	if p.rest != "" && p.rest[0] == 's' && len(p.args) > 0 {
		arg := p.args[0]
		p.rest, p.args = p.rest[1:], p.args[1:]
		return convert(arg, 's')
	}
	if p.accept("%") != 0 {
		return "%", nil
	}
	if p.accept("(") != 0 {
		if err := p.selectByName(); err != nil {
			return "", err
		}
	}
	s, err := p.spec()
	if err != nil {
		return "", err
	}
	arg, err := p.nextArgument()
	if err != nil {
		return "", err
	}
	return s.percentField(arg)
}

func (p *percent) selectByName() error {
	name, rest, closed := strings.Cut(p.rest, ")")
	switch {
	case p.mapping == nil:
		return errors.New("format requires a mapping")
	case !closed:
		return errors.New("incomplete format key")
	case !p.mapping.Has(name):
		return fmt.Errorf("the format needs the key '%s'", name)
	}
	p.rest, p.args = rest, []value.Value{p.mapping.Get(name)}
	return nil
}

func (p *percent) spec() (s spec, err error) {
	s.precision = -1
	for flag := p.accept("-+ #0"); flag != 0; flag = p.accept("-+ #0") {
		switch {
		case flag == '-':
			s.align = '<'
		case flag == '#':
			s.alternate = true
		case flag == '0':
			s.zero = true
		case s.sign != '+':
			s.sign = flag
		}
	}
	if s.width, err = p.size(); err != nil {
		return s, err
	}
	if s.width < 0 {
		s.align, s.width = '<', -s.width
	}
	if p.accept(".") != 0 {
		if s.precision, err = p.size(); err != nil {
			return s, err
		}
		s.precision = max(s.precision, 0)
	}
	p.accept("hlL")
	if p.rest == "" {
		return s, errors.New("incomplete format")
	}
	s.verb, p.rest = p.rest[0], p.rest[1:]
	s.zero = s.zero && s.align == 0
	return s, nil
}

// size reads a width or a precision: digits, or a star that takes an argument.
func (p *percent) size() (int, error) {
	var n int
	if p.accept("*") == 0 {
		n = p.number()
	} else {
		arg, err := p.nextArgument()
		if err != nil {
			return 0, err
		}
		var isInt bool
		if n, isInt = value.AsInt(arg); !isInt {
			return 0, errors.New("* wants int")
		}
	}
	if n > MaxWidth || n < -MaxWidth {
		return 0, errTooWide
	}
	return n, nil
}

func (s spec) percentField(arg value.Value) (string, error) {
	whole, isWhole := value.AsBig(arg)
	number, isNumber := value.AsFloat(arg)
	switch s.verb {
	case 's', 'r', 'a':
		text, err := convert(arg, s.verb)
		return s.rightAligned().text(text), err
	case 'c':
		if text, ok := value.Unwrap(arg).(value.Str); ok && utf8.RuneCountInString(string(text)) == 1 {
			return s.rightAligned().pad("", string(text)), nil
		}
		s = s.rightAligned()
	case 'd', 'i', 'u':
		if isNumber && !isWhole && !math.IsInf(number, 0) && !math.IsNaN(number) {
			whole, _ = big.NewFloat(number).Int(nil)
			isWhole = true
		}
	case 'o', 'x', 'X':
	case 'e', 'E', 'f', 'F', 'g', 'G':
		if isNumber {
			return s.float(number), nil
		}
	default:
		return "", fmt.Errorf("unsupported format character %q", s.verb)
	}
	if isWhole {
		s.minDigits = s.precision
		return s.integer(whole)
	}
	if err := check(arg); err != nil {
		return "", err
	}
	return "", fmt.Errorf("%%%c format: a number is required, not %s", s.verb, value.TypeName(arg))
}

// rightAligned drops the flags that apply to numbers only.
func (s spec) rightAligned() spec {
	s.zero, s.sign = false, 0
	if s.align == 0 {
		s.align = '>'
	}
	return s
}
