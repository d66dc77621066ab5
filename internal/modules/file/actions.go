package file

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
)

type folderOptions struct {
	ownerArgs
	Mode optionalMode `arg:"mode" doc:"The mode of each new folder."`
}

// make creates a folder and its missing parents.
func (o folderOptions) make(ctx context.Context, w *host.Writer, folder string) error {
	access := o.with(o.Mode.mode).Resolve(ctx, &w.Reader)
	if access.Err != nil {
		return access.Err
	}
	return w.MkdirAll(folder, access.Attributes())
}

type mkdirArgs struct {
	Path string `arg:"dir_path,required" doc:"The folder."`
	folderOptions
}

func mkdir(ctx context.Context, env *module.Env, w *host.Writer, a mkdirArgs) (bool, error) {
	return true, a.make(ctx, w, expandHome(ctx, env, a.Path))
}

type makedirsArgs struct {
	pathArg
	folderOptions
}

func makedirs(ctx context.Context, env *module.Env, w *host.Writer, a makedirsArgs) (any, error) {
	switch folder := filepath.Dir(expandHome(ctx, env, a.Path)); {
	case w.IsDir(folder):
		return "Directory '" + folder + "' already exists", nil
	case w.Exists(folder):
		return nil, fmt.Errorf("The path '%s' already exists and is not a directory", folder)
	default:
		return value.None, a.make(ctx, w, folder)
	}
}

type makedirsPermsArgs struct {
	Name string `arg:"name,required" doc:"The folder."`
	ownerArgs
	Mode optionalMode `arg:"mode" default:"0755" doc:"The mode of each new folder."`
}

func makedirsPerms(ctx context.Context, env *module.Env, w *host.Writer, a makedirsPermsArgs) (value.Value, error) {
	return value.None, folderOptions{a.ownerArgs, a.Mode}.make(ctx, w, expandHome(ctx, env, a.Name))
}

type removeArgs struct {
	pathArg
	_ struct{} `arg:"force,inert"`
}

func remove(ctx context.Context, env *module.Env, w *host.Writer, a removeArgs) (bool, error) {
	path, err := absolute(ctx, env, trimSlashes(a.Path))
	switch {
	case err != nil || !isPresent(&w.Reader, path):
		return false, err
	case filepath.Clean(path) == "/":
		return false, errors.New(`Refusing to remove "/"`)
	}
	return true, w.RemoveAll(path)
}

type linkArgs struct {
	Target string `arg:"src,required" doc:"What the link leads to."`
	Path   string `arg:"path,required" doc:"The link's path."`
}

func link(ctx context.Context, env *module.Env, w *host.Writer, a linkArgs) (bool, error) {
	target, err := absolute(ctx, env, a.Target)
	if err != nil {
		return false, err
	}
	return true, w.Link(target, a.Path)
}

type makeSymlinkArgs struct {
	linkArgs
	Force  bool     `arg:"force" doc:"Replace a link or a file that is in the way."`
	Atomic bool     `arg:"atomic" doc:"The same: a link is always replaced in one step."`
	_      struct{} `arg:"follow_symlinks,inert"`
}

func symlink(ctx context.Context, env *module.Env, w *host.Writer, a makeSymlinkArgs) (bool, error) {
	path, err := absolute(ctx, env, a.Path)
	current, notLink := w.Readlink(path)
	switch {
	case err != nil || notLink == nil && filepath.Clean(current) == filepath.Clean(a.Target):
		return true, err
	case a.Force || a.Atomic:
	case notLink == nil:
		return false, fmt.Errorf("Found existing symlink: %s", path)
	case w.Exists(path):
		return false, fmt.Errorf("Existing path is not a symlink: %s", path)
	}
	return true, w.Substitute(path, func(spare string) error { return w.Symlink(a.Target, spare) })
}

type seekWriteArgs struct {
	pathArg
	Data   string `arg:"data,required" doc:"What to write."`
	Offset int64  `arg:"offset,required" doc:"Where to start."`
}

func seekWrite(ctx context.Context, env *module.Env, w *host.Writer, a seekWriteArgs) (int, error) {
	return len(a.Data), w.WriteAt(expandHome(ctx, env, a.Path), []byte(a.Data), a.Offset)
}

type truncateArgs struct {
	pathArg
	Length int64 `arg:"length,required" doc:"The new length in bytes."`
}

func truncate(ctx context.Context, env *module.Env, w *host.Writer, a truncateArgs) (value.Value, error) {
	return value.None, w.Truncate(expandHome(ctx, env, a.Path), a.Length)
}
