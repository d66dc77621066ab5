package jinja

import (
	"github.com/brine-cm/brine/internal/jinja/object"
	"github.com/brine-cm/brine/internal/jinja/syntax"
	"github.com/brine-cm/brine/internal/value"
)

// expression compiles expr. A nil one is the text of the block being filtered.
func (c *compiler) expression(expr syntax.Expr) expression {
	switch expr.(type) {
	case *syntax.Binary, *syntax.Concat, *syntax.Filter:
		if once := c.hoisted(expr); once != nil {
			return once
		}
	}
	switch n := expr.(type) {
	case nil:
		slot := c.captured
		return func(f *frame) (value.Value, error) { return f.slots[slot], nil }
	case *syntax.Const:
		return constant(n.Value)
	case *syntax.Name:
		return c.name(n)
	case *syntax.Tuple:
		return c.combine(n, n.Items, func(_ *frame, items []value.Value) (value.Value, error) { return value.Tuple(items), nil })
	case *syntax.List:
		return c.combine(n, n.Items, func(_ *frame, items []value.Value) (value.Value, error) { return value.NewList(items...), nil })
	case *syntax.Dict:
		return c.combine(n, n.Items, makeDict)
	case *syntax.Concat:
		return c.concat(n)
	case *syntax.Cond:
		return c.cond(n)
	case *syntax.Unary:
		return c.unary(n)
	case *syntax.Binary:
		return c.binary(n)
	case *syntax.Compare:
		return asExpression(c.comparison(n))
	case *syntax.Attr:
		return c.attribute(n)
	case *syntax.Item:
		return c.operation(n, n.Object, n.Key, object.Item)
	case *syntax.Slice:
		return c.slice(n)
	case *syntax.Call:
		return c.callSite(n, nil).expression()
	case *syntax.Filter:
		return c.apply(n, "filter", c.environment.filters, n.Name, n.Input, n.Args)
	case *syntax.Test:
		return c.apply(n, "test", c.environment.tests, n.Name, n.Input, n.Args)
	}
	panic("jinja: unknown kind of expression")
}

func constant(v value.Value) expression {
	return func(*frame) (value.Value, error) { return v, nil }
}

func (c *compiler) expressions(exprs []syntax.Expr) []expression {
	compiled := make([]expression, len(exprs))
	for i, expr := range exprs {
		compiled[i] = c.expression(expr)
	}
	return compiled
}

// condition compiles the truth of expr.
func (c *compiler) condition(expr syntax.Expr) condition {
	if chain, ok := expr.(*syntax.Compare); ok {
		return c.comparison(chain)
	}
	if unary, ok := expr.(*syntax.Unary); ok && unary.Op == "not" {
		operand := c.condition(unary.Operand)
		return func(f *frame) (bool, error) {
			holds, err := operand(f)
			return !holds, err
		}
	}
	at, evaluate := c.site(expr), c.expression(expr)
	return func(f *frame) (bool, error) {
		v, err := evaluate(f)
		if err != nil {
			return false, err
		}
		holds, err := object.Truth(v)
		return holds, f.place(at).blame(err)
	}
}

func asExpression(test condition) expression {
	return func(f *frame) (value.Value, error) {
		holds, err := test(f)
		return value.Bool(holds), err
	}
}

// combine compiles an expression that makes one value of a new slice of its operands.
func (c *compiler) combine(n syntax.Node, operands []syntax.Expr, build func(*frame, []value.Value) (value.Value, error)) expression {
	at, parts := c.site(n), c.operands(operands)
	return func(f *frame) (_ value.Value, err error) {
		values := make([]value.Value, len(parts))
		for i := range parts {
			if values[i], err = parts[i].value(f); err != nil {
				return nil, err
			}
		}
		return f.place(at).result(build(f, values))
	}
}

func makeDict(_ *frame, keysAndValues []value.Value) (value.Value, error) {
	dict := value.NewDictSize(len(keysAndValues) / 2)
	for i := 0; i < len(keysAndValues); i += 2 {
		if err := object.CheckKey(keysAndValues[i]); err != nil {
			return nil, err
		}
		dict.Put(keysAndValues[i], keysAndValues[i+1])
	}
	return dict, nil
}

func (c *compiler) concat(n *syntax.Concat) expression {
	escaping := c.escaping
	return c.combine(n, n.Items, func(f *frame, parts []value.Value) (value.Value, error) {
		var model value.Value
		for _, part := range parts {
			if err := f.CheckPrintable(part); err != nil {
				return nil, err
			}
			if escaping && f.Autoescape && object.IsMarkup(part) {
				model = part
			}
		}
		texts := make([]string, 0, 8)
		for _, part := range parts {
			if model != nil {
				part = object.Escape(part)
			}
			texts = append(texts, value.String(part))
		}
		joined, err := f.Join(texts, "")
		return object.TextLike(model, joined), err
	})
}

func (c *compiler) cond(n *syntax.Cond) expression {
	defer c.guard()()
	otherwise := c.condElse(n)
	test, then := c.condition(n.Test), c.expression(n.Then)
	return func(f *frame) (value.Value, error) {
		holds, err := test(f)
		switch {
		case err != nil:
			return nil, err
		case holds:
			return then(f)
		}
		return otherwise(f)
	}
}

func (c *compiler) condElse(n *syntax.Cond) expression {
	if n.Else != nil {
		return c.expression(n.Else)
	}
	at := c.site(n)
	return func(f *frame) (value.Value, error) {
		// This prints as nothing, even where undefined values are strict.
		return &object.Undefined{Reason: "this inline 'if' is false and has no 'else'", Origin: f.place(at)}, nil
	}
}

func (c *compiler) unary(n *syntax.Unary) expression {
	if n.Op == "not" {
		return asExpression(c.condition(n))
	}
	return c.combine(n, []syntax.Expr{n.Operand}, func(_ *frame, operand []value.Value) (value.Value, error) {
		return object.Signed(n.Op, operand[0])
	})
}

func (c *compiler) binary(n *syntax.Binary) expression {
	if n.Op != "and" && n.Op != "or" {
		return c.operation(n, n.Left, n.Right, object.Arithmetic(n.Op))
	}
	at := c.site(n.Left)
	left := c.expression(n.Left)
	right := c.expression(n.Right)
	decisive := n.Op == "or"
	return func(f *frame) (value.Value, error) {
		first, err := left(f)
		if err != nil {
			return nil, err
		}
		if holds, err := object.Truth(first); err != nil || holds == decisive {
			return first, f.place(at).blame(err)
		}
		return right(f)
	}
}

func (c *compiler) operation(n syntax.Node, leftOperand, rightOperand syntax.Expr, operate object.Operator) expression {
	at := c.site(n)
	left := c.operand(leftOperand)
	right := c.operand(rightOperand)
	return func(f *frame) (value.Value, error) {
		a, err := left.value(f)
		if err != nil {
			return nil, err
		}
		b, err := right.value(f)
		if err != nil {
			return nil, err
		}
		return f.place(at).result(operate(&f.State, a, b))
	}
}

func (c *compiler) comparison(n *syntax.Compare) condition {
	at, operands := c.site(n), c.operands(n.Items)
	tests := make([]func(a, b value.Value) (bool, error), len(n.Ops))
	for i, op := range n.Ops {
		tests[i] = object.Comparison(op)
	}
	return func(f *frame) (bool, error) {
		left, err := operands[0].value(f)
		if err != nil {
			return false, err
		}
		for i, test := range tests {
			right, err := operands[i+1].value(f)
			if err != nil {
				return false, err
			}
			if holds, err := test(left, right); err != nil || !holds {
				return false, f.place(at).blame(err)
			}
			left = right
		}
		return true, nil
	}
}

func (c *compiler) attribute(n *syntax.Attr) expression {
	at := c.site(n)
	owner := c.operand(n.Object)
	attribute := object.NewAttribute(n.Name)
	return func(f *frame) (value.Value, error) {
		holder, err := owner.value(f)
		if err != nil {
			return nil, err
		}
		return f.place(at).result(attribute.Get(&f.State, holder))
	}
}

func (c *compiler) slice(n *syntax.Slice) expression {
	operands := []syntax.Expr{n.Object, n.Low, n.High, n.Step}
	for i, operand := range operands {
		if operand == nil {
			operands[i] = &syntax.Const{Value: value.None}
		}
	}
	return c.combine(n, operands, func(_ *frame, parts []value.Value) (value.Value, error) {
		return object.Slice(parts[0], parts[1], parts[2], parts[3])
	})
}
