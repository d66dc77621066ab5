package pyre

import (
	"math"
	"slices"
)

// unbounded is the width or repeat count that has no limit.
const unbounded = math.MaxInt32

// tree is a parsed pattern. Flags are already applied to its nodes.
type tree struct {
	root  *node
	names []string // The name of each group, by number.
	flags Flags
}

func (t *tree) groupIndex(name string) int {
	if name == "" {
		return -1
	}
	return slices.Index(t.names, name)
}

type kind uint8

const (
	kindSet       kind = iota // One character of set.
	kindSequence              // Each of children in turn.
	kindChoice                // The first of children that leads to a match.
	kindCapture               // children[0], kept as a group.
	kindRepeat                // children[0], from least to most times.
	kindLook                  // children[0] as an assertion, opened by text.
	kindReference             // The text of group again.
	kindCondition             // children[0] if group took part, else children[1].
	kindTextStart
	kindTextEnd
	kindLastLineEnd // The end of the text, or just before its last newline.
	kindLineStart
	kindLineEnd
	kindBoundary
	kindNotBoundary
)

type node struct {
	kind        kind
	children    []*node
	set         *charSet
	text        string
	group       int
	least, most int
	lazy        bool
	flags       Flags // For references and boundaries.

	// The fewest and most characters that the node matches.
	minWidth, maxWidth int
}

func setNode(set *charSet) *node { return &node{kind: kindSet, set: set, minWidth: 1, maxWidth: 1} }

func sequenceNode(children []*node) *node {
	n := &node{kind: kindSequence, children: children}
	for _, child := range children {
		n.minWidth = min(unbounded, n.minWidth+child.minWidth)
		n.maxWidth = min(unbounded, n.maxWidth+child.maxWidth)
	}
	return n
}

func choiceNode(children []*node) *node {
	n := &node{kind: kindChoice, children: children, minWidth: unbounded}
	for _, child := range children {
		n.minWidth = min(n.minWidth, child.minWidth)
		n.maxWidth = max(n.maxWidth, child.maxWidth)
	}
	return n
}

func repeatNode(child *node, least, most int, lazy bool) *node {
	return &node{
		kind: kindRepeat, children: []*node{child}, least: least, most: most, lazy: lazy,
		minWidth: min(unbounded, child.minWidth*least), maxWidth: min(unbounded, child.maxWidth*most),
	}
}

func (n *node) isAnchor() bool { return n.kind >= kindTextStart }

// contains reports whether n or a node below it satisfies test.
func (n *node) contains(test func(*node) bool) bool {
	return test(n) || slices.ContainsFunc(n.children, func(child *node) bool { return child.contains(test) })
}
