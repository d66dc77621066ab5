package file

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"slices"
	"strconv"

	"golang.org/x/sys/unix"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/file/manage"
	"github.com/brine-cm/brine/internal/source"
	"github.com/brine-cm/brine/internal/value"
)

// pathTest makes a function of a question about a path.
func pathTest(test func(*host.Reader, string) bool) func(context.Context, *module.Env, pathArg) (bool, error) {
	return func(ctx context.Context, env *module.Env, a pathArg) (bool, error) {
		return test(env.Host, expandHome(ctx, env, a.Path)), nil
	}
}

func isHardlink(h *host.Reader, path string) bool {
	info, err := h.Lstat(path)
	return err == nil && statusOf(info).links > 1
}

func anyMatch(h *host.Reader, pattern string) bool { return len(h.ShellGlob(pattern)) > 0 }

type followArg struct {
	Follow bool `arg:"follow_symlinks" default:"true" doc:"Describe what a link leads to."`
}

type statsArgs struct {
	pathArg
	HashType string `arg:"hash_type" doc:"Add the checksum of this type, as sum."`
	followArg
}

func stats(ctx context.Context, env *module.Env, a statsArgs) (*value.Dict, error) {
	path := expandHome(ctx, env, a.Path)
	info, err := describe(env.Host, path, a.Follow)
	if err != nil {
		return nil, fmt.Errorf("Path not found: %s", path)
	}
	owner, status := host.OwnerOf(info), statusOf(info)
	facts := value.DictOf("inode", status.inode, "uid", owner.UID, "gid", owner.GID,
		"group", nameOrNumber(env.Host.GroupName(ctx, owner.GID)), "user", nameOrNumber(env.Host.UserName(ctx, owner.UID)),
		"atime", unixSeconds(status.accessed), "mtime", unixSeconds(info.ModTime()), "ctime", unixSeconds(status.changed),
		"size", info.Size(), "mode", host.ModeOf(info).String())
	if a.HashType != "" {
		sum, err := source.SumFile(path, a.HashType)
		if err != nil {
			return nil, err
		}
		facts.Set("sum", value.Str(sum.Hex))
	}
	target, err := filepath.Abs(path)
	if a.Follow {
		target = env.Host.RealPath(path)
	}
	facts.Update(value.DictOf("type", typeName(info.Mode()), "target", target))
	return facts, err
}

func typeName(mode fs.FileMode) string {
	return map[fs.FileMode]string{
		0: "file", fs.ModeDir: "dir", fs.ModeSymlink: "link", fs.ModeNamedPipe: "pipe", fs.ModeSocket: "socket",
		fs.ModeDevice: "block", fs.ModeDevice | fs.ModeCharDevice: "char",
	}[mode.Type()]
}

type statFieldArgs struct {
	pathArg
	followArg
}

// statField makes a function that returns one of the facts of file.stats.
func statField(key string) func(context.Context, *module.Env, statFieldArgs) (value.Value, error) {
	return func(ctx context.Context, env *module.Env, a statFieldArgs) (value.Value, error) {
		facts, err := stats(ctx, env, statsArgs{pathArg: a.pathArg, followArg: a.followArg})
		return facts.Get(key), err
	}
}

func lstat(ctx context.Context, env *module.Env, a pathArg) (*value.Dict, error) {
	path, err := absolute(ctx, env, a.Path)
	if err != nil || !isPresent(env.Host, path) {
		return value.NewDict(), err
	}
	info, err := env.Host.Lstat(path)
	if err != nil {
		return nil, err
	}
	owner, status := host.OwnerOf(info), statusOf(info)
	return value.DictOf("st_atime", unixSeconds(status.accessed), "st_ctime", unixSeconds(status.changed), "st_gid", owner.GID,
		"st_mode", status.rawMode, "st_mtime", unixSeconds(info.ModTime()), "st_nlink", status.links,
		"st_size", info.Size(), "st_uid", owner.UID), nil
}

func statvfs(ctx context.Context, env *module.Env, a pathArg) (*value.Dict, error) {
	path, err := absolute(ctx, env, a.Path)
	if err != nil {
		return nil, err
	}
	var s unix.Statfs_t
	if err := unix.Statfs(path, &s); err != nil {
		return nil, fmt.Errorf("Could not statvfs '%s': %w", path, err)
	}
	facts := value.DictOf("f_bavail", s.Bavail, "f_bfree", s.Bfree, "f_blocks", s.Blocks, "f_favail", s.Ffree, "f_ffree", s.Ffree, "f_files", s.Files)
	facts.Update(fileSystemShape(&s))
	return facts, nil
}

type accessArgs struct {
	pathArg
	Mode string `arg:"mode,required" doc:"f to ask whether it exists, r to read, w to write or x to execute."`
}

func access(ctx context.Context, env *module.Env, a accessArgs) (bool, error) {
	path, err := absolute(ctx, env, a.Path)
	mode, known := map[string]uint32{"f": 0, "x": 1, "w": 2, "r": 4, "0": 0, "1": 1, "2": 2, "4": 4}[a.Mode]
	if !known {
		return false, fmt.Errorf("the mode must be f, r, w or x, not %s", a.Mode)
	}
	return unix.Access(path, mode) == nil, err
}

type readArgs struct {
	pathArg
	Binary bool `arg:"binary" doc:"Return bytes rather than text."`
}

func read(_ context.Context, env *module.Env, a readArgs) (value.Value, error) {
	data, err := env.Host.ReadFile(a.Path)
	if a.Binary {
		return value.Bytes(data), err
	}
	return value.Str(data), err
}

type seekReadArgs struct {
	pathArg
	Size   int64 `arg:"size,required" doc:"How many bytes to read."`
	Offset int64 `arg:"offset,required" doc:"Where to start."`
}

func seekRead(ctx context.Context, env *module.Env, a seekReadArgs) (value.Bytes, error) {
	file, err := env.Host.Open(expandHome(ctx, env, a.Path))
	if err != nil {
		return "", err
	}
	defer file.Close()
	data, err := io.ReadAll(io.NewSectionReader(file, a.Offset, a.Size))
	return value.Bytes(data), err
}

type readlinkArgs struct {
	pathArg
	Canonicalize bool `arg:"canonicalize" doc:"Follow every link, to an absolute path."`
}

func readlink(ctx context.Context, env *module.Env, a readlinkArgs) (string, error) {
	path, err := absolute(ctx, env, expandVariables(env, a.Path))
	switch {
	case err != nil:
		return "", err
	case !env.Host.IsLink(path):
		return "", fmt.Errorf("A valid link was not specified: %s", path)
	case a.Canonicalize:
		return env.Host.RealPath(path), nil
	}
	return env.Host.Readlink(path)
}

func readdir(ctx context.Context, env *module.Env, a pathArg) ([]string, error) {
	folder, err := existingFolder(ctx, env, a.Path)
	if err != nil {
		return nil, err
	}
	entries, err := env.Host.ReadDir(folder)
	names := []string{".", ".."}
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names, err
}

func diskUsage(_ context.Context, env *module.Env, a pathArg) (total int64, err error) {
	seen := map[uint64]bool{}
	add := func(path string, _ fs.DirEntry) error {
		if info, err := env.Host.Stat(path); err == nil && !info.IsDir() && !seen[statusOf(info).inode] {
			seen[statusOf(info).inode] = true
			total += info.Size()
		}
		return nil
	}
	err = errors.Join(add(a.Path, nil), manage.Walk(env.Host, a.Path, manage.Unlimited, add))
	return total, err
}

type openFilesArgs struct {
	ByPID bool `arg:"by_pid" doc:"List the files of each process, rather than the processes of each file."`
}

func openFiles(_ context.Context, env *module.Env, a openFilesArgs) (*value.Dict, error) {
	var pids []int
	for _, folder := range env.Host.Glob("/proc/[0-9]*") {
		pid, _ := strconv.Atoi(filepath.Base(folder))
		pids = append(pids, pid)
	}
	slices.Sort(pids)
	found := value.NewDict()
	for _, pid := range pids {
		var paths []string
		folder := "/proc/" + strconv.Itoa(pid)
		for _, link := range append(env.Host.Glob(folder+"/fd/*"), folder+"/exe") {
			if path, _ := env.Host.Readlink(link); filepath.IsAbs(path) && env.Host.Exists(path) {
				paths = append(paths, path)
			}
		}
		slices.Sort(paths)
		if a.ByPID {
			found.Put(value.Int(pid), value.Of(slices.Compact(paths)))
			continue
		}
		for _, path := range paths {
			addNew(found, path, []value.Value{value.Int(pid)})
		}
	}
	return found, nil
}
