package render

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/match"
	"github.com/brine-cm/brine/internal/module"
)

// Tree finds the SLS files of states or of pillar on a file server. It lists an
// environment only for a glob or a hint, since a tree may hold many thousands of files.
type Tree struct {
	env    *module.Env
	report func(saltenv string, err error)
	listed map[string][]string // SLS names by environment
}

// NewTree returns the tree that env.Upstream serves. report hears, once, of each environment that cannot be listed.
func NewTree(env *module.Env, report func(saltenv string, err error)) *Tree {
	return &Tree{env: env, report: report, listed: map[string][]string{}}
}

// Names returns the SLS files of an environment, sorted. Do not change the result.
func (t *Tree) Names(ctx context.Context, saltenv string) []string {
	names, known := t.listed[saltenv]
	if !known {
		var err error
		if names, err = module.SLSNames(ctx, t.env.Upstream, saltenv); err != nil {
			t.report(saltenv, err)
		}
		t.listed[saltenv] = names
	}
	return names
}

// Glob returns the SLS files that fit a pattern, or the one that a plain name stands for, if it exists.
func (t *Tree) Glob(ctx context.Context, saltenv, pattern string) []string {
	if match.IsGlob(pattern) {
		return slices.DeleteFunc(slices.Clone(t.Names(ctx, saltenv)), func(name string) bool { return !match.Glob(pattern, name) })
	}
	for _, path := range slsPaths(pattern) {
		// One that cannot be read counts, so that reading it reports why.
		if _, err := t.env.Upstream.Fetch(ctx, saltenv, path); !errors.Is(err, fs.ErrNotExist) {
			return []string{pattern}
		}
	}
	return nil
}

// Expand returns what a glob matches, or else the pattern, to be read or reported as missing.
func (t *Tree) Expand(ctx context.Context, saltenv, pattern string) []string {
	if match.IsGlob(pattern) {
		if names := t.Glob(ctx, saltenv, pattern); len(names) > 0 {
			return names
		}
	}
	return []string{pattern}
}

// slsPaths returns where an SLS may be, in the order of preference.
func slsPaths(sls string) []string {
	stem := strings.ReplaceAll(sls, ".", "/")
	return []string{stem + ".sls", stem + "/init.sls"}
}

// ReadSLS is [Tree.Read] for a name such as "web.config".
func (t *Tree) ReadSLS(ctx context.Context, saltenv, sls string) (template Template, err error) {
	for _, path := range slsPaths(sls) {
		if template, err = t.Read(ctx, saltenv, path); !errors.Is(err, fs.ErrNotExist) {
			break
		}
	}
	template.SLS = sls
	return template, err
}

// Read returns the file at a path. The error for one that does not exist matches [fs.ErrNotExist].
func (t *Tree) Read(ctx context.Context, saltenv, path string) (Template, error) {
	served, err := t.env.Upstream.Fetch(ctx, saltenv, path)
	if err != nil {
		return Template{Name: path}, err
	}
	text, err := t.env.Host.ReadString(served.Local)
	return Template{Name: served.Local, Text: text, Saltenv: saltenv, Path: path}, err
}
