package jinja

import (
	"maps"
	"slices"

	"github.com/brine-cm/brine/internal/diag"
	"github.com/brine-cm/brine/internal/jinja/object"
	"github.com/brine-cm/brine/internal/jinja/syntax"
	"github.com/brine-cm/brine/internal/value"
)

// arguments are the compiled arguments of a call.
type arguments struct {
	at             *site
	positional     []operand
	names          []string
	named          []expression
	star, starStar expression
}

func (c *compiler) arguments(n syntax.Node, args syntax.Args) *arguments {
	compiled := &arguments{at: c.site(n), positional: c.operands(args.Positional)}
	for _, keyword := range args.Keywords {
		compiled.names = append(compiled.names, keyword.Name)
		compiled.named = append(compiled.named, c.expression(keyword.Value))
	}
	if args.Star != nil {
		compiled.star = c.expression(args.Star)
	}
	if args.StarStar != nil {
		compiled.starStar = c.expression(args.StarStar)
	}
	return compiled
}

// push evaluates the arguments. The positional ones go on the run's stack, and
// are returned from base on. After the call, the caller cuts the stack back to base.
func (a *arguments) push(f *frame, base int) (args object.Args, err error) {
	for i := range a.positional {
		v := a.positional[i].ready(f)
		if v == nil {
			if v, err = a.positional[i].evaluate(f); err != nil {
				return args, err
			}
		}
		f.arguments = append(f.arguments, v)
	}
	if a.star != nil {
		err = a.pushList(f)
	}
	if err == nil && (a.named != nil || a.starStar != nil) {
		args.Keywords, err = a.keywords(f)
	}
	args.Positional = f.arguments[base:len(f.arguments):len(f.arguments)]
	return args, err
}

func (a *arguments) pushList(f *frame) error {
	list, err := a.star(f)
	if err != nil {
		return err
	}
	items, err := object.Items(&f.State, list)
	f.arguments = append(f.arguments, items...)
	return a.at.blame(err)
}

func (a *arguments) keywords(f *frame) ([]object.Keyword, error) {
	keywords := make([]object.Keyword, len(a.named))
	for i, evaluate := range a.named {
		v, err := evaluate(f)
		if err != nil {
			return nil, err
		}
		keywords[i] = object.Keyword{Name: a.names[i], Value: v}
	}
	if a.starStar == nil {
		return keywords, nil
	}
	mapping, err := a.starStar(f)
	if err != nil {
		return nil, err
	}
	dict, isDict := value.Unwrap(mapping).(*value.Dict)
	if undefined, ok := mapping.(*object.Undefined); ok {
		return nil, a.at.blame(undefined.Err())
	} else if !isDict {
		return nil, a.at.errorf("the argument after ** must be a dict, not %s", mapping.TypeName())
	}
	for key, v := range dict.All() {
		name, isText := object.AsText(key)
		if !isText || slices.Contains(a.names, name) {
			return nil, a.at.errorf("the keyword %s is not a string, or is given twice", value.Repr(key))
		}
		keywords = append(keywords, object.Keyword{Name: name, Value: v})
	}
	return keywords, nil
}

// apply compiles the use of a filter or a test.
func (c *compiler) apply(n syntax.Node, kind string, library object.Library, name string, input syntax.Expr, args syntax.Args) expression {
	if function := library[name]; function != nil {
		return c.applyFunc(n, function, input, args)
	}
	c.expression(input) // for the mistakes that it may hold
	at := c.arguments(n, args).at
	unknown := func() error {
		return at.errorf("no %s named '%s'", kind, name).WithHint(diag.Nearest(name, slices.Sorted(maps.Keys(library))))
	}
	if !c.guarded && c.err == nil {
		c.fail(unknown())
	}
	return func(*frame) (value.Value, error) { return nil, unknown() }
}

func (c *compiler) applyFunc(n syntax.Node, function *object.Func, input syntax.Expr, args syntax.Args) expression {
	if !function.IsPure() {
		c.scope.function.impure = true
	}
	if len(args.Positional)+len(args.Keywords) == 0 && args.Star == nil && args.StarStar == nil {
		at, only := c.site(n), c.operand(input)
		return func(f *frame) (value.Value, error) {
			v, err := only.value(f)
			if err != nil {
				return nil, err
			}
			return at.result(function.Apply(&f.State, v))
		}
	}
	args.Positional = append([]syntax.Expr{input}, args.Positional...)
	compiled := c.arguments(n, args)
	return func(f *frame) (value.Value, error) {
		base := len(f.arguments)
		args, err := compiled.push(f, base)
		if err != nil {
			return nil, err
		}
		result, err := function.Call(&f.State, args)
		f.arguments = f.arguments[:base]
		return compiled.at.result(result, err)
	}
}

// callSite is a compiled call.
type callSite struct {
	*arguments
	callee operand // or, if method is set, the value that has the method
	method *object.Attribute
}

// callSite compiles a call. caller is the body of a call block, or nil.
func (c *compiler) callSite(n *syntax.Call, caller expression) *callSite {
	call := &callSite{arguments: c.arguments(n, n.Args)}
	if attr, ok := n.Func.(*syntax.Attr); ok {
		call.callee = c.operand(attr.Object)
		call.method = object.NewAttribute(attr.Name)
	} else {
		call.callee, c.scope.function.impure = c.operand(n.Func), true
	}
	if caller != nil {
		call.names, call.named = append(call.names, "caller"), append(call.named, caller)
	}
	return call
}

// prepare evaluates what is called, and its arguments. The receiver of a
// built-in method becomes the first argument, which saves binding it.
func (c *callSite) prepare(f *frame) (callee value.Value, args object.Args, err error) {
	base := len(f.arguments)
	if callee, err = c.callee.value(f); err != nil {
		return nil, args, err
	}
	if c.method != nil {
		if builtin := c.method.Method(callee); builtin != nil {
			f.arguments, callee = append(f.arguments, callee), builtin
		} else if callee, err = c.at.result(c.method.Get(&f.State, callee)); err != nil {
			return nil, args, err
		}
	}
	args, err = c.push(f, base)
	return callee, args, err
}

func (c *callSite) invoke(f *frame, callee value.Value, args object.Args) (result value.Value, err error) {
	switch function := callee.(type) {
	case *object.Func:
		result, err = function.Call(&f.State, args)
	case *ContextFunc:
		result = (*function)(f.names.flatten())
	default:
		result, err = object.Invoke(&f.State, callee, args)
	}
	f.release(args)
	if err != nil {
		err = c.at.via(err, "called from")
		if f.recovery == nil {
			return nil, err
		}
		if result = f.recovery.FromCall(err); result == nil {
			return nil, err
		}
	}
	return c.at.result(result, nil)
}

func (r *run) release(args object.Args) {
	r.arguments = r.arguments[:len(r.arguments)-len(args.Positional)]
}

func (c *callSite) evaluate(f *frame) (value.Value, error) {
	callee, args, err := c.prepare(f)
	if err != nil {
		return nil, err
	}
	return c.invoke(f, callee, args)
}

// print writes the result of the call. A macro writes straight to the output,
// which saves a copy and keeps its lines in the source map.
func (c *callSite) print(f *frame) error {
	callee, args, err := c.prepare(f)
	if err != nil {
		return err
	}
	if called, ok := callee.(*macro); ok {
		if err := called.write(args); err != nil {
			return c.at.via(err, "called from")
		}
		f.release(args)
		return nil
	}
	result, err := c.invoke(f, callee, args)
	if err != nil {
		return err
	}
	return f.print(c.at, result)
}
