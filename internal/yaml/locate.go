package yaml

import (
	"github.com/brine-cm/brine/internal/diag"
	"github.com/brine-cm/brine/internal/value"
)

// Index knows where the keys and items of one document are. It reads the text
// again, so that loading need not pay for positions that only an error wants.
type Index struct {
	parser parser
	root   value.Value
}

// NewIndex reads text. If that is not valid YAML, the index finds nothing.
func NewIndex(text string) *Index {
	index := &Index{parser: parser{
		source:  &diag.Source{Text: text},
		dialect: Extended, // it accepts the most
		offsets: map[value.Value]*value.Dict{},
	}}
	if root, err := index.parser.run(); err == nil {
		index.root = root
	}
	return index
}

// Locate finds the key or list item that path leads to; a step into a list is
// an index. Line and column count from 1.
func (index *Index) Locate(path ...value.Value) (line, column int, ok bool) {
	current, offset := index.root, 0
	for _, step := range path {
		switch current.(type) {
		case *value.Dict, *value.List:
		default:
			return 0, 0, false
		}
		found, _ := index.parser.offsets[current].Lookup(step)
		place, isKnown := found.(located)
		if !isKnown {
			return 0, 0, false
		}
		current, offset = place.Value, place.offset
	}
	if current == nil {
		return 0, 0, false
	}
	span := index.parser.span(offset)
	return span.Line, span.Column, true
}

// located is the value of an entry, and where that entry starts.
type located struct {
	value.Value
	offset int
}

func (p *parser) remember(collection value.Value, entries []entry) {
	places := value.NewDictSize(len(entries))
	for _, e := range entries {
		places.Put(e.key, located{e.val, e.offset})
	}
	p.offsets[collection] = places
}
