package host

import (
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// Substitute has create make something under a spare name, and renames that over
// path. Unlike [Writer.WriteFile], it replaces a link rather than what it leads to.
func (w *Writer) Substitute(path string, create func(spare string) error) error {
	dir, _ := filepath.Split(path)
	spare := dir + draftPrefix + rand.Text()
	defer os.RemoveAll(spare)
	if err := create(spare); err != nil {
		return errorAbout(path, err)
	}
	return errorAbout(path, os.Rename(spare, path))
}

// EditFile is [Writer.WriteFile] for a file that exists, and keeps its other
// hard links too: such a file is written in place, once there is room for it.
func (w *Writer) EditFile(path string, content io.Reader) error {
	old, err := os.Stat(path)
	if err != nil || !old.Mode().IsRegular() || statOf(old).Nlink < 2 {
		return w.WriteFile(path, content, Attributes{})
	}
	draft, err := w.createDraft(path, false)
	if err != nil {
		return errorAbout(path, err)
	}
	defer func() {
		_ = draft.Close()
		_ = os.Remove(draft.Name())
	}()
	if _, err := io.Copy(draft, content); err != nil {
		return errorAbout(path, err)
	}
	return w.overwriteFromDraft(path, draft, old.Size(), Attributes{})
}

// AppendText adds text to a file that exists. It suits a log that others write
// too. If the disk fills up, the file is cut back to what it was.
func (w *Writer) AppendText(path, text string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|unix.O_NONBLOCK, 0)
	if err != nil {
		return err
	}
	written, err := file.WriteString(text)
	if err != nil && written > 0 {
		if end, seekErr := file.Seek(0, io.SeekCurrent); seekErr == nil {
			err = errors.Join(err, file.Truncate(end-int64(written)))
		}
	}
	return closeKeeping(err, file)
}

// WriteAt overwrites part of a file that exists.
func (w *Writer) WriteAt(path string, data []byte, offset int64) error {
	file, err := os.OpenFile(path, os.O_WRONLY|unix.O_NONBLOCK, 0)
	if err != nil {
		return err
	}
	if _, err = file.WriteAt(data, offset); err == nil {
		err = file.Sync()
	}
	return closeKeeping(err, file)
}

// Truncate sets the length of a file.
func (w *Writer) Truncate(path string, length int64) error { return os.Truncate(path, length) }

// OpenRoot gives write access to a folder, and to nothing outside it.
func (w *Writer) OpenRoot(dir string) (*os.Root, error) { return os.OpenRoot(dir) }

// Mknod makes a private named pipe or device. kind is [fs.ModeNamedPipe],
// [fs.ModeDevice], or that with [fs.ModeCharDevice].
func (w *Writer) Mknod(path string, kind fs.FileMode, major, minor uint32) error {
	mode := uint32(unix.S_IFBLK)
	switch {
	case kind == fs.ModeNamedPipe:
		return pathError("mkfifo", path, unix.Mkfifo(path, 0o600))
	case kind&fs.ModeCharDevice != 0:
		mode = unix.S_IFCHR
	}
	return pathError("mknod", path, mknod(unix.Mknod, path, mode|0o600, unix.Mkdev(major, minor)))
}

// mknod hides that the type of a device number differs between systems.
func mknod[Device int | uint64](call func(string, uint32, Device) error, path string, mode uint32, device uint64) error {
	return call(path, mode, Device(device))
}

// RealPath resolves the links in a path, also when its end does not exist.
func (r *Reader) RealPath(path string) string {
	if followed, err := followLinks(path); err == nil {
		path = followed
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		path = resolved
	} else if parent := filepath.Dir(path); len(parent) < len(path) && r.IsDir(parent) {
		path = filepath.Join(r.RealPath(parent), filepath.Base(path))
	}
	if absolute, err := filepath.Abs(path); err == nil {
		return absolute
	}
	return path
}

// ShellGlob is [Reader.Glob] as a shell and Python have it: [!x] negates, and a
// wildcard does not match a leading dot.
func (r *Reader) ShellGlob(pattern string) []string {
	trimmed := strings.TrimRight(pattern, "/")
	if !strings.ContainsAny(pattern, "*?[") {
		if _, err := os.Lstat(pattern); err != nil {
			return nil
		}
		return []string{pattern}
	}
	wanted := strings.Split(filepath.Clean(trimmed), "/")
	return slices.DeleteFunc(r.Glob(strings.ReplaceAll(trimmed, "[!", "[^")), func(path string) bool {
		for i, part := range strings.Split(filepath.Clean(path), "/") {
			if strings.HasPrefix(part, ".") && i < len(wanted) && !strings.HasPrefix(wanted[i], ".") {
				return true
			}
		}
		return trimmed != pattern && !r.IsDir(path)
	})
}
