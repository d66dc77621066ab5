package manage

import (
	"errors"
	"io/fs"
	"path/filepath"

	"github.com/brine-cm/brine/internal/host"
)

// Unlimited is the depth of a walk that has none.
const Unlimited = -1

// Walk visits what lies under a folder, to a depth: a folder's files, then its
// folders, then what those hold. It enters no link, and passes over what vanishes.
func Walk(h *host.Reader, folder string, depth int, visit func(path string, entry fs.DirEntry) error) error {
	if depth == 0 {
		return nil
	}
	entries, err := h.ReadDir(folder)
	if err != nil && !IsAbsent(err) {
		return err
	}
	for _, folders := range []bool{false, true} {
		for _, entry := range entries {
			if entry.IsDir() != folders {
				continue
			}
			if err := visit(filepath.Join(folder, entry.Name()), entry); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return err
			}
		}
	}
	for _, entry := range entries {
		if entry.IsDir() {
			if err := Walk(h, filepath.Join(folder, entry.Name()), depth-1, visit); err != nil {
				return err
			}
		}
	}
	return nil
}
