package jinja

import (
	"unsafe"

	"github.com/brine-cm/brine/internal/jinja/object"
	"github.com/brine-cm/brine/internal/jinja/syntax"
	"github.com/brine-cm/brine/internal/value"
)

// print compiles {{ ... }}. Macros and some filters write straight to the output, which saves a copy of their text.
func (c *compiler) print(n *syntax.Print) statement {
	if call, ok := n.Value.(*syntax.Call); ok && !c.escaping {
		return c.callSite(call, nil).print
	}
	if use, ok := n.Value.(*syntax.Filter); ok && !c.escaping && use.Args.IsEmpty() {
		if filter := c.environment.filters[use.Name]; filter != nil && filter.Appender != nil {
			return c.printFiltered(c.site(n), use, filter)
		}
	}
	at := c.site(n)
	printed := c.operand(n.Value)
	escaping := c.escaping
	return func(f *frame) error {
		v, err := printed.value(f)
		if err != nil {
			return err
		}
		if escaping && f.Autoescape && !object.IsUndefined(v) {
			v = object.Escape(v)
		}
		return f.print(at, v)
	}
}

// print writes the result of the call. A macro's lines stay in the source map.
func (c *callSite) print(f *frame) error {
	result, err := c.writeOrReturn(f)
	if result == nil || err != nil {
		return err
	}
	return f.print(c.at, result)
}

// writeOrReturn lets a macro write to the output, and returns nil. Of anything else it returns the result.
func (c *callSite) writeOrReturn(f *frame) (value.Value, error) {
	base := len(f.arguments)
	callee, err := c.findCallee(f)
	if err != nil {
		return nil, err
	}
	// A macro that another rendering defined writes to that one's output.
	called, isMacro := callee.(*macro)
	if !isMacro || called.defined.run != f.run {
		return c.invoke(f, callee, base)
	}
	keywords, err := c.push(f)
	if err != nil {
		return nil, err
	}
	if err := called.write(f.pushed(base, keywords)); err != nil {
		return nil, f.place(c.at).via(err, "called from")
	}
	f.arguments = f.arguments[:base]
	return nil, nil
}

// lend returns the result of the call. A macro's is a view of the end of the output, which the caller cuts off.
func (c *callSite) lend(f *frame) (value.Value, error) {
	if f.recovery != nil {
		return c.evaluate(f)
	}
	start, mapping := len(f.out), f.mapping
	f.mapping = false
	result, err := c.writeOrReturn(f)
	f.mapping = mapping
	if result != nil || err != nil {
		return result, err
	}
	text := f.out[start:]
	return value.Str(unsafe.String(unsafe.SliceData(text), len(text))), nil
}

func (c *compiler) printFiltered(at *site, use *syntax.Filter, filter *object.Func) statement {
	c.noteUse(filter)
	var input expression
	if call, ok := use.Input.(*syntax.Call); ok {
		input = c.callSite(call, nil).lend
	} else {
		input = c.expression(use.Input)
	}
	usedAt := c.site(use)
	return func(f *frame) error {
		start := len(f.out)
		v, err := input(f)
		if err != nil {
			return err
		}
		lentEnd := len(f.out)
		longer, err := filter.Appender(&f.State, f.out, v)
		if err != nil {
			return f.place(usedAt).blame(err)
		}
		f.out = longer[:start]
		f.mark(at)
		f.out = append(f.out, longer[lentEnd:]...)
		return f.place(at).blame(f.checkOutput(len(f.out)))
	}
}
