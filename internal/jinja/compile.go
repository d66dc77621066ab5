package jinja

import (
	"errors"

	"github.com/brine-cm/brine/internal/diag"
	"github.com/brine-cm/brine/internal/jinja/object"
	"github.com/brine-cm/brine/internal/jinja/syntax"
	"github.com/brine-cm/brine/internal/value"
)

// Compiled code. The errors that these return already have their place.
type (
	statement  func(*frame) error
	expression func(*frame) (value.Value, error)
	condition  func(*frame) (bool, error)
	assignment func(*frame, value.Value) error
)

// A loop catches these, so they never leave a template.
var (
	errBreak    = errors.New("break")
	errContinue = errors.New("continue")
)

// compiler turns one template's tree into closures.
type compiler struct {
	environment *Environment
	source      *diag.Source
	template    *template
	scope       *scope
	spelled     map[string]bool // see usesSpecial
	// guarded is set inside an "if", where an unknown filter or test is an error only when it is reached.
	guarded  bool
	escaping bool        // inside an autoescape block
	loop     *invariants // of the innermost loop
	captured int         // the slot of the text that a block's filter applies to
	err      error       // the first mistake
}

func compileTemplate(e *Environment, source *diag.Source, body []syntax.Stmt) (*template, error) {
	c := &compiler{environment: e, source: source, spelled: map[string]bool{}, template: &template{text: source.Text, blocks: map[string]*block{}}}
	c.template.root = c.topLevel(body)
	if c.err != nil {
		return nil, c.err
	}
	return c.template, nil
}

func (c *compiler) site(node syntax.Node) *site {
	return &site{Range: node.Extent()}
}

func (c *compiler) fail(err error) {
	if c.err == nil {
		c.err = err
	}
}

// enter makes s the current scope, until the function that it returns is called.
func (c *compiler) enter(s *scope) (leave func()) {
	outer, guarded := c.scope, c.guarded
	c.scope, c.guarded = s, false
	return func() { c.scope, c.guarded = outer, guarded }
}

// guard sets c.guarded, until the function that it returns is called.
func (c *compiler) guard() (restore func()) {
	before := c.guarded
	c.guarded = true
	return func() { c.guarded = before }
}

// scopeBody compiles the whole body of the current scope. Each run of it starts with fresh variables.
func (c *compiler) scopeBody(body []syntax.Stmt) statement {
	c.scope.survey(body)
	run := c.sequence(body)
	from := c.scope.assigned[0]
	to := c.scope.assigned[1]
	if from == to {
		return run
	}
	return func(f *frame) error {
		clear(f.slots[from:to])
		return run(f)
	}
}

func (c *compiler) innerBody(body []syntax.Stmt) statement {
	if len(body) == 0 {
		return func(*frame) error { return nil }
	}
	defer c.enter(c.scope.innerScope())()
	return c.scopeBody(body)
}

func (c *compiler) sequence(body []syntax.Stmt) statement {
	steps := make([]statement, len(body))
	for i, stmt := range body {
		steps[i] = c.statement(stmt)
	}
	if len(steps) == 1 {
		return steps[0]
	}
	return func(f *frame) error {
		for _, step := range steps {
			if err := step(f); err != nil {
				return err
			}
		}
		return nil
	}
}

func (c *compiler) statement(stmt syntax.Stmt) statement {
	switch n := stmt.(type) {
	case *syntax.Text:
		at, text := c.site(n), n.Text
		at.literal = true
		return c.unlessExtended(func(f *frame) error { return f.write(at, text) })
	case *syntax.Print:
		return c.unlessExtended(recovering(c.site(n), c.print(n)))
	case *syntax.Do:
		return evaluateThen(c.expression(n.Value), func(*frame, value.Value) error { return nil })
	case *syntax.If:
		return c.ifTag(n)
	case *syntax.For:
		return c.forTag(n)
	case *syntax.Jump:
		return c.jump(n)
	case *syntax.Assign:
		return evaluateThen(c.expression(n.Value), c.target(n.Target))
	case *syntax.Capture:
		return c.capture(n)
	case *syntax.With:
		return c.with(n)
	case *syntax.Autoescape:
		return c.autoescape(n)
	case *syntax.Macro:
		return evaluateThen(c.macro(n), c.store(n.Name, false))
	case *syntax.CallBlock:
		return c.callSite(n.Call, c.macro(n.Caller)).print
	case *syntax.Block:
		return c.blockTag(n)
	case *syntax.Extends:
		return c.extends(n)
	case *syntax.Include:
		return c.include(n)
	case *syntax.Import:
		return c.importTag(n)
	}
	panic("jinja: unknown kind of statement")
}

func evaluateThen(evaluate expression, use assignment) statement {
	return func(f *frame) error {
		v, err := evaluate(f)
		if err != nil {
			return err
		}
		return use(f, v)
	}
}

func (c *compiler) ifTag(n *syntax.If) statement {
	defer c.guard()()
	tests := make([]condition, len(n.Tests))
	bodies := make([]statement, len(n.Tests))
	for i, test := range n.Tests {
		tests[i], bodies[i] = c.condition(test), c.sequence(n.Bodies[i])
	}
	otherwise := c.sequence(n.Else)
	return func(f *frame) error {
		for i, test := range tests {
			holds, err := test(f)
			if err != nil {
				return err
			}
			if holds {
				return bodies[i](f)
			}
		}
		return otherwise(f)
	}
}

func (c *compiler) jump(n *syntax.Jump) statement {
	signal := errContinue
	if n.Break {
		signal = errBreak
	}
	if !c.scope.inLoop {
		c.fail(c.place(n).errorf("'%s' is outside a loop", signal.Error()))
	}
	return func(*frame) error { return signal }
}

// capture compiles a "set" with a body, or a "filter".
func (c *compiler) capture(n *syntax.Capture) statement {
	at := c.site(n)
	use := func(f *frame, v value.Value) error { return f.print(at, v) }
	if n.Target != nil {
		store := c.target(n.Target)
		use = func(f *frame, v value.Value) error {
			if f.Autoescape {
				v = object.Markup(value.String(v))
			}
			return store(f, v)
		}
	}
	inner := c.scope.innerScope()
	inner.muted = inner.muted && n.Target == nil
	defer c.enter(inner)()
	body, slot := c.scopeBody(n.Body), inner.function.slots
	inner.function.slots++
	c.captured = slot
	finish := evaluateThen(c.expression(n.Filter), use)
	return func(f *frame) error {
		text, err := f.capture(func() error { return body(f) })
		if err != nil {
			return err
		}
		f.slots[slot] = f.captured(text)
		return finish(f)
	}
}

func (c *compiler) with(n *syntax.With) statement {
	values := c.expressions(n.Values)
	defer c.enter(c.scope.innerScope())()
	steps := make([]statement, len(values))
	for i, target := range n.Targets {
		c.scope.declareTarget(target)
		steps[i] = evaluateThen(values[i], c.target(target))
	}
	body := c.scopeBody(n.Body)
	return func(f *frame) error {
		for _, step := range steps {
			if err := step(f); err != nil {
				return err
			}
		}
		return body(f)
	}
}

func (c *compiler) autoescape(n *syntax.Autoescape) statement {
	enabled, outer := c.condition(n.Enabled), c.escaping
	c.escaping = true
	body := c.innerBody(n.Body)
	c.escaping = outer
	return func(f *frame) (err error) {
		before := f.Autoescape
		if f.Autoescape, err = enabled(f); err == nil {
			err = body(f)
		}
		f.Autoescape = before
		return err
	}
}

// target compiles an assignment to a name, a namespace's attribute or a tuple of targets.
func (c *compiler) target(target syntax.Expr) assignment {
	switch n := target.(type) {
	case *syntax.Name:
		return c.store(n.Name, false)
	case *syntax.Attr:
		return c.storeAttribute(n)
	case *syntax.Tuple:
		return c.unpack(n)
	}
	panic("jinja: unknown kind of target")
}

func (c *compiler) store(name string, imported bool) assignment {
	slot, topLevel := c.scope.variables[name].slot, c.scope.topLevel
	return func(f *frame, v value.Value) error {
		f.slots[slot] = v
		if topLevel {
			f.names.assign(name, v, imported)
		}
		return nil
	}
}

func (c *compiler) storeAttribute(n *syntax.Attr) assignment {
	at := c.site(n)
	owner := c.operand(n.Object)
	name := value.Value(value.Str(n.Name))
	return func(f *frame, v value.Value) error {
		holder, err := owner.value(f)
		if err != nil {
			return err
		}
		namespace, ok := holder.(*object.Namespace)
		if !ok {
			return f.place(at).errorf("cannot assign an attribute of a '%s' object", holder.TypeName()).
				WithHint("only a namespace() takes that; for a dict, write {% do DICT.update({KEY: VALUE}) %}")
		}
		namespace.Attributes.Put(name, v)
		return nil
	}
}

func (c *compiler) unpack(n *syntax.Tuple) assignment {
	at, parts := c.site(n), make([]assignment, len(n.Items))
	for i, item := range n.Items {
		parts[i] = c.target(item)
	}
	return func(f *frame, v value.Value) error {
		items, err := object.Unpack(&f.State, v, len(parts))
		if err != nil {
			return f.place(at).blame(err)
		}
		for i, part := range parts {
			if err := part(f, items[i]); err != nil {
				return err
			}
		}
		return nil
	}
}
