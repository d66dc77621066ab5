package yaml

import (
	"fmt"
	"slices"

	"github.com/brine-cm/brine/internal/value"
)

// entry is an item of a list, or a key and its value. Entries wait in
// p.pending, so that each collection is allocated once, at its final size.
type entry struct {
	key, val value.Value
	offset   int
	role     keyRole
}

// usualPending is room enough for the entries that wait at once in most files.
const usualPending = 32

// keyRole is what a key asks for besides naming its value.
type keyRole uint8

const (
	ordinaryKey  keyRole = iota
	mergeKey             // <<
	resetKey             // !reset
	aggregateKey         // !aggregate
)

// open begins a collection, and returns what closeList or closeDict needs to end it.
func (p *parser) open() (base int) {
	p.depth++
	p.checkDepth(p.pos, p.depth)
	return len(p.pending)
}

// take ends a collection. Its entries are valid until the next one is read.
func (p *parser) take(base int) []entry {
	entries := p.pending[base:]
	p.pending = p.pending[:base]
	p.depth--
	return entries
}

func (p *parser) closeList(base int) *value.List {
	entries := p.take(base)
	list := value.NewList(make([]value.Value, len(entries))...)
	for i := range entries {
		list.Items[i] = entries[i].val
	}
	if p.offsets != nil {
		for i := range entries {
			entries[i].key = value.Int(i)
		}
		p.remember(list, entries)
	}
	return list
}

func (p *parser) closeDict(base int) *value.Dict {
	entries := p.take(base)
	if slices.ContainsFunc(entries, isMerge) {
		entries = p.expandMerges(entries)
	}
	d := value.NewDictSize(len(entries))
	d.Ordered = p.dialect == SLS || p.dialect == Extended
	for i, e := range entries {
		if p.dialect == Extended {
			e.val = combined(d, e)
		}
		d.Put(e.key, e.val)
		if p.dialect.refusesRepeats() && d.Len() == i {
			p.failRepeated(entries, e)
		}
	}
	if p.offsets != nil {
		p.remember(d, entries)
	}
	return d
}

func isMerge(e entry) bool { return e.role == mergeKey }

// expandMerges replaces each "<<" with the entries that it names. Those come first.
func (p *parser) expandMerges(entries []entry) []entry {
	own := slices.DeleteFunc(slices.Clone(entries), isMerge)
	overridden := value.NewSet()
	if p.dialect.refusesRepeats() {
		for _, e := range own {
			overridden.Add(e.key)
		}
	}
	var merged []entry
	for _, e := range entries {
		if !isMerge(e) {
			continue
		}
		for _, source := range slices.Backward(p.mergeSources(e)) {
			for key, v := range source.All() {
				if !overridden.Has(key) {
					merged = append(merged, entry{key: key, val: v, offset: e.offset})
				}
			}
		}
	}
	return append(merged, own...)
}

func (p *parser) mergeSources(e entry) []*value.Dict {
	items, isList := value.Sequence(e.val)
	if !isList {
		items = []value.Value{e.val}
	}
	sources := make([]*value.Dict, len(items))
	for i, item := range items {
		var isDict bool
		if sources[i], isDict = item.(*value.Dict); !isDict {
			p.failf(e.offset, "", `"<<" merges a mapping or a list of mappings, not a %s`, item.TypeName())
		}
	}
	return sources
}

func (p *parser) failRepeated(entries []entry, second entry) {
	first := entries[slices.IndexFunc(entries, func(e entry) bool { return value.Equal(e.key, second.key) })]
	summary := fmt.Sprintf("found conflicting ID '%s'", value.String(second.key))
	if first.offset == second.offset {
		p.fail(second.offset, summary, "two of the merged mappings have that key; set it here to settle which holds")
	}
	p.fail(second.offset, summary, "a key may appear only once in a mapping", p.note("first used at", first.offset))
}

// keyEntry makes n the key of a new entry.
func (p *parser) keyEntry(n node, props properties) entry {
	e := entry{offset: n.offset}
	switch bare := n.plain && props.tag == ""; {
	case bare && n.text == "<<", props.tag == "!!merge":
		e.role, props.tag = mergeKey, "!!str"
	case bare && n.text == "=":
		props.tag = "!!str"
	case p.dialect == Extended && props.tag == "!reset":
		e.role = resetKey
	case p.dialect == Extended && props.tag == "!aggregate":
		e.role, props.tag = aggregateKey, "!"
	}
	e.key = p.finish(n, props)
	p.checkKey(e)
	return e
}

func (p *parser) checkKey(e entry) {
	switch e.key.(type) {
	case *value.Dict:
		p.fail(e.offset, "a mapping cannot be a key", "is this a {{ variable }} that Jinja did not replace?")
	case *value.List, *value.Set:
		p.failf(e.offset, "put the key in quotes", "a %s cannot be a key", e.key.TypeName())
	}
}
