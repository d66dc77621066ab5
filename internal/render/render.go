// Package render turns templates into text or data, as Salt does: Jinja with
// Salt's variables, tags and filters, and the pipelines of renderers that an
// SLS file's first line chooses.
//
// A template sees the grains, pillar, configuration and files of the Env that
// it is given, so rendering pillar differs from rendering states only in that Env.
package render

import (
	"context"
	"fmt"
	"strings"
	"sync"

	"github.com/brine-cm/brine/internal/diag"
	"github.com/brine-cm/brine/internal/jinja"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/python"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/yaml"
)

// Template is a text to render.
type Template struct {
	Name    string // the local path, which errors show unless it is that of a copy
	Text    string
	Saltenv string
	SLS     string      // may be empty
	Path    string      // under the file root, for tpldir and relative imports; may be empty
	Context *value.Dict // further variables; may be nil

	local string // Name as it was given
}

// shownName returns what errors call a file: its URL if it is a copy from a master or from git, since nobody edits that.
func shownName(env *module.Env, local, saltenv, served string) string {
	isCopy := func(folder string) bool { return strings.HasPrefix(local, env.Config.CachePath(folder)+"/") }
	switch {
	case served == "" || (!isCopy("objects") && !isCopy("gitfs")):
		return local
	case saltenv == "base":
		return "salt://" + served
	}
	return "salt://" + served + "?saltenv=" + saltenv
}

// Text renders t with one template engine, as file.managed does. A binary
// file comes back as it is.
func Text(ctx context.Context, env *module.Env, engine string, t Template) (string, error) {
	if engine != "jinja" && engine != "py" {
		return "", fmt.Errorf("the template engine '%s' is not supported: Brine has jinja and py", engine)
	}
	if isOpaque(t.Text) {
		return t.Text, nil
	}
	t.local, t.Name = t.Name, shownName(env, t.Name, t.Saltenv, t.Path)
	text, err := decode(t.Name, t.Text)
	if err != nil {
		return "", err
	}
	if engine == "py" {
		output, err := python.Render(ctx, env, t.local, text, t.Saltenv, t.SLS, t.Context)
		if err != nil {
			return "", err
		}
		return value.String(output), nil
	}
	// The mark tells the file's readers its encoding, so it stays.
	mark := t.Text[:len(t.Text)-len(text)]
	t.Text = text
	output, err := renderJinja(ctx, env, t, false)
	if err != nil {
		return "", err
	}
	return mark + output.Text, nil
}

// Data runs t through the renderers that its first line names, or else those
// of pipeline, or else those of the "renderer" option. A blank template gives
// an empty dict, and a pipeline that ends in text gives a string.
func Data(ctx context.Context, env *module.Env, pipeline string, t Template) (*Document, error) {
	t.local, t.Name = t.Name, shownName(env, t.Name, t.Saltenv, t.Path)
	text, err := decode(t.Name, t.Text)
	if err != nil {
		return nil, err
	}
	document := &Document{Value: value.NewDict(), source: &diag.Source{Name: t.Name, Text: text}}
	if strings.TrimSpace(text) == "" {
		return document, nil
	}
	steps, err := choosePipeline(env, pipeline, document.source)
	if err != nil {
		return nil, err
	}
	document.Value = value.Str(text)
	for _, step := range steps {
		if err := step(ctx, env, t, document); err != nil {
			return nil, err
		}
	}
	return document, nil
}

// Document is the data that a template gave.
type Document struct {
	Value value.Value

	source *diag.Source    // the template
	passes []*jinja.Output // what each run of Jinja made of it, in order
	index  func() *yaml.Index
}

// setParsed notes the text that Value was read from.
func (d *Document) setParsed(text string) {
	d.index = sync.OnceValue(func() *yaml.Index { return yaml.NewIndex(text) })
}

// Locate returns the place in the template that wrote the key or the list item
// that path leads to. A step into a list is an index. Where the whole path
// cannot be followed, its longest part that can be counts, or else the file.
func (d *Document) Locate(path ...value.Value) diag.Span {
	for ; d.index != nil && len(path) > 0; path = path[:len(path)-1] {
		line, column, found := d.index().Locate(path...)
		if !found {
			continue
		}
		span := diag.Span{Source: d.source, Line: line, Column: column}
		for i := len(d.passes) - 1; i >= 0 && span.Source != nil && span.Source.Name == d.source.Name; i-- {
			span = d.passes[i].Origin(span.Line, span.Column)
		}
		if span.Source != nil {
			return span
		}
	}
	return diag.Span{Source: d.source}
}

// trace moves an error from the text that Jinja made to the template.
func (d *Document) trace(err error) error {
	for i := len(d.passes) - 1; i >= 0; i-- {
		err = d.passes[i].Trace(err)
	}
	return err
}
