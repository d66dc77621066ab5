// Package pyjson reads and writes JSON as Python's json module does: keys keep
// their order, integers have any size, and NaN and Infinity are numbers.
package pyjson

import (
	"errors"
	"math"
	"math/big"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/brine-cm/brine/internal/diag"
	"github.com/brine-cm/brine/internal/value"
)

const (
	// MaxDepth is the deepest nesting that is read or written.
	MaxDepth = 1000
	// maxIntLength is Python's own bound: conversion takes time quadratic in the length.
	maxIntLength = 4300
)

// Load is json.loads, and also skips a byte order mark. An error is a [*diag.Diagnostic].
func Load(src *diag.Source) (value.Value, error) {
	d := decoder{source: src, text: src.Text}
	d.accept("\ufeff")
	v, err := d.value(0)
	if err != nil {
		return nil, err
	}
	d.skip()
	if d.pos < len(d.text) {
		return nil, d.errorf("found more text after the value")
	}
	return v, nil
}

// LoadString is [Load] for a text that comes from no file.
func LoadString(text string) (value.Value, error) {
	return Load(&diag.Source{Name: "<json>", Text: text})
}

type decoder struct {
	source *diag.Source
	text   string
	pos    int
}

func (d *decoder) errorf(format string, args ...any) error {
	return diag.Errorf(d.source.SpanAt(d.pos, 1), "invalid JSON: "+format, args...)
}

func (d *decoder) peek() byte {
	if d.pos < len(d.text) {
		return d.text[d.pos]
	}
	return 0
}

func (d *decoder) skip() {
	for c := d.peek(); c == ' ' || c == '\n' || c == '\t' || c == '\r'; c = d.peek() {
		d.pos++
	}
}

func (d *decoder) accept(word string) bool {
	found := strings.HasPrefix(d.text[d.pos:], word)
	if found {
		d.pos += len(word)
	}
	return found
}

// punctuation steps over white space, and over c if that comes next.
func (d *decoder) punctuation(c byte) bool {
	d.skip()
	if d.peek() != c {
		return false
	}
	d.pos++
	return true
}

func (d *decoder) value(depth int) (value.Value, error) {
	if depth > MaxDepth {
		return nil, d.errorf("nested past the limit of %d levels", MaxDepth)
	}
	switch {
	case d.punctuation('"'):
		return d.quoted()
	case d.punctuation('{'):
		return d.object(depth)
	case d.punctuation('['):
		return d.array(depth)
	case d.accept("null"):
		return value.None, nil
	case d.accept("true"):
		return value.True, nil
	case d.accept("false"):
		return value.False, nil
	case d.accept("NaN"):
		return value.Float(math.NaN()), nil
	case d.accept("Infinity"):
		return value.Float(math.Inf(1)), nil
	case d.accept("-Infinity"):
		return value.Float(math.Inf(-1)), nil
	}
	return d.number()
}

func (d *decoder) object(depth int) (value.Value, error) {
	object := value.NewDict()
	for !d.punctuation('}') {
		if object.Len() > 0 && !d.punctuation(',') {
			return nil, d.errorf(`expected "," or "}"`)
		}
		if !d.punctuation('"') {
			return nil, d.errorf("expected a key in double quotes")
		}
		key, err := d.quoted()
		if err != nil {
			return nil, err
		}
		if !d.punctuation(':') {
			return nil, d.errorf(`expected ":"`)
		}
		v, err := d.value(depth + 1)
		if err != nil {
			return nil, err
		}
		object.Put(key, v)
	}
	return object, nil
}

func (d *decoder) array(depth int) (value.Value, error) {
	list := value.NewList()
	for !d.punctuation(']') {
		if list.Len() > 0 && !d.punctuation(',') {
			return nil, d.errorf(`expected "," or "]"`)
		}
		item, err := d.value(depth + 1)
		if err != nil {
			return nil, err
		}
		list.Append(item)
	}
	return list, nil
}

func (d *decoder) digits() bool {
	start := d.pos
	for '0' <= d.peek() && d.peek() <= '9' {
		d.pos++
	}
	return d.pos > start
}

func (d *decoder) number() (value.Value, error) {
	start := d.pos
	d.accept("-")
	if !d.accept("0") && !d.digits() {
		return nil, d.errorf("expected a value")
	}
	wholeEnd, complete := d.pos, true
	if d.accept(".") {
		complete = d.digits()
	}
	if complete && (d.accept("e") || d.accept("E")) {
		_ = d.accept("+") || d.accept("-")
		d.digits()
	}
	text := d.text[start:d.pos]
	if d.pos > wholeEnd {
		f, err := strconv.ParseFloat(text, 64)
		if !complete || err != nil && !errors.Is(err, strconv.ErrRange) {
			return nil, d.errorf("expected a digit")
		}
		return value.Float(f), nil
	}
	if n, err := strconv.ParseInt(text, 10, 64); err == nil {
		return value.Int(n), nil
	}
	if len(text) > maxIntLength {
		return nil, d.errorf("an integer is past the limit of %d digits", maxIntLength)
	}
	n, _ := new(big.Int).SetString(text, 10)
	return value.FromBig(n), nil
}

// quoted reads a string whose opening quote has been read.
func (d *decoder) quoted() (value.Value, error) {
	opening, run := d.pos-1, d.pos
	var unescaped []byte
	for d.pos < len(d.text) {
		switch c := d.text[d.pos]; {
		case c == '"':
			text := d.text[run:d.pos]
			d.pos++
			if unescaped != nil {
				text = string(append(unescaped, text...))
			}
			return value.Str(text), nil
		case c == '\\':
			unescaped = append(unescaped, d.text[run:d.pos]...)
			r, ok := d.escape()
			if !ok {
				return nil, d.errorf("found an unknown escape")
			}
			unescaped, run = utf8.AppendRune(unescaped, r), d.pos
		case c < ' ':
			return nil, d.errorf("found the control character %U in a string", c)
		default:
			d.pos++
		}
	}
	d.pos = opening
	return nil, d.errorf("this quote is never closed")
}

// Each of escapeLetters, after a backslash, stands for the byte at the same place in escapedBytes.
const (
	escapeLetters = `"\bfnrt/`
	escapedBytes  = "\"\\\b\f\n\r\t/"
)

func (d *decoder) escape() (rune, bool) {
	if d.pos+1 < len(d.text) {
		if i := strings.IndexByte(escapeLetters, d.text[d.pos+1]); i >= 0 {
			d.pos += 2
			return rune(escapedBytes[i]), true
		}
	}
	r, ok := d.codeUnit()
	if afterFirst := d.pos; ok && utf16.IsSurrogate(r) {
		second, _ := d.codeUnit()
		if r = utf16.DecodeRune(r, second); r == utf8.RuneError {
			d.pos = afterFirst
		}
	}
	return r, ok
}

// codeUnit reads \uXXXX.
func (d *decoder) codeUnit() (rune, bool) {
	const size = len(`\u0000`)
	rest := d.text[d.pos:]
	if len(rest) < size || !strings.HasPrefix(rest, `\u`) {
		return 0, false
	}
	code, err := strconv.ParseUint(rest[2:size], 16, 16)
	if err != nil {
		return 0, false
	}
	d.pos += size
	return rune(code), true
}
