package pyjson

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"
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
	o.Multiline = !value.IsNone(indent)
	o.Indent = value.Text(indent)
	if spaces, ok := value.AsInt(indent); ok {
		o.Indent = strings.Repeat(" ", min(max(spaces, 0), MaxDepth))
	}
	return o
}

// spareRoom holds a *[]byte from each finished [Dump], so that the next need not grow its own.
var spareRoom = sync.Pool{New: func() any { return new([]byte) }}

// Dump is json.dumps.
func Dump(v value.Value, opts Options) (_ string, err error) {
	room, _ := spareRoom.Get().(*[]byte)
	defer spareRoom.Put(room)
	*room, err = Append((*room)[:0], v, opts)
	return string(*room), err
}

// Append is [Dump] onto the end of out.
func Append(out []byte, v value.Value, opts Options) ([]byte, error) {
	e := encoder{Options: opts.withDefaults(), out: out}
	if err := e.value(v, 0); err != nil {
		return out, err
	}
	return e.out, nil
}

// pageSize is about how much of a document [WriteLine] writes at a time.
const pageSize = 32 << 10

// WriteLine writes [Dump] and a newline, or nothing if v has no form in JSON. It holds only a page of the text in memory.
func WriteLine(w io.Writer, v value.Value, opts Options) error {
	e := encoder{Options: opts.withDefaults(), pages: w}
	if err := e.check(v); err != nil {
		return err
	}
	if err := e.value(v, 0); err != nil {
		return err
	}
	_, err := w.Write(append(e.out, '\n'))
	return err
}

func (o Options) withDefaults() Options {
	o.Multiline = o.Multiline || o.Indent != ""
	if o.Multiline {
		o.ItemSeparator = cmp.Or(o.ItemSeparator, ",")
	}
	o.ItemSeparator = cmp.Or(o.ItemSeparator, ", ")
	o.KeySeparator = cmp.Or(o.KeySeparator, ": ")
	return o
}

type encoder struct {
	Options
	out   []byte
	pages io.Writer // if set, takes out whenever that is a page long
}

// check returns the error that writing v would meet.
func (e *encoder) check(v value.Value) error {
	if !isPlain(v, 0) {
		trial := encoder{Options: e.Options, pages: io.Discard}
		return trial.value(v, 0)
	}
	return nil
}

// isPlain reports whether v is sure to have a form in JSON, whatever the options.
func isPlain(v value.Value, depth int) bool {
	switch v := v.(type) {
	case value.Str, value.Int, value.Bool, value.Float, value.NoneType:
	case *value.List:
		for _, item := range value.Listify(v) {
			if depth >= MaxDepth || !isPlain(item, depth+1) {
				return false
			}
		}
	case *value.Dict:
		for key, item := range v.All() {
			if _, isText := key.(value.Str); !isText || depth >= MaxDepth || !isPlain(item, depth+1) {
				return false
			}
		}
	default:
		return false
	}
	return true
}

func (e *encoder) write(text string) { e.out = append(e.out, text...) }

func (e *encoder) value(v value.Value, depth int) error {
	if depth > MaxDepth {
		return fmt.Errorf("cannot write JSON: the data holds itself, or is nested past the limit of %d levels", MaxDepth)
	}
	if e.pages != nil && len(e.out) >= pageSize {
		if _, err := e.pages.Write(e.out); err != nil {
			return err
		}
		e.out = e.out[:0]
	}
	switch v := value.Unwrap(v).(type) {
	case value.Str:
		e.quoted(string(v))
	case value.Int:
		e.out = strconv.AppendInt(e.out, int64(v), 10)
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

func (e *encoder) object(d *value.Dict, depth int) (err error) {
	if e.SortKeys {
		if d, err = sorted(d); err != nil {
			return err
		}
	}
	e.write("{")
	count := 0
	for key, v := range d.All() {
		e.startEntry(count, depth)
		count++
		if text, ok := key.(value.Str); ok {
			e.quoted(string(text))
		} else if text, ok := literal(key); ok {
			e.quoted(text)
		} else {
			return fmt.Errorf("a JSON key must be str, int, float, bool or None, not %s", key.TypeName())
		}
		e.write(e.KeySeparator)
		if err := e.value(v, depth+1); err != nil {
			return err
		}
	}
	e.end("}", count, depth)
	return nil
}

func sorted(d *value.Dict) (*value.Dict, error) {
	keys := d.Keys()
	if err := value.Sort(keys); err != nil {
		return nil, fmt.Errorf("sort keys for JSON: %w", err)
	}
	inOrder := value.NewDictSize(len(keys))
	for _, key := range keys {
		v, _ := d.Lookup(key)
		inOrder.Put(key, v)
	}
	return inOrder, nil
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
		i += plainLength(text[i:])
		if i == len(text) {
			break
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

// plainLength returns how many bytes at the start of text need no escape.
func plainLength(text string) int {
	const ones, tops = 0x0101010101010101, 0x8080808080808080
	length := 0
	for ; length+8 <= len(text); length += 8 {
		// Eight at a time. A byte's top bit ends up set if it is below a space, past '~', a quote or a backslash.
		word := binary.LittleEndian.Uint64([]byte(text[length : length+8]))
		if (word|(word-ones*' ')|(word+ones)|((word^ones*'"')-ones)|((word^ones*'\\')-ones))&tops != 0 {
			break
		}
	}
	for ; length < len(text); length++ {
		if c := text[length]; c < ' ' || c > '~' || c == '"' || c == '\\' {
			break
		}
	}
	return length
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
