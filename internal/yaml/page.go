package yaml

import "unicode/utf8"

// page is the text written so far, and the state of its last line.
type page struct {
	out           []byte
	column        int  // in characters
	indent        int  // where a new line starts; negative at the root
	afterSpace    bool // the next word needs no space before it
	inIndentation bool // the line holds only spaces and bullets
}

func (p *page) write(text string) {
	p.out = append(p.out, text...)
	p.column += utf8.RuneCountInString(text)
	p.afterSpace, p.inIndentation = false, false
}

func (p *page) writeRune(r rune) {
	p.out = utf8.AppendRune(p.out, r)
	p.column++
	p.afterSpace, p.inIndentation = false, false
}

// word writes text, set apart from what precedes it.
func (p *page) word(text string) {
	if !p.afterSpace {
		p.write(" ")
	}
	p.write(text)
}

// bullet starts a line with an indicator that a nested collection may follow on that line.
func (p *page) bullet(indicator string) {
	p.startLine()
	p.write(indicator)
	p.inIndentation = true
}

// endLine writes the line break r.
func (p *page) endLine(r rune) {
	p.out = utf8.AppendRune(p.out, r)
	p.column = 0
	p.afterSpace, p.inIndentation = true, true
}

// startLine moves to the indentation, on a new line unless this one is still free.
func (p *page) startLine() {
	indent := max(p.indent, 0)
	if !p.inIndentation || p.column > indent || p.column == indent && !p.afterSpace {
		p.endLine('\n')
	}
	for ; p.column < indent; p.column++ {
		p.out = append(p.out, ' ')
	}
	p.afterSpace = true
}
