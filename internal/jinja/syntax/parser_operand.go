package syntax

import (
	"math/big"
	"strconv"
	"strings"

	"github.com/brine-cm/brine/internal/value"
)

// maxIntegerDigits is Python's own bound, which keeps conversion quick.
const maxIntegerDigits = 4300

func (p *Parser) primary() Expr {
	start := p.current.Start
	switch p.current.kind {
	case tokenName:
		name := p.advance()
		if constant := keywordValue(name.text); constant != nil {
			return &Const{name.Range, constant}
		}
		return &Name{name.Range, name.text}
	case tokenString:
		var text strings.Builder
		for p.current.kind == tokenString {
			text.WriteString(p.advance().text)
		}
		return &Const{p.since(start), value.Str(text.String())}
	case tokenInteger, tokenFloat:
		return number(p.advance())
	default:
		return p.bracketed()
	}
}

func keywordValue(name string) value.Value {
	switch name {
	case "true", "True":
		return value.Bool(true)
	case "false", "False":
		return value.Bool(false)
	case "none", "None":
		return value.None
	}
	return nil
}

func number(literal token) *Const {
	digits := strings.ReplaceAll(literal.text, "_", "")
	if literal.kind == tokenFloat {
		// The lexer has checked the form, and a number out of range is rightly infinite.
		parsed, _ := strconv.ParseFloat(digits, 64)
		return &Const{literal.Range, value.Float(parsed)}
	}
	if small, err := strconv.ParseInt(digits, 0, 64); err == nil {
		return &Const{literal.Range, value.Int(small)}
	}
	if len(digits) > maxIntegerDigits {
		fail(literal.Range, "this number is longer than the limit of %d digits", maxIntegerDigits)
	}
	large, _ := new(big.Int).SetString(digits, 0)
	return &Const{literal.Range, value.FromBig(large)}
}

func (p *Parser) bracketed() Expr {
	start := p.current.Start
	var items []Expr
	switch {
	case p.accept("("):
		inner := p.tuple(p.Expression, true)
		p.Expect(")")
		return inner
	case p.accept("["):
		p.commaSeparated("]", func() { items = append(items, p.Expression()) })
		return &List{p.since(start), items}
	case p.accept("{"):
		p.commaSeparated("}", func() {
			key := p.Expression()
			p.Expect(":")
			items = append(items, key, p.Expression())
		})
		return &Dict{p.since(start), items}
	}
	p.unexpected("an expression")
	return nil
}

// commaSeparated reads items up to and including closer. A last comma is allowed.
func (p *Parser) commaSeparated(closer string, item func()) {
	for !p.accept(closer) {
		item()
		if !p.current.is(closer) && !p.accept(",") {
			p.unexpected("',' or '" + closer + "'")
		}
	}
}

// postfix reads the attributes, subscripts and calls that follow expr.
func (p *Parser) postfix(expr Expr) Expr {
	defer p.ascendTo(p.depth)
	for {
		switch {
		case p.accept("."):
			expr = p.attribute(expr)
		case p.accept("["):
			expr = p.subscript(expr)
		case p.current.is("("):
			expr = p.call(expr)
		default:
			return expr
		}
		p.descend()
	}
}

func (p *Parser) attribute(object Expr) Expr {
	start := object.Extent().Start
	if p.current.kind == tokenInteger {
		index := number(p.advance())
		return &Item{p.since(start), object, index}
	}
	name := p.expectKind(tokenName).text
	return &Attr{p.since(start), object, name}
}

func (p *Parser) subscript(object Expr) Expr {
	start := object.Extent().Start
	var keys []Expr
	if !p.current.is(":") && !p.current.is("]") {
		keys = append(keys, p.Expression())
	}
	if p.accept(":") {
		return p.slice(object, keys)
	}
	for p.accept(",") {
		keys = append(keys, p.Expression())
	}
	p.Expect("]")
	if len(keys) == 1 {
		return &Item{p.since(start), object, keys[0]}
	}
	return &Item{p.since(start), object, &Tuple{p.since(start), keys}}
}

// slice reads a slice from after its first colon. low holds the lower bound, if any.
func (p *Parser) slice(object Expr, low []Expr) Expr {
	slice := &Slice{Object: object}
	if len(low) > 0 {
		slice.Low = low[0]
	}
	if !p.current.is(":") && !p.current.is("]") {
		slice.High = p.Expression()
	}
	if p.accept(":") && !p.current.is("]") {
		slice.Step = p.Expression()
	}
	p.Expect("]")
	slice.Range = p.since(object.Extent().Start)
	return slice
}

func (p *Parser) call(function Expr) Expr {
	args := p.arguments()
	return &Call{p.since(function.Extent().Start), function, args}
}

func (p *Parser) arguments() Args {
	var args Args
	p.Expect("(")
	p.commaSeparated(")", func() {
		at := p.current.Range
		inOrder := args.StarStar == nil
		switch {
		case p.accept("*"):
			inOrder = inOrder && args.Star == nil
			args.Star = p.Expression()
		case p.accept("**"):
			args.StarStar = p.Expression()
		case p.current.kind == tokenName && p.peek().is("="):
			name := p.advance().text
			p.advance()
			args.Keywords = appendBinding(args.Keywords, Binding{name, p.Expression()}, at)
		default:
			inOrder = inOrder && args.Star == nil && len(args.Keywords) == 0
			args.Positional = append(args.Positional, p.Expression())
		}
		if !inOrder {
			fail(at, "this argument is out of order: positional ones come first, then named ones and *list, then **dict")
		}
	})
	return args
}
