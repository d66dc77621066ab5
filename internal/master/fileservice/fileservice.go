// Package fileservice answers requests for files, whether they come over the bus or over ssh.
package fileservice

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"io/fs"
	"os"
	"strings"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/wire"
)

// Service answers a minion's requests for files. It is safe for concurrent use.
type Service struct {
	files   module.Files
	digests sync.Map // a local path to its digest
}

// New returns a service of files.
func New(files module.Files) *Service { return &Service{files: files} }

// A minion that asks about a file also hears of the others under its top folder,
// within these limits. A formula then costs one round trip.
const (
	mostNeighbours   = 500
	largestNeighbour = 256 << 10
)

// Envs answers [wire.Envs].
func (s *Service) Envs(ctx context.Context, _ wire.Empty) ([]string, error) {
	return s.files.Envs(ctx)
}

// Stat answers [wire.Stat].
func (s *Service) Stat(ctx context.Context, request wire.StatRequest) (wire.Manifest, error) {
	manifest := wire.Manifest{Files: map[string]wire.FileEntry{}}
	if top, _, nested := strings.Cut(request.Path.Path, "/"); nested && !request.Alone {
		if listing, err := s.files.List(ctx, request.Saltenv, top); err == nil && len(listing.Files) <= mostNeighbours {
			manifest.Files = s.describeSmall(ctx, request.Saltenv, listing.Files)
			manifest.Whole = top
		}
	}
	if manifest.Files[request.Path.Path].SHA256 != "" {
		return manifest, nil
	}
	file, err := s.files.Fetch(ctx, request.Saltenv, request.Path.Path)
	if err == nil {
		manifest.Files[request.Path.Path], err = s.describe(file)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return manifest, nil
	}
	return manifest, err
}

// List answers [wire.List].
func (s *Service) List(ctx context.Context, folder wire.Path) (wire.Manifest, error) {
	listing, err := s.files.List(ctx, folder.Saltenv, folder.Path)
	manifest := wire.Manifest{Files: map[string]wire.FileEntry{}, Folders: listing.Folders, Links: listing.Links}
	if folder.Path != "" { // whoever lists a folder is about to fetch it, but not so the root
		manifest.Files = s.describeSmall(ctx, folder.Saltenv, listing.Files)
		return manifest, err
	}
	for _, name := range listing.Files {
		manifest.Files[name] = wire.FileEntry{}
	}
	return manifest, err
}

// describeSmall leaves an entry empty where the file is large or unreadable. The minion asks about it if it needs it.
func (s *Service) describeSmall(ctx context.Context, saltenv string, names []string) map[string]wire.FileEntry {
	entries := make(map[string]wire.FileEntry, len(names))
	for _, name := range names {
		entries[name] = wire.FileEntry{}
		if file, err := s.files.Fetch(ctx, saltenv, name); err == nil && file.Size <= largestNeighbour {
			entries[name], _ = s.describe(file)
		}
	}
	return entries
}

// digest is a file's hash, and what shows that the file is still the same. No program can set back the time of change.
type digest struct {
	inode   uint64
	changed int64
	sha256  string
}

func (s *Service) describe(file module.File) (wire.FileEntry, error) {
	const clockGrain = 2 * time.Second // a later write within it could leave the time as it is
	entry := wire.FileEntry{Size: file.Size, Mode: file.Mode, ModTime: file.ModTime}
	var status unix.Stat_t
	if err := unix.Stat(file.Local, &status); err != nil {
		return wire.FileEntry{}, err
	}
	kept, _ := s.digests.Load(file.Local)
	if d, ok := kept.(digest); ok && d.inode == status.Ino && d.changed == status.Ctim.Nano() {
		entry.SHA256 = d.sha256
		return entry, nil
	}
	isSettled := time.Since(time.Unix(status.Ctim.Unix())) > clockGrain
	content, err := os.Open(file.Local)
	if err != nil {
		return wire.FileEntry{}, err
	}
	defer content.Close()
	hash := sha256.New()
	if entry.Size, err = io.Copy(hash, content); err != nil {
		return wire.FileEntry{}, err
	}
	entry.SHA256 = hex.EncodeToString(hash.Sum(nil))
	if isSettled {
		s.digests.Store(file.Local, digest{status.Ino, status.Ctim.Nano(), entry.SHA256})
	}
	return entry, nil
}

// Read answers [wire.Read].
func (s *Service) Read(ctx context.Context, request wire.ReadRequest) ([]byte, error) {
	file, err := s.files.Fetch(ctx, request.Saltenv, request.Path.Path)
	if err != nil {
		return nil, err
	}
	content, err := os.Open(file.Local)
	if err != nil {
		return nil, err
	}
	defer content.Close()
	return io.ReadAll(io.NewSectionReader(content, max(request.Offset, 0), wire.ReadSize))
}
