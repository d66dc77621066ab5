package cp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/brine-cm/brine/internal/bus"
	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/match"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/uplink"
	"github.com/brine-cm/brine/internal/wire"
)

type pushArgs struct {
	Path         string `arg:"path,required" doc:"The file's absolute path."`
	KeepSymlinks bool   `arg:"keep_symlinks" doc:"File it under that path, not under the one that its links lead to."`
	UploadPath   string `arg:"upload_path" doc:"File it under this path."`
	RemoveSource bool   `arg:"remove_source" doc:"Remove it here once the master has it."`
}

func push(ctx context.Context, env *module.Env, w *host.Writer, a pushArgs) (bool, error) {
	master := uplink.MasterOf(env)
	if master == nil {
		return false, errors.New("there is no master to push to")
	}
	if !filepath.IsAbs(a.Path) || !w.IsFile(a.Path) {
		return false, fmt.Errorf("%s is not the absolute path of a file", a.Path)
	}
	if !a.KeepSymlinks {
		a.Path = w.RealPath(a.Path)
	}
	file, err := w.Open(a.Path)
	if err != nil {
		return false, err
	}
	defer file.Close()
	for part := (wire.PushedPart{Path: cmp.Or(a.UploadPath, a.Path)}); err == nil && !part.IsLast; part.Offset += int64(len(part.Content)) {
		if part.Content, err = io.ReadAll(io.LimitReader(file, wire.ReadSize)); err == nil {
			part.IsLast = len(part.Content) < wire.ReadSize
			_, err = bus.Call(ctx, master, wire.Push, part)
		}
	}
	if err == nil && a.RemoveSource {
		err = w.Remove(a.Path)
	}
	return true, err
}

type pushDirArgs struct {
	Path       string `arg:"path,required" doc:"The folder's absolute path."`
	Glob       string `arg:"glob" default:"*" doc:"Only the files whose names match."`
	UploadPath string `arg:"upload_path" doc:"File them under this path."`
}

func pushDir(ctx context.Context, env *module.Env, w *host.Writer, a pushDirArgs) (bool, error) {
	if w.IsFile(a.Path) {
		return push(ctx, env, w, pushArgs{Path: a.Path, UploadPath: a.UploadPath})
	}
	return true, fs.WalkDir(os.DirFS(a.Path), ".", func(name string, entry fs.DirEntry, err error) error {
		if path := filepath.Join(a.Path, name); err == nil && w.IsFile(path) && match.Glob(a.Glob, entry.Name()) {
			_, err = push(ctx, env, w, pushArgs{Path: path, UploadPath: filepath.Join(cmp.Or(a.UploadPath, a.Path), name)})
		}
		return err
	})
}
