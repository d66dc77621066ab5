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

// isPlain reports whether the arguments are all positional, and written out.
func (a *arguments) isPlain() bool { return a.star == nil && a.named == nil && a.starStar == nil }

// push evaluates the arguments. The positional ones go on the run's stack, which the caller cuts back after the call.
func (a *arguments) push(f *frame) (_ []object.Keyword, err error) {
	for i := range a.positional {
		v := a.positional[i].ready(f)
		if v == nil {
			if v, err = a.positional[i].evaluate(f); err != nil {
				return nil, err
			}
		}
		f.arguments = append(f.arguments, v)
	}
	if a.isPlain() {
		return nil, nil
	}
	if a.star != nil {
		if err := a.pushList(f); err != nil {
			return nil, err
		}
	}
	return a.keywords(f)
}

// pushed returns the arguments of the call whose first lies at base on the stack.
func (r *run) pushed(base int, keywords []object.Keyword) object.Args {
	return object.Args{Positional: r.arguments[base:len(r.arguments):len(r.arguments)], Keywords: keywords}
}

func (a *arguments) pushList(f *frame) error {
	list, err := a.star(f)
	if err != nil {
		return err
	}
	items, err := object.Items(&f.State, list)
	f.arguments = append(f.arguments, items...)
	return f.place(a.at).blame(err)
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
		return nil, f.place(a.at).blame(undefined.Err())
	} else if !isDict {
		return nil, f.place(a.at).errorf("the argument after ** must be a dict, not %s", mapping.TypeName())
	}
	for key, v := range dict.All() {
		name, isText := object.AsText(key)
		if !isText || slices.Contains(a.names, name) {
			return nil, f.place(a.at).errorf("the keyword %s is not a string, or is given twice", value.Repr(key))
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
	unknown := func(at place) error {
		return at.errorf("no %s named '%s'", kind, name).WithHint(diag.Nearest(name, slices.Sorted(maps.Keys(library))))
	}
	if !c.guarded && c.err == nil {
		c.fail(unknown(c.place(n)))
	}
	return func(f *frame) (value.Value, error) { return nil, unknown(f.place(at)) }
}

// noteUse passes a filter's impurity on to the function that uses it.
func (c *compiler) noteUse(function *object.Func) {
	if !function.IsPure() {
		c.scope.function.impure = true
	}
}

func (c *compiler) applyFunc(n syntax.Node, function *object.Func, input syntax.Expr, args syntax.Args) expression {
	c.noteUse(function)
	if args.IsEmpty() {
		at, only := c.site(n), c.operand(input)
		return func(f *frame) (value.Value, error) {
			v, err := only.value(f)
			if err != nil {
				return nil, err
			}
			return f.place(at).result(function.Apply(&f.State, v))
		}
	}
	args.Positional = append([]syntax.Expr{input}, args.Positional...)
	compiled := c.arguments(n, args)
	return func(f *frame) (value.Value, error) {
		base := len(f.arguments)
		keywords, err := compiled.push(f)
		if err != nil {
			return nil, err
		}
		result, err := function.Call(&f.State, f.pushed(base, keywords))
		f.arguments = f.arguments[:base]
		return f.place(compiled.at).result(result, err)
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

// findCallee evaluates what is called. The receiver of a built-in method
// becomes the first argument, which saves binding it.
func (c *callSite) findCallee(f *frame) (callee value.Value, err error) {
	if callee = c.callee.ready(f); callee == nil {
		if callee, err = c.callee.evaluate(f); err != nil {
			return nil, err
		}
	}
	if c.method == nil {
		return callee, nil
	}
	if builtin := c.method.Method(callee); builtin != nil {
		f.arguments = append(f.arguments, callee)
		return builtin, nil
	}
	return f.place(c.at).result(c.method.Get(&f.State, callee))
}

func (c *callSite) evaluate(f *frame) (value.Value, error) {
	base := len(f.arguments)
	callee, err := c.findCallee(f)
	if err != nil {
		return nil, err
	}
	return c.invoke(f, callee, base)
}

// expression returns the fastest way to evaluate the call.
func (c *callSite) expression() expression {
	if c.method == nil || len(c.positional) != 1 || !c.isPlain() {
		return c.evaluate
	}
	return func(f *frame) (value.Value, error) {
		receiver := c.callee.ready(f)
		method := c.method.Method(receiver)
		if method == nil {
			return c.evaluate(f)
		}
		argument, err := c.positional[0].value(f)
		if err != nil {
			return nil, err
		}
		if result := method.TryPair(receiver, argument); result != nil {
			return result, nil
		}
		f.arguments = append(f.arguments, receiver, argument)
		return c.call(f, method, len(f.arguments)-2, nil)
	}
}

func (c *callSite) invoke(f *frame, callee value.Value, base int) (value.Value, error) {
	keywords, err := c.push(f)
	if err != nil {
		return nil, err
	}
	return c.call(f, callee, base, keywords)
}

// call gives callee what is on the stack from base on, and cuts that off.
func (c *callSite) call(f *frame, callee value.Value, base int, keywords []object.Keyword) (result value.Value, err error) {
	switch function := callee.(type) {
	case *object.Func:
		result, err = function.Call(&f.State, f.pushed(base, keywords))
	case *ContextFunc:
		result = (*function)(f.names.flatten())
	default:
		result, err = object.Invoke(&f.State, callee, f.pushed(base, keywords))
	}
	f.arguments = f.arguments[:base]
	if err != nil {
		err = f.place(c.at).via(err, "called from")
		if f.recovery == nil {
			return nil, err
		}
		if result = f.recovery.FromCall(err); result == nil {
			return nil, err
		}
	}
	return f.place(c.at).result(result, nil)
}
