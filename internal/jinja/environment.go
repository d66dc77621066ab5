// Package jinja renders Jinja 3.1 templates over Python's data model.
//
// A template is parsed and compiled once, to a tree of closures in which each
// variable is a numbered slot. The result holds no state of any rendering, so
// an [Environment] caches it and shares it between goroutines.
//
// Every error is a *diag.Diagnostic with the place in the template, and the
// chain of imports, includes and macro calls that led there.
package jinja

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"sync"

	"github.com/brine-cm/brine/internal/diag"
	"github.com/brine-cm/brine/internal/jinja/builtin"
	"github.com/brine-cm/brine/internal/jinja/object"
	"github.com/brine-cm/brine/internal/jinja/syntax"
	"github.com/brine-cm/brine/internal/value"
)

// maxCachedBytes is how much template source an Environment remembers.
const maxCachedBytes = 32 << 20

// Extension adds to the language. Its names replace Jinja's own.
type Extension struct {
	Filters object.Library
	Tests   object.Library
	Globals object.Library
	Tags    map[string]syntax.TagParser
}

// Environment is one configuration of the language. It is safe for concurrent use.
type Environment struct {
	options        syntax.Options
	filters, tests object.Library
	globals        *layer
	tags           map[string]syntax.TagParser

	mu          sync.Mutex
	cache       map[string]*template // by text, since formulas carry copies of the same libraries
	cachedBytes int
}

// NewEnvironment returns Jinja with the given options and additions.
func NewEnvironment(options syntax.Options, extension Extension) *Environment {
	e := &Environment{
		options: options,
		filters: builtin.Filters(),
		tests:   builtin.Tests(),
		globals: &layer{variables: value.NewDict()},
		tags:    extension.Tags,
		cache:   map[string]*template{},
	}
	maps.Copy(e.filters, extension.Filters)
	maps.Copy(e.tests, extension.Tests)
	for _, library := range []object.Library{builtin.Globals(), extension.Globals} {
		for name, function := range library {
			e.globals.variables.Set(name, function)
		}
	}
	return e
}

// File is a template to render.
type File struct {
	diag.Source
	// Path is the loader's own name for the file.
	Path string
	// Globals are further variables that the file sees when it is imported or
	// included without context. It may be nil.
	Globals *value.Dict
}

// A Loader finds the template that the file from names in an import, an include
// or an extends. The error for one that does not exist matches fs.ErrNotExist.
type Loader func(name string, from *File) (*File, error)

// Input is what one rendering works with. Every field may be left out.
type Input struct {
	// Variables are seen by the template and by all that it loads.
	Variables *value.Dict
	Loader    Loader
	Recovery  Recovery
	Host      any           // passed on as object.State.Host
	Limits    object.Limits // the zero value means object.DefaultLimits
	Trailer   string        // is added to the output
	Lenient   bool          // an undefined value prints as nothing instead of failing
	SourceMap bool          // record what [Output.Origin] needs
}

// Render renders file.
func (e *Environment) Render(ctx context.Context, file *File, input Input) (*Output, error) {
	r := &run{
		State: object.State{
			Context: ctx, Host: input.Host, Limits: cmp.Or(input.Limits, object.DefaultLimits()),
			Filters: e.filters, Tests: e.tests,
			Newline: cmp.Or(e.options.NewlineSequence, "\n"), Strict: !input.Lenient,
		},
		environment: e,
		loader:      input.Loader,
		recovery:    input.Recovery,
		globals:     &layer{input.Variables, e.globals},
	}
	main, err := r.prepare(file)
	if err != nil {
		return nil, err
	}
	r.borrow()
	defer r.giveBack()
	return r.record(input.SourceMap, func() error {
		err := r.execute(main, newNames(r.globals))
		r.out = append(r.out, input.Trailer...)
		return err
	})
}

// template is a compiled text.
type template struct {
	text   string // with its line breaks made uniform
	root   *function
	blocks map[string]*block
}

func (e *Environment) compiled(source diag.Source) (*template, error) {
	e.mu.Lock()
	known := e.cache[source.Text]
	e.mu.Unlock()
	if known != nil {
		return known, nil
	}
	fresh, err := e.compile(&diag.Source{Name: source.Name, Text: syntax.Normalize(source.Text)})
	if err != nil {
		return nil, err
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	e.cachedBytes += len(source.Text)
	if e.cachedBytes > maxCachedBytes {
		clear(e.cache)
		e.cachedBytes = len(source.Text)
	}
	e.cache[source.Text] = fresh
	return fresh, nil
}

func (e *Environment) compile(source *diag.Source) (*template, error) {
	body, err := syntax.Parse(source.Text, e.options, e.tags)
	if mistake, ok := errors.AsType[*syntax.Error](err); ok {
		at := place{&site{Range: mistake.Range}, source}
		return nil, at.errorf("%s", mistake.Message).WithHint(diag.Nearest(mistake.Word, mistake.Known))
	} else if err != nil {
		return nil, err
	}
	return compileTemplate(e, source, body)
}
