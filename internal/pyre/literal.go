package pyre

import (
	"strings"
	"unicode/utf8"
)

// literal is a pattern that is only ASCII text, perhaps tied to the start.
// Templates replace such patterns in loops, and they need no engine.
type literal struct {
	text    string // empty if the pattern is of any other kind
	atStart bool
}

func literalOf(t *tree) literal {
	parts := []*node{t.root}
	if t.root.kind == kindSequence {
		parts = t.root.children
	}
	atStart := len(parts) > 0 && parts[0].kind == kindTextStart
	if atStart {
		parts = parts[1:]
	}
	text := make([]byte, len(parts))
	for i, part := range parts {
		if part.kind != kindSet || part.set.negated || part.set.word || part.set.notWord || len(part.set.ranges) != 1 {
			return literal{}
		}
		only := part.set.ranges[0]
		if only.low != only.high || only.low >= utf8.RuneSelf {
			return literal{}
		}
		text[i] = byte(only.low)
	}
	return literal{string(text), atStart}
}

// replaceAll puts replacement, which has no escapes, in place of each match.
func (l literal) replaceAll(text, replacement string) (string, int) {
	if !l.atStart {
		return strings.ReplaceAll(text, l.text, replacement), strings.Count(text, l.text)
	}
	if rest, found := strings.CutPrefix(text, l.text); found {
		return replacement + rest, 1
	}
	return text, 0
}
