package output

import (
	"unicode/utf8"

	"github.com/brine-cm/brine/internal/jinja/pytext"
	"github.com/brine-cm/brine/internal/value"
)

const rule = "----------"

// Nested returns v as the default outputter shows it, without colour and
// indented by so many spaces. It suits the comment of a state.
func Nested(v value.Value, indent int) string { return nestedText(&style{}, v, indent) }

func nested(s *style, data value.Value) (string, error) {
	indent, _ := s.number("nested_indent")
	return nestedText(s, data, indent), nil
}

func nestedText(s *style, v value.Value, indent int) string {
	t := tree{page: page{style: s}, keyColor: cyan, listColor: green, open: map[value.Value]bool{}}
	if s.Retcode != 0 {
		t.keyColor, t.listColor = red, red
	}
	t.show(v, indent, "")
	return trimEnd(t.String())
}

type tree struct {
	page
	keyColor, listColor color
	open                map[value.Value]bool // the collections being shown, in case one holds itself
}

func (t *tree) show(v value.Value, indent int, bullet string) {
	switch v := value.Unwrap(v).(type) {
	case nil, value.NoneType, value.Bool, value.Int, *value.BigInt, value.Float:
		t.line(indent, lightYellow, bullet+value.String(v), "")
	case value.Tuple:
		t.items(v, indent)
	case *value.List, *value.Dict:
		t.collection(v, indent, bullet)
	case value.Bytes:
		if utf8.ValidString(string(v)) {
			t.lines(string(v), indent, bullet)
		} else {
			t.lines(value.Repr(v), indent, bullet)
		}
	default:
		t.lines(value.String(v), indent, bullet)
	}
}

func (t *tree) lines(text string, indent int, bullet string) {
	for _, line := range pytext.Lines(text, false) {
		t.line(indent, green, bullet+t.harmless(line), "")
		bullet = spaces(len(bullet))
	}
}

func (t *tree) collection(v value.Value, indent int, bullet string) {
	if t.open[v] {
		t.lines("...", indent, bullet)
		return
	}
	t.open[v] = true
	defer delete(t.open, v)
	d, isDict := v.(*value.Dict)
	if !isDict {
		t.items(value.Listify(v), indent)
		return
	}
	if indent > 0 {
		t.line(indent, t.keyColor, rule, "")
	}
	entries := sortedEntries(d)
	if d.Ordered {
		entries = d.Named()
	}
	for key, item := range entries {
		t.line(indent, t.keyColor, t.harmless(key), ":")
		t.show(item, indent+4, "")
	}
}

func (t *tree) items(items []value.Value, indent int) {
	for _, item := range items {
		switch item.(type) {
		case *value.List, value.Tuple, *value.Dict:
			t.line(indent, t.listColor, "|_", "")
			t.show(item, indent+2, "")
		default:
			t.show(item, indent, "- ")
		}
	}
}
