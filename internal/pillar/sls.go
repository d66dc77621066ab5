package pillar

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/diag"
	"github.com/brine-cm/brine/internal/render"
	"github.com/brine-cm/brine/internal/value"
)

// addFiles merges the SLS files that the top file assigns into pillar.
func (c *compiler) addFiles(ctx context.Context, pillar *value.Dict) *value.Dict {
	sections := c.readTop(ctx)
	for saltenv := range sections.Named() {
		if c.request.Pillarenv != "" && saltenv != c.request.Pillarenv {
			continue
		}
		patterns, optional := c.choose(ctx, sections.Dict(saltenv))
		if len(patterns) > 0 && !slices.Contains(c.environments(), saltenv) {
			c.refuseEnvironment(ctx, saltenv)
			continue
		}
		l := loader{compiler: c, saltenv: saltenv, optional: optional, rendered: map[string]*value.Dict{}, documents: map[string]*render.Document{}}
		for _, pattern := range patterns {
			for _, sls := range c.files.Expand(ctx, saltenv, pattern) {
				pillar = c.merge(pillar, l.load(ctx, sls, nil))
			}
		}
	}
	return pillar
}

func (c *compiler) refuseEnvironment(ctx context.Context, saltenv string) {
	if saltenv == "base" { // Salt takes base to exist always, so working trees name it without having it.
		c.env.Log.WarnContext(ctx, "The pillar top file assigns files in 'base', which pillar_roots does not have")
		return
	}
	c.failf("No matching pillar environment for environment '%s' found", saltenv)
}

// loader renders the files of one environment.
type loader struct {
	*compiler
	saltenv   string
	optional  []string
	rendered  map[string]*value.Dict // each file's own data, without its includes
	documents map[string]*render.Document
	depth     int
	under     []string // the keys under which includes put what is being loaded
}

// load returns a file's data merged with its includes, or nil. Its template sees variables.
func (l *loader) load(ctx context.Context, sls string, variables *value.Dict) *value.Dict {
	what := fmt.Sprintf("Rendering SLS '%s'", sls)
	template, err := l.files.ReadSLS(ctx, l.saltenv, sls)
	switch missing := errors.Is(err, fs.ErrNotExist); {
	case missing && slices.Contains(l.optional, sls):
		return nil
	case missing:
		l.failf("Specified SLS '%s' in environment '%s' is not available on the salt master%s",
			sls, l.saltenv, strings.TrimSuffix("; "+diag.Nearest(sls, l.files.Names(ctx, l.saltenv)), "; "))
		return nil
	case err != nil:
		l.failf("%s failed: %w", what, err)
		return nil
	case l.depth > value.MaxDepth:
		l.failf("%s failed: includes nest past the limit of %d levels", what, value.MaxDepth)
		return nil
	}
	template.Context = variables
	own, document := l.renderDict(ctx, what, template)
	l.rendered[sls], l.documents[sls] = own, document
	if !own.Has("include") {
		l.trace(ctx, sls)
		return own
	}
	includes, isList := own.Delete("include").(*value.List)
	if !isList {
		l.failf("Include Declaration in SLS '%s' is not formed as a list", sls)
		return nil
	}
	return l.withIncludes(ctx, template, own, includes.Items)
}

func (l *loader) withIncludes(ctx context.Context, parent render.Template, own *value.Dict, includes []value.Value) *value.Dict {
	l.depth++
	defer func() { l.depth-- }()
	merged := value.NewDict()
	includesWin := l.env.Config.Bool("pillar_includes_override_sls")
	if includesWin {
		l.trace(ctx, parent.SLS)
		merged = l.merge(merged, own)
	}
	variables := parent.Context // as in Salt, the latest defaults hold for the plain names after them
	for _, include := range includes {
		name, key := value.Text(include), ""
		if d, isDict := include.(*value.Dict); isDict && d.Len() > 0 {
			name = value.Text(d.Keys()[0])
			variables = d.Dict(name).Dict("defaults")
			key = d.Dict(name).Text("key")
		}
		for _, sls := range l.resolve(ctx, parent, name) {
			merged = l.merge(merged, l.include(ctx, sls, key, variables))
		}
	}
	if !includesWin {
		l.trace(ctx, parent.SLS)
		merged = l.merge(merged, own)
	}
	return merged
}

// include returns a file's data under a path of keys. One that was loaded before brings no includes.
func (l *loader) include(ctx context.Context, sls, path string, variables *value.Dict) *value.Dict {
	if outer := l.under; path != "" {
		l.under = slices.Concat(outer, strings.Split(path, ":"))
		defer func() { l.under = outer }()
	}
	if data, done := l.rendered[sls]; done {
		l.trace(ctx, sls)
		return nestUnder(path, data)
	}
	return nestUnder(path, l.load(ctx, sls, variables))
}

// resolve returns the files that an include names. Salt reads a name with a
// leading dot both from the root and from the including file's folder.
func (l *loader) resolve(ctx context.Context, parent render.Template, name string) []string {
	names := l.files.Glob(ctx, l.saltenv, strings.ReplaceAll(strings.TrimLeft(name, "."), "/", "."))
	if relative, isRelative := strings.CutPrefix(name, "."); isRelative {
		folder := strings.Split(parent.SLS, ".")
		if !strings.HasSuffix(parent.Path, "/init.sls") {
			folder = folder[:len(folder)-1]
		}
		name = strings.Join(append(folder, relative), ".")
		names = append(names, l.files.Glob(ctx, l.saltenv, name)...)
	}
	if len(names) == 0 {
		return []string{name} // to be reported as missing
	}
	return names
}

// nestUnder puts data under a path of keys such as "a:b".
func nestUnder(path string, data *value.Dict) *value.Dict {
	if path == "" || data.Len() == 0 {
		return data
	}
	for _, key := range slices.Backward(strings.Split(path, ":")) {
		data = value.DictOf(key, data)
	}
	return data
}

// renderDict returns what a template renders to, or nil if that is nothing or it fails.
func (c *compiler) renderDict(ctx context.Context, what string, template render.Template) (*value.Dict, *render.Document) {
	document, err := render.Data(ctx, c.env, "", template)
	if err != nil {
		c.failRender(ctx, what, err)
		return nil, nil
	}
	data, isDict := document.Value.(*value.Dict)
	if !isDict && value.Truth(document.Value) {
		c.failf("%s failed: it does not render to a dictionary, but to a %s", what, document.Value.TypeName())
	}
	return data, document
}
