package host

import (
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

// WriteText is [Writer.WriteFile] for text in memory.
func (w *Writer) WriteText(path, text string, attrs Attributes) error {
	return w.WriteFile(path, strings.NewReader(text), attrs)
}

// WriteFile replaces what path leads to with content, or creates it. Readers see
// the old file or the new one, and a failure leaves the old one whole. Mode,
// owner and extended attributes are kept, except as attrs says.
//
// Where a rename cannot work (a bind mount, /proc, a device, a folder or an owner
// beyond our rights), the file is written in place.
func (w *Writer) WriteFile(path string, content io.Reader, attrs Attributes) error {
	path, err := followLinks(path)
	if err != nil {
		return err
	}
	old, err := os.Stat(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if old != nil && !old.Mode().IsRegular() {
		return w.overwrite(path, content, attrs)
	}
	draft, err := w.createDraft(path, old == nil && attrs.Mode == nil)
	if err != nil {
		if old != nil && (errors.Is(err, fs.ErrPermission) || errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.EROFS)) {
			return w.overwrite(path, content, attrs)
		}
		return errorAbout(path, err)
	}
	defer func() {
		_ = draft.Close()
		_ = os.Remove(draft.Name())
	}()
	if _, err := io.Copy(draft, content); err != nil {
		return errorAbout(path, err)
	}
	err = w.publish(draft, path, old, attrs)
	if old != nil && (errors.Is(err, syscall.EBUSY) || errors.Is(err, syscall.EXDEV) || errors.Is(err, syscall.EPERM)) {
		return w.overwriteFromDraft(path, draft, old.Size(), attrs)
	}
	return errorAbout(path, err)
}

const draftPrefix = ".brine-draft-"

// createDraft makes a file beside path. It is private, unless its final mode is
// left to the umask and to the folder's default ACL.
func (w *Writer) createDraft(path string, usualMode bool) (*os.File, error) {
	mode := fs.FileMode(0o600)
	if usualMode && w.settings.Umask == nil {
		mode = 0o666
	}
	dir, _ := filepath.Split(path)
	return os.OpenFile(dir+draftPrefix+rand.Text(), os.O_RDWR|os.O_CREATE|os.O_EXCL, mode)
}

// publish gives the draft its attributes and its final name. old is nil for a new file.
func (w *Writer) publish(draft *os.File, path string, old fs.FileInfo, attrs Attributes) error {
	owner, mode := Owner{Keep, Keep}, attrs.Mode
	switch {
	case old != nil:
		owner = OwnerOf(old)
		if mode == nil {
			mode = new(ModeOf(old))
		}
	case mode == nil && w.settings.Umask != nil:
		mode = new(0o666 &^ w.Umask())
	}
	if attrs.Owner != nil {
		owner = attrs.Owner.over(owner)
	}
	if owner != (Owner{Keep, Keep}) {
		if err := draft.Chown(owner.UID, owner.GID); err != nil {
			return err
		}
	}
	if old != nil {
		if err := copyXattrs(path, draft); err != nil {
			return err
		}
	}
	if mode != nil {
		if err := syscall.Fchmod(int(draft.Fd()), uint32(*mode)); err != nil {
			return pathError("chmod", path, err)
		}
	}
	if err := draft.Sync(); err != nil {
		return err
	}
	return os.Rename(draft.Name(), path)
}

// overwriteFromDraft claims the room that the file grows by before it touches
// the old text, so that a full disk leaves that text whole.
func (w *Writer) overwriteFromDraft(path string, draft *os.File, oldSize int64, attrs Attributes) error {
	size, err := draft.Seek(0, io.SeekEnd)
	if err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	copyRange := func(from, to int64) error {
		_, err := io.Copy(io.NewOffsetWriter(file, from), io.NewSectionReader(draft, from, to-from))
		return err
	}
	kept := min(oldSize, size)
	if err := copyRange(kept, size); err != nil {
		return closeKeeping(errors.Join(err, file.Truncate(oldSize)), file)
	}
	if err := closeKeeping(errors.Join(copyRange(0, kept), file.Truncate(size), file.Sync()), file); err != nil {
		return err
	}
	return w.SetAttributes(path, attrs)
}

func (w *Writer) overwrite(path string, content io.Reader, attrs Attributes) error {
	// The content may be an edit that streams from this very file.
	data, err := io.ReadAll(content)
	if err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_TRUNC|syscall.O_NONBLOCK, 0)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	if err = closeKeeping(err, file); err != nil {
		return err
	}
	return w.SetAttributes(path, attrs)
}

// followLinks returns where path leads, also when nothing is there yet.
func followLinks(path string) (string, error) {
	const mostLinks = 40
	for range mostLinks {
		target, err := os.Readlink(path)
		if err != nil {
			return path, nil //nolint:nilerr // not a link, so the end of the chain
		}
		if !filepath.IsAbs(target) {
			dir, _ := filepath.Split(path) // not Join, which would resolve ".." by text
			target = dir + target
		}
		path = target
	}
	return "", pathError("open", path, syscall.ELOOP)
}

// errorAbout names the user's file in place of the draft.
func errorAbout(path string, err error) error {
	if failed, ok := errors.AsType[*fs.PathError](err); ok && strings.HasPrefix(filepath.Base(failed.Path), draftPrefix) {
		return pathError(failed.Op, path, failed.Err)
	}
	if failed, ok := errors.AsType[*os.LinkError](err); ok {
		return pathError("replace", path, failed.Err)
	}
	return err
}
