package value

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const prettyWidth = 80

// Pretty is Python's pprint.pformat(v, indent): a repr with sorted keys, broken to fit 80 columns.
func Pretty(v Value, indent int) string {
	p := prettifier{step: indent}
	p.value(withSortedKeys(v, map[Value]bool{}), 0, 0)
	return p.String()
}

// withSortedKeys copies v. Where v holds itself, the copy holds a placeholder.
func withSortedKeys(v Value, open map[Value]bool) Value {
	sortAll := func(items []Value) []Value {
		items = slices.Clone(items)
		for i, item := range items {
			items[i] = withSortedKeys(item, open)
		}
		return items
	}
	switch v.(type) {
	case *List, *Dict:
		if open[v] {
			return Str("...")
		}
		open[v] = true
		defer delete(open, v)
	}
	switch v := v.(type) {
	case Tuple:
		return Tuple(sortAll(v))
	case *List:
		return NewList(sortAll(Listify(v))...)
	case *Dict:
		keys, sorted := v.Keys(), NewDictSize(v.Len())
		slices.SortStableFunc(keys, compareAnyTypes)
		for _, key := range keys {
			item, _ := v.Lookup(key)
			sorted.Put(key, withSortedKeys(item, open))
		}
		return sorted
	}
	return v
}

func compareAnyTypes(a, b Value) int {
	if order, err := Compare(a, b); err == nil {
		return order
	}
	return strings.Compare(a.TypeName(), b.TypeName())
}

type prettifier struct {
	strings.Builder
	step   int
	nested bool
}

// value writes v at column, leaving room on its last line for reserve more characters.
func (p *prettifier) value(v Value, column, reserve int) {
	flat := Repr(v)
	if utf8.RuneCountInString(flat) <= prettyWidth-column-reserve || !Truth(v) {
		p.WriteString(flat)
		return
	}
	switch v := v.(type) {
	case *Dict:
		p.entries("{", "}", v.Keys(), v.Values(), column, reserve)
	case *List:
		p.entries("[", "]", nil, v.Items, column, reserve)
	case *Set:
		p.entries("{", "}", nil, slices.SortedFunc(v.All(), compareAnyTypes), column, reserve)
	case Tuple:
		closing := ")"
		if len(v) == 1 {
			closing = ",)"
		}
		p.entries("(", closing, nil, v, column, reserve)
	case Str:
		p.text(string(v), column, reserve)
	default:
		p.WriteString(flat)
	}
}

// entries writes one item a line, each after its key if there are keys.
func (p *prettifier) entries(opening, closing string, keys, items []Value, column, reserve int) {
	p.nested = true
	column += p.step
	p.WriteString(opening + strings.Repeat(" ", max(p.step-1, 0)))
	for i, item := range items {
		if i > 0 {
			p.WriteString(",\n" + strings.Repeat(" ", column))
		}
		label, after := "", len(",")
		if keys != nil {
			label = Repr(keys[i]) + ": "
		}
		if i == len(items)-1 {
			after = reserve + len(closing)
		}
		p.WriteString(label)
		p.value(item, column+utf8.RuneCountInString(label), after)
	}
	p.WriteString(closing)
}

// text writes a string as adjacent literals, broken after line ends and spaces.
func (p *prettifier) text(text string, column, reserve int) {
	if !p.nested {
		column, reserve = column+len("("), reserve+len(")")
	}
	var literals []string
	lines := SplitLines(text, true)
	for i, line := range lines {
		for start, end := 0, 0; end < len(line); {
			next := end + wordLength(line[end:])
			room := prettyWidth - column
			if next == len(line) && i == len(lines)-1 {
				room -= reserve
			}
			if end > start && utf8.RuneCountInString(Repr(Str(line[start:next]))) > room {
				literals, start = append(literals, Repr(Str(line[start:end]))), end
			}
			if end = next; end == len(line) {
				literals = append(literals, Repr(Str(line[start:])))
			}
		}
	}
	joined := strings.Join(literals, "\n"+strings.Repeat(" ", column))
	if !p.nested && len(literals) > 1 {
		joined = "(" + joined + ")"
	}
	p.WriteString(joined)
}

// wordLength is the size of text's first word with the white space after it.
func wordLength(text string) int {
	rest := strings.TrimLeftFunc(text, func(r rune) bool { return !unicode.IsSpace(r) })
	return len(text) - len(strings.TrimLeftFunc(rest, unicode.IsSpace))
}
