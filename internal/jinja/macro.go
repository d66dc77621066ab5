package jinja

import (
	"fmt"
	"slices"

	"github.com/brine-cm/brine/internal/diag"
	"github.com/brine-cm/brine/internal/jinja/object"
	"github.com/brine-cm/brine/internal/jinja/syntax"
	"github.com/brine-cm/brine/internal/value"
)

const noSlot = -1

// macroCode is a compiled macro. Its parameters have the first slots.
type macroCode struct {
	*function
	at     *site
	name   string
	params []string
	// The slots of the special variables, which a macro has only if it mentions them.
	caller, varargs, kwargs int
}

// macro is a macro's code together with the frame in which it was defined.
type macro struct {
	*macroCode
	defined *frame
	memo    memo
}

// macro compiles the definition of a macro, or of the body of a call block.
func (c *compiler) macro(n *syntax.Macro) expression {
	defer c.enter(c.scope.functionScope())()
	code := &macroCode{function: c.scope.function, at: c.site(n), name: n.Name}
	for _, param := range n.Params {
		code.params = append(code.params, param.Name)
		c.scope.declare(param.Name, false)
		c.scope.noteReads(param.Value)
	}
	special := func(name string) int {
		if slices.Contains(code.params, name) || !c.usesSpecial(n.Body, name) {
			return noSlot
		}
		return c.scope.declare(name, false)
	}
	code.caller = special("caller")
	code.varargs = special("varargs")
	code.kwargs = special("kwargs")
	defaults := make([]expression, len(n.Params))
	for i, param := range n.Params {
		defaults[i] = c.parameterDefault(n, param)
	}
	body := c.scopeBody(n.Body)
	code.body = func(f *frame) (err error) {
		for slot, fallback := range defaults {
			if f.slots[slot] == nil {
				if f.slots[slot], err = fallback(f); err != nil {
					return err
				}
			}
		}
		return body(f)
	}
	return func(f *frame) (value.Value, error) { return &macro{macroCode: code, defined: f}, nil }
}

func (c *compiler) parameterDefault(n *syntax.Macro, param syntax.Binding) expression {
	if param.Value != nil {
		return c.expression(param.Value)
	}
	return func(f *frame) (value.Value, error) {
		return f.Undefined(fmt.Sprintf("parameter '%s' of macro '%s' was not provided", param.Name, n.Name)), nil
	}
}

func (*macro) TypeName() string { return "Macro" }
func (m *macro) Repr() string   { return "<Macro '" + m.name + "'>" }

func (m *macro) Attr(name string) value.Value {
	return value.DictOf(
		"name", m.name,
		"arguments", value.Tuple(value.Listify(value.Of(m.params))),
		"caller", m.caller != noSlot,
		"catch_varargs", m.varargs != noSlot,
		"catch_kwargs", m.kwargs != noSlot,
	).Get(name)
}

func (m *macro) Call(_ *object.State, args object.Args) (value.Value, error) {
	text, err := m.defined.capture(func() error { return m.write(args) })
	return m.defined.captured(text), err
}

func (m *macro) run(args object.Args) error {
	f := m.defined.newFrame(m.function, m.defined, m.defined.names, m.defined.file)
	placed := copy(f.slots[:len(m.params)], args.Positional)
	if m.varargs != noSlot {
		f.slots[m.varargs] = value.Tuple(slices.Clone(args.Positional[placed:]))
	} else if placed < len(args.Positional) {
		return fmt.Errorf("macro '%s' takes not more than %d argument(s), and got %d", m.name, placed, len(args.Positional))
	}
	if err := m.bindKeywords(f, args.Keywords, placed); err != nil {
		return err
	}
	return f.runFunction(m.function, f)
}

func (m *macro) bindKeywords(f *frame, keywords []object.Keyword, placed int) error {
	var extra *value.Dict
	if m.kwargs != noSlot {
		extra = value.NewDict()
		f.slots[m.kwargs] = extra
	}
	for _, keyword := range keywords {
		switch slot := slices.Index(m.params, keyword.Name); {
		case slot >= placed:
			f.slots[slot] = keyword.Value
		case keyword.Name == "caller" && m.caller != noSlot:
			f.slots[m.caller] = keyword.Value
		case extra != nil:
			extra.Set(keyword.Name, keyword.Value)
		case slot >= 0:
			return fmt.Errorf("macro '%s' got two values for its argument '%s'", m.name, keyword.Name)
		case keyword.Name == "caller":
			return fmt.Errorf("macro '%s' cannot take a call block, because it never uses caller()", m.name)
		default:
			return diag.Errorf(diag.Span{}, "macro '%s' takes no keyword argument '%s'", m.name, keyword.Name).
				WithHint(diag.Nearest(keyword.Name, m.params))
		}
	}
	if m.caller != noSlot && value.IsNone(f.slots[m.caller]) {
		f.slots[m.caller] = f.Undefined("caller is undefined: the macro was not used in a call block")
	}
	return nil
}
