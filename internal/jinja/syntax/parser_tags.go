package syntax

import "strings"

const builtinTags = "if for set with macro call filter block extends include import from do break continue autoescape print raw"

// builtinTag reads one of Jinja's own tags, and returns nil for any other.
func (p *Parser) builtinTag(name token) Stmt {
	tag := name.Range
	switch name.text {
	case "if":
		return p.ifTag(tag)
	case "for":
		return p.forTag(tag)
	case "set":
		return p.setTag(tag)
	case "with":
		return p.withTag(tag)
	case "macro":
		macro := &Macro{Range: tag, Name: p.variableName().Name, Params: p.parameters()}
		macro.Body, _ = p.Body(tag, "endmacro")
		return macro
	case "call":
		return p.callTag(tag)
	case "filter":
		capture := &Capture{Range: tag, Filter: p.filters(p.filter(nil))}
		capture.Body, _ = p.Body(tag, "endfilter")
		return capture
	case "block":
		return p.blockTag(tag)
	case "extends":
		parent := p.Expression()
		return &Extends{p.since(tag.Start), parent}
	case "include":
		return p.includeTag(tag)
	case "import":
		return p.Import(tag)
	case "from":
		return p.fromTag(tag)
	case "do":
		return &Do{tag, p.tuple(p.Expression, false)}
	case "break", "continue":
		return &Jump{tag, name.text == "break"}
	case "autoescape":
		scope := &Autoescape{Range: tag, Enabled: p.Expression()}
		scope.Body, _ = p.Body(tag, "endautoescape")
		return scope
	}
	return nil
}

func (p *Parser) ifTag(tag Range) Stmt {
	stmt := &If{Range: tag}
	closer := "elif"
	for closer == "elif" {
		stmt.Tests = append(stmt.Tests, p.tuple(p.or, false))
		var body []Stmt
		body, closer = p.Body(tag, "elif", "else", "endif")
		stmt.Bodies = append(stmt.Bodies, body)
	}
	if closer == "else" {
		stmt.Else, _ = p.Body(tag, "endif")
	}
	return stmt
}

func (p *Parser) forTag(tag Range) Stmt {
	loop := &For{Range: tag, Target: p.Target()}
	p.Expect("in")
	loop.Items = p.tuple(p.or, false)
	if p.accept("if") {
		loop.Filter = p.Expression()
	}
	loop.Recursive = p.accept("recursive")
	var closer string
	if loop.Body, closer = p.Body(tag, "endfor", "else"); closer == "else" {
		loop.Else, _ = p.Body(tag, "endfor")
	}
	return loop
}

func (p *Parser) setTag(tag Range) Stmt {
	target := checkTarget(p.tuple(p.nameOrMember, false))
	if p.accept("=") {
		assigned := p.tuple(p.Expression, false)
		return &Assign{p.since(tag.Start), target, assigned}
	}
	capture := &Capture{Range: tag, Target: target, Filter: p.filters(nil)}
	capture.Body, _ = p.Body(tag, "endset")
	return capture
}

func (p *Parser) withTag(tag Range) Stmt {
	scope := &With{Range: tag}
	for p.current.kind != tokenBlockEnd {
		if len(scope.Targets) > 0 {
			p.Expect(",")
		}
		scope.Targets = append(scope.Targets, p.Target())
		p.Expect("=")
		scope.Values = append(scope.Values, p.Expression())
	}
	scope.Body, _ = p.Body(tag, "endwith")
	return scope
}

func (p *Parser) callTag(tag Range) Stmt {
	caller := &Macro{Range: tag, Name: "caller"}
	if p.current.is("(") {
		caller.Params = p.parameters()
	}
	call, ok := p.Expression().(*Call)
	if !ok {
		fail(p.since(tag.Start), "a call block needs a call, such as name()")
	}
	caller.Body, _ = p.Body(tag, "endcall")
	return &CallBlock{tag, call, caller}
}

func (p *Parser) parameters() []Binding {
	var params []Binding
	p.Expect("(")
	for !p.accept(")") {
		if len(params) > 0 {
			p.Expect(",")
		}
		name := p.variableName()
		param := Binding{Name: name.Name}
		if p.accept("=") {
			param.Value = p.Expression()
		} else if len(params) > 0 && params[len(params)-1].Value != nil {
			fail(name.Range, "parameter '%s' needs a default, because the one before it has one", name.Name)
		}
		params = appendBinding(params, param, name.Range)
	}
	return params
}

func appendBinding(bindings []Binding, added Binding, at Range) []Binding {
	if len(bindings) >= MaxDepth {
		fail(at, "more named arguments than the limit of %d", MaxDepth)
	}
	for _, earlier := range bindings {
		if earlier.Name == added.Name {
			fail(at, "'%s' is given twice", added.Name)
		}
	}
	return append(bindings, added)
}

func (p *Parser) blockTag(tag Range) Stmt {
	block := &Block{Range: tag, Name: p.expectKind(tokenName).text}
	block.Scoped = p.accept("scoped")
	block.Required = p.accept("required")
	if p.current.is("-") {
		fail(p.current.Range, "a block's name cannot hold a hyphen: use an underscore")
	}
	block.Body, _ = p.Body(tag, "endblock")
	p.accept(block.Name)
	if block.Required {
		for _, stmt := range block.Body {
			if text, ok := stmt.(*Text); !ok || strings.TrimFunc(text.Text, isSpace) != "" {
				fail(stmt.Extent(), "a required block can hold only comments and white space")
			}
		}
	}
	return block
}

func (p *Parser) includeTag(tag Range) Stmt {
	include := &Include{Template: p.Expression(), WithContext: true}
	if p.current.is("ignore") && p.peek().is("missing") {
		p.advance()
		p.advance()
		include.IgnoreMissing = true
	}
	p.contextClause(&include.WithContext)
	include.Range = p.since(tag.Start)
	return include
}

// contextClause reads "with context" or "without context", if one is next.
func (p *Parser) contextClause(withContext *bool) bool {
	found := (p.current.is("with") || p.current.is("without")) && p.peek().is("context")
	if found {
		*withContext = p.advance().is("with")
		p.advance()
	}
	return found
}

// Import reads what follows the name of an import tag: TEMPLATE as NAME, and
// perhaps a context clause.
func (p *Parser) Import(tag Range) *Import {
	stmt := &Import{Template: p.Expression()}
	p.Expect("as")
	stmt.Target = p.variableName().Name
	p.contextClause(&stmt.WithContext)
	stmt.Range = p.since(tag.Start)
	return stmt
}

func (p *Parser) fromTag(tag Range) Stmt {
	stmt := &Import{Template: p.Expression()}
	p.Expect("import")
	for !p.contextClause(&stmt.WithContext) {
		name := p.variableName()
		if strings.HasPrefix(name.Name, "_") {
			fail(name.Range, "'%s' cannot be imported, because it starts with an underscore", name.Name)
		}
		alias := Alias{name.Name, name.Name}
		if p.accept("as") {
			alias.As = p.variableName().Name
		}
		stmt.Names = append(stmt.Names, alias)
		if p.contextClause(&stmt.WithContext) || !p.accept(",") {
			break
		}
	}
	stmt.Range = p.since(tag.Start)
	return stmt
}

func (p *Parser) printTag() []Stmt {
	var stmts []Stmt
	for p.current.kind != tokenBlockEnd {
		if len(stmts) > 0 {
			p.Expect(",")
		}
		printed := p.Expression()
		stmts = append(stmts, &Print{printed.Extent(), printed})
	}
	return stmts
}

// Target reads what is assigned to: a name, or a tuple of targets.
func (p *Parser) Target() Expr { return checkTarget(p.tuple(p.primary, false)) }

func (p *Parser) variableName() *Name {
	name := p.expectKind(tokenName)
	if keywordValue(name.text) != nil {
		fail(name.Range, "cannot assign to '%s'", name.text)
	}
	return &Name{name.Range, name.text}
}

func (p *Parser) nameOrMember() Expr {
	target := p.primary()
	if _, isName := target.(*Name); isName && p.accept(".") {
		member := p.expectKind(tokenName).text
		return &Attr{p.since(target.Extent().Start), target, member}
	}
	return target
}

func checkTarget(target Expr) Expr {
	switch n := target.(type) {
	case *Name, *Attr:
	case *Tuple:
		for _, item := range n.Items {
			checkTarget(item)
		}
	default:
		fail(target.Extent(), "only names can be assigned to")
	}
	return target
}
