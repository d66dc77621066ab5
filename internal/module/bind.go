package module

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/diag"
	"github.com/brine-cm/brine/internal/value"
)

// Args are the arguments of one call.
type Args struct {
	Positional []value.Value
	Keywords   *value.Dict // may be nil
	Origin     Origin
}

// Positional makes the Args of a call from anything that [value.Of] converts.
func Positional(args ...any) Args {
	return Args{Positional: value.Listify(value.Of(args))}
}

// ArgumentError is a call whose arguments do not fit the declaration.
type ArgumentError struct {
	Argument string // the one at fault, if there is one
	Missing  bool   // it is required, and was not given
	Problem  string // a sentence that names the function
	Hint     string
}

func (e *ArgumentError) Error() string {
	if e.Hint == "" {
		return e.Problem
	}
	return e.Problem + "; " + e.Hint
}

// binding fills one struct of arguments.
type binding struct {
	name      string
	signature *Signature
	target    reflect.Value
	given     []*Param
}

// bind returns the filled struct, and the keywords that it has no place
// for. Undeclared keywords for which reserved is true are passed over.
func (d *Declaration) bind(args Args, reserved func(string) bool) (reflect.Value, []*ArgumentError, error) {
	s := d.Signature()
	b := binding{name: d.Name, signature: s, target: reflect.New(s.defaults.Type()).Elem(), given: make([]*Param, 0, 16)}
	b.target.Set(s.defaults)
	if s.origin != nil {
		b.target.FieldByIndex(s.origin).SetInt(int64(args.Origin))
	}
	if err := b.positional(args.Positional); err != nil {
		return reflect.Value{}, nil, err
	}
	unknown, err := b.keywords(args.Keywords, reserved)
	if err != nil {
		return reflect.Value{}, nil, err
	}
	for _, p := range s.Params {
		if p.Required && !slices.Contains(b.given, p) {
			problem := b.errorf(p.Name, "is missing the required argument '%s'", p.Name)
			problem.Missing = true
			return reflect.Value{}, nil, problem
		}
	}
	return b.target, unknown, nil
}

func (b *binding) positional(args []value.Value) error {
	s := b.signature
	named := min(len(args), s.positional)
	for i, arg := range args[:named] {
		if err := b.set(s.Params[i], arg); err != nil {
			return err
		}
	}
	switch {
	case named == len(args):
		return nil
	case s.Rest == nil:
		return b.errorf("", "takes at most %d positional arguments but %d were given", s.positional, len(args))
	}
	return b.set(s.Rest, value.Tuple(args[named:]))
}

func (b *binding) keywords(keywords *value.Dict, reserved func(string) bool) (unknown []*ArgumentError, err error) {
	s := b.signature
	var extra *value.Dict
	if s.Extra != nil {
		extra = value.NewDict()
		b.target.FieldByIndex(s.Extra.index).Set(reflect.ValueOf(extra))
	}
	for name, arg := range keywords.Named() {
		switch p := s.byName[name]; {
		case p != nil && name == p.Name && slices.Contains(b.given, p) && len(p.Aliases) == 0:
			return nil, b.errorf(name, "got multiple values for argument '%s'", name)
		case p != nil:
			if err := b.set(p, arg); err != nil {
				return nil, err
			}
		case strings.HasPrefix(name, "__pub_") || (reserved != nil && reserved(name)):
		case extra != nil:
			extra.Set(name, arg)
		default:
			problem := b.errorf(name, "has no argument '%s'", name)
			problem.Hint = diag.Nearest(name, s.Names())
			unknown = append(unknown, problem)
		}
	}
	return unknown, nil
}

func (b *binding) set(p *Param, arg value.Value) error {
	b.given = append(b.given, p)
	if p.Unsupported && value.Truth(arg) && !value.Equal(arg, p.Default) {
		return b.errorf(p.Name, "was given the argument '%s', which Brine does not support", p.Name)
	}
	if p.Unsupported || p.Inert {
		return nil
	}
	if err := assign(b.target.FieldByIndex(p.index), arg); err != nil {
		return b.errorf(p.Name, "has an invalid '%s': %v", p.Name, err)
	}
	return nil
}

func (b *binding) errorf(argument, format string, args ...any) *ArgumentError {
	return &ArgumentError{Argument: argument, Problem: b.name + " " + fmt.Sprintf(format, args...)}
}
