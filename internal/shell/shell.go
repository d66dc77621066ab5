// Package shell splits and quotes the words of a POSIX command line, as Python's shlex does.
package shell

import (
	"errors"
	"strings"
)

// Split cuts a line into words. It obeys quotes and backslashes, and expands nothing.
func Split(line string) ([]string, error) {
	var words []string
	var word []byte
	var quote byte
	inWord := false
	for i := 0; i < len(line); i++ {
		switch c := line[i]; {
		case c == '\\' && quote != '\'':
			i++
			if i == len(line) {
				return nil, errors.New("the text ends in a backslash")
			}
			if quote == '"' && line[i] != '"' && line[i] != '\\' {
				word = append(word, '\\')
			}
			word, inWord = append(word, line[i]), true
		case quote != 0 && c == quote:
			quote = 0
		case quote != 0:
			word = append(word, c)
		case c == '\'' || c == '"':
			quote, inWord = c, true
		case strings.IndexByte(" \t\r\n", c) < 0:
			word, inWord = append(word, c), true
		case inWord:
			words = append(words, string(word))
			word = word[:0]
			inWord = false
		}
	}
	if quote != 0 {
		return nil, errors.New("a quotation is not closed")
	}
	if inWord {
		words = append(words, string(word))
	}
	return words, nil
}

const safeCharacters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_@%+=:,./-"

// Quote returns text as one word that a shell takes literally.
func Quote(text string) string {
	if text != "" && strings.Trim(text, safeCharacters) == "" {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'"'"'`) + "'"
}

// Join returns a line that [Split] or a shell reads as these words.
func Join(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = Quote(word)
	}
	return strings.Join(quoted, " ")
}
