package edit

import (
	"strings"

	"github.com/brine-cm/brine/internal/pyre"
)

const whitespace = " \t\n\r\v\f"

// HasChunk reports whether text holds chunk, literally or as a regular expression.
func HasChunk(text, chunk string) bool {
	if strings.Contains(text, chunk) {
		return true
	}
	// Most chunks are not meant as patterns, so one that is malformed is just not found.
	found, _ := Search(text, chunk, pyre.Multiline)
	return found
}

// HasWords reports whether whole lines of text hold the words of chunk, however they are spaced.
func HasWords(text, chunk string) bool {
	words := strings.FieldsFunc(chunk, func(char rune) bool { return strings.ContainsRune(whitespace, char) })
	offset := 0
	for line := range strings.Lines(text) {
		isBlank := strings.Trim(line, whitespace) == ""
		if isBlank == (len(words) == 0) && startsWithWords(text[offset:], words) {
			return true
		}
		offset += len(line)
	}
	return len(words) == 0 && Terminate(text) == text
}

// startsWithWords reports whether text starts with words that end a line.
func startsWithWords(text string, words []string) bool {
	for _, word := range words {
		var found bool
		if text, found = strings.CutPrefix(strings.TrimLeft(text, whitespace), word); !found {
			return false
		}
	}
	rest := strings.TrimLeft(text, " \t\r\v\f")
	return rest == "" || rest[0] == '\n'
}
