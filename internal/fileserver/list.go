package fileserver

import (
	"context"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/brine-cm/brine/internal/module"
)

// List implements [module.Files].
func (r *Roots) List(ctx context.Context, saltenv, folder string) (module.Listing, error) {
	listing := module.Listing{Links: map[string]string{}}
	if folder = path.Clean(folder); !filepath.IsLocal(folder) {
		return listing, nil
	}
	// Backward, so that the first root has the last word on a link.
	for _, root := range slices.Backward(r.foldersOf(saltenv)) {
		w := walk{roots: r, root: root, listing: &listing}
		if !r.followLinks && !r.mayServe(root, filepath.Join(root, folder)) {
			continue
		}
		before := len(listing.Files)
		if err := w.folder(ctx, folder, nil); err != nil {
			return module.Listing{}, err
		}
		if before == 0 {
			listing.Root = root
		} else if len(listing.Files) > before {
			listing.Root = ""
		}
	}
	slices.Sort(listing.Files)
	slices.Sort(listing.Folders)
	listing.Files, listing.Folders = slices.Compact(listing.Files), slices.Compact(listing.Folders)
	return listing, nil
}

// walk lists one root.
type walk struct {
	roots   *Roots
	root    string
	listing *module.Listing
}

// folder lists name. above holds the folders on the way to it, to stop at a link that loops.
func (w walk) folder(ctx context.Context, name string, above []fs.FileInfo) error {
	local := filepath.Join(w.root, name)
	info, err := os.Stat(local)
	if err != nil && !isAbsent(err) {
		return err
	}
	if err != nil || !info.IsDir() || slices.ContainsFunc(above, func(a fs.FileInfo) bool { return os.SameFile(a, info) }) {
		return ctx.Err()
	}
	w.listing.Folders = append(w.listing.Folders, name)
	entries, err := os.ReadDir(local)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if err := w.entry(ctx, path.Join(name, entry.Name()), entry.Type(), append(above, info)); err != nil {
			return err
		}
	}
	return ctx.Err()
}

func (w walk) entry(ctx context.Context, name string, kind fs.FileMode, above []fs.FileInfo) error {
	if w.roots.ignores(name) {
		return nil
	}
	delete(w.listing.Links, name)
	if kind&fs.ModeSymlink != 0 {
		if w.roots.ignoreLinks {
			return nil
		}
		local := filepath.Join(w.root, name)
		target, err := os.Readlink(local)
		if err != nil {
			return err
		}
		w.listing.Links[name] = target
		info, err := os.Stat(local)
		if err != nil || !w.roots.mayServe(w.root, local) || (info.IsDir() && !w.roots.followLinks) {
			return nil //nolint:nilerr // a dangling link is listed only as a link
		}
		kind = info.Mode().Type()
	}
	if kind.IsDir() {
		return w.folder(ctx, name, above)
	}
	if kind.IsRegular() {
		w.listing.Files = append(w.listing.Files, name)
	}
	return nil
}
