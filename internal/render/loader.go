package render

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"

	"github.com/brine-cm/brine/internal/diag"
	"github.com/brine-cm/brine/internal/jinja"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
)

// loader finds the templates that one rendering imports, on the file server.
type loader struct {
	env        *module.Env
	saltenv    string
	mainFolder string                 // tpldir of the template being rendered
	read       map[string]diag.Source // by path under the file root
}

func (l *loader) load(ctx context.Context, name string, from *jinja.File) (*jinja.File, error) {
	if !strings.HasPrefix(name, "./") && !strings.HasPrefix(name, "../") {
		return l.open(ctx, name, name)
	}
	file, err := l.open(ctx, name, path.Join(path.Dir(from.Path), name))
	if errors.Is(err, fs.ErrNotExist) {
		// Salt starts from the folder of the template being rendered, and trees rely on that.
		if fallback, failure := l.open(ctx, name, path.Join(l.mainFolder, name)); failure == nil {
			file, err = fallback, nil
		}
	}
	if err != nil {
		return nil, err
	}
	// As in Salt, a file that is named this way keeps the tpldir of the one that named it.
	folder := l.mainFolder
	if from.Globals != nil {
		folder = from.Globals.Text("tpldir")
	}
	file.Globals = fileVariables(path.Join(folder, path.Base(name)))
	file.Globals.Set("tplfile", value.Str(name))
	return file, nil
}

func (l *loader) open(ctx context.Context, name, served string) (*jinja.File, error) {
	served = path.Clean(strings.TrimLeft(served, "/"))
	source, known := l.read[served]
	if !known {
		var err error
		if source, err = l.fetch(ctx, served); errors.Is(err, fs.ErrNotExist) {
			return nil, &jinja.NotFoundError{Name: name, Detail: fmt.Sprintf("at salt://%s in saltenv '%s'", served, l.saltenv)}
		} else if err != nil {
			return nil, err
		}
		if l.read == nil {
			l.read = map[string]diag.Source{}
		}
		l.read[served] = source
	}
	return &jinja.File{Source: source, Path: served, Globals: fileVariables(served)}, nil
}

func (l *loader) fetch(ctx context.Context, served string) (diag.Source, error) {
	file, err := l.env.Upstream.Fetch(ctx, l.saltenv, served)
	if err != nil {
		return diag.Source{}, err
	}
	if err := limits(l.env.Config).Source.Check(int(file.Size), "bytes in a template"); err != nil {
		return diag.Source{}, fmt.Errorf("salt://%s: %w", served, err)
	}
	content, err := ReadTemplate(ctx, l.env, file.Local)
	if err != nil {
		return diag.Source{}, err
	}
	name := shownName(l.env, file.Local, l.saltenv, served)
	text, err := decode(name, content)
	return diag.Source{Name: name, Text: text}, err
}
