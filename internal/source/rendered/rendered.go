// Package rendered fills in sources that are templates.
package rendered

import (
	"context"

	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/render"
	"github.com/brine-cm/brine/internal/source"
	"github.com/brine-cm/brine/internal/value"
)

// File is a source and what it became.
type File struct{ Template, Text string }

// Source renders the file from location, whose copy on this machine is local.
// With no engine, the text is the file's own.
func Source(ctx context.Context, env *module.Env, engine string, location source.Location, local string, variables *value.Dict) (File, error) {
	written, err := render.ReadTemplate(ctx, env, local)
	template := render.Template{Name: local, Text: written, Saltenv: location.Saltenv, Context: variables}
	if err != nil || engine == "" {
		return File{template.Text, template.Text}, err
	}
	switch location.Kind {
	case source.Served:
		template.Path = location.Path
	case source.Remote:
		template.Name = location.String()
	case source.Local:
	}
	text, err := render.Text(ctx, env, engine, template)
	return File{template.Text, text}, err
}

// Inline renders text that comes from no file. name stands for it in errors.
// With no engine, it returns the text.
func Inline(ctx context.Context, env *module.Env, engine, name, saltenv, text string, variables *value.Dict) (string, error) {
	if engine == "" {
		return text, nil
	}
	return render.Text(ctx, env, engine, render.Template{Name: name, Text: text, Saltenv: saltenv, Context: variables})
}
