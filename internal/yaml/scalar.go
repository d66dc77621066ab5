package yaml

import (
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// plainScalar reads unquoted text, which goes on over lines that are indented
// past indent. It leaves the cursor at whatever follows the white space after it.
func (p *parser) plainScalar(indent int) node {
	n := node{offset: p.pos, plain: true}
	n.text = p.plainLine()
	var folded []byte
	for p.peek() == '\n' {
		breaks := p.skipBreaks(indent)
		p.keyAllowed = true
		if p.column() <= indent || p.atDocumentEnd() || p.peek() == '#' {
			break
		}
		line := p.plainLine()
		if line == "" {
			break
		}
		if folded == nil {
			folded = append(folded, n.text...)
		}
		folded = append(appendFold(folded, breaks), line...)
		p.keyAllowed = false
	}
	if folded != nil {
		n.text = string(folded)
	}
	return n
}

// plainLine reads the part of a plain scalar that is on this line.
func (p *parser) plainLine() string {
	text, start, inFlow := p.text, p.pos, p.flowLevel > 0
	pos, end := start, start
	for ; pos < len(text); pos++ {
		c := text[pos]
		if isBlank(c) {
			continue
		}
		if c == '\n' || c == '#' && pos > end || c == ':' && isSeparator(p.at(pos+1)) || inFlow && isFlowIndicator(c) {
			break
		}
		if inFlow && c == ':' && (isFlowIndicator(p.at(pos+1)) || p.at(pos+1) == '?') {
			p.fail(pos, `found an unexpected ":"`, "put a space after it, or the text in quotes")
		}
		end = pos + 1
	}
	p.pos = pos
	return text[start:end]
}

// skipBreaks moves over white space and counts the line ends in it. Up to
// column indent it allows no tabs.
func (p *parser) skipBreaks(indent int) (breaks int) {
	for {
		switch p.peek() {
		case '\n':
			p.newline()
			breaks++
		case '\t':
			if p.column() <= indent {
				p.failTab()
			}
			p.pos++
		case ' ':
			p.pos++
		default:
			return breaks
		}
	}
}

// appendFold joins two lines: one line end is a space, and each further one stays.
func appendFold(text []byte, breaks int) []byte {
	if breaks == 1 {
		return append(text, ' ')
	}
	return appendBreaks(text, breaks-1)
}

func appendBreaks(text []byte, count int) []byte {
	for range count {
		text = append(text, '\n')
	}
	return text
}

func (p *parser) quotedScalar() node {
	start, quote := p.pos, p.peek()
	p.pos++
	rest := p.text[p.pos:]
	if end := strings.IndexByte(rest, quote); end >= 0 && p.at(p.pos+end+1) != '\'' && isVerbatim(rest[:end]) {
		p.pos += end + 1
		return node{text: rest[:end], offset: start}
	}
	var text []byte
	for {
		switch c := p.peek(); {
		case p.atDocumentEnd():
			p.fail(start, "this quote is never closed", "")
		case c == '\'' && quote == '\'' && p.at(p.pos+1) == '\'':
			text = append(text, c)
			p.pos += 2
		case c == quote:
			p.pos++
			return node{text: string(text), offset: start}
		case c == '\\' && quote == '"':
			text = p.appendEscape(text)
		case isSeparator(c) || p.atUnicodeBreak():
			text = p.appendQuotedSpace(text)
		default:
			text = append(text, c)
			p.pos++
		}
	}
}

// isVerbatim reports whether quoted text is sure to have nothing to unescape or fold.
func isVerbatim(text string) bool {
	return strings.IndexByte(text, '\\') < 0 && strings.IndexByte(text, '\n') < 0 && strings.IndexByte(text, lineSeparator[0]) < 0
}

// Unicode's own line ends. In quotes they are kept, but the indentation after them is not.
const (
	lineSeparator      = "\u2028"
	paragraphSeparator = "\u2029"
)

func (p *parser) atUnicodeBreak() bool {
	rest := p.text[p.pos:]
	return strings.HasPrefix(rest, lineSeparator) || strings.HasPrefix(rest, paragraphSeparator)
}

// appendQuotedSpace reads a run of white space in quotes, which is folded if it holds a line end.
func (p *parser) appendQuotedSpace(text []byte) []byte {
	start := p.pos
	p.skipBlanks()
	if p.peek() != '\n' && !p.atUnicodeBreak() {
		return append(text, p.text[start:p.pos]...)
	}
	before := len(text)
	if p.peek() == '\n' {
		p.newline()
	}
	if text = p.appendKeptBreaks(text); len(text) == before {
		return append(text, ' ')
	}
	return text
}

// appendKeptBreaks reads white space, and keeps only its line ends.
func (p *parser) appendKeptBreaks(text []byte) []byte {
	for {
		text = appendBreaks(text, p.skipBreaks(-1))
		if !p.atUnicodeBreak() {
			return text
		}
		text = append(text, p.text[p.pos:p.pos+len(lineSeparator)]...)
		p.pos += len(lineSeparator)
	}
}

// Each of escapeLetters, after a backslash, stands for the character at the same place in escapedRunes.
const escapeLetters = "0abtnvfre\"\\N_LP/ \t"

var escapedRunes = [...]rune{0, '\a', '\b', '\t', '\n', '\v', '\f', '\r', 0x1B, '"', '\\', 0x85, 0xA0, 0x2028, 0x2029, '/', ' ', '\t'}

func (p *parser) appendEscape(text []byte) []byte {
	letter := p.at(p.pos + 1)
	if letter == '\n' {
		p.pos++
		p.newline()
		return p.appendKeptBreaks(text)
	}
	if i := strings.IndexByte(escapeLetters, letter); i >= 0 {
		p.pos += 2
		return utf8.AppendRune(text, escapedRunes[i])
	}
	start := p.pos
	r := p.numericEscape()
	// JSON, which templates paste into YAML, writes a large code point as two halves.
	if utf16.IsSurrogate(r) && strings.HasPrefix(p.text[p.pos:], `\u`) {
		if whole := utf16.DecodeRune(r, p.numericEscape()); whole != utf8.RuneError {
			r = whole
		}
	}
	if !utf8.ValidRune(r) {
		p.fail(start, "this escape is not a Unicode character", "")
	}
	return utf8.AppendRune(text, r)
}

func (p *parser) numericEscape() rune {
	const hint = "double the backslash, or use single quotes"
	kind := strings.IndexByte("xuU", p.at(p.pos+1))
	if kind < 0 {
		p.fail(p.pos, "found an unknown escape character", hint)
	}
	digits := 2 << kind
	end := min(p.pos+2+digits, len(p.text))
	code, err := strconv.ParseUint(p.text[p.pos+2:end], 16, 31)
	if err != nil {
		p.failf(p.pos, hint, "this escape needs the %d hexadecimal digits of a character", digits)
	}
	p.pos = end
	return rune(code)
}
