package yaml

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/brine-cm/brine/internal/value"
)

func (d *dumper) scalar(v value.Value, at position) {
	tag, text := represent(v)
	style := d.chooseStyle(tag, text, at)
	if tag == "!!binary" || d.opts.Canonical {
		d.word(tag)
	} else if tag != "!!str" && style != 0 {
		d.word("!") // quoted, yet to be read as if it were not
	}
	outer, mayFold := d.indent, at != asOneLineKey
	d.indentInline()
	switch style {
	case '\'':
		d.word("'")
		d.foldedText(strings.ReplaceAll(text, "'", "''"), mayFold)
		d.write("'")
	case '"':
		d.doubleQuoted(text, mayFold)
	case '|', '>':
		d.blockScalar(text, style)
	default:
		d.word("")
		d.foldedText(text, mayFold)
	}
	d.indent = outer
}

// chooseStyle returns the style that was asked for, or the next one that can hold text.
func (d *dumper) chooseStyle(tag, text string, at position) byte {
	style := d.opts.Style
	s := shapeOf(text, d.opts.ASCII)
	inFlow := d.flowLevel > 0
	if tag == "!!binary" {
		style = '|'
	}
	switch {
	case d.opts.Canonical || s.escapes || s.spaceBeforeBreak || style == '"':
		return '"'
	case style == '|' || style == '>':
		if inFlow || at == asOneLineKey || text == "" || strings.HasSuffix(text, " ") {
			return '"'
		}
		return style
	case s.spaceAfterBreak:
		return '"'
	case style == '\'' || s.multiline || looksLikeSyntax(text, inFlow) || tag == "!!str" && !readsAsText(text):
		return '\''
	}
	return 0
}

// foldedText writes a plain scalar, or the inside of single quotes.
func (d *dumper) foldedText(text string, mayFold bool) {
	var previous rune
	for i, r := range text {
		switch {
		case isBreak(r):
			if r == '\n' && !isBreak(previous) {
				d.endLine('\n') // the first of a run is read as a space
			}
			d.endLine(r)
		case mayFold && d.foldsAt(text, i) && text[i+1] != ' ':
			d.startLine()
		default:
			if isBreak(previous) {
				d.startLine()
			}
			d.writeRune(r)
		}
		previous = r
	}
	if isBreak(previous) {
		d.startLine()
	}
}

// foldsAt reports whether the line is full, and an inner run of spaces starts at text[i].
func (d *dumper) foldsAt(text string, i int) bool {
	return d.column > d.opts.Width && text[i] == ' ' && i > 0 && i < len(text)-1 && text[i-1] != ' '
}

func (d *dumper) doubleQuoted(text string, mayFold bool) {
	d.word(`"`)
	for i, r := range text {
		switch {
		case r == '"' || r == '\\' || isBreak(r) || needsEscape(r, d.opts.ASCII):
			d.write(escape(r))
		case mayFold && d.foldsAt(text, i):
			d.startLine()
			if text[i+1] == ' ' {
				d.write(`\`)
			}
		default:
			d.writeRune(r)
		}
	}
	d.write(`"`)
}

func escape(r rune) string {
	switch i := slices.Index(escapedRunes[:], r); {
	case i >= 0:
		return `\` + escapeLetters[i:i+1]
	case r <= 0xFF:
		return fmt.Sprintf(`\x%02X`, r)
	case r <= 0xFFFF:
		return fmt.Sprintf(`\u%04X`, r)
	}
	return fmt.Sprintf(`\U%08X`, r)
}

func (d *dumper) blockScalar(text string, style byte) {
	d.word(string(style))
	d.blockHints(text)
	d.endLine('\n')
	folds, atLineStart, indented := style == '>', true, true
	for i, r := range text {
		if isBreak(r) {
			if folds && r == '\n' && !atLineStart && !indented && continuesFlush(text[i:]) {
				d.endLine('\n')
			}
			d.endLine(r)
			atLineStart = true
			continue
		}
		if atLineStart {
			d.startLine()
			indented = r == ' '
		}
		if folds && !atLineStart && r == ' ' && text[i+1] != ' ' && d.column > d.opts.Width {
			d.startLine()
		} else {
			d.writeRune(r)
		}
		atLineStart = false
	}
}

// continuesFlush reports whether the next line that is not empty starts without a space.
func continuesFlush(rest string) bool {
	rest = strings.TrimLeftFunc(rest, isBreak)
	return rest != "" && rest[0] != ' '
}

// blockHints writes what a reader could not guess: the indentation, and what to do with the last line ends.
func (d *dumper) blockHints(text string) {
	if first, _ := utf8.DecodeRuneInString(text); first == ' ' || isBreak(first) {
		d.write(strconv.Itoa(d.opts.Indent))
	}
	body := strings.TrimRightFunc(text, isBreak)
	trailing := utf8.RuneCountInString(text[len(body):])
	d.openEnded = trailing > 1 || body == ""
	if trailing == 0 {
		d.write("-")
	} else if d.openEnded {
		d.write("+")
	}
}
