package tool

import (
	"fmt"
	"strings"
)

// Line is a command line under construction.
type Line []string

// Add appends words.
func (l *Line) Add(words ...string) { *l = append(*l, words...) }

// Flag appends a flag if it is on.
func (l *Line) Flag(flag string, on bool) {
	if on {
		l.Add(flag)
	}
}

// Option appends flag=text for each text that is not empty.
func (l *Line) Option(flag string, texts ...string) {
	for _, text := range texts {
		if text != "" {
			l.Add(flag + "=" + text)
		}
	}
}

// Pair appends a flag and its text as two words, unless the text is empty.
func (l *Line) Pair(flag, text string) {
	if text != "" {
		l.Add(flag, text)
	}
}

// Operands appends the words that are not empty.
func (l *Line) Operands(words ...string) {
	for _, word := range words {
		l.Flag(word, word != "")
	}
}

// CheckOperands refuses a word that a program would take for an option.
func CheckOperands(words ...string) error {
	for _, word := range words {
		if strings.HasPrefix(word, "-") {
			return fmt.Errorf("'%s' cannot be used as a name, since it begins with a dash", Redact(word))
		}
	}
	return nil
}
