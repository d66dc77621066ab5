package value

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// String is Python's str(v).
func String(v Value) string {
	switch v := v.(type) {
	case Str:
		return string(v)
	case Int:
		return strconv.FormatInt(int64(v), 10)
	case Stringer:
		return v.String()
	case Wrapper:
		return String(v.Unwrap())
	}
	return Repr(v)
}

// Text is what a value means where text is expected: like [String], but None
// is empty and bytes are taken as they are.
func Text(v Value) string {
	switch v := v.(type) {
	case nil, NoneType:
		return ""
	case Bytes:
		return string(v)
	}
	return String(v)
}

// Repr is Python's repr(v).
func Repr(v Value) string {
	var p printer
	p.value(v)
	return p.String()
}

type printer struct {
	strings.Builder
	open []Value // the containers being printed, to notice one that holds itself
}

func (p *printer) value(v Value) {
	switch v := v.(type) {
	case nil, NoneType:
		p.WriteString("None")
	case Bool:
		if v {
			p.WriteString("True")
		} else {
			p.WriteString("False")
		}
	case Int:
		p.WriteString(strconv.FormatInt(int64(v), 10))
	case *BigInt:
		p.WriteString(v.n.String())
	case Float:
		p.WriteString(FormatFloat(float64(v)))
	case Str:
		p.quoted(string(v), true)
	case Bytes:
		p.WriteByte('b')
		p.quoted(string(v), false)
	case Tuple:
		p.tuple(v)
	case *List:
		p.container(v, "[", "]", func() { p.items(v.Items) })
	case *Dict:
		p.container(v, "{", "}", func() { p.entries(v) })
	case *Set:
		if v.Len() == 0 {
			p.WriteString("set()")
			return
		}
		p.container(v, "{", "}", func() { p.items(v.Items()) })
	case Reprer:
		p.WriteString(v.Repr())
	case Wrapper:
		p.value(v.Unwrap())
	default:
		fmt.Fprintf(p, "<%s object>", v.TypeName())
	}
}

func (p *printer) container(v Value, opening, closing string, contents func()) {
	p.WriteString(opening)
	if len(p.open) > MaxDepth || (v != nil && slices.Contains(p.open, v)) {
		p.WriteString("...")
	} else {
		p.open = append(p.open, v)
		contents()
		p.open = p.open[:len(p.open)-1]
	}
	p.WriteString(closing)
}

func (p *printer) tuple(t Tuple) {
	closing := ")"
	if len(t) == 1 {
		closing = ",)"
	}
	p.container(nil, "(", closing, func() { p.items(t) })
}

func (p *printer) items(items []Value) {
	for i, item := range items {
		if i > 0 {
			p.WriteString(", ")
		}
		p.value(item)
	}
}

func (p *printer) entries(d *Dict) {
	separator := ""
	for key, v := range d.All() {
		p.WriteString(separator)
		p.value(key)
		p.WriteString(": ")
		p.value(v)
		separator = ", "
	}
}

func (p *printer) quoted(text string, isUnicode bool) {
	quote := '\''
	if strings.Contains(text, "'") && !strings.Contains(text, `"`) {
		quote = '"'
	}
	p.WriteRune(quote)
	for len(text) > 0 {
		r, size := rune(text[0]), 1
		if isUnicode && r >= utf8.RuneSelf {
			if r, size = utf8.DecodeRuneInString(text); size == 1 {
				r = 0xdc00 + rune(text[0]) // Python's surrogateescape
			}
		}
		p.escaped(r, quote, isUnicode)
		text = text[size:]
	}
	p.WriteRune(quote)
}

func (p *printer) escaped(r, quote rune, isUnicode bool) {
	switch {
	case r == quote || r == '\\':
		p.WriteByte('\\')
		p.WriteRune(r)
	case r == '\n':
		p.WriteString(`\n`)
	case r == '\r':
		p.WriteString(`\r`)
	case r == '\t':
		p.WriteString(`\t`)
	case unicode.IsPrint(r) && (isUnicode || r < utf8.RuneSelf):
		p.WriteRune(r)
	case r <= 0xff:
		fmt.Fprintf(p, `\x%02x`, r)
	case r <= 0xffff:
		fmt.Fprintf(p, `\u%04x`, r)
	default:
		fmt.Fprintf(p, `\U%08x`, r)
	}
}
