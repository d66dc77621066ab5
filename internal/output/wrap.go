package output

import (
	"slices"
	"strings"
	"unicode"
)

// wrap fills lines of at most size characters, as Python's textwrap does: a
// line breaks at spaces or after a hyphen in a word, and inside a word only if
// that is longer than a whole line.
func wrap(text string, size int) []string {
	rest := []rune(strings.Map(func(r rune) rune {
		if '\t' <= r && r <= '\r' {
			return ' '
		}
		return r
	}, text))
	var lines []string
	for len(rest) > 0 {
		end := lineLength(rest, size)
		lines = append(lines, strings.TrimRight(string(rest[:end]), " "))
		for rest = rest[end:]; len(rest) > 0 && rest[0] == ' '; {
			rest = rest[1:]
		}
	}
	return lines
}

func lineLength(text []rune, size int) int {
	if len(text) <= size {
		return len(text)
	}
	end := size
	for end > 0 && !mayBreakBefore(text, end) {
		end--
	}
	next := end + 1
	for next < len(text) && next-end <= size && !mayBreakBefore(text, next) {
		next++
	}
	if next-end <= size {
		return end
	}
	for cut := size; cut > end+1; cut-- {
		if text[cut-1] == '-' && slices.ContainsFunc(text[end:cut], func(r rune) bool { return r != '-' }) {
			return cut
		}
	}
	return size
}

func mayBreakBefore(text []rune, i int) bool {
	if text[i-1] == ' ' || text[i] == ' ' {
		return true
	}
	isLetter := func(at int) bool {
		return 0 <= at && at < len(text) && (unicode.IsLetter(text[at]) || text[at] == '_')
	}
	// Two letters must stand on each side of the hyphen, perhaps with a hyphen between them.
	twoLetters := func(at, step int) bool {
		return isLetter(at) && (isLetter(at+step) || isLetter(at+2*step) && text[at+step] == '-')
	}
	return text[i-1] == '-' && twoLetters(i-2, -1) && twoLetters(i, 1)
}
