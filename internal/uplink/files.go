package uplink

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"time"

	"github.com/brine-cm/brine/internal/bus"
	"github.com/brine-cm/brine/internal/config"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/source"
	"github.com/brine-cm/brine/internal/wire"
)

// objectFolder holds each fetched file as HASH/PATH. The path is there for messages, and for programs that read a file's name.
func objectFolder(cfg *config.Config) string { return cfg.CachePath("objects") }

// PruneCache removes the files that were fetched more than a month ago. Those still in use are fetched again.
func PruneCache(cfg *config.Config) error {
	const keptFor = 30 * 24 * time.Hour
	entries, _ := os.ReadDir(objectFolder(cfg)) // there may be none yet
	var failures []error
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > keptFor {
			failures = append(failures, os.RemoveAll(filepath.Join(objectFolder(cfg), entry.Name())))
		}
	}
	return errors.Join(failures...)
}

// Envs implements [module.Files].
func (u *Upstream) Envs(ctx context.Context) ([]string, error) {
	return bus.Call(ctx, u.master, wire.Envs, wire.Empty{})
}

// List implements [module.Files].
func (u *Upstream) List(ctx context.Context, saltenv, folder string) (module.Listing, error) {
	manifest, err := bus.Call(ctx, u.master, wire.List, wire.Path{Saltenv: saltenv, Path: folder})
	u.learn(saltenv, manifest)
	return module.Listing{Files: slices.Sorted(maps.Keys(manifest.Files)), Folders: manifest.Folders, Links: manifest.Links}, err
}

func (u *Upstream) learn(saltenv string, manifest wire.Manifest) {
	u.mu.Lock()
	defer u.mu.Unlock()
	for name, entry := range manifest.Files {
		if key := (wire.Path{Saltenv: saltenv, Path: name}); entry.SHA256 != "" || u.files[key].SHA256 == "" {
			u.files[key] = entry
		}
	}
	if manifest.Whole != "" {
		u.whole[wire.Path{Saltenv: saltenv, Path: manifest.Whole}] = true
	}
}

// recall returns what the job has learnt of a file: its entry, and whether its neighbours are known.
func (u *Upstream) recall(file wire.Path) (entry wire.FileEntry, exists, surveyed bool) {
	u.mu.Lock()
	defer u.mu.Unlock()
	entry, exists = u.files[file]
	for folder := file; !surveyed && folder.Path != "."; {
		folder.Path = path.Dir(folder.Path)
		surveyed = u.whole[folder]
	}
	return entry, exists, surveyed
}

var errChanged = errors.New("it kept changing on the master while it was fetched")

// Fetch implements [module.Files].
func (u *Upstream) Fetch(ctx context.Context, saltenv, name string) (module.File, error) {
	const attempts = 3
	file := wire.Path{Saltenv: saltenv, Path: path.Clean(name)}
	err := fs.ErrNotExist
	for attempt := 0; attempt < attempts && filepath.IsLocal(name); attempt++ {
		var entry wire.FileEntry
		if entry, err = u.stat(ctx, file, attempt > 0); err == nil {
			local := filepath.Join(u.objects, entry.SHA256, file.Path)
			var info fs.FileInfo
			if info, err = u.download(ctx, file, entry, local); err == nil {
				return module.File{Local: local, Size: info.Size(), Mode: entry.Mode, ModTime: entry.ModTime}, nil
			}
		}
		if !errors.Is(err, errChanged) {
			break
		}
	}
	return module.File{}, fmt.Errorf("salt://%s in saltenv '%s': %w", name, saltenv, err)
}

func (u *Upstream) stat(ctx context.Context, file wire.Path, afresh bool) (wire.FileEntry, error) {
	entry, exists, surveyed := u.recall(file)
	if afresh || (entry.SHA256 == "" && (exists || !surveyed)) {
		manifest, err := bus.Call(ctx, u.master, wire.Stat, wire.StatRequest{Path: file, Alone: exists || afresh})
		if err != nil {
			return entry, err
		}
		u.learn(file.Saltenv, manifest)
		entry = manifest.Files[file.Path]
	}
	if digest, err := hex.DecodeString(entry.SHA256); err != nil || len(digest) != sha256.Size {
		return entry, fs.ErrNotExist
	}
	return entry, nil
}

func (u *Upstream) download(ctx context.Context, file wire.Path, entry wire.FileEntry, local string) (fs.FileInfo, error) {
	if info, err := os.Stat(local); err == nil && (info.Size() == entry.Size || entry.Size == wire.UnknownSize) {
		return info, nil
	}
	digest := sha256.New()
	err := source.Store(local, io.TeeReader(&remoteFile{ctx: ctx, master: u.master, file: file, size: entry.Size}, digest), func(string) error {
		if hex.EncodeToString(digest.Sum(nil)) != entry.SHA256 {
			return errChanged
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return os.Stat(local)
}

// remoteFile reads a file of the master, a part at a time.
type remoteFile struct {
	ctx          context.Context
	master       bus.Requester
	file         wire.Path
	offset, size int64
	unread       []byte
}

func (f *remoteFile) Read(buffer []byte) (n int, err error) {
	if len(f.unread) == 0 && (f.offset < f.size || f.size == wire.UnknownSize) {
		if f.unread, err = bus.Call(f.ctx, f.master, wire.Read, wire.ReadRequest{Path: f.file, Offset: f.offset}); err != nil {
			return 0, err
		}
		f.offset += int64(len(f.unread))
	}
	if len(f.unread) == 0 {
		return 0, io.EOF
	}
	n = copy(buffer, f.unread)
	f.unread = f.unread[n:]
	return n, nil
}
