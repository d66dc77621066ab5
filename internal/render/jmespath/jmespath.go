// Package jmespath runs JMESPath queries, for the json_query filter. It works on
// values directly, because the Go libraries would lose the order of keys and
// turn integers into floats.
package jmespath

import (
	"fmt"

	"github.com/brine-cm/brine/internal/value"
)

// maxTokens bounds a query, and with it the depth of its evaluation.
const maxTokens = 10_000

// node is a compiled expression. It gives None where the data has nothing.
type node func(current value.Value) (value.Value, error)

// Search returns what query selects from data.
func Search(query string, data value.Value) (value.Value, error) {
	tokens, err := tokenize(query)
	if err == nil && len(tokens) > maxTokens {
		err = fmt.Errorf("it is longer than the limit of %d tokens", maxTokens)
	}
	var root node
	if err == nil {
		p := parser{tokens: tokens}
		root = p.expression(0)
		p.expect(endToken)
		err = p.err
	}
	if err != nil {
		return nil, fmt.Errorf("%s is not a valid JMESPath query: %w", value.Repr(value.Str(query)), err)
	}
	return root(value.OrNone(value.Unwrap(data)))
}

// parser is a Pratt parser. After an error it sees only the end of the query.
type parser struct {
	tokens []token
	err    error
}

func (p *parser) peek() string { return p.tokens[0].kind }

func (p *parser) advance() token {
	read := p.tokens[0]
	if read.kind != endToken {
		p.tokens = p.tokens[1:]
	}
	return read
}

func (p *parser) accept(kind string) bool {
	found := p.peek() == kind
	if found {
		p.advance()
	}
	return found
}

func (p *parser) expect(kind string) {
	if !p.accept(kind) {
		p.fail("expected %s, found %s", kind, p.peek())
	}
}

func (p *parser) fail(format string, args ...any) node {
	if p.err == nil {
		p.err = fmt.Errorf(format, args...)
	}
	p.tokens = []token{{kind: endToken}}
	return identity
}

// How tightly each operator binds. Those below projectionPower end a projection.
const (
	pipePower = iota + 1
	orPower
	andPower
	comparePower
	flattenPower
	projectionPower
	filterPower
	dotPower
	notPower
	bracketPower
)

func bindingPower(kind string) int {
	switch kind {
	case "|":
		return pipePower
	case "||":
		return orPower
	case "&&":
		return andPower
	case "==", "!=", "<", "<=", ">", ">=":
		return comparePower
	case "[]":
		return flattenPower
	case "[?":
		return filterPower
	case ".":
		return dotPower
	case "[":
		return bracketPower
	}
	return 0
}

func (p *parser) expression(power int) node {
	left := p.operand()
	for bindingPower(p.peek()) > power {
		left = p.operator(left)
	}
	return left
}

func (p *parser) operand() node {
	if kind := p.peek(); kind == "[]" || kind == "[?" || kind == "[" && p.startsSubscript() {
		return p.operator(identity)
	}
	switch read := p.advance(); read.kind {
	case literalToken:
		return constant(read.value)
	case nameToken, quotedToken:
		if read.kind == nameToken && p.accept("(") {
			return p.call(value.Text(read.value))
		}
		return field(read.value)
	case "@":
		return identity
	case "*":
		return project(objectValues, p.projected(projectionPower))
	case "!":
		return chain(p.expression(notPower), func(v value.Value) (value.Value, error) { return value.Bool(!isTrue(v)), nil })
	case "&":
		return constant(&reference{p.expression(0)})
	case "(":
		inner := p.expression(0)
		p.expect(")")
		return inner
	case "[":
		return p.selectList()
	case "{":
		return p.selectObject()
	default:
		return p.fail("expected an expression, found %s", read.kind)
	}
}

// startsSubscript tells an index, a slice or [*] from a list of expressions.
func (p *parser) startsSubscript() bool {
	next := p.tokens[1].kind
	return next == numberToken || next == ":" || next == "*" && p.tokens[2].kind == "]"
}

func (p *parser) operator(left node) node {
	switch op := p.advance().kind; op {
	case ".":
		if p.accept("*") {
			return chain(left, project(objectValues, p.projected(dotPower)))
		}
		return chain(left, p.afterDot(dotPower))
	case "|":
		return chain(left, p.expression(pipePower))
	case "||", "&&":
		return logical(left, p.expression(bindingPower(op)), op == "||")
	case "[]":
		return chain(left, project(flattened, p.projected(flattenPower)))
	case "[?":
		condition := p.expression(0)
		p.expect("]")
		return chain(left, project(value.Sequence, where(condition, p.projected(filterPower))))
	case "[":
		return chain(left, p.subscript())
	default:
		return comparison(op, left, p.expression(comparePower))
	}
}

// projected reads what a projection applies to each item.
func (p *parser) projected(power int) node {
	switch {
	case bindingPower(p.peek()) < projectionPower:
		return identity
	case p.accept("."):
		return p.afterDot(power)
	}
	return p.expression(power)
}

func (p *parser) afterDot(power int) node {
	switch kind := p.peek(); {
	case kind == nameToken, kind == quotedToken, kind == "*":
		return p.expression(power)
	case p.accept("["):
		return p.selectList()
	case p.accept("{"):
		return p.selectObject()
	default:
		return p.fail("expected a name after the dot, found %s", kind)
	}
}

func (p *parser) subscript() node {
	if p.accept("*") {
		p.expect("]")
		return project(value.Sequence, p.projected(projectionPower))
	}
	var bounds [3]value.Value
	colons := 0
	for {
		if p.peek() == numberToken {
			bounds[colons] = p.advance().value
		}
		if colons == 2 || !p.accept(":") {
			break
		}
		colons++
	}
	if colons == 0 && bounds[0] == nil {
		return p.fail("expected an index, found %s", p.peek())
	}
	p.expect("]")
	if colons == 0 {
		return index(bounds[0])
	}
	return chain(slice(bounds), project(value.Sequence, p.projected(projectionPower)))
}

// list reads expressions up to closer.
func (p *parser) list(closer string) []node {
	items := []node{p.expression(0)}
	for p.accept(",") {
		items = append(items, p.expression(0))
	}
	p.expect(closer)
	return items
}

func (p *parser) selectList() node {
	return selection(p.list("]"), func(items []value.Value) value.Value { return value.NewList(items...) })
}

func (p *parser) selectObject() node {
	var keys []value.Value
	var members []node
	for len(keys) == 0 || p.accept(",") {
		if p.peek() != nameToken && p.peek() != quotedToken {
			return p.fail("expected a key, found %s", p.peek())
		}
		keys = append(keys, p.advance().value)
		p.expect(":")
		members = append(members, p.expression(0))
	}
	p.expect("}")
	return selection(members, func(items []value.Value) value.Value {
		object := value.NewDictSize(len(keys))
		for i, key := range keys {
			object.Put(key, items[i])
		}
		return object
	})
}

func (p *parser) call(name string) node {
	var args []node
	if !p.accept(")") {
		args = p.list(")")
	}
	called, known := functions()[name]
	if !known {
		return p.fail("there is no function %s()", name)
	}
	return func(current value.Value) (value.Value, error) {
		values, err := evaluateAll(args, current)
		if err != nil {
			return nil, err
		}
		return called.call(name, values)
	}
}
