package pyre

import (
	"fmt"
	"strings"
)

// anchoring says where a match may lie.
type anchoring uint8

const (
	anywhere  anchoring = iota
	atStart             // It starts where the text does.
	whole               // It covers the text.
	advancing           // It does not end where the search began.
	anchorings
)

const unicodeWord = `\p{L}\p{N}_`

// emitter writes a tree in an engine's syntax. It spells out every class and
// anchor, so that no engine's own flags or idea of \w come into play.
type emitter struct {
	strings.Builder
	linear bool // For the standard library, and for ASCII text only.
}

func emit(t *tree, where anchoring, linear bool) string {
	e := emitter{linear: linear}
	if where == atStart || where == whole {
		e.WriteString(`\A`)
	}
	e.enclose("(?:", t.root)
	if where == whole {
		e.WriteString(`\z`)
	}
	if where == advancing {
		e.WriteString(`(?!\G)`)
	}
	return e.String()
}

// enclose writes a group of alternatives.
func (e *emitter) enclose(opening string, branches ...*node) {
	e.WriteString(opening)
	for i, branch := range branches {
		if i > 0 {
			e.WriteByte('|')
		}
		e.node(branch)
	}
	e.WriteByte(')')
}

func (e *emitter) node(n *node) {
	switch n.kind {
	case kindSet:
		e.set(n.set)
	case kindSequence:
		for _, child := range n.children {
			e.node(child)
		}
	case kindChoice:
		e.enclose("(?:", n.children...)
	case kindCapture:
		e.enclose("(", n.children...)
	case kindLook:
		e.enclose(n.text, n.children...)
	case kindCondition:
		e.enclose(fmt.Sprintf("(?(%d)", n.group), n.children...)
	case kindRepeat:
		e.repeat(n)
	case kindReference:
		if n.flags.has(IgnoreCase) {
			fmt.Fprintf(e, `(?i:\k<%d>)`, n.group)
		} else {
			fmt.Fprintf(e, `\k<%d>`, n.group)
		}
	default:
		e.WriteString(e.anchor(n))
	}
}

func (e *emitter) repeat(n *node) {
	e.enclose("(?:", n.children...)
	if n.most == unbounded {
		fmt.Fprintf(e, "{%d,}", n.least)
	} else {
		fmt.Fprintf(e, "{%d,%d}", n.least, n.most)
	}
	if n.lazy {
		e.WriteByte('?')
	}
}

func (e *emitter) anchor(n *node) string {
	word := "[" + unicodeWord + "]"
	if n.flags.asciiOnly() {
		word = "[0-9A-Za-z_]"
	}
	switch {
	case n.kind == kindTextStart:
		return `\A`
	case n.kind == kindTextEnd, n.kind == kindLastLineEnd && e.linear:
		return `\z`
	case n.kind == kindLastLineEnd:
		return `\Z`
	case n.kind == kindLineStart:
		return `(?m:^)`
	case n.kind == kindLineEnd:
		return `(?m:$)`
	case n.kind == kindBoundary && e.linear:
		return `\b`
	case n.kind == kindBoundary:
		return strings.ReplaceAll(`(?:(?<=W)(?!W)|(?<!W)(?=W))`, "W", word)
	case e.linear:
		return `\B`
	default: // Python's \B never matches in an empty text.
		return strings.ReplaceAll(`(?:(?<=W)(?=W)|(?<!W)(?!W)(?!\A\z))`, "W", word)
	}
}

func (e *emitter) set(s *charSet) {
	switch {
	case e.linear:
		e.class(s.asciiRanges(), "", false)
	case s.word && s.notWord:
		e.class(nil, "", !s.negated)
	case s.word:
		e.class(s.ranges, unicodeWord, s.negated)
	case s.notWord && len(s.ranges) == 0:
		e.class(nil, unicodeWord, !s.negated)
	case s.notWord && s.negated:
		e.WriteString("(?:(?!")
		e.class(s.ranges, "", false)
		e.WriteString(")[" + unicodeWord + "])")
	case s.notWord:
		e.WriteString("(?>")
		e.class(s.ranges, "", false)
		e.WriteString("|[^" + unicodeWord + "])")
	default:
		e.class(s.ranges, "", s.negated)
	}
}

func (e *emitter) class(ranges []runeRange, categories string, negated bool) {
	if len(ranges) == 0 && categories == "" {
		ranges, negated = complement(nil), !negated
	}
	e.WriteByte('[')
	if negated {
		e.WriteByte('^')
	}
	for _, r := range ranges {
		fmt.Fprintf(e, `\x{%x}`, r.low)
		if r.high > r.low {
			fmt.Fprintf(e, `-\x{%x}`, r.high)
		}
	}
	e.WriteString(categories + "]")
}
