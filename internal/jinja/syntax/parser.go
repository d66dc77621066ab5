package syntax

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// A TagParser reads an extension's tag and returns the statements that it
// stands for. It is called with the tag's name already read, and stops before
// the delimiter that closes its last tag.
type TagParser func(p *Parser, tag Range) []Stmt

// Parser reads one template. Its methods are for a [TagParser]. One that meets
// a mistake does not return: it ends the parse, and [Parse] reports the error.
type Parser struct {
	lexer   *lexer
	tags    map[string]TagParser
	current token
	ahead   []token // at most one, after peek
	end     int     // where the last token read ended
	depth   int
	open    []openTag
}

// openTag is a tag whose body is being read.
type openTag struct {
	Range
	closers []string
}

// Parse reads text, which [Normalize] has prepared. The error is an [*Error].
func Parse(text string, options Options, tags map[string]TagParser) (body []Stmt, err error) {
	defer func() {
		switch problem := recover().(type) {
		case nil:
		case *Error:
			err = problem
		default:
			panic(problem)
		}
	}()
	p := &Parser{lexer: newLexer(text, options), tags: tags}
	p.advance()
	return p.statements(nil), nil
}

func (p *Parser) advance() token {
	read := p.current
	p.end = read.End
	if len(p.ahead) > 0 {
		p.current, p.ahead = p.ahead[0], p.ahead[:0]
	} else {
		p.current = p.lexer.next()
	}
	return read
}

func (p *Parser) peek() token {
	if len(p.ahead) == 0 {
		p.ahead = append(p.ahead, p.lexer.next())
	}
	return p.ahead[0]
}

// is reports whether t is the given operator or keyword.
func (t token) is(text string) bool {
	return (t.kind == tokenOperator || t.kind == tokenName) && t.text == text
}

func (p *Parser) accept(text string) bool {
	found := p.current.is(text)
	if found {
		p.advance()
	}
	return found
}

// Expect reads the given operator or keyword.
func (p *Parser) Expect(text string) {
	if !p.accept(text) {
		p.unexpected("'" + text + "'")
	}
}

func (p *Parser) expectKind(kind tokenKind) token {
	if p.current.kind != kind {
		wanted := "a name"
		if kind != tokenName {
			wanted = token{kind: kind}.describe()
		}
		p.unexpected(wanted)
	}
	return p.advance()
}

func (p *Parser) unexpected(wanted string) {
	fail(p.current.Range, "expected %s, found %s", wanted, p.current.describe())
}

// since returns the range from start to the last token read.
func (p *Parser) since(start int) Range { return Range{start, p.end} }

// descend counts one more level of nesting. The caller restores p.depth.
func (p *Parser) descend() {
	p.depth++
	if p.depth > MaxDepth {
		fail(p.current.Range, "the template nests deeper than the limit of %d levels", MaxDepth)
	}
}

func (p *Parser) ascendTo(depth int) { p.depth = depth }

// Body reads the rest of the given tag, the statements after it, and the name
// of the tag that ends them, which must be one of closers and is returned.
func (p *Parser) Body(tag Range, closers ...string) (body []Stmt, closer string) {
	defer p.ascendTo(p.depth)
	p.descend()
	p.accept(":")
	p.expectKind(tokenBlockEnd)
	p.open = append(p.open, openTag{tag, closers})
	body = p.statements(closers)
	if p.current.kind == tokenEOF {
		fail(tag, "this '%s' is never closed: expected %s", p.source(tag), alternatives(closers))
	}
	p.open = p.open[:len(p.open)-1]
	return body, p.advance().text
}

func (p *Parser) source(at Range) string { return p.lexer.src[at.Start:at.End] }

func alternatives(words []string) string { return "'" + strings.Join(words, "' or '") + "'" }

func (p *Parser) statements(closers []string) []Stmt {
	var body []Stmt
	for p.current.kind != tokenEOF {
		switch read := p.advance(); read.kind {
		case tokenVariableStart:
			printed := p.tuple(p.Expression, false)
			p.expectKind(tokenVariableEnd)
			body = append(body, &Print{printed.Extent(), printed})
		case tokenBlockStart:
			if slices.ContainsFunc(closers, p.current.is) {
				return body
			}
			body = append(body, p.tag()...)
			p.expectKind(tokenBlockEnd)
		default:
			body = append(body, &Text{read.Range, read.text})
		}
	}
	return body
}

func (p *Parser) tag() []Stmt {
	if p.current.kind != tokenName {
		p.unexpected("the name of a tag")
	}
	name := p.advance()
	if name.text == "print" {
		return p.printTag()
	}
	if stmt := p.builtinTag(name); stmt != nil {
		return []Stmt{stmt}
	}
	parse, ok := p.tags[name.text]
	if !ok {
		panic(p.unknownTag(name))
	}
	return parse(p, name.Range)
}

func (p *Parser) unknownTag(name token) *Error {
	problem := &Error{Range: name.Range, Word: name.text, Message: fmt.Sprintf("unknown tag '%s'", name.text)}
	if len(p.open) > 0 {
		innermost := p.open[len(p.open)-1]
		line := 1 + strings.Count(p.lexer.src[:innermost.Start], "\n")
		problem.Message += fmt.Sprintf(": the '%s' of line %d is still open, and expects %s",
			p.source(innermost.Range), line, alternatives(innermost.closers))
		problem.Known = append(problem.Known, innermost.closers...)
	}
	if strings.HasPrefix(name.text, "end") {
		return problem
	}
	problem.Known = append(problem.Known, strings.Fields(builtinTags)...)
	problem.Known = append(problem.Known, slices.Sorted(maps.Keys(p.tags))...)
	return problem
}
