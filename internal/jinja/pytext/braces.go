package pytext

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/brine-cm/brine/internal/value"
)

// Braces carries out one call of str.format.
type Braces struct {
	Positional []value.Value
	Named      *value.Dict
	// Member returns the .attribute or the [key] of a value.
	Member func(of, key value.Value, isAttribute bool) (value.Value, error)
	// Escape, if set, is applied to the text of each field.
	Escape func(field value.Value, text string) string

	automatic int // fields that were numbered automatically
	manual    bool
}

// Format fills in the fields of format.
func (b *Braces) Format(format string) (string, error) { return b.format(format, 2) }

func (b *Braces) format(format string, depth int) (string, error) {
	var out strings.Builder
	for {
		at := strings.IndexAny(format, "{}")
		if at < 0 {
			return out.String() + format, nil
		}
		out.WriteString(format[:at])
		brace, rest := format[at], format[at+1:]
		if rest != "" && rest[0] == brace {
			out.WriteByte(brace)
			format = rest[1:]
			continue
		}
		end := closingBrace(rest)
		if brace == '}' || end < 0 {
			return "", fmt.Errorf("single '%c' encountered in format string", brace)
		}
		if depth == 0 {
			return "", errors.New("fields nest too deeply in format string")
		}
		text, err := b.field(rest[:end], depth)
		if err != nil {
			return "", err
		}
		out.WriteString(text)
		format = rest[end+1:]
	}
}

func closingBrace(text string) int {
	open := 1
	for at := range len(text) {
		switch text[at] {
		case '{':
			open++
		case '}':
			open--
			if open == 0 {
				return at
			}
		}
	}
	return -1
}

// field formats "name.attribute[key]!conversion:specification".
func (b *Braces) field(field string, depth int) (string, error) {
	c := cursor{field}
	v, err := b.argument(c.until(".[!:"))
	if err != nil {
		return "", err
	}
	if v, err = b.members(v, &c); err != nil {
		return "", err
	}
	if c.accept("!") != 0 {
		text, err := convert(v, c.accept("sra"))
		if err != nil {
			return "", err
		}
		v = value.Str(text)
	}
	if c.accept(":") == 0 && c.rest != "" {
		return "", fmt.Errorf("invalid field {%s} in format string", field)
	}
	specification, err := b.format(c.rest, depth-1)
	if err != nil {
		return "", err
	}
	text, err := Format(v, specification)
	if b.Escape != nil {
		text = b.Escape(v, text)
	}
	return text, err
}

// until reads up to the first byte that is in set.
func (c *cursor) until(set string) string {
	end := strings.IndexAny(c.rest, set)
	if end < 0 {
		end = len(c.rest)
	}
	read := c.rest[:end]
	c.rest = c.rest[end:]
	return read
}

func (b *Braces) argument(name string) (value.Value, error) {
	index, err := strconv.ParseUint(name, 10, 31)
	switch {
	case name == "":
		index = uint64(b.automatic)
		b.automatic++
	case err == nil:
		b.manual = true
	case b.Named.Has(name):
		return b.Named.Get(name), nil
	default:
		return nil, fmt.Errorf("the format needs the argument '%s'", name)
	}
	if b.manual && b.automatic > 0 {
		return nil, errors.New("a format cannot mix {} with numbered fields")
	}
	if int(index) >= len(b.Positional) {
		return nil, fmt.Errorf("the format needs argument number %d, and has %d", index+1, len(b.Positional))
	}
	return b.Positional[index], nil
}

func (b *Braces) members(v value.Value, c *cursor) (_ value.Value, err error) {
	for err == nil {
		switch c.accept(".[") {
		case '.':
			v, err = b.Member(v, value.Str(c.until(".[!:")), true)
		case '[':
			name := c.until("]")
			if c.accept("]") == 0 {
				return nil, errors.New("missing ']' in format string")
			}
			key := value.Value(value.Str(name))
			if index, notNumber := strconv.ParseUint(name, 10, 63); notNumber == nil {
				key = value.Int(index)
			}
			v, err = b.Member(v, key, false)
		default:
			return v, nil
		}
	}
	return nil, err
}
