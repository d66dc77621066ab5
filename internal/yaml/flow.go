package yaml

import (
	"strings"

	"github.com/brine-cm/brine/internal/value"
)

// inlineNode reads whatever needs no indentation: an alias, a collection in
// brackets, or a quoted or plain scalar. After properties it may be empty.
func (p *parser) inlineNode(indent int, props properties) node {
	p.keyAllowed = false
	switch p.peek() {
	case '"', '\'':
		return p.quotedScalar()
	case '[':
		return p.flowSequence()
	case '{':
		return p.flowMapping()
	case '*':
		return p.alias()
	}
	if p.atPlainScalar() {
		return p.plainScalar(indent)
	}
	if !props.present() {
		p.failCannotStart()
	}
	return p.emptyNode()
}

func (p *parser) atPlainScalar() bool {
	switch c := p.peek(); c {
	case '-':
		return !isSeparator(p.at(p.pos + 1))
	case '?', ':':
		return p.flowLevel == 0 && !isSeparator(p.at(p.pos+1))
	case ',', '[', ']', '{', '}', '#', '&', '*', '!', '|', '>', '%', '@', '`':
		return false
	default:
		return !isSeparator(c)
	}
}

func (p *parser) failCannotStart() {
	switch c := p.peek(); {
	case c == ':':
		p.fail(p.pos, `found ":" with no key before it`, "did a template variable come out empty?")
	case c == '%' && p.at(p.pos-min(p.pos, 1)) == '{':
		p.fail(p.pos, "found Jinja in text that is read as YAML", "check the file's renderers")
	case strings.HasPrefix(p.text[p.pos:], "```"):
		p.fail(p.pos, "found the fence of a Markdown code block", "remove that line, and the one that closes it")
	default:
		p.failf(p.pos, "put the text in quotes", "the character %q cannot start a value", c)
	}
}

func (p *parser) flowSequence() node {
	start, base := p.openFlow()
	for first := true; p.nextFlowEntry(start, ']', first); first = false {
		e, isPair := p.flowEntry(start, false)
		if isPair {
			pair := p.open()
			p.pending = append(p.pending, e)
			e.val = p.closeDict(pair)
		}
		p.pending = append(p.pending, e)
	}
	return node{built: p.closeList(base), offset: start}
}

func (p *parser) flowMapping() node {
	start, base := p.openFlow()
	for first := true; p.nextFlowEntry(start, '}', first); first = false {
		e, _ := p.flowEntry(start, true)
		p.pending = append(p.pending, e)
	}
	return node{built: p.closeDict(base), offset: start}
}

func (p *parser) openFlow() (start, base int) {
	start, base = p.pos, p.open()
	p.pos++
	p.flowLevel++
	return start, base
}

// skipInFlow is skip inside the bracket at start, where the document must not end.
func (p *parser) skipInFlow(start int) {
	p.skip()
	if p.atDocumentEnd() {
		p.failf(start, "", "this %q is never closed", p.text[start])
	}
}

// nextFlowEntry moves to the next entry, or past the closing bracket.
func (p *parser) nextFlowEntry(start int, closing byte, first bool) bool {
	p.skipInFlow(start)
	if !first && p.peek() != closing {
		if p.peek() != ',' {
			p.fail(p.pos, `did not find the expected "," or "`+string(closing)+`"`, "", p.note("in the collection at", start))
		}
		p.pos++
		p.skipInFlow(start)
	}
	if p.peek() != closing {
		return true
	}
	p.pos++
	p.flowLevel--
	p.keyAllowed = false
	return false
}

// flowEntry reads "key: value" or a lone node, which in a mapping is a key and in a list an item.
func (p *parser) flowEntry(start int, inMapping bool) (e entry, isPair bool) {
	offset, line := p.pos, p.lineStart
	explicit := p.peek() == '?'
	if explicit {
		p.pos++
	}
	n, props := p.flowNode(start, explicit)
	p.skipInFlow(start)
	hasValue := p.peek() == ':' && (explicit || p.lineStart == line)
	if !hasValue && !explicit && !inMapping {
		return entry{val: p.finish(n, props), offset: offset}, false
	}
	e = p.keyEntry(n, props)
	e.val = value.None
	if hasValue {
		p.pos++
		e.val = p.finish(p.flowNode(start, true))
	}
	return e, true
}

func (p *parser) flowNode(start int, mayBeEmpty bool) (node, properties) {
	var props properties
	for p.skipInFlow(start); p.peek() == '&' || p.peek() == '!'; p.skipInFlow(start) {
		props = p.combine(props, p.properties())
	}
	if mayBeEmpty && strings.IndexByte(",:]}", p.peek()) >= 0 {
		return p.emptyNode(), props
	}
	return p.inlineNode(-1, props), props
}
