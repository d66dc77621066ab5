package syntax

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// nextInTag returns the next token inside a tag, or the one that ends it.
func (l *lexer) nextInTag() token {
	if end, ok := l.closeTag(); ok {
		return end
	}
	if l.pos == len(l.src) {
		return token{kind: tokenEOF, Range: Range{l.pos, l.pos}}
	}
	first, _ := utf8.DecodeRuneInString(l.src[l.pos:])
	switch {
	case isDigit(first):
		return l.scanNumber()
	case first == '\'' || first == '"':
		return l.scanString()
	case first == '_' || unicode.IsLetter(first):
		rest := strings.TrimLeftFunc(l.src[l.pos:], isNamePart)
		return l.take(tokenName, len(l.src)-len(rest))
	}
	return l.scanOperator(first)
}

func isDigit(r rune) bool { return r >= '0' && r <= '9' }

func isNamePart(r rune) bool {
	return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) || r >= utf8.RuneSelf && unicode.IsMark(r)
}

func (l *lexer) take(kind tokenKind, end int) token {
	start := l.pos
	l.pos = end
	return token{kind: kind, Range: Range{start, end}, text: l.src[start:end]}
}

// closeTag skips white space, and ends the tag if its closing delimiter is
// next. Inside brackets nothing ends a tag.
func (l *lexer) closeTag() (token, bool) {
	start := l.pos
	l.pos = l.skipSpace(start)
	if len(l.brackets) > 0 {
		return token{}, false
	}
	kind, resume, closed := tokenBlockEnd, l.pos, false
	switch rest := l.src[l.pos:]; {
	case l.inside == openBlock:
		resume, closed = l.closesBlock(l.pos, l.BlockEnd)
	case l.inside == openLineStatement:
		if closed = rest == ""; !closed {
			lastBreak := strings.LastIndexByte(l.src[start:l.pos], '\n')
			resume, closed = start+lastBreak+1, lastBreak >= 0
		}
	case hasSigned(rest, '-', l.VariableEnd):
		kind = tokenVariableEnd
		resume = l.skipSpace(l.pos + 1 + len(l.VariableEnd))
		closed = true
	case strings.HasPrefix(rest, l.VariableEnd):
		kind = tokenVariableEnd
		resume = l.pos + len(l.VariableEnd)
		closed = true
	}
	if !closed {
		return token{}, false
	}
	end := token{kind: kind, Range: Range{l.pos, l.pos + 1}}
	if l.inside == openLineStatement {
		end.Range = Range{start, start}
	}
	l.pos, l.inside = resume, noOpening
	return end, true
}

func (l *lexer) scanOperator(first rune) token {
	if l.pos+2 <= len(l.src) {
		switch l.src[l.pos : l.pos+2] {
		case "//", "**", "==", "!=", ">=", "<=":
			return l.take(tokenOperator, l.pos+2)
		}
	}
	here := Range{l.pos, l.pos + 1}
	if kind := strings.IndexRune("([{", first); kind >= 0 {
		l.brackets = append(l.brackets, ")]}"[kind])
	} else if strings.ContainsRune(")]}", first) {
		last := len(l.brackets) - 1
		if last < 0 {
			fail(here, "unexpected '%c'", first)
		}
		if rune(l.brackets[last]) != first {
			fail(here, "unexpected '%c', expected '%c'", first, l.brackets[last])
		}
		l.brackets = l.brackets[:last]
	} else if !strings.ContainsRune("+-/*%~><=.:|,;", first) {
		fail(here, "unexpected character %q", first)
	}
	return l.take(tokenOperator, l.pos+1)
}

func (l *lexer) scanNumber() token {
	const decimal = "0123456789"
	if end, ok := l.radixInteger(); ok {
		return l.take(tokenInteger, end)
	}
	whole := l.skipDigits(l.pos, decimal)
	end := whole
	// After a dot, as in matrix.0.1, a number is an index and has no fraction.
	if l.pos == 0 || l.src[l.pos-1] != '.' {
		if l.isOneOf(end, ".") && l.isOneOf(end+1, decimal) {
			end = l.skipDigits(end+1, decimal)
		}
		if exponent := end + 1; l.isOneOf(end, "eE") {
			if l.isOneOf(exponent, "+-") {
				exponent++
			}
			if l.isOneOf(exponent, decimal) {
				end = l.skipDigits(exponent, decimal)
			}
		}
	}
	if end > whole {
		return l.take(tokenFloat, end)
	}
	if l.src[l.pos] == '0' && l.skipDigits(l.pos, "0") < whole {
		fail(Range{l.pos, whole}, "a number cannot start with 0: quote it, or write an octal number as 0o%s", strings.TrimLeft(l.src[l.pos:whole], "0"))
	}
	return l.take(tokenInteger, whole)
}

func (l *lexer) radixInteger() (end int, ok bool) {
	var digits string
	switch {
	case l.src[l.pos] != '0':
	case l.isOneOf(l.pos+1, "bB"):
		digits = "01"
	case l.isOneOf(l.pos+1, "oO"):
		digits = "01234567"
	case l.isOneOf(l.pos+1, "xX"):
		digits = "0123456789abcdefABCDEF"
	}
	end = l.skipDigits(l.pos+2, digits)
	return end, end > l.pos+2
}

// skipDigits steps over digits, which single underscores may separate.
func (l *lexer) skipDigits(at int, digits string) int {
	for l.isOneOf(at, digits) || l.isOneOf(at, "_") && l.isOneOf(at+1, digits) {
		at++
	}
	return at
}

func (l *lexer) isOneOf(at int, set string) bool {
	return at < len(l.src) && strings.IndexByte(set, l.src[at]) >= 0
}

func (l *lexer) scanString() token {
	quote := l.src[l.pos]
	for at := l.pos + 1; at < len(l.src); at++ {
		switch l.src[at] {
		case '\\':
			at++
		case quote:
			literal := l.take(tokenString, at+1)
			literal.text = unescape(l.withNewlines(literal.text[1:len(literal.text)-1]), literal.Range)
			return literal
		}
	}
	fail(Range{l.pos, l.pos + 1}, "this string is never closed")
	return token{}
}

// unescape resolves Python's backslash escapes. An unknown one stands for itself.
func unescape(text string, at Range) string {
	if !strings.Contains(text, `\`) {
		return text
	}
	var out strings.Builder
	for {
		before, rest, found := strings.Cut(text, `\`)
		out.WriteString(before)
		if !found || rest == "" {
			return out.String()
		}
		meaning, length := readEscape(rest, at)
		out.WriteString(meaning)
		text = rest[length:]
	}
}

// readEscape decodes the escape at the start of text, which follows a backslash.
func readEscape(text string, at Range) (meaning string, length int) {
	letter := text[0]
	if simple := strings.IndexByte(`\'"abfnrtv`, letter); simple >= 0 {
		return string("\\'\"\a\b\f\n\r\t\v"[simple]), 1
	}
	switch letter {
	case '\n':
		return "", 1
	case 'x':
		return hexEscape(text, 2, at)
	case 'u':
		return hexEscape(text, 4, at)
	case 'U':
		return hexEscape(text, 8, at)
	case 'N':
		fail(at, `the escape \N{name} is not supported: write the character itself, or \uXXXX`)
	}
	var code rune
	for ; length < min(3, len(text)) && text[length] >= '0' && text[length] <= '7'; length++ {
		code = code*8 + rune(text[length]-'0')
	}
	if length == 0 {
		return `\`, 0
	}
	return string(code), length
}

func hexEscape(text string, digits int, at Range) (meaning string, length int) {
	code, err := strconv.ParseUint(text[1:min(1+digits, len(text))], 16, 31)
	if err != nil || len(text) <= digits || code > unicode.MaxRune {
		fail(at, `the escape \%c needs %d hexadecimal digits: write a backslash as \\`, text[0], digits)
	}
	return string(rune(code)), 1 + digits
}
