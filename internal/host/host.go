// Package host reads and changes the machine.
//
// A [Reader] can only look, and is all that a state has while it plans. A
// [Writer] reaches a state only in the steps of its plan, which a dry run never
// calls. Umask, user and environment are values here and are never set on the
// process, so states that run side by side cannot disturb each other.
package host

import (
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"syscall"
)

// Reader inspects the machine. It is safe for concurrent use.
type Reader struct {
	*machine
	settings Settings
}

// Writer changes the machine. It is safe for concurrent use.
type Writer struct{ Reader }

// Settings are what a state's runas and umask arguments change for all that it does.
type Settings struct {
	RunAs string // the user of commands that name none
	Umask *Mode
}

// machine is what every view of one host shares.
type machine struct {
	environment environment
	accounts    accounts
	runs        atomic.Uint64
}

// New returns the machine that this process runs on.
func New() *Writer { return &Writer{Reader{machine: &machine{}}} }

// With returns a view of the same machine under other settings.
func (w *Writer) With(settings Settings) *Writer { return &Writer{Reader{w.machine, settings}} }

// Settings returns the settings of this view.
func (r *Reader) Settings() Settings { return r.settings }

// Generation grows whenever [Writer.Run] has run a command. What was learnt
// from a tool, such as the installed packages, holds while it stays the same.
func (r *Reader) Generation() uint64 { return r.runs.Load() }

// IsRoot reports whether this process has root's powers.
func (r *Reader) IsRoot() bool { return os.Geteuid() == 0 }

// Umask returns the permissions that new files and folders do not get.
func (r *Reader) Umask() Mode {
	if r.settings.Umask != nil {
		return *r.settings.Umask
	}
	return processUmask
}

// A umask can only be read by setting it, which is safe before goroutines start.
var processUmask = func() Mode {
	mask := syscall.Umask(0o022)
	syscall.Umask(mask)
	return Mode(mask)
}()

// Stat describes path, following links.
func (r *Reader) Stat(path string) (fs.FileInfo, error) { return os.Stat(path) }

// Lstat describes path itself.
func (r *Reader) Lstat(path string) (fs.FileInfo, error) { return os.Lstat(path) }

// IsFile reports whether path leads to a regular file.
func (r *Reader) IsFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// IsDir reports whether path leads to a folder.
func (r *Reader) IsDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// IsLink reports whether path is a symbolic link.
func (r *Reader) IsLink(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.Mode()&fs.ModeSymlink != 0
}

// Open opens a file for reading. It does not wait for a named pipe's writer.
func (r *Reader) Open(path string) (*os.File, error) {
	return os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
}

// ReadDir lists a folder, sorted by name.
func (r *Reader) ReadDir(path string) ([]fs.DirEntry, error) { return os.ReadDir(path) }

// Readlink returns a symbolic link's target.
func (r *Reader) Readlink(path string) (string, error) { return os.Readlink(path) }

// Glob returns the paths that match a shell pattern. A malformed pattern matches none.
func (r *Reader) Glob(pattern string) []string {
	paths, _ := filepath.Glob(pattern)
	return paths
}

// TempDir makes a private scratch folder, which a dry run may use too. The
// caller must call remove.
func (r *Reader) TempDir() (path string, remove func(), err error) {
	path, err = os.MkdirTemp(r.Getenv("TMPDIR"), "brine-")
	return path, sync.OnceFunc(func() { _ = os.RemoveAll(path) }), err
}

// TempFile writes a scratch file of mode 0600 whose name ends in suffix, in dir
// or else the system's folder for such files. The caller must call remove.
func (r *Reader) TempFile(dir, suffix string, content []byte) (path string, remove func(), err error) {
	file, err := os.CreateTemp(dir, "brine-*"+suffix)
	if err != nil {
		return "", nil, err
	}
	remove = func() { _ = os.Remove(file.Name()) }
	_, err = file.Write(content)
	if err = closeKeeping(err, file); err != nil {
		remove()
		return "", nil, err
	}
	return file.Name(), remove, nil
}

// closeKeeping closes file, and returns err or else the error of closing.
func closeKeeping(err error, file *os.File) error {
	if closeErr := file.Close(); err == nil {
		return closeErr
	}
	return err
}
