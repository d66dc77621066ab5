package host

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"time"
)

// Attributes are the mode and owner of something written. Where one is nil, an
// existing file keeps its own, and a new one gets the umask's mode and this
// process's owner.
type Attributes struct {
	Mode  *Mode
	Owner *Owner
}

// Mkdir makes one folder. It is private until it has its owner and mode.
func (w *Writer) Mkdir(path string, attrs Attributes) error {
	if attrs == (Attributes{}) && w.settings.Umask == nil {
		return os.Mkdir(path, 0o777)
	}
	if err := os.Mkdir(path, 0o700); err != nil {
		return err
	}
	if attrs.Mode == nil {
		info, err := os.Stat(path)
		if err != nil {
			return err
		}
		attrs.Mode = new(0o777&^w.Umask() | ModeOf(info)&syscall.S_ISGID)
	}
	return w.SetAttributes(path, attrs)
}

// MkdirAll makes a folder and its missing parents, each with attrs. Those that
// exist stay as they are.
func (w *Writer) MkdirAll(path string, attrs Attributes) error {
	if w.IsDir(path) {
		return nil
	}
	if parent := filepath.Dir(filepath.Clean(path)); parent != path {
		if err := w.MkdirAll(parent, attrs); err != nil {
			return err
		}
	}
	if err := w.Mkdir(path, attrs); !errors.Is(err, fs.ErrExist) || !w.IsDir(path) {
		return err
	}
	return nil
}

// SetAttributes sets the owner first, since that clears setuid and setgid.
func (w *Writer) SetAttributes(path string, attrs Attributes) error {
	if attrs.Owner != nil {
		if err := w.Chown(path, *attrs.Owner); err != nil {
			return err
		}
	}
	if attrs.Mode != nil {
		return w.Chmod(path, *attrs.Mode)
	}
	return nil
}

// Chmod sets the mode of what path leads to.
func (w *Writer) Chmod(path string, mode Mode) error {
	return pathError("chmod", path, syscall.Chmod(path, uint32(mode)))
}

// Chown sets the owner of what path leads to.
func (w *Writer) Chown(path string, owner Owner) error { return os.Chown(path, owner.UID, owner.GID) }

// Lchown sets the owner of path itself.
func (w *Writer) Lchown(path string, owner Owner) error { return os.Lchown(path, owner.UID, owner.GID) }

// Chtimes sets the times of access and modification. A zero time is left alone.
func (w *Writer) Chtimes(path string, accessed, modified time.Time) error {
	return os.Chtimes(path, accessed, modified)
}

// Remove removes a file, a link or an empty folder.
func (w *Writer) Remove(path string) error { return os.Remove(path) }

// RemoveAll removes path and all that it holds. A missing path is no error.
func (w *Writer) RemoveAll(path string) error { return os.RemoveAll(path) }

// Rename moves a path within its file system.
func (w *Writer) Rename(from, to string) error { return os.Rename(from, to) }

// Symlink makes path a symbolic link to target.
func (w *Writer) Symlink(target, path string) error { return os.Symlink(target, path) }

// Link makes path a hard link to target.
func (w *Writer) Link(target, path string) error { return os.Link(target, path) }

func pathError(operation, path string, err error) error {
	if err == nil {
		return nil
	}
	return &fs.PathError{Op: operation, Path: path, Err: err}
}
