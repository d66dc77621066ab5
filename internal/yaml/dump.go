package yaml

import (
	"fmt"
	"math"
	"slices"

	"github.com/brine-cm/brine/internal/value"
)

// Layout says which collections are written in brackets. It is PyYAML's default_flow_style.
type Layout int

// The layouts.
const (
	Block      Layout = iota // none but the empty ones (False)
	Flow                     // all (True)
	FlowLeaves               // those that hold only scalars (None)
)

// LayoutOf reads Python's default_flow_style.
func LayoutOf(flowStyle value.Value) Layout {
	switch {
	case value.IsNone(flowStyle):
		return FlowLeaves
	case value.Truth(flowStyle):
		return Flow
	}
	return Block
}

// DumpOptions are the arguments of PyYAML's dump. The zero value writes sorted
// keys in block layout, with Unicode as it is, folded at 80 columns.
type DumpOptions struct {
	Layout        Layout
	Indent        int  // 2 to 9; anything else means 2
	Width         int  // where lines fold; 0 means 80, and a negative number never
	Style         byte // default_style: one of ' " | >, or 0 for the plainest that fits
	ASCII         bool // allow_unicode=False
	KeepOrder     bool // sort_keys=False
	HeedOrdered   bool // KeepOrder for the dicts that are Ordered, as in Salt's safe_dump
	ExplicitStart bool // begin with ---
	ExplicitEnd   bool // end with ...
	Canonical     bool // every tag, bracket and quote spelled out
}

// Dump writes v as one document that ends in a newline. A collection that v
// holds twice gets an anchor. A value with no form in YAML is written as NULL.
func Dump(v value.Value, opts DumpOptions) string {
	if opts.Indent < 2 || opts.Indent > 9 {
		opts.Indent = 2
	}
	if opts.Width < 0 {
		opts.Width = math.MaxInt
	} else if opts.Width <= 2*opts.Indent {
		opts.Width = 80
	}
	d := dumper{
		page: page{indent: -1, afterSpace: true, inIndentation: true},
		opts: opts,
		uses: map[value.Value]*use{},
	}
	d.findShared(v)
	if opts.ExplicitStart || opts.Canonical {
		d.word("---")
	}
	if opts.Canonical {
		d.startLine()
	}
	d.node(v, asItem)
	d.startLine()
	if opts.ExplicitEnd || d.openEnded {
		d.write("...\n")
	}
	return string(d.out)
}

type dumper struct {
	page
	opts      DumpOptions
	flowLevel int
	openEnded bool // the last scalar keeps trailing empty lines, so the document needs an end
	uses      map[value.Value]*use
	anchors   int
}

// use tells whether a collection has an anchor, and whether that has been written.
type use struct {
	anchor  string
	written bool
}

// position is the part that a node plays in its parent.
type position int

const (
	asItem       position = iota
	inMapping             // a value, or a key after "?"
	asOneLineKey          // a key before ":"
)

func isMutable(v value.Value) bool {
	switch v.(type) {
	case *value.Dict, *value.List, *value.Set:
		return true
	}
	return false
}

func isCollection(v value.Value) bool {
	v = value.Unwrap(v)
	_, isTuple := v.(value.Tuple)
	return isTuple || isMutable(v)
}

// findShared names the collections that appear more than once.
func (d *dumper) findShared(v value.Value) {
	if v = value.Unwrap(v); !isCollection(v) {
		return
	}
	if isMutable(v) {
		if seen := d.uses[v]; seen != nil {
			if seen.anchor == "" {
				d.anchors++
				seen.anchor = fmt.Sprintf("id%03d", d.anchors)
			}
			return
		}
		d.uses[v] = &use{}
	}
	for _, child := range d.contents(v) {
		d.findShared(child)
	}
}

// contents returns the items of a list, or keys and values in turn, in the order of writing.
func (d *dumper) contents(collection value.Value) []value.Value {
	if items, ok := value.Sequence(collection); ok {
		return items
	}
	keys, _ := value.Items(collection)
	dict, isDict := collection.(*value.Dict) // for a set it is nil, and every value null
	if asWritten := d.opts.KeepOrder || d.opts.HeedOrdered && isDict && dict.Ordered; !asWritten {
		if sorted := slices.Clone(keys); value.Sort(sorted) == nil {
			keys = sorted
		}
	}
	contents := make([]value.Value, 0, 2*len(keys))
	for _, key := range keys {
		v, _ := dict.Lookup(key)
		contents = append(contents, key, v)
	}
	return contents
}

func (d *dumper) node(v value.Value, at position) {
	if v = value.Unwrap(v); !isCollection(v) {
		d.scalar(v, at)
		return
	}
	if isMutable(v) && !d.anchorOrAlias(d.uses[v]) {
		return
	}
	_, isList := value.Sequence(v)
	d.collectionTag(v, isList)
	contents, outer := d.contents(v), d.indent
	switch inFlow := d.wantsFlow(contents); {
	case inFlow && isList:
		d.flow("[", "]", contents, 1)
	case inFlow:
		d.flow("{", "}", contents, 2)
	case isList:
		d.blockSequence(contents, at)
	default:
		d.blockMapping(contents)
	}
	d.indent = outer
}

// anchorOrAlias writes whichever is due, and reports whether the contents must follow.
func (d *dumper) anchorOrAlias(u *use) bool {
	switch {
	case u == nil || u.anchor == "":
	case u.written:
		d.word("*" + u.anchor)
		return false
	default:
		d.word("&" + u.anchor)
		u.written = true
	}
	return true
}

func (d *dumper) collectionTag(v value.Value, isList bool) {
	switch _, isSet := v.(*value.Set); {
	case isSet:
		d.word("!!set")
	case d.opts.Canonical && isList:
		d.word("!!seq")
	case d.opts.Canonical:
		d.word("!!map")
	}
}

func (d *dumper) wantsFlow(contents []value.Value) bool {
	if d.flowLevel > 0 || d.opts.Layout == Flow || d.opts.Canonical || len(contents) == 0 {
		return true
	}
	return d.opts.Layout == FlowLeaves && d.opts.Style == 0 && !slices.ContainsFunc(contents, func(v value.Value) bool {
		_, isBytes := v.(value.Bytes)
		return isBytes || isCollection(v)
	})
}

// indentInline sets the column at which a scalar or a collection in brackets goes on.
func (d *dumper) indentInline() { d.indent = max(d.indent, 0) + d.opts.Indent }

func (d *dumper) indentBlock() {
	if d.indent < 0 {
		d.indent = 0
	} else {
		d.indent += d.opts.Indent
	}
}

func (d *dumper) foldIfFull() {
	if d.opts.Canonical || d.column > d.opts.Width {
		d.startLine()
	}
}

// flow writes a collection in brackets, whose entries are each size values of contents.
func (d *dumper) flow(opening, closing string, contents []value.Value, size int) {
	outer := d.indent
	d.word(opening)
	d.afterSpace = true
	d.indentInline()
	d.flowLevel++
	for i := 0; i < len(contents); i += size {
		if i > 0 {
			d.write(",")
		}
		d.foldIfFull()
		if size == 1 {
			d.node(contents[i], asItem)
		} else {
			d.flowPair(contents[i], contents[i+1])
		}
	}
	d.flowLevel--
	d.indent = outer
	if d.opts.Canonical && len(contents) > 0 {
		d.write(",")
		d.startLine()
	}
	d.write(closing)
}

func (d *dumper) flowPair(key, v value.Value) {
	if !d.opts.Canonical && d.fitsBeforeColon(key) {
		d.node(key, asOneLineKey)
		d.write(":")
	} else {
		d.word("?")
		d.node(key, inMapping)
		d.foldIfFull()
		d.word(":")
	}
	d.node(v, inMapping)
}

func (d *dumper) blockSequence(items []value.Value, at position) {
	if flushWithKey := at != asItem && !d.inIndentation; !flushWithKey {
		d.indentBlock()
	}
	for _, item := range items {
		d.bullet("-")
		d.node(item, asItem)
	}
}

func (d *dumper) blockMapping(contents []value.Value) {
	d.indentBlock()
	for pair := range slices.Chunk(contents, 2) {
		if d.fitsBeforeColon(pair[0]) {
			d.startLine()
			d.node(pair[0], asOneLineKey)
			d.write(":")
		} else {
			d.bullet("?")
			d.node(pair[0], inMapping)
			d.bullet(":")
		}
		d.node(pair[1], inMapping)
	}
}

func (d *dumper) fitsBeforeColon(key value.Value) bool {
	const longestKey = 128
	if isCollection(key) {
		return !value.Truth(key)
	}
	_, text := represent(key)
	return len(text) <= longestKey && !hasBreak(text)
}
