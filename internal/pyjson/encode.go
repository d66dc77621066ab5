package pyjson

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/brine-cm/brine/internal/value"
)

// Options are the arguments of json.dumps. The zero value writes one line, with
// keys in their order and Unicode as it is.
type Options struct {
	Multiline     bool   // one entry a line; implied by Indent
	Indent        string // what each level is indented by
	ItemSeparator string // "" means ", " on one line and "," on several
	KeySeparator  string // "" means ": "
	SortKeys      bool
	ASCII         bool // ensure_ascii
	// Default gives the text that stands for a value with no form in JSON, such
	// as a set. Without it, such a value is an error.
	Default func(value.Value) string
}

// WithIndent returns o with Python's indent argument: None, a number of spaces or a string.
func (o Options) WithIndent(indent value.Value) Options {
	o.Multiline, o.Indent = !value.IsNone(indent), value.Text(indent)
	if spaces, ok := value.AsInt(indent); ok {
		o.Indent = strings.Repeat(" ", min(max(spaces, 0), MaxDepth))
	}
	return o
}

// Dump is json.dumps.
func Dump(v value.Value, opts Options) (string, error) {
	out, err := Append(nil, v, opts)
	return string(out), err
}

// Append is [Dump] onto the end of out.
func Append(out []byte, v value.Value, opts Options) ([]byte, error) {
	opts.Multiline = opts.Multiline || opts.Indent != ""
	if opts.Multiline {
		opts.ItemSeparator = cmp.Or(opts.ItemSeparator, ",")
	}
	opts.ItemSeparator = cmp.Or(opts.ItemSeparator, ", ")
	opts.KeySeparator = cmp.Or(opts.KeySeparator, ": ")
	e := encoder{opts, out}
	if err := e.value(v, 0); err != nil {
		return out, err
	}
	return e.out, nil
}

type encoder struct {
	Options
	out []byte
}

func (e *encoder) write(text string) { e.out = append(e.out, text...) }

func (e *encoder) value(v value.Value, depth int) error {
	if depth > MaxDepth {
		return fmt.Errorf("cannot write JSON: the data holds itself, or is nested past the limit of %d levels", MaxDepth)
	}
	switch v := value.Unwrap(v).(type) {
	case value.Str:
		e.quoted(string(v))
	case *value.Dict:
		return e.object(v, depth)
	case *value.List, value.Tuple:
		return e.array(value.Listify(v), depth)
	default:
		if text, ok := literal(v); ok {
			e.write(text)
		} else if e.Default != nil {
			e.quoted(e.Default(v))
		} else {
			return fmt.Errorf("an object of type %s is not JSON serializable", v.TypeName())
		}
	}
	return nil
}

// literal gives the text of None, a bool or a number.
func literal(v value.Value) (string, bool) {
	switch v := v.(type) {
	case nil, value.NoneType:
		return "null", true
	case value.Bool:
		return strconv.FormatBool(bool(v)), true
	case value.Int, *value.BigInt:
		return value.String(v), true
	case value.Float:
		text := value.FormatFloat(float64(v))
		if math.IsNaN(float64(v)) {
			return "NaN", true
		}
		return strings.Replace(text, "inf", "Infinity", 1), true
	}
	return "", false
}

func (e *encoder) newline(depth int) {
	if e.Multiline {
		e.write("\n")
		for range depth {
			e.write(e.Indent)
		}
	}
}

func (e *encoder) startEntry(index, depth int) {
	if index > 0 {
		e.write(e.ItemSeparator)
	}
	e.newline(depth + 1)
}

func (e *encoder) end(bracket string, entries, depth int) {
	if entries > 0 {
		e.newline(depth)
	}
	e.write(bracket)
}

func (e *encoder) array(items []value.Value, depth int) error {
	e.write("[")
	for i, item := range items {
		e.startEntry(i, depth)
		if err := e.value(item, depth+1); err != nil {
			return err
		}
	}
	e.end("]", len(items), depth)
	return nil
}

func (e *encoder) object(d *value.Dict, depth int) error {
	keys := d.Keys()
	if e.SortKeys {
		if err := value.Sort(keys); err != nil {
			return fmt.Errorf("sort keys for JSON: %w", err)
		}
	}
	e.write("{")
	for i, key := range keys {
		e.startEntry(i, depth)
		if text, ok := key.(value.Str); ok {
			e.quoted(string(text))
		} else if text, ok := literal(key); ok {
			e.quoted(text)
		} else {
			return fmt.Errorf("a JSON key must be str, int, float, bool or None, not %s", key.TypeName())
		}
		e.write(e.KeySeparator)
		v, _ := d.Lookup(key)
		if err := e.value(v, depth+1); err != nil {
			return err
		}
	}
	e.end("}", len(keys), depth)
	return nil
}

// quoted writes a string. A byte that is not UTF-8 becomes U+FFFD, so that the result is always valid.
func (e *encoder) quoted(text string) {
	// Doubling copies a large document far less often than append's own growth.
	if need := len(text) + len(`""`); cap(e.out)-len(e.out) < need {
		e.out = slices.Grow(e.out, need+len(e.out))
	}
	e.write(`"`)
	run := 0
	for i := 0; i < len(text); {
		if c := text[i]; ' ' <= c && c <= '~' && c != '"' && c != '\\' {
			i++
			continue
		}
		r, size := utf8.DecodeRuneInString(text[i:])
		e.write(text[run:i])
		e.special(r)
		i += size
		run = i
	}
	e.write(text[run:])
	e.write(`"`)
}

func (e *encoder) special(r rune) {
	switch i := strings.IndexRune(escapedBytes, r); {
	case i >= 0:
		e.out = append(e.out, '\\', escapeLetters[i])
	case r < ' ' || e.ASCII:
		for _, unit := range utf16.AppendRune(nil, r) {
			e.out = fmt.Appendf(e.out, `\u%04x`, unit)
		}
	default:
		e.out = utf8.AppendRune(e.out, r)
	}
}
