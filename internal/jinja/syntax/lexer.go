package syntax

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// lexer hands out a template's tokens one at a time. This file deals with the
// text between tags; lexer_tag.go with the inside of a tag.
type lexer struct {
	Options
	src      string
	pos      int
	inside   opening // the tag being read, or noOpening
	brackets []byte  // the closing brackets that the tag still owes
	pending  []token // found together with the previous token
	starters string  // the first byte of every opening delimiter
}

// opening is a kind of tag.
type opening uint8

const (
	noOpening opening = iota
	openBlock
	openVariable
	openComment
	openLineStatement
	openLineComment
)

// delimiter is the start of a tag, as found in the source.
type delimiter struct {
	Range
	kind opening
	sign byte // the '-' or '+' that follows it, if any
}

func newLexer(src string, options Options) *lexer {
	l := &lexer{Options: options.withDefaults(), src: src}
	if !l.KeepTrailingNewline {
		l.src = strings.TrimSuffix(src, "\n")
	}
	for _, start := range []string{l.BlockStart, l.VariableStart, l.CommentStart, l.LineStatementPrefix, l.LineCommentPrefix} {
		if first, size := utf8.DecodeRuneInString(start); size > 0 && !strings.ContainsRune(l.starters, first) {
			l.starters += string(first)
		}
	}
	return l
}

func fail(at Range, format string, args ...any) {
	panic(&Error{Range: at, Message: fmt.Sprintf(format, args...)})
}

func (l *lexer) next() token {
	for len(l.pending) == 0 {
		switch {
		case l.inside != noOpening:
			return l.nextInTag()
		case l.pos >= len(l.src):
			return token{kind: tokenEOF, Range: Range{len(l.src), len(l.src)}}
		}
		l.scanText()
	}
	first := l.pending[0]
	l.pending = l.pending[:copy(l.pending, l.pending[1:])]
	return first
}

// scanText reads up to the next tag and opens it.
func (l *lexer) scanText() {
	open := l.findDelimiter()
	l.emitText(open)
	l.pos = open.End
	switch open.kind {
	case openComment:
		l.skipComment(open)
	case openLineComment:
		l.pos += lineLength(l.src[l.pos:])
	case openVariable:
		l.openTag(open, tokenVariableStart)
	case openLineStatement:
		l.openTag(open, tokenBlockStart)
	case openBlock:
		if !l.scanRaw(open) {
			l.openTag(open, tokenBlockStart)
		}
	case noOpening:
	}
}

func (l *lexer) openTag(open delimiter, kind tokenKind) {
	l.inside = open.kind
	l.pending = append(l.pending, token{kind: kind, Range: open.Range, text: l.src[open.Start:open.End]})
}

func (l *lexer) findDelimiter() delimiter {
	for at := l.pos; ; at++ {
		skip := strings.IndexAny(l.src[at:], l.starters)
		if skip < 0 {
			return delimiter{Range: Range{len(l.src), len(l.src)}}
		}
		at += skip
		if found := l.delimiterAt(at); found.kind != noOpening {
			return l.withSign(found)
		}
	}
}

// delimiterAt returns the longest delimiter at the given offset. The line
// forms take the blanks before them, which gives them precedence.
func (l *lexer) delimiterAt(at int) delimiter {
	var best delimiter
	consider := func(kind opening, text string, start int) {
		if text == "" || !strings.HasPrefix(l.src[at:], text) {
			return
		}
		if best.kind == noOpening || start < best.Start || start == best.Start && at+len(text) > best.End {
			best = delimiter{kind: kind, Range: Range{start, at + len(text)}}
		}
	}
	consider(openVariable, l.VariableStart, at)
	if l.LineStatementPrefix != "" {
		if start := l.pos + len(strings.TrimRight(l.src[l.pos:at], " \t\v")); l.startsLine(start) {
			consider(openLineStatement, l.LineStatementPrefix, start)
		}
	}
	if l.LineCommentPrefix != "" {
		blank := func(r rune) bool { return r != '\n' && isSpace(r) }
		start := l.pos + len(strings.TrimRightFunc(l.src[l.pos:at], blank))
		if before, _ := utf8.DecodeLastRuneInString(l.src[:start]); !blank(before) {
			consider(openLineComment, l.LineCommentPrefix, start)
		}
	}
	consider(openComment, l.CommentStart, at)
	consider(openBlock, l.BlockStart, at)
	return best
}

func (l *lexer) withSign(d delimiter) delimiter {
	if d.End < len(l.src) && (l.src[d.End] == '-' || l.src[d.End] == '+') {
		d.sign = l.src[d.End]
		d.End++
	}
	return d
}

func (l *lexer) startsLine(at int) bool { return at == 0 || l.src[at-1] == '\n' }

// emitText queues the text before a tag, less the white space that the tag removes.
func (l *lexer) emitText(before delimiter) {
	text := l.src[l.pos:before.Start]
	switch {
	case before.sign == '-':
		text = strings.TrimRightFunc(text, isSpace)
	case before.sign == 0 && l.LstripBlocks && before.kind != openVariable && before.kind != noOpening:
		lastLine := strings.LastIndexByte(text, '\n') + 1
		if l.startsLine(l.pos+lastLine) && strings.TrimLeftFunc(text[lastLine:], isSpace) == "" {
			text = text[:lastLine]
		}
	}
	if text != "" {
		l.pending = append(l.pending, token{kind: tokenText, Range: Range{l.pos, l.pos + len(text)}, text: l.withNewlines(text)})
	}
}

func (l *lexer) withNewlines(text string) string {
	return strings.ReplaceAll(text, "\n", l.NewlineSequence)
}

func (l *lexer) skipComment(open delimiter) {
	length := strings.Index(l.src[l.pos:], l.CommentEnd)
	if length < 0 {
		fail(open.Range, "this comment is never closed with %s", l.CommentEnd)
	}
	at := l.pos + length
	if length > 0 && (l.src[at-1] == '-' || l.src[at-1] == '+') {
		at--
	}
	l.pos, _ = l.closesBlock(at, l.CommentEnd)
}

// closesBlock reports whether closer, with or without a sign, stands at the
// given offset, and where the text after it resumes.
func (l *lexer) closesBlock(at int, closer string) (resume int, ok bool) {
	rest := l.src[at:]
	switch {
	case hasSigned(rest, '+', closer):
		return at + 1 + len(closer), true
	case hasSigned(rest, '-', closer):
		return l.skipSpace(at + 1 + len(closer)), true
	case !strings.HasPrefix(rest, closer):
		return at, false
	case l.TrimBlocks && strings.HasPrefix(rest[len(closer):], "\n"):
		return at + len(closer) + 1, true
	}
	return at + len(closer), true
}

func hasSigned(text string, sign byte, closer string) bool {
	return text != "" && text[0] == sign && strings.HasPrefix(text[1:], closer)
}

// scanRaw reads a whole raw block, if open starts one.
func (l *lexer) scanRaw(open delimiter) bool {
	at, ok := l.skipWord(l.pos, "raw")
	switch {
	case ok && hasSigned(l.src[at:], '-', l.BlockEnd):
		l.pos = l.skipSpace(at + 1 + len(l.BlockEnd))
	case ok && strings.HasPrefix(l.src[at:], l.BlockEnd):
		l.pos = at + len(l.BlockEnd)
	default:
		return false
	}
	for from := l.pos; ; from++ {
		skip := strings.Index(l.src[from:], l.BlockStart)
		if skip < 0 {
			fail(open.Range, "this raw block is never closed with endraw")
		}
		from += skip
		end := l.withSign(delimiter{kind: openBlock, Range: Range{from, from + len(l.BlockStart)}})
		if at, ok := l.skipWord(end.End, "endraw"); ok {
			if resume, ok := l.closesBlock(at, l.BlockEnd); ok {
				l.emitText(end)
				l.pos = resume
				return true
			}
		}
	}
}

// skipWord steps over word and the white space around it.
func (l *lexer) skipWord(at int, word string) (int, bool) {
	at = l.skipSpace(at)
	if !strings.HasPrefix(l.src[at:], word) {
		return at, false
	}
	return l.skipSpace(at + len(word)), true
}

func (l *lexer) skipSpace(at int) int {
	return len(l.src) - len(strings.TrimLeftFunc(l.src[at:], isSpace))
}

// isSpace is Python's idea of white space, which adds four separators to Unicode's.
func isSpace(r rune) bool { return unicode.IsSpace(r) || r >= 0x1c && r <= 0x1f }

func lineLength(text string) int {
	if end := strings.IndexByte(text, '\n'); end >= 0 {
		return end
	}
	return len(text)
}
