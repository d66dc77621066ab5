// Package sysfs holds the sysfs.* functions, for the kernel's settings under /sys.
package sysfs

import (
	"context"
	"io"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/value"
)

// Module returns the sysfs module.
func Module() module.Module {
	return module.Module{Functions: []*module.Function{
		module.Query("sysfs.read", "Return a setting, a list of them, or all in a folder. False stands for none.", read),
		module.Query("sysfs.target", "Return where a key leads, or False.", target),
		module.Query("sysfs.interfaces", "List the settings under a folder by whether they can be read and written.", interfaces),
		module.Action("sysfs.write", "Change a setting.", write),
		module.Action("sysfs.attr", "Read a setting, or change it if a value is given.", attribute),
	}, States: []*module.State{module.DefineState("sysfs.present", "Keep a setting at a value, until the next boot.", planPresent)}}
}

// resolve returns the real path of a key, or "" if there is none.
func resolve(h *host.Reader, key string) string {
	if !filepath.IsAbs(key) {
		key = "/sys/" + key
	}
	if !h.Exists(key) {
		return ""
	}
	return h.RealPath(key)
}

type keyArg struct {
	Key string `arg:"key,required" doc:"A path, absolute or under /sys."`
}

type targetArgs struct {
	keyArg
	Full bool `arg:"full" default:"true" doc:"Give the whole path, not its last part."`
}

func target(_ context.Context, env *module.Env, a targetArgs) (any, error) {
	switch path := resolve(env.Host, a.Key); {
	case path == "":
		return false, nil
	case a.Full:
		return path, nil
	default:
		return filepath.Base(path), nil
	}
}

// settings sorts the files under a folder into "r", "w" and "rw".
func settings(folder string) map[string][]string {
	found := map[string][]string{"r": nil, "w": nil, "rw": nil}
	_ = filepath.WalkDir(folder, func(path string, entry fs.DirEntry, _ error) error { // Devices come and go.
		if entry == nil || !entry.Type().IsRegular() {
			return nil
		}
		if info, err := entry.Info(); err == nil {
			if access := map[fs.FileMode]string{0o400: "r", 0o200: "w", 0o600: "rw"}[info.Mode()&0o600]; access != "" {
				found[access] = append(found[access], strings.TrimPrefix(path, folder+"/"))
			}
		}
		return nil
	})
	return found
}

type folderArg struct {
	Root string `arg:"root,required" doc:"The folder, absolute or under /sys."`
}

func interfaces(_ context.Context, env *module.Env, a folderArg) (any, error) {
	if folder := resolve(env.Host, a.Root); env.Host.IsDir(folder) {
		return settings(folder), nil
	}
	return false, nil
}

type readArgs struct {
	Key  value.Value `arg:"key,required" doc:"A path, or a list of them."`
	Root string      `arg:"root" doc:"The folder that they are under."`
}

func read(_ context.Context, env *module.Env, a readArgs) (value.Value, error) {
	keys, isList := value.Sequence(a.Key)
	if !isList {
		return readKey(env.Host, filepath.Join(a.Root, value.Text(a.Key))), nil
	}
	found := value.NewDict()
	for _, key := range keys {
		if setting := readKey(env.Host, filepath.Join(a.Root, value.Text(key))); setting != value.False {
			found.Put(key, setting)
		}
	}
	return found, nil
}

func readKey(h *host.Reader, key string) value.Value {
	path := resolve(h, key)
	if h.IsDir(path) {
		return readFolder(h, path)
	}
	file, err := h.Open(path)
	if err != nil {
		return value.False
	}
	defer file.Close()
	const mostBytes = 1 << 20
	data, err := io.ReadAll(io.LimitReader(file, mostBytes))
	if text := strings.TrimSpace(string(data)); err == nil && text != "" {
		return tool.Number(text)
	}
	return value.False
}

func readFolder(h *host.Reader, folder string) *value.Dict {
	tree, found := value.NewDict(), settings(folder)
	for _, name := range slices.Concat(found["r"], found["rw"]) {
		setting := readKey(h, filepath.Join(folder, name))
		if setting == value.False {
			continue
		}
		branch, steps := tree, strings.Split(name, "/")
		for _, step := range steps[:len(steps)-1] {
			branch = branch.Child(step)
		}
		branch.Set(filepath.Base(name), setting)
	}
	return tree
}

type writeArgs struct {
	keyArg
	Value *string `arg:"value" doc:"The new value."`
}

func write(_ context.Context, env *module.Env, w *host.Writer, a writeArgs) (bool, error) {
	path := resolve(env.Host, a.Key)
	if path == "" || a.Value == nil {
		return false, nil
	}
	return tool.Done(w.WriteText(path, *a.Value+"\n", host.Attributes{}))
}

func attribute(ctx context.Context, env *module.Env, w *host.Writer, a writeArgs) (any, error) {
	if path := resolve(env.Host, a.Key); env.Host.IsDir(path) {
		return path, nil
	}
	if a.Value != nil {
		return write(ctx, env, w, a)
	}
	return readKey(env.Host, a.Key), nil
}
