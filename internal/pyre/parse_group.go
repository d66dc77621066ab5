package pyre

import (
	"strconv"
	"strings"
)

// group parses what follows an opening parenthesis.
func (p *parser) group(flags Flags) *node {
	open := p.pos - 1
	p.depth++
	defer func() { p.depth-- }()
	if p.depth > maxDepth {
		return p.failAt(open, "groups are nested more than %d deep", maxDepth)
	}
	if !p.accept('?') {
		return p.capture(open, "", flags)
	}
	switch char := p.next(); {
	case char == ':':
		return p.body(open, flags)
	case char == 'P':
		return p.namedGroup(open, flags)
	case char == '#':
		p.takeWhile(unbounded, func(c rune) bool { return c != ')' })
		if !p.accept(')') {
			return p.failAt(open, "missing ), unterminated comment")
		}
		return nil
	case char == '=' || char == '!' || char == '<' && (p.accept('=') || p.accept('!')):
		return p.look(open, flags)
	case char == '(':
		return p.condition(open, flags)
	case char == '-' || inlineFlag(char) != 0:
		p.pos--
		return p.flagGroup(open, flags)
	case char == '<':
		p.next()
	case char == endOfPattern:
		return p.failAt(p.pos, "unexpected end of pattern")
	}
	return p.unknownExtension(open)
}

func (p *parser) unknownExtension(open int) *node {
	return p.failAt(open+1, "unknown extension %s", string(p.chars[open+1:p.pos]))
}

// body parses up to and with the closing parenthesis.
func (p *parser) body(open int, flags Flags) *node { return p.closeGroup(open, p.choice(flags)) }

func (p *parser) closeGroup(open int, inner *node) *node {
	if !p.accept(')') {
		return p.failAt(open, "missing ), unterminated subpattern")
	}
	return inner
}

func (p *parser) capture(open int, name string, flags Flags) *node {
	number := len(p.names)
	p.names = append(p.names, name)
	inner := p.body(open, flags)
	p.closed[number] = inner
	return &node{kind: kindCapture, children: []*node{inner}, minWidth: inner.minWidth, maxWidth: inner.maxWidth}
}

// name consumes a group's name and the character that ends it.
func (p *parser) name(end rune) string {
	start := p.pos
	name := p.takeWhile(unbounded, func(c rune) bool { return c != end })
	if name == "" {
		p.failAt(start, "missing group name")
	} else if !p.accept(end) {
		p.failAt(start, "missing %c, unterminated name", end)
	}
	return name
}

// knownGroup returns the number of the group that is called name.
func (p *parser) knownGroup(name string, pos int) int {
	number := p.groupIndex(name)
	if !isIdentifier(name) {
		p.failAt(pos, "bad character in group name '%s'", name)
	} else if number < 0 {
		p.failAt(pos, "unknown group name '%s'", name)
	}
	return number
}

// namedGroup parses (?P<name>...) and (?P=name).
func (p *parser) namedGroup(open int, flags Flags) *node {
	char := p.next()
	start := p.pos
	switch char {
	case '=':
		return p.reference(p.knownGroup(p.name(')'), start), start, flags)
	case '<':
		name := p.name('>')
		if !isIdentifier(name) {
			return p.failAt(start, "bad character in group name '%s'", name)
		}
		if earlier := p.groupIndex(name); earlier >= 0 {
			return p.failAt(start, "redefinition of group name '%s' as group %d; was group %d", name, len(p.names), earlier)
		}
		return p.capture(open, name, flags)
	}
	return p.unknownExtension(open)
}

func (p *parser) look(open int, flags Flags) *node {
	opening := string(p.chars[open:p.pos])
	inner := p.body(open, flags)
	if strings.Contains(opening, "<") && inner.minWidth != inner.maxWidth {
		return p.failAt(open, "look-behind requires fixed-width pattern")
	}
	return &node{kind: kindLook, text: opening, children: []*node{inner}}
}

// condition parses (?(group)yes|no).
func (p *parser) condition(open int, flags Flags) *node {
	start := p.pos
	name := p.name(')')
	number, err := strconv.Atoi(name)
	if err != nil {
		number = p.knownGroup(name, start)
	} else if number <= 0 {
		return p.failAt(start, "bad group number")
	}
	p.pending = append(p.pending, reference{number, start})
	branches := []*node{p.sequence(flags), sequenceNode(nil)}
	if p.accept('|') {
		branches[1] = p.sequence(flags)
		if p.peek() == '|' {
			return p.failAt(p.pos, "conditional backref with more than two branches")
		}
	}
	condition := choiceNode(branches)
	condition.kind, condition.group = kindCondition, number
	return p.closeGroup(open, condition)
}

// flagGroup parses (?i), which sets flags for the whole pattern, and (?i-s:...).
func (p *parser) flagGroup(open int, flags Flags) *node {
	on := p.flagLetters()
	if p.accept(')') {
		p.flags |= on
		return nil
	}
	var off Flags
	if p.accept('-') {
		if off = p.flagLetters(); off == 0 {
			return p.failAt(p.pos, "missing flag")
		}
	}
	switch {
	case isASCIILetter(p.peek()):
		return p.failAt(p.pos, "unknown flag")
	case !p.accept(':'):
		return p.failAt(p.pos, "missing -, : or )")
	case off.has(ASCII | Unicode | Locale):
		return p.failAt(p.pos-1, "bad inline flags: cannot turn off flags 'a', 'u' and 'L'")
	case on.has(off):
		return p.failAt(p.pos-1, "bad inline flags: flag turned on and off")
	case on.has(Unicode):
		off |= ASCII
	}
	return p.body(open, (flags|on)&^off)
}

func (p *parser) flagLetters() (flags Flags) {
	for inlineFlag(p.peek()) != 0 {
		flags |= inlineFlag(p.next())
	}
	return flags
}
