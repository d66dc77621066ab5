package module

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/brine-cm/brine/internal/value"
)

// Lenient is embedded in a struct of arguments to turn an unknown keyword from an
// error into a warning. It is for what takes **kwargs in Salt and ignores them.
type Lenient struct{}

// Origin is where a call came from. A field of this type is filled in, and needs no tag.
type Origin int

// The origins.
const (
	FromTree        Origin = iota // a template, slot, guard or state
	FromCommandLine               // an operator
)

// Signature describes a struct of arguments.
type Signature struct {
	Params  []*Param // in positional order
	Rest    *Param   // *args, or nil
	Extra   *Param   // **kwargs, or nil
	Lenient bool

	positional int // how many Params come before *args
	byName     map[string]*Param
	origin     []int         // the index of the Origin field
	defaults   reflect.Value // the struct, with its defaults set
}

// Param is one argument.
type Param struct {
	Name        string
	Aliases     []string
	Doc         string
	Default     value.Value // nil if it has none
	Required    bool
	Unsupported bool
	Inert       bool
	Type        reflect.Type

	index []int
}

// Param returns the argument with this name or alias, or nil.
func (s *Signature) Param(name string) *Param { return s.byName[name] }

// Positional returns the arguments that may be given by position.
func (s *Signature) Positional() []*Param { return s.Params[:s.positional] }

// Names returns the names of the arguments.
func (s *Signature) Names() []string {
	names := make([]string, len(s.Params))
	for i, p := range s.Params {
		names[i] = p.Name
	}
	return names
}

// ordered returns the same arguments, of which only those named are positional.
func (s *Signature) ordered(names []string) *Signature {
	reordered := *s
	reordered.Params = make([]*Param, len(names), len(s.Params))
	reordered.positional = len(names)
	for i, name := range names {
		reordered.Params[i] = s.byName[name]
	}
	for _, p := range s.Params {
		if !slices.Contains(reordered.Params[:len(names)], p) {
			reordered.Params = append(reordered.Params, p)
		}
	}
	return &reordered
}

// Signatures are read on first use, since a run uses few of the declarations.
var signatures sync.Map // reflect.Type to *Signature

// signatureOf panics on a malformed struct; a test reads every declaration.
func signatureOf(args reflect.Type) *Signature {
	known, ok := signatures.Load(args)
	if !ok {
		s := &Signature{byName: map[string]*Param{}, defaults: reflect.New(args).Elem()}
		if err := s.read(args, nil); err != nil {
			panic(fmt.Sprintf("module: arguments %s: %v", args, err))
		}
		known, _ = signatures.LoadOrStore(args, s)
	}
	return known.(*Signature) //nolint:forcetypeassert // nothing else is stored
}

func (s *Signature) read(args reflect.Type, path []int) error {
	for i := range args.NumField() {
		field, index := args.Field(i), append(slices.Clone(path), i)
		tag, tagged := field.Tag.Lookup("arg")
		var err error
		switch {
		case field.Type == reflect.TypeFor[Lenient]():
			s.Lenient = true
		case field.Type == reflect.TypeFor[Origin]():
			s.origin = index
		case tagged:
			err = s.add(field, tag, index)
		case field.Anonymous && field.Type.Kind() == reflect.Struct:
			err = s.read(field.Type, index)
		case field.IsExported():
			err = fmt.Errorf("field %s has no arg tag", field.Name)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *Signature) add(field reflect.StructField, tag string, index []int) error {
	p, err := newParam(field, tag, index)
	if err != nil {
		return err
	}
	switch {
	case strings.HasPrefix(p.Name, "**"):
		s.Extra = p
		return nil
	case strings.HasPrefix(p.Name, "*"):
		s.Rest = p
		return nil
	case s.Rest == nil:
		s.positional++
	}
	s.Params = append(s.Params, p)
	for _, name := range append([]string{p.Name}, p.Aliases...) {
		if s.byName[name] != nil {
			return fmt.Errorf("%q is declared twice", name)
		}
		s.byName[name] = p
	}
	if p.Default == nil || p.Inert || p.Unsupported {
		return nil
	}
	return assign(s.defaults.FieldByIndex(index), p.Default)
}

func newParam(field reflect.StructField, tag string, index []int) (*Param, error) {
	options := strings.Split(tag, ",")
	p := &Param{Name: options[0], Doc: field.Tag.Get("doc"), Type: field.Type, index: index}
	for _, option := range options[1:] {
		switch name, alias, _ := strings.Cut(option, "="); name {
		case "required":
			p.Required = true
		case "unsupported":
			p.Unsupported = true
		case "inert":
			p.Inert = true
		case "alias":
			p.Aliases = append(p.Aliases, alias)
		default:
			return nil, fmt.Errorf("%s has the unknown option %q", p.Name, option)
		}
	}
	if text, ok := field.Tag.Lookup("default"); ok {
		p.Default = parseDefault(text, field.Type)
	}
	if !p.Inert && !p.Unsupported && (!field.IsExported() || !bindable(field.Type)) {
		return nil, fmt.Errorf("%s cannot be bound to the field %s %s", p.Name, field.Name, field.Type)
	}
	return p, nil
}

func parseDefault(text string, target reflect.Type) value.Value {
	if target.Kind() == reflect.String {
		return value.Str(text)
	}
	if n, err := strconv.Atoi(text); err == nil && strconv.Itoa(n) == text {
		return value.Int(n)
	}
	switch strings.ToLower(text) {
	case "true":
		return value.True
	case "false":
		return value.False
	}
	return value.Str(text)
}
