package jinja

import (
	"github.com/brine-cm/brine/internal/jinja/syntax"
	"github.com/brine-cm/brine/internal/value"
)

// A loop cannot assign the variables around it. So a pure expression of those is the same
// in every pass, provided that they hold nothing that can change, such as a list.

// invariants are the slots in which a loop keeps the results of such expressions.
type invariants struct {
	function  *function
	firstSlot int // the slots before it were declared outside the loop
	slots     []int
}

// watchInvariants collects those of one loop, until the function that it returns is called.
func (c *compiler) watchInvariants(loop *invariants) (stop func()) {
	outer := c.loop
	*loop = invariants{function: c.scope.function, firstSlot: c.scope.function.slots}
	c.loop = loop
	return func() { c.loop = outer }
}

func (loop *invariants) forget(f *frame) {
	for _, slot := range loop.slots {
		f.slots[slot] = nil
	}
}

// hoisted compiles expr to run once in each run of the loop around it, or returns nil if it cannot.
func (c *compiler) hoisted(expr syntax.Expr) expression {
	loop := c.loop
	if loop == nil || loop.function != c.scope.function || c.escaping {
		return nil
	}
	inputs, isInvariant := c.invariantInputs(expr, nil)
	if !isInvariant {
		return nil
	}
	c.loop = nil
	evaluate := c.expression(expr)
	c.loop = loop
	slot := loop.function.slots
	loop.function.slots++
	loop.slots = append(loop.slots, slot)
	return func(f *frame) (value.Value, error) {
		if known := f.slots[slot]; known != nil {
			return known, nil
		}
		result, err := evaluate(f)
		isLasting := err == nil && isImmutable(result)
		for _, input := range inputs {
			isLasting = isLasting && isImmutable(f.slots[input])
		}
		if isLasting {
			f.slots[slot] = result
		}
		return result, err
	}
}

// invariantInputs appends the slots that expr reads, and reports whether it depends on nothing else.
func (c *compiler) invariantInputs(expr syntax.Expr, inputs []int) (_ []int, ok bool) {
	var operands []syntax.Expr
	switch n := expr.(type) {
	case *syntax.Const:
	case *syntax.Name:
		slot := c.scope.ownSlot(n.Name)
		if slot == noSlot || slot >= c.loop.firstSlot {
			return nil, false
		}
		return append(inputs, slot), true
	case *syntax.Binary:
		operands = []syntax.Expr{n.Left, n.Right}
	case *syntax.Concat:
		operands = n.Items
	case *syntax.Filter:
		filter := c.environment.filters[n.Name]
		if filter == nil || !filter.IsPure() || len(n.Args.Keywords) > 0 || n.Args.Star != nil || n.Args.StarStar != nil {
			return nil, false
		}
		if inputs, ok = c.invariantInputs(n.Input, inputs); !ok {
			return nil, false
		}
		operands = n.Args.Positional
	default:
		return nil, false
	}
	for _, operand := range operands {
		if inputs, ok = c.invariantInputs(operand, inputs); !ok {
			return nil, false
		}
	}
	return inputs, true
}

func isImmutable(v value.Value) bool {
	switch v.(type) {
	case value.Str, value.Int, value.Float, value.Bool, value.NoneType:
		return true
	}
	return false
}
