package file

import (
	"context"
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/file/manage"
	"github.com/brine-cm/brine/internal/source"
	"github.com/brine-cm/brine/internal/value"
)

// litter is what clean: True removes from a folder.
type litter struct {
	all     []string // Every path.
	topmost []string // Those whose own folder stays.
}

// keepSet is the paths that stay. Keeping one keeps the folders above it.
type keepSet map[string]bool

func (k keepSet) add(path string) {
	for path = filepath.Clean(path); !k[path]; path = filepath.Dir(path) {
		k[path] = true
	}
}

// findLitter lists what is in a folder, apart from managed, from what the required
// file states manage, and from what exclude matches.
func findLitter(ctx context.Context, env *module.Env, folder string, managed, exclude []string) (litter, error) {
	folder = filepath.Clean(folder)
	keep := keepSet{}
	paths, subtrees, err := requiredPaths(ctx, env, folder)
	if err != nil {
		return litter{}, err
	}
	for _, path := range slices.Concat([]string{folder}, managed, paths, subtrees) {
		keep.add(path)
	}
	var found litter
	err = manage.Walk(env.Host, folder, manage.Unlimited, func(path string, _ fs.DirEntry) error {
		relative, _ := filepath.Rel(folder, path)
		removable, err := source.Filter{Exclude: exclude}.Admits(relative)
		if !removable || slices.ContainsFunc(subtrees, func(subtree string) bool { return isWithin(path, subtree) }) {
			keep.add(path)
		}
		found.all = append(found.all, path)
		return err
	})
	found.all = slices.DeleteFunc(found.all, func(path string) bool { return keep[path] })
	for _, path := range found.all {
		if keep[filepath.Dir(path)] {
			found.topmost = append(found.topmost, path)
		}
	}
	return found, err
}

// requiredPaths returns what the required file states manage in a folder: single paths, and folders that are theirs whole.
func requiredPaths(ctx context.Context, env *module.Env, folder string) (paths, subtrees []string, err error) {
	if env.Turn == nil {
		return nil, nil, nil
	}
	for _, chunk := range env.Turn.Requisites("require") {
		path := filepath.Clean(expandHome(ctx, env, chunk.Name()))
		switch {
		case chunk.Module != "file" || !isWithin(path, folder):
		case chunk.Function == "recurse":
			tree, err := listTree(ctx, env, path, chunk.Saltenv, selectionOf(chunk.Data))
			if err != nil {
				return nil, nil, err
			}
			paths = append(append(paths, path), tree.targets()...)
		case env.Host.IsDir(path):
			subtrees = append(subtrees, path)
		default:
			paths = append(paths, path)
		}
	}
	return paths, subtrees, nil
}

// remove is the step that cleans up.
func (l litter) remove(_ context.Context, w *host.Writer, out *module.Outcome) error {
	return removeEach(w, l.topmost, out)
}

// removeEach removes paths, and lists under "removed" those that it did.
func removeEach(w *host.Writer, paths []string, out *module.Outcome) error {
	removed := value.NewList()
	for _, path := range paths {
		if err := w.RemoveAll(path); err != nil {
			return err
		}
		removed.Append(value.Str(path))
		out.Changes.Set("removed", removed)
	}
	return nil
}
