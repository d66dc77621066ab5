package compile

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/match"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/render"
)

// tree finds SLS files on the file server. It lists an environment only for a
// glob or a hint, since a tree may hold many thousands of files.
type tree struct {
	env      *module.Env
	listed   map[string][]string // SLS names by environment
	failures []error
}

func newTree(env *module.Env) *tree { return &tree{env: env, listed: map[string][]string{}} }

func (t *tree) names(ctx context.Context, saltenv string) []string {
	names, ok := t.listed[saltenv]
	if !ok {
		var err error
		if names, err = module.SLSNames(ctx, t.env.Upstream, saltenv); err != nil {
			t.failures = append(t.failures, err)
		}
		t.listed[saltenv] = names
	}
	return names
}

func (t *tree) glob(ctx context.Context, saltenv, pattern string) []string {
	return slices.DeleteFunc(slices.Clone(t.names(ctx, saltenv)), func(name string) bool { return !match.Glob(pattern, name) })
}

// expand returns what a glob matches, or else the pattern, to be reported as missing.
func (t *tree) expand(ctx context.Context, saltenv, pattern string) []string {
	if match.IsGlob(pattern) {
		if names := t.glob(ctx, saltenv, pattern); len(names) > 0 {
			return names
		}
	}
	return []string{pattern}
}

func (t *tree) readSLS(ctx context.Context, saltenv, sls string) (render.Template, error) {
	stem := strings.ReplaceAll(sls, ".", "/")
	template, err := t.read(ctx, saltenv, stem+".sls")
	if errors.Is(err, fs.ErrNotExist) {
		template, err = t.read(ctx, saltenv, stem+"/init.sls")
	}
	template.SLS = sls
	return template, err
}

func (t *tree) read(ctx context.Context, saltenv, path string) (render.Template, error) {
	served, err := t.env.Upstream.Fetch(ctx, saltenv, path)
	if err != nil {
		return render.Template{}, err
	}
	text, err := t.env.Host.ReadFile(served.Local)
	return render.Template{Name: served.Local, Text: string(text), Saltenv: saltenv, Path: path}, err
}
