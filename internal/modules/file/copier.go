package file

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/modules/file/manage"
)

// copier copies files and folders with their modes. By default, links within a folder stay links.
type copier struct {
	w         *host.Writer
	owner     *host.Owner // Of all that is copied.
	keepOwner bool        // If there is no owner, each copy gets its original's.

	followFiles, followFolders bool     // Copy what a link leads to, if it is of that kind.
	above                      []string // The real paths of the folders on the way here.
}

func (c copier) copy(ctx context.Context, from, to string, info fs.FileInfo) error {
	attrs := host.Attributes{Mode: new(host.ModeOf(info)), Owner: c.owner}
	if c.keepOwner && c.w.IsRoot() {
		attrs.Owner = new(host.OwnerOf(info))
	}
	switch {
	case info.Mode().IsRegular():
		if inFolder := len(c.above) > 0; inFolder && c.w.IsFile(to) {
			attrs = host.Attributes{} // A merge leaves a file as private as it was.
		}
		return manage.CopyOf(from).WriteTo(ctx, c.w, to, attrs)
	case info.IsDir():
		return c.copyFolder(ctx, from, to, attrs)
	case info.Mode()&fs.ModeSymlink == 0:
		return fmt.Errorf("%s is not a file, a folder or a link, and cannot be copied", from)
	}
	target, err := c.w.Readlink(from)
	if err != nil {
		return err
	}
	err = c.w.Substitute(to, func(spare string) error { return c.w.Symlink(target, spare) })
	if err != nil || attrs.Owner == nil {
		return err
	}
	return c.w.Lchown(to, *attrs.Owner)
}

// copyFolder merges a folder into another, which gets its attributes last, since they may forbid writing.
func (c copier) copyFolder(ctx context.Context, from, to string, attrs host.Attributes) error {
	actual := c.w.RealPath(from)
	if isWithin(c.w.RealPath(to), actual) {
		return fmt.Errorf("cannot copy %s into itself", from)
	}
	c.above = append(c.above, actual)
	entries, err := c.w.ReadDir(from)
	if err != nil {
		return err
	}
	if c.w.IsDir(to) {
		attrs = host.Attributes{}
	} else if err := c.w.Mkdir(to, host.Attributes{Mode: new(host.Mode(0o700))}); err != nil {
		return err
	}
	for _, entry := range entries {
		info, err := entry.Info()
		if err != nil {
			return err
		}
		original, path := filepath.Join(from, entry.Name()), filepath.Join(to, entry.Name())
		if entry.Type() == fs.ModeSymlink {
			info = c.resolve(original, info)
		}
		if err := c.copy(ctx, original, path, info); err != nil {
			return err
		}
		if info.Mode().Type() != fs.ModeSymlink {
			_ = c.w.Chtimes(path, statusOf(info).accessed, info.ModTime()) // Not every file system keeps times.
		}
	}
	return c.w.SetAttributes(to, attrs)
}

// resolve describes what is to be copied for a link. One that leads nowhere, or round in a circle, stays a link.
func (c copier) resolve(path string, link fs.FileInfo) fs.FileInfo {
	target, err := c.w.Stat(path)
	switch {
	case err != nil:
	case c.followFiles && target.Mode().IsRegular():
		return target
	case c.followFolders && target.IsDir():
		actual := c.w.RealPath(path)
		if !slices.ContainsFunc(c.above, func(folder string) bool { return isWithin(folder, actual) }) {
			return target
		}
	}
	return link
}

// replace makes the whole copy before it removes what is in the way.
func (c copier) replace(ctx context.Context, from, to string, info fs.FileInfo) error {
	if err := checkApart(&c.w.Reader, "copy", c.w.RealPath(from), to); err != nil {
		return err
	}
	return c.w.Substitute(to, func(spare string) error {
		if err := c.copy(ctx, from, spare, info); err != nil {
			return err
		}
		return clearWay(c.w, to, info)
	})
}

// checkApart refuses to replace a path that is, or holds, the source. The links above from must be resolved.
func checkApart(h *host.Reader, verb, from, to string) error {
	if !h.IsLink(to) && isWithin(from, h.RealPath(to)) {
		return fmt.Errorf("cannot %s %s over %s, which holds it", verb, from, to)
	}
	return nil
}

// clearWay removes what a rename of the file that info describes could not replace.
func clearWay(w *host.Writer, path string, info fs.FileInfo) error {
	if old, err := w.Lstat(path); err == nil && (old.IsDir() || info.IsDir()) {
		return w.RemoveAll(path)
	}
	return nil
}

// moveOver moves from to the path to, whatever is there. Between file systems it copies, if it may.
func moveOver(ctx context.Context, w *host.Writer, from, to string, mayCopy bool) error {
	info, err := w.Lstat(from)
	if err != nil {
		return err
	}
	if err := checkApart(&w.Reader, "move", filepath.Join(w.RealPath(filepath.Dir(from)), filepath.Base(from)), to); err != nil {
		return err
	}
	err = w.Rename(from, to)
	if errors.Is(err, fs.ErrExist) || errors.Is(err, syscall.ENOTDIR) || errors.Is(err, syscall.EISDIR) {
		if err = clearWay(w, to, info); err == nil {
			err = w.Rename(from, to)
		}
	}
	if !errors.Is(err, syscall.EXDEV) || !mayCopy {
		return err
	}
	if err := (copier{w: w, keepOwner: true}).replace(ctx, from, to, info); err != nil {
		return err
	}
	return w.RemoveAll(from)
}
