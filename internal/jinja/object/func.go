package object

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/diag"
	"github.com/brine-cm/brine/internal/value"
)

// Args are the arguments of a call. Their slices are only lent: a callee that
// keeps them makes a copy.
type Args struct {
	Positional []value.Value
	Keywords   []Keyword
}

// Keyword is a named argument.
type Keyword struct {
	Name  string
	Value value.Value
}

// Named returns the keyword arguments as a new dict.
func (a Args) Named() *value.Dict {
	named := value.NewDictSize(len(a.Keywords))
	for _, keyword := range a.Keywords {
		named.Set(keyword.Name, keyword.Value)
	}
	return named
}

// Callable is a value that a template can call.
type Callable interface {
	value.Value
	Call(s *State, args Args) (value.Value, error)
}

// Invoke calls callee.
func Invoke(s *State, callee value.Value, args Args) (value.Value, error) {
	callable, ok := callee.(Callable)
	if !ok {
		return nil, fmt.Errorf("'%s' object is not callable", value.TypeName(callee))
	}
	return callable.Call(s, args)
}

// Func is a function written in Go: a filter, a test, a method or a global. The
// first parameter of the first three is the value that they apply to.
type Func struct {
	// Appender, if a filter has one, adds to out the text that the filter makes
	// of v when it is given no arguments. It must keep no part of v.
	Appender func(s *State, out []byte, v value.Value) ([]byte, error)

	name       string
	params     []string
	required   int
	morePlaced bool // takes *args
	moreNamed  bool // takes **kwargs
	pure       bool
	run        func(*Call) value.Value
	shortcut   Shortcut
	inLoop     *Func
	pair       func(receiver, argument value.Value) value.Value // a [Shortcut] for a method with one argument
}

// Define declares a function by a signature such as "replace(text, old, new, count?)".
// A question mark makes a parameter optional. "*" and "**" accept any further
// positional and named arguments.
func Define(signature string, run func(*Call) value.Value) *Func {
	name, params, _ := strings.Cut(strings.TrimSuffix(signature, ")"), "(")
	f := &Func{name: name, run: run}
	for param := range strings.SplitSeq(params, ", ") {
		switch name, optional := strings.CutSuffix(param, "?"); {
		case name == "*":
			f.morePlaced = true
		case name == "**":
			f.moreNamed = true
		case name != "":
			f.params = append(f.params, name)
			if !optional {
				f.required++
			}
		}
	}
	return f
}

// TypeName implements [value.Value].
func (*Func) TypeName() string { return "function" }

// Repr implements [value.Reprer].
func (f *Func) Repr() string { return "<function " + f.name + ">" }

// IsPure reports whether [Library.MarkPure] has marked f.
func (f *Func) IsPure() bool { return f.pure }

// A Shortcut answers the common cases of a filter or test that is used without
// arguments, at less cost than a [Call]. It returns nil for the other cases.
type Shortcut func(value.Value) value.Value

// SetShortcut gives f a shortcut, which must agree with it.
func (f *Func) SetShortcut(shortcut Shortcut) { f.shortcut = shortcut }

// SetLoopShortcut gives f a shortcut for where a loop is all that takes its result.
func (f *Func) SetLoopShortcut(shortcut Shortcut) {
	variant := *f
	variant.shortcut, f.inLoop = shortcut, &variant
}

// InLoop returns f as a loop's header uses it.
func (f *Func) InLoop() *Func { return cmp.Or(f.inLoop, f) }

// TryPair answers the common cases of a method with one argument, and returns nil for the others.
func (f *Func) TryPair(receiver, argument value.Value) value.Value {
	if f.pair == nil {
		return nil
	}
	return f.pair(receiver, argument)
}

// Apply calls f with one argument.
func (f *Func) Apply(s *State, v value.Value) (value.Value, error) {
	if f.shortcut != nil {
		if result := f.shortcut(v); result != nil {
			return result, nil
		}
	}
	base := len(s.lent)
	s.lent = append(s.lent, v)
	result, err := f.Call(s, Args{Positional: s.lent[base : base+1 : base+1]})
	s.lent = s.lent[:base]
	return result, err
}

// Call implements [Callable].
func (f *Func) Call(s *State, args Args) (value.Value, error) {
	if count := len(args.Positional); len(args.Keywords) > 0 || count < f.required || count > len(f.params) && !f.morePlaced {
		var err error
		if args, err = f.bind(args); err != nil {
			return nil, err
		}
	}
	if s.depth == len(s.calls) {
		if s.depth > value.MaxDepth {
			return nil, fmt.Errorf("functions nest deeper than the limit of %d levels", value.MaxDepth)
		}
		s.calls = append(s.calls, &Call{State: s})
	}
	call := s.calls[s.depth]
	call.function, call.args = f, args
	s.depth++
	result := f.run(call)
	s.depth--
	if err := call.err; err != nil {
		call.err = nil
		return nil, err
	}
	return value.OrNone(result), nil
}

// bind moves each keyword argument to its parameter's place.
func (f *Func) bind(args Args) (Args, error) {
	if len(args.Positional) > len(f.params) && !f.morePlaced {
		return args, fmt.Errorf("too many arguments for %s(%s)", f.name, strings.Join(f.params, ", "))
	}
	bound := Args{Positional: make([]value.Value, max(len(f.params), len(args.Positional)))}
	copy(bound.Positional, args.Positional)
	for _, keyword := range args.Keywords {
		switch at := slices.Index(f.params, keyword.Name); {
		case at >= len(args.Positional):
			bound.Positional[at] = keyword.Value
		case f.moreNamed:
			bound.Keywords = append(bound.Keywords, keyword)
		case at >= 0:
			return args, fmt.Errorf("%s() got two values for its argument '%s'", f.name, keyword.Name)
		default:
			return args, diag.Errorf(diag.Span{}, "%s() has no argument '%s'", f.name, keyword.Name).
				WithHint(diag.Nearest(keyword.Name, f.params))
		}
	}
	if missing := slices.Index(bound.Positional[:f.required], nil); missing >= 0 {
		return args, fmt.Errorf("%s() needs its argument '%s'", f.name, f.params[missing])
	}
	return bound, nil
}

// Bind returns f as a method of receiver.
func (f *Func) Bind(receiver value.Value) Callable { return &boundMethod{f, receiver} }

type boundMethod struct {
	method   *Func
	receiver value.Value
}

func (*boundMethod) TypeName() string { return "builtin_function_or_method" }

func (b *boundMethod) Repr() string {
	return fmt.Sprintf("<built-in method %s of %s object>", b.method.name, b.receiver.TypeName())
}

func (b *boundMethod) Call(s *State, args Args) (value.Value, error) {
	args.Positional = append([]value.Value{b.receiver}, args.Positional...)
	return b.method.Call(s, args)
}
