package archive

import (
	"archive/zip"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/archive/unpack"
	"github.com/brine-cm/brine/internal/modules/file/manage"
)

func makeZip(ctx context.Context, env *module.Env, w *host.Writer, a zipArgs) (names []string, err error) {
	if a.RunAs != "" {
		return runZip(ctx, env, w, a) // Only a child process can take another user's rights.
	}
	texts, err := a.render(ctx, env, append([]string{a.Archive}, a.Sources...)...)
	if err != nil {
		return nil, err
	}
	paths, err := a.gather(env.Host, texts[1:])
	if err != nil {
		return nil, err
	}
	paths = slices.DeleteFunc(paths, func(path string) bool { return path == filepath.Clean(texts[0]) })
	for _, path := range paths {
		name := strings.TrimLeft(strings.TrimPrefix(path, filepath.Clean(cmp.Or(a.Cwd, "/"))+"/"), "/")
		if env.Host.IsDir(path) {
			name += "/"
		}
		names = append(names, name)
	}
	reader, writer := io.Pipe()
	defer reader.Close()
	go func() { writer.CloseWithError(writeZip(env.Host, writer, paths, names)) }()
	return names, w.WriteFile(texts[0], reader, host.Attributes{})
}

// gather lists the sources and all that they hold: each folder, then its files, then its folders.
func (a cwdArg) gather(h *host.Reader, sources []string) (paths []string, err error) {
	var add func(path string) error
	add = func(path string) error {
		paths = append(paths, path)
		return manage.Walk(h, path, 1, func(inner string, entry fs.DirEntry) error {
			if entry.IsDir() {
				return add(inner)
			}
			paths = append(paths, inner)
			return nil
		})
	}
	for _, path := range a.expand(h, sources) {
		if !filepath.IsAbs(path) {
			path = filepath.Join(a.Cwd, path)
		}
		if !filepath.IsAbs(path) {
			return nil, errors.New("Relative paths require the 'cwd' parameter, which must be absolute")
		}
		if err := add(filepath.Clean(path)); err != nil {
			return nil, err
		}
	}
	return paths, nil
}

func writeZip(h *host.Reader, out io.Writer, paths, names []string) error {
	archive := zip.NewWriter(out)
	for i, path := range paths {
		if err := addToZip(h, archive, path, names[i]); err != nil {
			return err
		}
	}
	return archive.Close()
}

func addToZip(h *host.Reader, archive *zip.Writer, path, name string) error {
	file, err := h.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	header := &zip.FileHeader{Name: name, Method: zip.Deflate, Modified: info.ModTime()}
	header.SetMode(info.Mode())
	content, err := archive.CreateHeader(header)
	if err == nil && info.Mode().IsRegular() {
		_, err = io.Copy(content, file)
	}
	return err
}

type extractZipArgs struct {
	unzipArgs
	Perms bool `arg:"extract_perms" default:"true" doc:"Give files the modes that the zip file has for them."`
}

func unzip(ctx context.Context, env *module.Env, w *host.Writer, a extractZipArgs) ([]string, error) {
	if a.RunAs != "" {
		a.Options = "-o"
		return runUnzip(ctx, env, w, a.unzipArgs)
	}
	paths, err := a.render(ctx, env, a.Archive, a.Dest)
	if err != nil {
		return nil, err
	}
	if err := checkPassword(paths[0], string(a.Password)); err != nil {
		return nil, fmt.Errorf("Unable to read %s: %w", paths[0], err)
	}
	archive := unpack.Archive{Path: paths[0], IsZip: true, Password: string(a.Password)}
	names, err := extractInto(ctx, w, archive, paths[1], unpack.Options{IgnorePerms: !a.Perms, Exclude: a.Excludes})
	return a.cutAndSay(names), err
}

// extractInto unpacks an archive. As tar does, root restores owners, by name where that is known here.
func extractInto(ctx context.Context, w *host.Writer, archive unpack.Archive, folder string, options unpack.Options) ([]string, error) {
	if err := w.MkdirAll(folder, host.Attributes{}); err != nil {
		return nil, err
	}
	root, err := w.OpenRoot(folder)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	options.Umask = fs.FileMode(w.Umask())
	if w.IsRoot() {
		known := map[unpack.Owner]host.Owner{}
		options.IDs = func(owner unpack.Owner) (uid, gid int) {
			if _, ok := known[owner]; !ok {
				known[owner] = localOwner(ctx, &w.Reader, owner)
			}
			return known[owner].UID, known[owner].GID
		}
	}
	return archive.Extract(root, options)
}

func localOwner(ctx context.Context, h *host.Reader, owner unpack.Owner) host.Owner {
	if user, err := h.User(ctx, owner.User); err == nil {
		owner.UID = user.UID
	}
	if group, err := h.Group(ctx, owner.Group); err == nil {
		owner.GID = group.GID
	}
	return host.Owner{UID: owner.UID, GID: owner.GID}
}
