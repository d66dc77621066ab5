package yaml

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/diag"
	"github.com/brine-cm/brine/internal/value"
)

// properties are the anchor and the tag that may precede a node.
type properties struct {
	anchor, tag string
	offset      int
}

func (props properties) present() bool { return props.anchor != "" || props.tag != "" }

// properties reads those on this line, and the blanks after them.
func (p *parser) properties() properties {
	var props properties
	for {
		next := properties{offset: p.pos}
		switch p.peek() {
		case '&':
			next.anchor = p.anchorName()
		case '!':
			next.tag = p.tagName()
		default:
			return props
		}
		props = p.combine(props, next)
		p.keyAllowed = false
		p.skipBlanks()
	}
}

func (p *parser) combine(first, second properties) properties {
	if !first.present() {
		return second
	}
	if first.anchor != "" && second.anchor != "" || first.tag != "" && second.tag != "" {
		p.fail(second.offset, "a value can have only one anchor and one tag", "")
	}
	return properties{cmp.Or(first.anchor, second.anchor), cmp.Or(first.tag, second.tag), first.offset}
}

func isNameCharacter(c byte) bool {
	return isDigit(c) || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || c == '_' || c == '-'
}

// anchorName reads "&name" or "*name".
func (p *parser) anchorName() string {
	start := p.pos
	p.pos++
	for isNameCharacter(p.peek()) {
		p.pos++
	}
	if c := p.peek(); p.pos == start+1 || !isSeparator(c) && strings.IndexByte("?:,]}%@`", c) < 0 {
		p.failf(start, "put the text in quotes", "%q must be followed by the name of an anchor", p.text[start])
	}
	return p.text[start+1 : p.pos]
}

const standardTagPrefix = "tag:yaml.org,2002:"

// tagName reads a tag, and gives one of YAML's own in its short form, such as "!!str".
func (p *parser) tagName() string {
	start, verbatim := p.pos, p.at(p.pos+1) == '<'
	for !isSeparator(p.peek()) && (verbatim || p.flowLevel == 0 || p.peek() != ',') {
		verbatim = verbatim && p.peek() != '>'
		p.pos++
	}
	tag := p.text[start:p.pos]
	handle := tag[:strings.LastIndexByte(tag, '!')+1]
	if prefix, declared := p.tagPrefixes[handle]; declared {
		tag = prefix + tag[len(handle):]
	} else if len(tag) > len("!<>") && tag[1] == '<' && strings.HasSuffix(tag, ">") {
		tag = tag[2 : len(tag)-1]
	}
	if name, isStandard := strings.CutPrefix(tag, standardTagPrefix); isStandard {
		return "!!" + name
	}
	return tag
}

type anchor struct {
	val    value.Value
	offset int
}

func (p *parser) define(props properties, v value.Value) {
	if earlier, repeated := p.anchors[props.anchor]; repeated {
		p.fail(max(props.offset, earlier.offset), fmt.Sprintf("found duplicate anchor %q", props.anchor), "",
			p.note("first defined at", min(props.offset, earlier.offset)))
	}
	if p.anchors == nil {
		p.anchors, p.extents = map[string]anchor{}, map[value.Value]extent{}
	}
	p.anchors[props.anchor] = anchor{v, props.offset}
}

// alias reads "*name". The result is shared with the anchor, not copied, but
// whoever walks the data meets it anew each time, so it counts in full.
func (p *parser) alias() node {
	start := p.pos
	name := p.anchorName()
	target, defined := p.anchors[name]
	if !defined {
		hint := diag.Nearest(name, slices.Sorted(maps.Keys(p.anchors)))
		p.failf(start, cmp.Or(hint, `put text that starts with "*" in quotes`),
			"found undefined alias %q: no complete value above has that anchor", name)
	}
	size := p.measure(target.val)
	p.expanded += size.nodes
	if p.expanded > MaxNodes {
		p.failf(start, "", "aliases expand this YAML past the limit of %d nodes", MaxNodes)
	}
	p.checkDepth(start, p.depth+size.levels)
	return node{built: target.val, offset: start, isAlias: true}
}

// unshared copies v, with a copy of its own for each use of an alias.
func unshared(v value.Value) value.Value {
	switch v := v.(type) {
	case *value.List:
		list := value.NewList(slices.Clone(v.Items)...)
		for i, item := range list.Items {
			list.Items[i] = unshared(item)
		}
		return list
	case *value.Dict:
		d := v.Copy()
		for key, item := range v.All() {
			d.Put(key, unshared(item))
		}
		return d
	}
	return v
}

// extent is the size of a value with its aliases expanded.
type extent struct{ nodes, levels int }

func (p *parser) measure(v value.Value) extent {
	switch v := v.(type) {
	case value.Tuple:
		return p.measureAll(v)
	case *value.List, *value.Dict, *value.Set:
		size, known := p.extents[v]
		if !known {
			size = p.measureAll(children(v))
			p.extents[v] = size
		}
		return size
	}
	return extent{nodes: 1}
}

func (p *parser) measureAll(items []value.Value) extent {
	total := extent{nodes: 1, levels: 1}
	for _, item := range items {
		size := p.measure(item)
		total = extent{total.nodes + size.nodes, max(total.levels, size.levels+1)}
	}
	return total
}

// children returns the values of a dict, or the items of another collection.
func children(v value.Value) []value.Value {
	if d, ok := v.(*value.Dict); ok {
		return d.Values()
	}
	items, _ := value.Items(v)
	return items
}

func (p *parser) checkDepth(offset, depth int) {
	if depth > MaxDepth {
		p.failf(offset, "", "this YAML is nested past the limit of %d levels", MaxDepth)
	}
}
