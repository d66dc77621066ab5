package jinja

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/jinja/object"
	"github.com/brine-cm/brine/internal/jinja/syntax"
	"github.com/brine-cm/brine/internal/value"
)

// Module is an imported template. Its attributes are what its top level
// assigned, and it prints as what it wrote.
type Module struct {
	*Output
	Name  string
	names *names
}

// TypeName implements [value.Value].
func (*Module) TypeName() string { return "TemplateModule" }

// String implements [value.Stringer].
func (m *Module) String() string { return m.Text }

// Attr implements [object.HasAttrs].
func (m *Module) Attr(name string) value.Value {
	if strings.HasPrefix(name, "_") || m.names.imported[name] {
		return nil
	}
	return m.names.variables.Get(name)
}

// AttrNames implements [object.ListsAttrs].
func (m *Module) AttrNames() []string {
	return slices.DeleteFunc(object.KeyNames(m.names.variables), func(name string) bool { return m.Attr(name) == nil })
}

// NotFoundError says that a template does not exist. It matches fs.ErrNotExist.
type NotFoundError struct {
	Name   string
	Detail string // where the loader looked, if it says
}

func (e *NotFoundError) Error() string {
	return strings.TrimSpace(fmt.Sprintf("template '%s' was not found %s", e.Name, e.Detail))
}

// Is implements the interface of [errors.Is].
func (*NotFoundError) Is(target error) bool { return target == fs.ErrNotExist }

// load finds and compiles the template that the frame's file calls name.
func (f *frame) load(name value.Value) (*loaded, error) {
	if undefined, ok := name.(*object.Undefined); ok {
		return nil, undefined.Err()
	}
	text, isText := object.AsText(name)
	if !isText {
		return nil, fmt.Errorf("the name of a template must be a string, not %s", name.TypeName())
	}
	if f.loader == nil {
		return nil, &NotFoundError{Name: text}
	}
	file, err := f.loader(text, f.file.File)
	if err != nil {
		return nil, err
	}
	return f.prepare(file)
}

// loadFirst is load for a name or a list of names, of which the first that exists counts.
func (f *frame) loadFirst(names value.Value) (*loaded, error) {
	if _, isText := object.AsText(names); isText || object.IsUndefined(names) {
		return f.load(names)
	}
	choices, err := object.Items(&f.State, names)
	if err != nil && value.Truth(names) {
		return f.load(names)
	}
	for _, name := range choices {
		if found, err := f.load(name); !errors.Is(err, fs.ErrNotExist) && !object.IsUndefined(name) {
			return found, err
		}
	}
	return nil, &NotFoundError{Name: strings.Join(value.Strings(value.NewList(choices...)), "' or '")}
}

func (r *run) newModule(t *loaded, names *names) (*Module, error) {
	output, err := r.record(true, func() error { return r.execute(t, names) })
	return &Module{output, t.Name, names}, err
}

// moduleKey tells apart the files of one rendering.
type moduleKey struct {
	code *template
	name string
}

// sharedModule returns the module of a template that sees only the globals.
func (r *run) sharedModule(t *loaded) (*Module, error) {
	key := moduleKey{t.template, t.Name}
	if known := r.modules[key]; known != nil {
		return known, nil
	}
	module, err := r.newModule(t, newNames(&layer{t.Globals, r.globals}))
	if err != nil {
		return nil, err
	}
	if r.modules == nil {
		r.modules = map[moduleKey]*Module{}
	}
	r.modules[key] = module
	return module, nil
}

func (c *compiler) include(n *syntax.Include) statement {
	at, snapshot := c.site(n), c.snapshot(false)
	render := func(f *frame, t *loaded) error {
		if n.WithContext {
			return f.execute(t, snapshot(f))
		}
		module, err := f.sharedModule(t)
		if err != nil {
			return err
		}
		return f.write(at, module.Text)
	}
	return evaluateThen(c.expression(n.Template), func(f *frame, names value.Value) error {
		t, err := f.loadFirst(names)
		if err == nil {
			err = render(f, t)
		} else if n.IgnoreMissing && errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		if err != nil {
			return f.place(at).via(err, "included from")
		}
		return nil
	})
}

func (c *compiler) importTag(n *syntax.Import) statement {
	at := c.site(n)
	snapshot := c.snapshot(true)
	bind := c.importBinding(n)
	return evaluateThen(c.expression(n.Template), func(f *frame, name value.Value) error {
		var module *Module
		t, err := f.load(name)
		if err == nil && n.WithContext {
			module, err = f.newModule(t, snapshot(f))
		} else if err == nil {
			module, err = f.sharedModule(t)
		}
		if err != nil {
			return f.place(at).via(err, "imported from")
		}
		return bind(f, module)
	})
}

func (c *compiler) importBinding(n *syntax.Import) func(*frame, *Module) error {
	if n.Target != "" {
		store := c.store(n.Target, true)
		return func(f *frame, module *Module) error { return store(f, module) }
	}
	at, stores := c.site(n), make([]assignment, len(n.Names))
	for i, alias := range n.Names {
		stores[i] = c.store(alias.As, true)
	}
	return func(f *frame, module *Module) error {
		for i, alias := range n.Names {
			exported := module.Attr(alias.Name)
			if exported == nil {
				exported = &object.Undefined{
					Strict: f.Strict, Key: value.Str(alias.Name), Owner: module, Origin: f.place(at),
					Reason: fmt.Sprintf("%s does not export the name '%s'", module.Name, alias.Name),
				}
			}
			if err := stores[i](f, exported); err != nil {
				return err
			}
		}
		return nil
	}
}
