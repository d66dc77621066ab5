package yaml

// blockScalar reads text under "|" or ">", in a collection at column parent.
func (p *parser) blockScalar(parent int) node {
	start, folds := p.pos, p.peek() == '>'
	chomping, indent := p.blockHeader(parent)
	breaks, widest := p.skipIndentation(indent)
	if indent == 0 {
		indent = max(widest, parent+1, 1)
	}
	text := p.scratch[:0]
	endsLine, foldable := false, false // both tell of the line before
	for p.column() == indent && p.pos < len(p.text) {
		flush := !isBlank(p.peek())
		switch {
		case folds && foldable && flush:
			text = appendFold(text, breaks+1)
		case endsLine:
			text = appendBreaks(text, breaks+1)
		default:
			text = appendBreaks(text, breaks)
		}
		lineStart := p.pos
		p.skipLine()
		text = append(text, p.text[lineStart:p.pos]...)
		endsLine, foldable = p.peek() == '\n', flush
		if endsLine {
			p.newline()
		}
		breaks, _ = p.skipIndentation(indent)
	}
	if endsLine && chomping != '-' {
		text = append(text, '\n')
	}
	if chomping == '+' {
		text = appendBreaks(text, breaks)
	}
	p.keyAllowed, p.scratch = true, text
	return node{text: string(text), offset: start}
}

// blockHeader reads the rest of the line of "|" or ">". Each result is zero if not given.
func (p *parser) blockHeader(parent int) (chomping byte, indent int) {
	for p.pos++; ; p.pos++ {
		if c := p.peek(); chomping == 0 && (c == '+' || c == '-') {
			chomping = c
		} else if indent == 0 && '1' <= c && c <= '9' {
			indent = max(parent, 0) + int(c-'0')
		} else {
			break
		}
	}
	p.skipBlanks()
	if p.peek() == '#' {
		p.skipLine()
	}
	if p.peek() == '\n' {
		p.newline()
	} else if p.pos < len(p.text) {
		p.fail(p.pos, `found text on the line of a "|" or ">"`, "start it on the next line, or put the whole value in quotes")
	}
	return chomping, indent
}

// skipIndentation moves over empty lines and up to indent spaces; over all
// spaces if indent is zero, which means not yet known.
func (p *parser) skipIndentation(indent int) (breaks, widest int) {
	for {
		for p.peek() == ' ' && (indent == 0 || p.column() < indent) {
			p.pos++
		}
		widest = max(widest, p.column())
		if p.peek() == '\t' && (indent == 0 || p.column() < indent) {
			p.failTab()
		}
		if p.peek() != '\n' {
			return breaks, widest
		}
		p.newline()
		breaks++
	}
}
