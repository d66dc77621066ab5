package serial

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/BurntSushi/toml"

	"github.com/brine-cm/brine/internal/diag"
	"github.com/brine-cm/brine/internal/value"
)

// moment is a date or a time. It acts as its text, and is written back as what it was.
type moment string

func (moment) TypeName() string      { return "datetime" }
func (m moment) Unwrap() value.Value { return value.Str(m) }

var errEndless = fmt.Errorf("the data holds itself, or is nested past the limit of %d levels", value.MaxDepth)

func readTOML(source *diag.Source) (value.Value, error) {
	text := strings.TrimPrefix(source.Text, "\uFEFF")
	if tomlDepth(text) > maxTOMLDepth {
		return nil, fmt.Errorf("%s is nested past the limit of %d levels", source.Name, maxTOMLDepth)
	}
	var data map[string]any
	layout, err := toml.Decode(text, &data)
	if mistake, ok := errors.AsType[toml.ParseError](err); ok {
		at := diag.Span{Source: source, Line: mistake.Position.Line, Column: mistake.Position.Col}
		return nil, diag.Errorf(at, "not valid TOML: %s", mistake.Message)
	} else if err != nil {
		return nil, err
	}
	order := &keyOrder{}
	for _, path := range layout.Keys() {
		order.note(path)
	}
	return order.convert(data), nil
}

// maxTOMLDepth is low because the library's memory grows with the square of the depth.
const maxTOMLDepth = 100

// tomlDepth returns how deep the brackets and dotted keys of text go, outside strings and comments.
func tomlDepth(text string) (deepest int) {
	for brackets, dots := 0, 0; text != ""; {
		length := 1
		switch text[0] {
		case '[', '{':
			brackets++
		case ']', '}':
			brackets--
		case '.':
			dots++
		case ',', '\n':
			dots = 0
		case '#':
			line, _, _ := strings.Cut(text, "\n")
			length = len(line)
		case '"', '\'':
			length = quotedLength(text)
		}
		deepest, text = max(deepest, brackets+dots), text[length:]
	}
	return deepest
}

// quotedLength returns the length of the TOML string that text starts with.
func quotedLength(text string) int {
	quote := text[:1]
	if triple := strings.Repeat(quote, 3); strings.HasPrefix(text, triple) {
		quote = triple
	}
	for at := len(quote); at < len(text); at++ {
		if strings.HasPrefix(text[at:], quote) && (len(quote) == 1 || !strings.HasPrefix(text[at+1:], quote)) {
			return at + len(quote)
		}
		if text[at] == '\\' && quote[0] == '"' {
			at++
		}
	}
	return len(text)
}

// keyOrder is the order in which a document first names the keys of a table, which a Go map forgets.
type keyOrder struct {
	position int // among its siblings
	inner    map[string]*keyOrder
}

func (o *keyOrder) note(path []string) {
	for _, key := range path {
		o = o.of(key)
	}
}

func (o *keyOrder) of(key string) *keyOrder {
	if o.inner == nil {
		o.inner = map[string]*keyOrder{}
	}
	if o.inner[key] == nil {
		o.inner[key] = &keyOrder{position: len(o.inner)}
	}
	return o.inner[key]
}

func (o *keyOrder) convert(data any) value.Value {
	switch data := data.(type) {
	case map[string]any:
		keys := slices.Sorted(maps.Keys(data))
		table := value.NewDictSize(len(data))
		slices.SortStableFunc(keys, func(a, b string) int { return cmp.Compare(o.of(a).position, o.of(b).position) })
		for _, key := range keys {
			table.Set(key, o.of(key).convert(data[key]))
		}
		return table
	case []map[string]any:
		return convertAll(o, data)
	case []any:
		return convertAll(o, data)
	case time.Time:
		// The library tells the local kinds by the name of their zone.
		layouts := map[string]string{
			"datetime-local": "2006-01-02T15:04:05.999999999", "date-local": time.DateOnly, "time-local": "15:04:05.999999999",
		}
		return moment(data.Format(cmp.Or(layouts[data.Location().String()], time.RFC3339Nano)))
	}
	return value.Of(data)
}

func convertAll[Item any](o *keyOrder, items []Item) value.Value {
	list := value.NewList()
	for _, item := range items {
		list.Append(o.convert(item))
	}
	return list
}
