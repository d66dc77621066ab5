package pyre

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
)

// maxDepth limits how deeply groups nest.
const maxDepth = 1000

// endOfPattern is what peek and next give past the last character.
const endOfPattern = rune(-1)

// parser keeps its first error and then acts as if the pattern had ended.
type parser struct {
	tree
	pattern string
	chars   []rune
	pos     int
	depth   int
	closed  map[int]*node // The groups whose end was seen.
	pending []reference   // Conditions, which may name a later group.
	err     *Error
}

type reference struct{ group, pos int }

func parse(pattern string, flags Flags) (*tree, error) {
	p := &parser{pattern: pattern, chars: newSubject(pattern, flags).chars, closed: map[int]*node{}}
	p.flags, p.names = flags, []string{""}
	p.root = p.choice(flags)
	if p.flags != flags {
		// A group such as (?i) also governs what came before it.
		return parse(pattern, p.flags)
	}
	if p.peek() == ')' {
		p.failAt(p.pos, "unbalanced parenthesis")
	}
	for _, ref := range p.pending {
		if ref.group >= len(p.names) {
			p.failAt(ref.pos, "invalid group reference %d", ref.group)
		}
	}
	if p.err != nil {
		return nil, p.err
	}
	return &tree{root: p.root, names: p.names, flags: p.flags}, nil
}

// failAt records an error, and returns a node so that parsing can unwind.
func (p *parser) failAt(pos int, format string, args ...any) *node {
	if p.err == nil {
		p.err = &Error{Msg: fmt.Sprintf(format, args...), Pattern: p.pattern, Pos: pos}
	}
	p.pos = len(p.chars)
	return sequenceNode(nil)
}

func (p *parser) peek() rune {
	if p.pos >= len(p.chars) {
		return endOfPattern
	}
	return p.chars[p.pos]
}

func (p *parser) next() rune {
	char := p.peek()
	if char != endOfPattern {
		p.pos++
	}
	return char
}

func (p *parser) accept(char rune) bool {
	if p.peek() != char {
		return false
	}
	p.pos++
	return true
}

// takeWhile consumes up to most characters that pass test.
func (p *parser) takeWhile(most int, test func(rune) bool) string {
	start := p.pos
	for p.pos-start < most && p.peek() != endOfPattern && test(p.peek()) {
		p.pos++
	}
	return string(p.chars[start:p.pos])
}

func (p *parser) choice(flags Flags) *node {
	branches := []*node{p.sequence(flags)}
	for p.accept('|') {
		branches = append(branches, p.sequence(flags))
	}
	if len(branches) == 1 {
		return branches[0]
	}
	return choiceNode(branches)
}

func (p *parser) sequence(flags Flags) *node {
	var items []*node
	for {
		start := p.pos
		switch char := p.peek(); {
		case char == endOfPattern || char == '|' || char == ')':
			return sequenceNode(items)
		case flags.has(Verbose) && strings.ContainsRune(" \t\n\r\v\f", char):
			p.pos++
			continue
		case flags.has(Verbose) && char == '#':
			p.takeWhile(unbounded, func(c rune) bool { return c != '\n' })
			continue
		}
		least, most, isRepeat := p.quantifier()
		last := len(items) - 1
		switch {
		case !isRepeat:
			if item := p.atom(flags); item != nil {
				items = append(items, item)
			}
		case last < 0 || items[last].isAnchor():
			return p.failAt(start, "nothing to repeat")
		case items[last].kind == kindRepeat:
			return p.failAt(start, "multiple repeat")
		default:
			items[last] = repeatNode(items[last], least, most, p.accept('?'))
		}
	}
}

// quantifier consumes *, +, ? or {m,n}. A brace that is none of these is a literal.
func (p *parser) quantifier() (least, most int, ok bool) {
	start := p.pos
	switch p.next() {
	case '*':
		return 0, unbounded, true
	case '+':
		return 1, unbounded, true
	case '?':
		return 0, 1, true
	case '{':
		low := p.takeWhile(unbounded, isDigit)
		high := low
		if p.accept(',') {
			high = p.takeWhile(unbounded, isDigit)
		}
		if p.pos > start+1 && p.accept('}') {
			least, most = p.count(low, 0), p.count(high, unbounded)
			if most < least {
				p.failAt(start+1, "min repeat greater than max repeat")
			}
			return least, most, true
		}
	}
	p.pos = start
	return 0, 0, false
}

func (p *parser) count(digits string, absent int) int {
	if digits == "" {
		return absent
	}
	count, err := strconv.ParseInt(digits, 10, 32)
	if err != nil {
		p.failAt(p.pos, "the repetition number is too large")
	}
	return int(count)
}

// atom parses one item. It returns nil for a comment or a group that only sets flags.
func (p *parser) atom(flags Flags) *node {
	switch char := p.next(); {
	case char == '(':
		return p.group(flags)
	case char == '[':
		return p.class(flags)
	case char == '\\':
		return p.escape(flags)
	case char == '.' && flags.has(DotAll):
		return setNode(&charSet{negated: true})
	case char == '.':
		return setNode(&charSet{negated: true, ranges: []runeRange{{'\n', '\n'}}})
	case char == '^' && flags.has(Multiline):
		return &node{kind: kindLineStart}
	case char == '^':
		return &node{kind: kindTextStart}
	case char == '$' && flags.has(Multiline):
		return &node{kind: kindLineEnd}
	case char == '$':
		return &node{kind: kindLastLineEnd}
	default:
		return literalNode(char, flags)
	}
}

func literalNode(char rune, flags Flags) *node {
	set := &charSet{}
	set.addRange(char, char, flags)
	return setNode(set)
}

// class parses what follows an opening bracket.
func (p *parser) class(flags Flags) *node {
	open := p.pos - 1
	set := &charSet{negated: p.accept('^')}
	for first := true; first || !p.accept(']'); first = false {
		if p.peek() == endOfPattern {
			return p.failAt(open, "unterminated character set")
		}
		start := p.pos
		low, isChar := p.classMember(set, flags)
		high := low
		if p.peek() == '-' && p.pos+1 < len(p.chars) && p.chars[p.pos+1] != ']' {
			p.pos++
			var highIsChar bool
			if high, highIsChar = p.classMember(set, flags); !isChar || !highIsChar || high < low {
				return p.failAt(start, "bad character range %s", string(p.chars[start:p.pos]))
			}
		}
		if isChar {
			set.addRange(low, high, flags)
		}
	}
	return setNode(set)
}

// classMember returns the next character of a class, or adds a category to set.
func (p *parser) classMember(set *charSet, flags Flags) (char rune, isChar bool) {
	if char = p.next(); char != '\\' {
		return char, true
	}
	switch letter := p.peek(); {
	case isCategory(letter):
		set.addCategory(p.next(), flags)
		return 0, false
	case p.accept('b'):
		return '\b', true
	}
	return p.escapedChar(flags), true
}

// escape parses what follows a backslash outside a class.
func (p *parser) escape(flags Flags) *node {
	switch letter := p.peek(); {
	case p.accept('A'):
		return &node{kind: kindTextStart}
	case p.accept('Z'):
		return &node{kind: kindTextEnd}
	case p.accept('b'):
		return &node{kind: kindBoundary, flags: flags}
	case p.accept('B'):
		return &node{kind: kindNotBoundary, flags: flags}
	case isCategory(letter):
		set := &charSet{}
		set.addCategory(p.next(), flags)
		return setNode(set)
	case isDigit(letter) && letter != '0':
		start := p.pos
		isOctalEscape := len(p.takeWhile(3, isOctal)) == 3
		p.pos = start
		if !isOctalEscape {
			return p.reference(p.count(p.takeWhile(2, isDigit), 0), start, flags)
		}
	}
	return literalNode(p.escapedChar(flags), flags)
}

func (p *parser) reference(group, pos int, flags Flags) *node {
	if group >= len(p.names) {
		return p.failAt(pos, "invalid group reference %d", group)
	}
	target := p.closed[group]
	if target == nil {
		return p.failAt(pos-1, "cannot refer to an open group")
	}
	return &node{kind: kindReference, group: group, flags: flags, minWidth: target.minWidth, maxWidth: target.maxWidth}
}

// escapedChar parses an escape that stands for one character, after its backslash.
func (p *parser) escapedChar(flags Flags) rune {
	start := p.pos - 1
	if isOctal(p.peek()) {
		digits := p.takeWhile(3, isOctal)
		code, err := strconv.ParseUint(digits, 8, 8)
		if err != nil {
			p.failAt(start, `octal escape value \%s outside of range 0-0o377`, digits)
		}
		return rune(code)
	}
	letter := p.next()
	if control, ok := controlEscape(letter); ok {
		return control
	}
	switch {
	case letter == 'x':
		return p.hexChar(start, 2)
	case letter == 'u' && !flags.has(Bytes):
		return p.hexChar(start, 4)
	case letter == 'U' && !flags.has(Bytes):
		return p.hexChar(start, 8)
	case letter == 'N' && !flags.has(Bytes):
		p.failAt(start, `named characters (\N) are not supported: use \u`)
	case letter == endOfPattern:
		p.failAt(start, "bad escape (end of pattern)")
		return 0
	case isASCIILetter(letter) || isDigit(letter):
		p.failAt(start, `bad escape \%c`, letter)
	}
	return letter
}

func (p *parser) hexChar(start, length int) rune {
	digits := p.takeWhile(length, func(c rune) bool { return unicode.Is(unicode.ASCII_Hex_Digit, c) })
	code, err := strconv.ParseInt(digits, 16, 32)
	switch text := string(p.chars[start:p.pos]); {
	case len(digits) < length:
		p.failAt(start, "incomplete escape %s", text)
	case err != nil || code > unicode.MaxRune:
		p.failAt(start, "bad escape %s", text)
	default:
		return rune(code)
	}
	return 0
}

func controlEscape(letter rune) (rune, bool) {
	index := strings.IndexRune("afnrtv", letter)
	if index < 0 {
		return 0, false
	}
	return rune("\a\f\n\r\t\v"[index]), true
}

func isCategory(letter rune) bool { return strings.ContainsRune("dDsSwW", letter) }

func isDigit(char rune) bool { return '0' <= char && char <= '9' }

func isOctal(char rune) bool { return '0' <= char && char <= '7' }

func isASCIILetter(char rune) bool { return 'a' <= char && char <= 'z' || 'A' <= char && char <= 'Z' }

func isIdentifier(name string) bool {
	for i, char := range name {
		if char != '_' && !unicode.IsLetter(char) && (i == 0 || !unicode.IsDigit(char)) {
			return false
		}
	}
	return name != ""
}
