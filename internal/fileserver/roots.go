// Package fileserver serves the files of a tree's environments.
package fileserver

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/brine-cm/brine/internal/config"
	"github.com/brine-cm/brine/internal/match"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/pyre"
	"github.com/brine-cm/brine/internal/value"
)

// dynamicEnv, as an environment's name, serves every environment that has no
// entry. In its folders it stands for the name asked for.
const dynamicEnv = "__env__"

// Roots serves local folders. An environment's folders overlay each other, and
// the first wins. Nothing is cached, so a changed file is served at once.
type Roots struct {
	envs    []string
	folders map[string][]string

	followLinks bool // also those that lead out of their root
	ignoreLinks bool
	ignoreGlobs []string
	ignoreRegex []*pyre.Regexp
}

// NewRoots serves the folders of a setting such as "file_roots".
func NewRoots(cfg *config.Config, setting string) (*Roots, error) {
	r := &Roots{
		folders:     map[string][]string{},
		followLinks: cfg.Bool("fileserver_followsymlinks"),
		ignoreLinks: cfg.Bool("fileserver_ignoresymlinks"),
		ignoreGlobs: cfg.Strings("file_ignore_glob"),
	}
	for name, folders := range cfg.Dict(setting).Named() {
		r.envs = append(r.envs, name)
		r.folders[name] = value.Strings(folders)
	}
	for _, pattern := range cfg.Strings("file_ignore_regex") {
		regex, err := pyre.Compile(pattern, 0)
		if err != nil {
			return nil, fmt.Errorf("file_ignore_regex: %w", err)
		}
		r.ignoreRegex = append(r.ignoreRegex, regex)
	}
	return r, nil
}

// Confined returns roots that serve only these folders, as one environment, and follow no link out of them.
func (r *Roots) Confined(saltenv string, folders ...string) *Roots {
	confined := *r
	confined.envs = []string{saltenv}
	confined.folders = map[string][]string{saltenv: folders}
	confined.followLinks = false
	return &confined
}

// Envs implements [module.Files].
func (r *Roots) Envs(context.Context) ([]string, error) { return slices.Clone(r.envs), nil }

func (r *Roots) foldersOf(saltenv string) []string {
	if folders, ok := r.folders[saltenv]; ok && saltenv != dynamicEnv {
		return folders
	}
	if !filepath.IsLocal(saltenv) || slices.Contains(strings.Split(saltenv, "/"), "..") {
		return nil
	}
	var folders []string
	for _, folder := range r.folders[dynamicEnv] {
		folders = append(folders, strings.ReplaceAll(folder, dynamicEnv, saltenv))
	}
	return folders
}

// Fetch implements [module.Files].
func (r *Roots) Fetch(_ context.Context, saltenv, name string) (module.File, error) {
	if filepath.IsLocal(name) && !r.ignores(name) {
		for _, root := range r.foldersOf(saltenv) {
			local := filepath.Join(root, name)
			info, err := os.Stat(local)
			if err != nil && !isAbsent(err) {
				// A later root's file must not stand in for one that cannot be read.
				return module.File{}, err
			}
			if err == nil && info.Mode().IsRegular() && r.mayServe(root, local) {
				return module.File{Local: local, Size: info.Size(), Mode: info.Mode(), ModTime: info.ModTime()}, nil
			}
		}
	}
	return module.File{}, notFound(saltenv, name)
}

func isAbsent(err error) bool {
	for _, absent := range []error{fs.ErrNotExist, syscall.ENOTDIR, syscall.ELOOP, syscall.EINVAL, syscall.ENAMETOOLONG} {
		if errors.Is(err, absent) {
			return true
		}
	}
	return false
}

// mayServe applies the settings about symbolic links.
func (r *Roots) mayServe(root, local string) bool {
	if r.ignoreLinks {
		if info, err := os.Lstat(local); err != nil || info.Mode()&fs.ModeSymlink != 0 {
			return false
		}
	}
	if r.followLinks {
		return true
	}
	realRoot, rootErr := filepath.EvalSymlinks(root)
	realPath, pathErr := filepath.EvalSymlinks(local)
	relative, err := filepath.Rel(realRoot, realPath)
	return errors.Join(rootErr, pathErr, err) == nil && filepath.IsLocal(relative)
}

func (r *Roots) ignores(name string) bool {
	if len(r.ignoreGlobs)+len(r.ignoreRegex) == 0 {
		return false
	}
	// Patterns are written for full paths too, as in "*/.git/*". A "./" must not get round them.
	for _, form := range []string{path.Clean(name), path.Join("/", name)} {
		if slices.ContainsFunc(r.ignoreGlobs, func(glob string) bool { return match.Glob(glob, form) }) {
			return true
		}
		for _, regex := range r.ignoreRegex {
			if found, err := regex.Search(form); err != nil || found != nil {
				return true
			}
		}
	}
	return false
}
