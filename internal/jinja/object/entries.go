package object

import (
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/jinja/pytext"
	"github.com/brine-cm/brine/internal/value"
)

// Entry is a key of a dict with its value.
type Entry struct {
	Key, Value value.Value
	folded     string // the key in lower case, while sorting
}

// Entries are the items of a dict, which a loop may take without a tuple for each.
type Entries struct {
	dict   *value.Dict
	sorted bool
}

// AsEntries reports whether v is a dict's items() or its [SortedItems].
func AsEntries(v value.Value) (Entries, bool) {
	switch v := v.(type) {
	case view:
		return Entries{dict: v.dict}, v.part == "items"
	case sortedItems:
		return Entries{v.dict, true}, true
	}
	return Entries{}, false
}

// AppendEntries appends the entries as they are now.
func (e Entries) AppendEntries(all []Entry) []Entry {
	base := len(all)
	inOrder := true
	previous := ""
	for key, v := range e.dict.All() {
		entry := Entry{Key: key, Value: v}
		if text, _ := key.(value.Str); e.sorted {
			entry.folded = pytext.Lower(string(text))
			inOrder, previous = inOrder && previous <= entry.folded, entry.folded
		}
		all = append(all, entry)
	}
	if !inOrder {
		slices.SortStableFunc(all[base:], func(a, b Entry) int { return strings.Compare(a.folded, b.folded) })
	}
	return all
}

// sortedItems can only be iterated.
type sortedItems struct{ dict *value.Dict }

// SortedItems stands, in a loop, for the items of dict in the order of its keys,
// whatever their case. It returns nil unless all the keys are strings.
func SortedItems(dict *value.Dict) value.Value {
	for key := range dict.All() {
		if _, isText := key.(value.Str); !isText {
			return nil
		}
	}
	return sortedItems{dict}
}

func (sortedItems) TypeName() string { return "list" }

func (s sortedItems) items() []value.Value {
	items := make([]value.Value, s.dict.Len())
	for i, entry := range (Entries{s.dict, true}).AppendEntries(make([]Entry, 0, len(items))) {
		items[i] = value.Tuple{entry.Key, entry.Value}
	}
	return items
}
