package jinja

import (
	"github.com/brine-cm/brine/internal/jinja/syntax"
	"github.com/brine-cm/brine/internal/value"
)

// operand is an expression inside another. Most are a constant or a local
// variable, and reading those in place costs a fraction of a closure's call.
type operand struct {
	constant value.Value
	slot     int // of a variable in the running function's own frame, or noSlot
	evaluate expression
}

func (c *compiler) operand(expr syntax.Expr) operand {
	switch n := expr.(type) {
	case *syntax.Const:
		return operand{constant: value.OrNone(n.Value), slot: noSlot}
	case *syntax.Name:
		return operand{slot: c.scope.ownSlot(n.Name), evaluate: c.lookup(n)}
	}
	return operand{slot: noSlot, evaluate: c.expression(expr)}
}

func (c *compiler) operands(exprs []syntax.Expr) []operand {
	compiled := make([]operand, len(exprs))
	for i, expr := range exprs {
		compiled[i] = c.operand(expr)
	}
	return compiled
}

// ready returns the operand's value if that is at hand, and nil if it must be evaluated.
func (o *operand) ready(f *frame) value.Value {
	if o.slot != noSlot {
		return f.slots[o.slot]
	}
	return o.constant
}

func (o *operand) value(f *frame) (value.Value, error) {
	if v := o.ready(f); v != nil {
		return v, nil
	}
	return o.evaluate(f)
}
