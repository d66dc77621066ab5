package syntax

import "slices"

// The functions of this file go from the loosest binding to the tightest. A
// chain such as a+b+c makes a tree as deep as it is long, so each link counts
// as a level of nesting.

// Expression reads one expression.
func (p *Parser) Expression() Expr {
	defer p.ascendTo(p.depth)
	p.descend()
	start := p.current.Start
	expr := p.or()
	for p.accept("if") {
		p.descend()
		cond := &Cond{Then: expr, Test: p.or()}
		if p.accept("else") {
			cond.Else = p.Expression()
		}
		cond.Range = p.since(start)
		expr = cond
	}
	return expr
}

// tuple reads items that commas separate. One item without a comma is itself.
func (p *Parser) tuple(item func() Expr, parenthesized bool) Expr {
	start := p.current.Start
	var items []Expr
	for !p.endsTuple() {
		next := item()
		if p.accept(",") {
			items = append(items, next)
			continue
		}
		if len(items) == 0 {
			return next
		}
		items = append(items, next)
		break
	}
	if len(items) == 0 && !parenthesized {
		p.unexpected("an expression")
	}
	return &Tuple{Range{start, max(start, p.end)}, items}
}

func (p *Parser) endsTuple() bool {
	return p.current.kind == tokenVariableEnd || p.current.kind == tokenBlockEnd || p.current.is(")")
}

// binary reads operands joined from left to right by any of the operators.
func (p *Parser) binary(operand func(*Parser) Expr, operators ...string) Expr {
	start, depth := p.current.Start, p.depth
	left := operand(p)
	for slices.ContainsFunc(operators, p.current.is) {
		p.descend()
		op := p.advance().text
		right := operand(p)
		left = &Binary{p.since(start), op, left, right}
	}
	p.ascendTo(depth)
	return left
}

func (p *Parser) or() Expr      { return p.binary((*Parser).and, "or") }
func (p *Parser) and() Expr     { return p.binary((*Parser).not, "and") }
func (p *Parser) sum() Expr     { return p.binary((*Parser).concat, "+", "-") }
func (p *Parser) product() Expr { return p.binary((*Parser).power, "*", "/", "//", "%") }
func (p *Parser) power() Expr   { return p.binary((*Parser).filtered, "**") }

func (p *Parser) not() Expr {
	start := p.current.Start
	if !p.accept("not") {
		return p.comparison()
	}
	defer p.ascendTo(p.depth)
	p.descend()
	operand := p.not()
	return &Unary{p.since(start), "not", operand}
}

func (p *Parser) comparison() Expr {
	start := p.current.Start
	first := p.sum()
	op := p.comparisonOperator()
	if op == "" {
		return first
	}
	chain := &Compare{Items: []Expr{first}}
	for ; op != ""; op = p.comparisonOperator() {
		chain.Ops = append(chain.Ops, op)
		chain.Items = append(chain.Items, p.sum())
	}
	chain.Range = p.since(start)
	return chain
}

func (p *Parser) comparisonOperator() string {
	if p.current.is("not") && p.peek().is("in") {
		p.advance()
		p.advance()
		return "not in"
	}
	if slices.ContainsFunc([]string{"==", "!=", "<", "<=", ">", ">=", "in"}, p.current.is) {
		return p.advance().text
	}
	return ""
}

func (p *Parser) concat() Expr {
	start := p.current.Start
	first := p.product()
	if !p.current.is("~") {
		return first
	}
	items := []Expr{first}
	for p.accept("~") {
		items = append(items, p.product())
	}
	return &Concat{p.since(start), items}
}

// filtered reads an operand with its filters and tests.
func (p *Parser) filtered() Expr {
	defer p.ascendTo(p.depth)
	expr := p.unary()
	for {
		switch {
		case p.accept("|"):
			expr = p.filter(expr)
		case p.accept("is"):
			expr = p.test(expr)
		case p.current.is("("):
			expr = p.call(expr)
		default:
			return expr
		}
		p.descend()
	}
}

func (p *Parser) unary() Expr {
	if !p.current.is("-") && !p.current.is("+") {
		return p.postfix(p.primary())
	}
	p.descend()
	sign := p.advance()
	operand := p.unary()
	return &Unary{p.since(sign.Start), sign.text, operand}
}

// filters reads any number of "|name(args)".
func (p *Parser) filters(input Expr) Expr {
	defer p.ascendTo(p.depth)
	for p.accept("|") {
		p.descend()
		input = p.filter(input)
	}
	return input
}

func (p *Parser) filter(input Expr) Expr {
	start := p.current.Start
	filter := &Filter{Input: input, Name: p.dottedName()}
	if p.current.is("(") {
		filter.Args = p.arguments()
	}
	filter.Range = p.since(start)
	return filter
}

func (p *Parser) test(input Expr) Expr {
	negated := p.accept("not")
	start := p.current.Start
	test := &Test{Input: input, Name: p.dottedName()}
	switch {
	case p.current.is("("):
		test.Args = p.arguments()
	case p.current.is("is"):
		fail(p.current.Range, "tests cannot be chained with 'is'")
	case p.startsTestArgument():
		test.Args.Positional = []Expr{p.postfix(p.primary())}
	}
	test.Range = p.since(start)
	if negated {
		return &Unary{test.Range, "not", test}
	}
	return test
}

// startsTestArgument reports whether an argument without parentheses follows,
// as in "n is divisibleby 3".
func (p *Parser) startsTestArgument() bool {
	switch p.current.kind {
	case tokenString, tokenInteger, tokenFloat:
		return true
	case tokenName:
		return !p.current.is("else") && !p.current.is("or") && !p.current.is("and")
	default:
		return p.current.is("[") || p.current.is("{")
	}
}

func (p *Parser) dottedName() string {
	name := p.expectKind(tokenName).text
	for p.accept(".") {
		p.descend()
		name += "." + p.expectKind(tokenName).text
	}
	return name
}
