package yaml

import "github.com/brine-cm/brine/internal/value"

// blockNode reads a node inside a block collection whose entries are at column
// indent. The value of a mapping may be a list at that same column (flushList).
func (p *parser) blockNode(indent int, flushList bool) value.Value {
	var outer properties // those on lines of their own: they belong to a mapping, not to its first key
	for {
		p.skip()
		column := p.column()
		switch {
		case p.atDocumentEnd():
			return p.finish(p.emptyNode(), outer)
		case p.atIndicator('-') && (column > indent || flushList && column == indent):
			return p.finish(p.blockSequence(column), outer)
		case p.atBlockScalar() && column >= indent:
			return p.finish(p.blockScalar(indent), outer)
		case column <= indent:
			return p.finish(p.emptyNode(), outer)
		case p.atIndicator('?'):
			p.requireBlockStart("a mapping")
			return p.finish(p.blockMapping(column, nil), outer)
		}
		mayBeKey, line := p.keyAllowed, p.lineStart
		inner := p.properties()
		if c := p.peek(); c == '\n' || c == '#' || c == 0 || p.atBlockScalar() {
			outer = p.combine(outer, inner)
			continue
		}
		n := p.inlineNode(indent, inner)
		if mayBeKey && p.acceptColon(line) {
			first := p.keyEntry(n, inner)
			return p.finish(p.blockMapping(column, &first), outer)
		}
		return p.finish(n, p.combine(outer, inner))
	}
}

func (p *parser) atBlockScalar() bool { return p.peek() == '|' || p.peek() == '>' }

func (p *parser) requireBlockStart(what string) {
	if !p.keyAllowed {
		p.failf(p.pos, "start it on a new line, or put the text in quotes", "%s cannot start here", what)
	}
}

// acceptColon steps over the colon after a key, which must be on the line where the key began.
func (p *parser) acceptColon(line int) bool {
	if p.lineStart != line {
		return false
	}
	p.skipBlanks()
	if !p.atIndicator(':') {
		return false
	}
	p.pos++
	p.keyAllowed = false
	return true
}

// nextEntry moves to the next entry of the block collection at column, if it has one.
func (p *parser) nextEntry(column int, expected string) bool {
	p.skip()
	if p.column() < column || p.atDocumentEnd() {
		return false
	}
	if p.column() > column || !p.keyAllowed {
		p.failUnexpected(expected)
	}
	return true
}

func (p *parser) blockSequence(column int) node {
	p.requireBlockStart("a list")
	start, base := p.pos, p.open()
	for more := true; more; more = p.nextEntry(column, `the expected "-"`) && p.atIndicator('-') {
		p.pos++
		p.skip()
		item := entry{offset: p.pos}
		item.val = p.blockNode(column, false)
		p.pending = append(p.pending, item)
	}
	return node{built: p.closeList(base), offset: start}
}

// blockMapping reads the entries at column. If first is given, its key and colon have been read.
func (p *parser) blockMapping(column int, first *entry) node {
	start, base := p.lineStart+column, p.open()
	if first != nil {
		first.val = p.blockNode(column, true)
		p.pending = append(p.pending, *first)
	}
	for p.nextEntry(column, "the expected key") {
		var e entry
		if p.atIndicator('?') {
			e = p.explicitEntry(column)
		} else {
			e = p.implicitKey(column)
			e.val = p.blockNode(column, true)
		}
		p.pending = append(p.pending, e)
	}
	return node{built: p.closeDict(base), offset: start}
}

func (p *parser) implicitKey(column int) entry {
	start, line := p.pos, p.lineStart
	if p.atIndicator('-') {
		p.fail(start, "found a list item where a key was expected", "check the indentation")
	}
	props := p.properties()
	n := p.inlineNode(column, props)
	if !p.acceptColon(line) {
		p.fail(start, `could not find the expected ":" after this key`,
			`a key ends in ": "; text of several lines must be indented under its key`)
	}
	return p.keyEntry(n, props)
}

// explicitEntry reads "? key" and the ": value" that may follow.
func (p *parser) explicitEntry(column int) entry {
	e := entry{offset: p.pos, val: value.None}
	p.pos++
	e.key = p.blockNode(column, true)
	p.checkKey(e)
	p.skip()
	if p.column() == column && p.atIndicator(':') {
		p.pos++
		e.val = p.blockNode(column, true)
	}
	return e
}
