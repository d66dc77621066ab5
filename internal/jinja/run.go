package jinja

import (
	"fmt"
	"slices"

	"github.com/brine-cm/brine/internal/diag"
	"github.com/brine-cm/brine/internal/jinja/object"
	"github.com/brine-cm/brine/internal/jinja/syntax"
	"github.com/brine-cm/brine/internal/value"
)

// run is the state of one rendering.
type run struct {
	object.State
	scratch
	environment *Environment
	loader      Loader
	recovery    Recovery // may be nil
	globals     *layer
	modules     map[moduleKey]*Module // those imported without context, which run only once
	spareFrames []*frame
	depth       int // macros, blocks and templates that are running
}

// loaded is a compiled template together with the file that it came from.
type loaded struct {
	*template
	*File
	source diag.Source // as errors show it
}

func (r *run) prepare(file *File) (*loaded, error) {
	if err := r.Limits.Source.Check(len(file.Text), "bytes in a template"); err != nil {
		return nil, diag.Errorf(diag.Span{Source: &diag.Source{Name: file.Name}}, "%w", err)
	}
	compiled, err := r.environment.compiled(file.Source)
	if err != nil {
		return nil, err
	}
	return &loaded{compiled, file, diag.Source{Name: file.Name, Text: compiled.text}}, nil
}

// function is code with a frame of its own: a template's top level, a block, a
// macro or a recursive loop.
type function struct {
	body  statement
	slots int
	// enclosing is set if something may use the frame after the function returns.
	enclosing bool
	// impure is set if the function may read or change anything but its own variables.
	impure bool
}

// frame holds the variables of one running function.
type frame struct {
	*run
	slots []value.Value // nil until assigned
	outer *frame        // of the function in which this one was defined
	names *names
	file  *loaded

	// What a top level extends, once it does, and where it says so.
	parent     *loaded
	extendedAt *site
}

var errTooDeep = fmt.Errorf("macros, includes and imports nest deeper than the limit of %d levels", syntax.MaxDepth)

// newFrame returns a frame for fn, which runFunction takes back.
func (r *run) newFrame(fn *function, outer *frame, names *names, file *loaded) *frame {
	var f *frame
	if last := len(r.spareFrames) - 1; last >= 0 && !fn.enclosing {
		f, r.spareFrames = r.spareFrames[last], r.spareFrames[:last]
	} else {
		f = &frame{run: r}
	}
	f.slots = slices.Grow(f.slots[:0], fn.slots)[:fn.slots]
	clear(f.slots)
	f.outer, f.names, f.file = outer, names, file
	return f
}

func (r *run) runFunction(fn *function, f *frame) error {
	if r.depth >= syntax.MaxDepth {
		return errTooDeep
	}
	if err := r.Tick(); err != nil {
		return err
	}
	r.depth++
	err := fn.body(f)
	r.depth--
	if !fn.enclosing {
		r.spareFrames = append(r.spareFrames, f)
	}
	return err
}

// execute renders a whole template.
func (r *run) execute(t *loaded, names *names) error {
	names.addBlocks(t)
	escaping := r.Autoescape
	r.Autoescape = false
	err := r.runFunction(t.root, r.newFrame(t.root, nil, names, t))
	r.Autoescape = escaping
	return err
}

// layer is a set of variables that hides those of the layers under it.
type layer struct {
	variables *value.Dict
	under     *layer
}

// names is what Jinja calls a template's context: the variables that are found
// by name, and the blocks. A template shares it with those that it extends.
type names struct {
	layer                    // its own variables are what the top level assigned
	imported map[string]bool // those of them that are not exported
	blocks   map[string][]placedBlock
}

func newNames(under *layer) *names { return &names{layer: layer{value.NewDict(), under}} }

func (n *names) assign(name string, v value.Value, imported bool) {
	n.variables.Set(name, v)
	if imported && n.imported == nil {
		n.imported = map[string]bool{}
	}
	if n.imported != nil {
		n.imported[name] = imported
	}
}

func (l *layer) lookup(name string) value.Value {
	for ; l != nil; l = l.under {
		if found := l.variables.Get(name); found != nil {
			return found
		}
	}
	return nil
}

// flatten returns every visible variable.
func (l *layer) flatten() *value.Dict {
	if l == nil {
		return value.NewDict()
	}
	all := l.under.flatten()
	all.Update(l.variables)
	return all
}

// ContextFunc is a function without arguments that is given every variable of
// the template that calls it.
type ContextFunc func(variables *value.Dict) value.Value

// TypeName implements [value.Value]. Only a pointer is a value, since functions do not compare.
func (*ContextFunc) TypeName() string { return "function" }
