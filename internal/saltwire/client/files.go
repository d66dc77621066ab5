package client

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io/fs"
	"slices"
	"strings"
	"time"

	"github.com/brine-cm/brine/internal/saltwire"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/wire"
)

func (c *Conn) envs(ctx context.Context, _ wire.Empty) ([]string, error) {
	envs, err := c.ask(ctx, "_file_envs")
	return value.Strings(envs), err
}

func (c *Conn) stat(ctx context.Context, request wire.StatRequest) (wire.Manifest, error) {
	const modeField, modifiedField = 0, 8 // of Python's os.stat
	file, manifest := request.Path, wire.Manifest{Files: map[string]wire.FileEntry{}}
	digest, err := c.askForDict(ctx, "_file_hash", "path", file.Path, "saltenv", file.Saltenv)
	if digest.Text("hsum") == "" {
		return manifest, err
	}
	entry := wire.FileEntry{SHA256: digest.Text("hsum"), Size: wire.UnknownSize, Mode: 0o644}
	found, err := c.askForDict(ctx, "_file_find", "path", file.Path, "saltenv", file.Saltenv)
	for field, item := range value.Listify(found.Get("stat")) { // gitfs gives only the mode
		switch number, _ := value.AsInt(item); field {
		case modeField:
			entry.Mode = fs.FileMode(number).Perm()
		case modifiedField:
			entry.ModTime = time.Unix(int64(number), 0)
		}
	}
	if err == nil && digest.Text("hash_type") != "sha256" {
		entry.SHA256, err = c.hash(ctx, file)
	}
	manifest.Files[file.Path] = entry
	return manifest, err
}

// hash reads a whole file, for a master whose hash_type is not the one that the cache is kept by.
func (c *Conn) hash(ctx context.Context, file wire.Path) (string, error) {
	digest := sha256.New()
	for request := (wire.ReadRequest{Path: file}); ; {
		part, err := c.read(ctx, request)
		if err != nil || len(part) == 0 {
			return hex.EncodeToString(digest.Sum(nil)), err
		}
		digest.Write(part)
		request.Offset += int64(len(part))
	}
}

func (c *Conn) read(ctx context.Context, request wire.ReadRequest) ([]byte, error) {
	part, err := c.askForDict(ctx, "_serve_file", "path", request.Path.Path, "saltenv", request.Saltenv, "loc", request.Offset)
	return saltwire.Raw(part.Get("data")), err
}

func (c *Conn) list(ctx context.Context, folder wire.Path) (wire.Manifest, error) {
	prefix := strings.Trim(folder.Path, "/")
	isOutside := func(path string) bool { return prefix != "" && !strings.HasPrefix(path, prefix+"/") } // the master compares only the text
	files, filesErr := c.ask(ctx, "_file_list", "saltenv", folder.Saltenv, "prefix", prefix)
	folders, foldersErr := c.ask(ctx, "_dir_list", "saltenv", folder.Saltenv, "prefix", prefix)
	links, linksErr := c.askForDict(ctx, "_symlink_list", "saltenv", folder.Saltenv, "prefix", prefix)
	manifest := wire.Manifest{Files: map[string]wire.FileEntry{}, Links: map[string]string{}}
	for _, path := range slices.DeleteFunc(value.Strings(files), isOutside) {
		manifest.Files[path] = wire.FileEntry{}
	}
	manifest.Folders = slices.DeleteFunc(value.Strings(folders), func(path string) bool { return isOutside(path + "/") })
	for path, target := range links.Named() {
		if !isOutside(path) {
			manifest.Links[path] = value.Text(target)
		}
	}
	return manifest, errors.Join(filesErr, foldersErr, linksErr)
}
