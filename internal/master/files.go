package master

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

	"github.com/brine-cm/brine/internal/bus/broker"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/wire"
)

// fileService answers a minion's requests for files.
type fileService struct {
	files   module.Files
	digests sync.Map // a local path to its digest
}

// A minion that asks about a file also hears of the others under its top folder,
// within these limits. A formula then costs one round trip.
const (
	mostNeighbours   = 500
	largestNeighbour = 256 << 10
)

func (s *fileService) envs(ctx context.Context, _ broker.Principal, _ wire.Empty) ([]string, error) {
	envs, err := s.files.Envs(ctx)
	return envs, refuse(err)
}

// refuse keeps a minion from waiting out its retries on a file that cannot be read.
func refuse(err error) error {
	if err != nil {
		return broker.Refusal(err)
	}
	return nil
}

func (s *fileService) stat(ctx context.Context, _ broker.Principal, request wire.StatRequest) (wire.Manifest, error) {
	manifest := wire.Manifest{Files: map[string]wire.FileEntry{}}
	if top, _, nested := strings.Cut(request.Path.Path, "/"); nested && !request.Alone {
		if listing, err := s.files.List(ctx, request.Saltenv, top); err == nil && len(listing.Files) <= mostNeighbours {
			manifest.Files, manifest.Whole = s.describeSmall(ctx, request.Saltenv, listing.Files), top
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
	return manifest, refuse(err)
}

func (s *fileService) list(ctx context.Context, _ broker.Principal, folder wire.Path) (wire.Manifest, error) {
	listing, err := s.files.List(ctx, folder.Saltenv, folder.Path)
	manifest := wire.Manifest{Files: map[string]wire.FileEntry{}, Folders: listing.Folders, Links: listing.Links}
	if folder.Path != "" { // whoever lists a folder is about to fetch it, but not so the root
		manifest.Files = s.describeSmall(ctx, folder.Saltenv, listing.Files)
		return manifest, refuse(err)
	}
	for _, name := range listing.Files {
		manifest.Files[name] = wire.FileEntry{}
	}
	return manifest, refuse(err)
}

// describeSmall leaves an entry empty where the file is large or unreadable. The minion asks about it if it needs it.
func (s *fileService) describeSmall(ctx context.Context, saltenv string, names []string) map[string]wire.FileEntry {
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

func (s *fileService) describe(file module.File) (wire.FileEntry, error) {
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
	if entry.SHA256 = hex.EncodeToString(hash.Sum(nil)); isSettled {
		s.digests.Store(file.Local, digest{status.Ino, status.Ctim.Nano(), entry.SHA256})
	}
	return entry, nil
}

func (s *fileService) read(ctx context.Context, _ broker.Principal, request wire.ReadRequest) ([]byte, error) {
	file, err := s.files.Fetch(ctx, request.Saltenv, request.Path.Path)
	if err != nil {
		return nil, refuse(err)
	}
	content, err := os.Open(file.Local)
	if err != nil {
		return nil, refuse(err)
	}
	defer content.Close()
	part, err := io.ReadAll(io.NewSectionReader(content, max(request.Offset, 0), wire.ReadSize))
	return part, refuse(err)
}
