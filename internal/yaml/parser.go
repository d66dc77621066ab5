package yaml

import (
	"fmt"
	"strings"

	"github.com/brine-cm/brine/internal/diag"
	"github.com/brine-cm/brine/internal/value"
)

// parser is a cursor in the text, and what it has learned so far.
type parser struct {
	source  *diag.Source
	dialect Dialect

	text       string
	pos        int
	lineStart  int
	keyAllowed bool // a block collection may begin here: only indentation and indicators precede it
	flowLevel  int
	depth      int

	pending     []entry // the entries of all unfinished collections, innermost last
	recent      [128]word
	scratch     []byte // for the text of a block scalar
	tagPrefixes map[string]string
	anchors     map[string]anchor
	extents     map[value.Value]extent
	expanded    int                         // nodes that aliases have added
	offsets     map[value.Value]*value.Dict // where each collection's entries start; nil unless locating
}

// at returns the byte at offset, or zero past the end.
func (p *parser) at(offset int) byte {
	if offset < len(p.text) {
		return p.text[offset]
	}
	return 0
}

func (p *parser) peek() byte { return p.at(p.pos) }

func (p *parser) column() int { return p.pos - p.lineStart }

// isSeparator is true of a space, a tab, a line's end and the text's end.
func isSeparator(c byte) bool { return c <= ' ' }

func isBlank(c byte) bool { return c == ' ' || c == '\t' }

func isFlowIndicator(c byte) bool { return c == ',' || c == '[' || c == ']' || c == '{' || c == '}' }

// atIndicator reports whether c comes next and stands alone.
func (p *parser) atIndicator(c byte) bool { return p.peek() == c && isSeparator(p.at(p.pos+1)) }

// atMarker reports whether a line that starts or ends a document comes next.
func (p *parser) atMarker() bool {
	if p.pos != p.lineStart {
		return false
	}
	rest := p.text[p.pos:]
	return (strings.HasPrefix(rest, "---") || strings.HasPrefix(rest, "...")) && isSeparator(p.at(p.pos+3))
}

func (p *parser) atDocumentEnd() bool { return p.pos == len(p.text) || p.atMarker() }

func (p *parser) acceptMarker(marker string) bool {
	if !p.atMarker() || p.peek() != marker[0] {
		return false
	}
	p.pos += len(marker)
	p.keyAllowed = false
	return true
}

// newline steps over a line's end.
func (p *parser) newline() {
	p.pos++
	p.lineStart = p.pos
}

// skipLine moves to the end of the line.
func (p *parser) skipLine() {
	if n := strings.IndexByte(p.text[p.pos:], '\n'); n >= 0 {
		p.pos += n
	} else {
		p.pos = len(p.text)
	}
}

func (p *parser) skipBlanks() {
	for isBlank(p.peek()) {
		p.pos++
	}
}

// skip moves over white space and comments.
func (p *parser) skip() {
	for {
		switch p.peek() {
		case ' ':
			p.pos++
		case '\t':
			if p.keyAllowed && p.flowLevel == 0 {
				p.failTab()
			}
			p.pos++
		case '#':
			p.skipLine()
		case '\n':
			p.newline()
			p.keyAllowed = true
		default:
			return
		}
	}
}

func (p *parser) span(offset int) diag.Span {
	span := (&diag.Source{Text: p.text}).SpanAt(offset, 1)
	span.Source = p.source
	return span
}

func (p *parser) fail(offset int, summary, hint string, notes ...diag.Note) {
	panic(failure{&diag.Diagnostic{Span: p.span(offset), Summary: summary, Hint: hint, Notes: notes}})
}

func (p *parser) failf(offset int, hint, format string, args ...any) {
	p.fail(offset, fmt.Sprintf(format, args...), hint)
}

func (p *parser) note(text string, offset int) diag.Note {
	return diag.Note{Text: text, Span: p.span(offset), Excerpt: true}
}

func (p *parser) failTab() {
	p.fail(p.pos, "found a tab character where YAML allows only spaces", "indent with spaces")
}

// failUnexpected refuses what comes next in a block, with a guess at the mistake.
func (p *parser) failUnexpected(expected string) {
	switch {
	case p.atIndicator(':'):
		p.fail(p.pos, "mapping values are not allowed here", `put text that holds ": " in quotes, or check the indentation`)
	case p.keyAllowed:
		p.fail(p.pos, "did not find "+expected, "check that this line is indented like its siblings")
	default:
		p.fail(p.pos, "found more text after a complete value", "put the whole value in quotes")
	}
}
