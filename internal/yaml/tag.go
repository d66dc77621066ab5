package yaml

import (
	"encoding/base64"
	"strings"

	"github.com/brine-cm/brine/internal/value"
)

// node is a collection or an alias, or else a scalar whose type its tag may yet decide.
type node struct {
	built   value.Value
	text    string
	offset  int
	plain   bool
	isAlias bool
}

func (p *parser) emptyNode() node { return node{offset: p.pos, plain: true} }

// finish gives the value of a node with its properties.
func (p *parser) finish(n node, props properties) value.Value {
	if !props.present() {
		return p.untagged(n)
	}
	if n.isAlias {
		p.fail(props.offset, "an alias cannot have an anchor or a tag", "")
	}
	v := p.tagged(n, props)
	if props.anchor != "" {
		p.define(props, v)
	}
	return v
}

func (p *parser) untagged(n node) value.Value {
	if n.built != nil {
		return n.built
	}
	if !n.plain {
		return value.Str(n.text)
	}
	if n.text == "" {
		return value.None
	}
	slot := &p.recent[(len(n.text)*31+int(n.text[0])*7+int(n.text[len(n.text)-1]))%len(p.recent)]
	if slot.text != n.text {
		*slot = word{n.text, p.resolve(n)}
	}
	return slot.val
}

// word is unquoted text and its value. A tree repeats a few words all the time,
// so remembering them saves most allocations.
type word struct {
	text string
	val  value.Value
}

func (p *parser) resolve(n node) value.Value {
	tag := implicitTag(n.text)
	if tag == reservedTag {
		p.failf(n.offset, "put it in quotes", "a bare %q has a special meaning in YAML", n.text)
	}
	v := p.scalar(tag, n.text)
	if v == nil {
		p.fail(n.offset, "this looks like a number, but is not a valid one", "put it in quotes")
	}
	return v
}

func (p *parser) tagged(n node, props properties) value.Value {
	var v value.Value
	switch tag := props.tag; {
	case tag == "":
		return p.untagged(n)
	case tag == "!", p.dialect == Extended && tag == "!reset":
		n.plain = true
		return p.untagged(n)
	case p.dialect == Extended && tag == "!aggregate":
		n.plain = true
		return markAggregate(p.untagged(n))
	case n.built != nil:
		v = taggedCollection(tag, n.built)
	default:
		v = p.scalar(tag, n.text)
	}
	if v == nil {
		p.failf(props.offset, `put text that starts with "!" in quotes`, "the tag %s is unknown, or does not fit its value", props.tag)
	}
	return v
}

// scalar converts text as tag says, or returns nil.
func (p *parser) scalar(tag, text string) value.Value {
	switch tag {
	case "!!str", "!!timestamp", "!!python/unicode":
		return value.Str(text)
	case "!!null":
		return value.None
	case "!!bool":
		return parseBool(text)
	case "!!int":
		if p.dialect != Standard {
			text = withoutLeadingZeros(text)
		}
		return parseInt(text)
	case "!!float":
		return parseFloat(text)
	case "!!binary":
		if data, err := base64.StdEncoding.DecodeString(strings.Join(strings.Fields(text), "")); err == nil {
			return value.Bytes(data)
		}
	}
	return nil
}

// taggedCollection converts a list or a dict as tag says, or returns nil.
func taggedCollection(tag string, v value.Value) value.Value {
	switch v := v.(type) {
	case *value.Dict:
		switch tag {
		case "!!map", "!!omap":
			return v
		case "!!set":
			return value.NewSet(v.Keys()...)
		}
	case *value.List:
		switch tag {
		case "!!seq":
			return v
		case "!!omap", "!!pairs":
			return pairs(v)
		}
	}
	return nil
}

func pairs(list *value.List) value.Value {
	for i, item := range list.Items {
		key, v, ok := value.OnlyEntry(item)
		if !ok {
			return nil
		}
		list.Items[i] = value.Tuple{key, v}
	}
	return list
}
