package pytext

import (
	"slices"
	"strings"
	"unicode"
)

// Wrapper breaks a paragraph into lines as Python's textwrap does, but leaves
// tabs and line breaks as they are.
type Wrapper struct {
	Width          int // at least 1
	BreakLongWords bool
	BreakOnHyphens bool
}

// Wrap returns the lines of text.
func (w Wrapper) Wrap(text string) []string {
	var lines []string
	chunks := w.chunks([]rune(text))
	for len(chunks) > 0 {
		if len(lines) > 0 && isBlank(chunks[0]) {
			chunks = chunks[1:]
		}
		var line [][]rune
		line, chunks = w.fill(chunks)
		if len(line) > 0 && isBlank(line[len(line)-1]) {
			line = line[:len(line)-1]
		}
		if len(line) > 0 {
			lines = append(lines, string(slices.Concat(line...)))
		}
	}
	return lines
}

func isBlank(chunk []rune) bool {
	return !slices.ContainsFunc(chunk, func(r rune) bool { return !IsSpace(r) })
}

// fill takes one line's worth from the front of chunks.
func (w Wrapper) fill(chunks [][]rune) (line, rest [][]rune) {
	room := w.Width
	for len(chunks) > 0 && len(chunks[0]) <= room {
		room -= len(chunks[0])
		line, chunks = append(line, chunks[0]), chunks[1:]
	}
	switch {
	case len(chunks) == 0 || len(chunks[0]) <= w.Width:
	case w.BreakLongWords:
		cut := w.cut(chunks[0][:room])
		line, chunks[0] = append(line, chunks[0][:cut]), chunks[0][cut:]
	case len(line) == 0:
		return chunks[:1], chunks[1:]
	}
	return line, chunks
}

// cut says how much of the part of a long word that fits goes on this line.
func (w Wrapper) cut(fits []rune) int {
	firstLetter := slices.IndexFunc(fits, func(r rune) bool { return r != '-' })
	for at := len(fits) - 1; w.BreakOnHyphens && firstLetter >= 0 && at > firstLetter; at-- {
		if fits[at] == '-' {
			return at + 1
		}
	}
	return len(fits)
}

func separatesWords(r rune) bool { return r == ' ' || r >= '\t' && r <= '\r' }

// chunks cuts text at each place where a line may end.
func (w Wrapper) chunks(text []rune) [][]rune {
	var chunks [][]rune
	start := 0
	for at := 1; at <= len(text); at++ {
		if at == len(text) || separatesWords(text[at-1]) != separatesWords(text[at]) || w.BreakOnHyphens && breaksAt(text, at) {
			chunks, start = append(chunks, text[start:at]), at
		}
	}
	return chunks
}

// breaksAt reports whether a line may end before text[at]: after the hyphen of
// a compound word, or on either side of a dash written as "--".
func breaksAt(text []rune, at int) bool {
	is := func(i int, class func(rune) bool) bool { return i >= 0 && i < len(text) && class(text[i]) }
	letter := func(r rune) bool { return IsWord(r) && !unicode.IsDigit(r) }
	hyphen := func(r rune) bool { return r == '-' }
	endsWord := func(r rune) bool { return IsWord(r) || strings.ContainsRune(`!"'&.,?`, r) }
	if is(at-1, hyphen) == is(at, hyphen) {
		return false
	}
	first, last := at, at
	for is(first-1, hyphen) {
		first--
	}
	for is(last, hyphen) {
		last++
	}
	if last-first > 1 {
		return is(first-1, endsWord) && is(last, IsWord)
	}
	before := is(at-2, letter) && (is(at-3, letter) || is(at-3, hyphen) && is(at-4, letter))
	after := is(at, letter) && (is(at+1, letter) || is(at+1, hyphen) && is(at+2, letter))
	return before && after
}
