package pytext

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/brine-cm/brine/internal/value"
)

const prettyWidth = 80

// Pretty is Python's pprint.pformat: a repr with sorted keys, folded at 80 columns.
func Pretty(v value.Value) string { return PrettyIndented(v, 1) }

// PrettyIndented is [Pretty] with pformat's indent argument.
func PrettyIndented(v value.Value, indent int) string {
	p := prettyPrinter{indent: indent}
	p.write(withSortedKeys(v, nil), 0, 0, true)
	return p.String()
}

func compareAny(a, b value.Value) int {
	order, err := value.Compare(a, b)
	if err != nil {
		return cmp.Compare(value.TypeName(a), value.TypeName(b))
	}
	return order
}

// withSortedKeys copies v with each dict in order. open holds the containers being copied.
func withSortedKeys(v value.Value, open []value.Value) value.Value {
	each := func(items []value.Value, container value.Value) []value.Value {
		copied := make([]value.Value, len(items))
		for i, item := range items {
			copied[i] = withSortedKeys(item, append(open, container))
		}
		return copied
	}

	if len(open) > value.MaxDepth || slices.Contains(open, v) {
		return value.Str("...")
	}
	switch v := v.(type) {
	case value.Tuple:
		return value.Tuple(each(v, nil))
	case *value.List:
		return value.NewList(each(v.Items, v)...)
	case *value.Dict:
		keys, sorted := v.Keys(), value.NewDictSize(v.Len())
		slices.SortStableFunc(keys, compareAny)
		for _, key := range keys {
			item, _ := v.Lookup(key)
			sorted.Put(key, withSortedKeys(item, append(open, v)))
		}
		return sorted
	}
	return v
}

type prettyPrinter struct {
	strings.Builder
	indent int
}

func width(text string) int { return utf8.RuneCountInString(text) }

// write prints v at the given column, leaving room for what will close its containers.
func (p *prettyPrinter) write(v value.Value, column, reserved int, outermost bool) {
	flat := value.Repr(v)
	if size, _ := value.Len(v); size == 0 || width(flat) <= prettyWidth-column-reserved {
		p.WriteString(flat)
		return
	}
	switch v := v.(type) {
	case *value.Dict:
		keys, items := v.Keys(), v.Values()
		p.lines("{", "}", len(keys), column, reserved, func(i, reserved int) {
			key := value.Repr(keys[i]) + ": "
			p.WriteString(key)
			p.write(items[i], column+p.indent+width(key), reserved, false)
		})
	case *value.List:
		p.items("[", "]", v.Items, column, reserved)
	case *value.Set:
		p.items("{", "}", slices.SortedStableFunc(v.All(), compareAny), column, reserved)
	case value.Tuple:
		closing := ")"
		if len(v) == 1 {
			closing = ",)"
		}
		p.items("(", closing, v, column, reserved)
	case value.Str:
		p.text(string(v), column, reserved, outermost)
	default:
		p.WriteString(flat)
	}
}

func (p *prettyPrinter) items(opening, closing string, items []value.Value, column, reserved int) {
	p.lines(opening, closing, len(items), column, reserved, func(i, reserved int) {
		p.write(items[i], column+p.indent, reserved, false)
	})
}

func (p *prettyPrinter) lines(opening, closing string, count, column, reserved int, line func(i, reserved int)) {
	p.WriteString(opening + strings.Repeat(" ", max(p.indent-1, 0)))
	for i := range count - 1 {
		line(i, len(","))
		p.WriteString(",\n" + strings.Repeat(" ", column+p.indent))
	}
	line(count-1, reserved+len(closing))
	p.WriteString(closing)
}

// text prints a long string as adjacent literals, cut after line breaks and words.
func (p *prettyPrinter) text(text string, column, reserved int, outermost bool) {
	if outermost {
		column, reserved = column+1, reserved+1
	}
	var literals []string
	for _, line := range Lines(text, true) {
		text = text[len(line):]
		current := ""
		for line != "" {
			rest := strings.TrimLeftFunc(strings.TrimLeftFunc(line, func(r rune) bool { return !IsSpace(r) }), IsSpace)
			word, room := line[:len(line)-len(rest)], prettyWidth-column
			if rest == "" && text == "" {
				room -= reserved
			}
			if current != "" && width(value.Repr(value.Str(current+word))) > room {
				literals = append(literals, value.Repr(value.Str(current)))
				current = ""
			}
			current, line = current+word, rest
		}
		literals = append(literals, value.Repr(value.Str(current)))
	}
	joined := strings.Join(literals, "\n"+strings.Repeat(" ", column))
	if outermost && len(literals) > 1 {
		joined = "(" + joined + ")"
	}
	p.WriteString(joined)
}
