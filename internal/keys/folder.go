package keys

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/brine-cm/brine/internal/wire"
)

// Folder is the [Shelf] in a master's pki_dir, laid out as Salt's is.
type Folder string

// Prepare makes the folders of the statuses.
func (f Folder) Prepare() error {
	err := os.MkdirAll(filepath.Dir(string(f)), 0o755)
	for _, status := range append(Statuses(), "minions_autosign") {
		err = cmp.Or(err, os.MkdirAll(f.dir(status), 0o700))
	}
	return err
}

func (f Folder) dir(status Status) string { return filepath.Join(string(f), string(status)) }

func (f Folder) path(status Status, id wire.MinionID) string {
	return filepath.Join(f.dir(status), string(id))
}

// List implements [Shelf].
func (f Folder) List(status Status) ([]wire.MinionID, error) {
	entries, err := os.ReadDir(f.dir(status))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var ids []wire.MinionID
	for _, entry := range entries {
		if id, err := wire.ParseMinionID(entry.Name()); err == nil && !entry.IsDir() {
			ids = append(ids, id)
		}
	}
	return ids, err
}

// Read implements [Shelf].
func (f Folder) Read(id wire.MinionID, status Status) (string, error) {
	text, err := os.ReadFile(f.path(status, id))
	return string(text), err
}

// Write implements [Shelf].
func (f Folder) Write(id wire.MinionID, status Status, pemText string) error {
	return cmp.Or(f.Prepare(), writeKey(f.path(status, id), pemText))
}

// Move implements [Shelf].
func (f Folder) Move(id wire.MinionID, from, to Status) error {
	return cmp.Or(f.Prepare(), os.Rename(f.path(from, id), f.path(to, id)))
}

// Delete implements [Shelf].
func (f Folder) Delete(id wire.MinionID, status Status) error { return os.Remove(f.path(status, id)) }

// Stamp implements [Shelf].
func (f Folder) Stamp() (string, error) {
	info, err := os.Stat(f.dir(Accepted))
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	} else if err != nil {
		return "", err
	}
	return info.ModTime().String(), nil
}
