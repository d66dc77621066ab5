package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
)

// rootFunctions are the wheel functions for the master's files.
func rootFunctions() []*module.Function {
	var functions []*module.Function
	for _, r := range []roots{"file_roots", "pillar_roots"} {
		name := string(r)
		functions = append(functions,
			module.Query(name+".find", "Return where a path is in the roots, and whether it is text.", r.find),
			module.Query(name+".read", "Return the text of a path in each root that has it.", r.read),
			module.Query(name+".list_env", "Return an environment's roots, as trees of their names.", r.listEnv),
			module.Query(name+".list_roots", "The same, for every environment.", r.listAll),
			module.Action(name+".write", "Write a file in one of the roots.", r.write),
		)
	}
	return functions
}

// roots is the setting that names them.
type roots string

type saltenvArgs struct {
	Saltenv string `arg:"saltenv" default:"base" doc:"The environment."`
}

func (r roots) folders(env *module.Env, saltenv string) []string {
	return value.Strings(env.Config.Dict(string(r)).Get(saltenv))
}

type rootPathArgs struct {
	Path string `arg:"path,required" doc:"The path within a root."`
	saltenvArgs
}

// each returns a mapping for each root that has the file, from its whole path to what show makes of it, unless that is nil.
func (r roots) each(env *module.Env, a rootPathArgs, show func(text string, isText bool) value.Value) (*value.List, error) {
	found := value.NewList()
	for _, folder := range r.folders(env, a.Saltenv) {
		content, err := readWithin(folder, a.Path)
		if errors.Is(err, fs.ErrPermission) {
			return nil, err
		} else if err != nil { // it is not there, or is outside the root
			continue
		}
		isText := utf8.ValidString(content) && !strings.Contains(content, "\x00")
		if shown := show(content, isText); shown != nil {
			found.Append(value.DictOf(filepath.Join(folder, a.Path), shown))
		}
	}
	return found, nil
}

func readWithin(folder, path string) (string, error) {
	root, err := os.OpenRoot(folder)
	if err != nil {
		return "", err
	}
	defer root.Close()
	if info, err := root.Stat(path); err != nil || !info.Mode().IsRegular() {
		return "", cmp.Or(err, fs.ErrNotExist)
	}
	content, err := root.ReadFile(path)
	return string(content), err
}

func (r roots) find(_ context.Context, env *module.Env, a rootPathArgs) (*value.List, error) {
	return r.each(env, a, func(_ string, isText bool) value.Value {
		if isText {
			return value.Str("txt")
		}
		return value.Str("bin")
	})
}

func (r roots) read(_ context.Context, env *module.Env, a rootPathArgs) (*value.List, error) {
	return r.each(env, a, func(text string, isText bool) value.Value {
		if isText {
			return value.Str(text)
		}
		return nil
	})
}

func (r roots) listEnv(_ context.Context, env *module.Env, a saltenvArgs) (*value.Dict, error) {
	trees := value.NewDict()
	for _, folder := range r.folders(env, a.Saltenv) {
		if err := fillTree(trees.Child(folder), folder); err != nil {
			return nil, err
		}
	}
	return trees, nil
}

func fillTree(tree *value.Dict, folder string) error {
	entries, err := os.ReadDir(folder)
	if err != nil && !errors.Is(err, fs.ErrNotExist) { // a root need not exist
		return err
	}
	for _, entry := range entries {
		if !entry.IsDir() {
			tree.Set(entry.Name(), value.Str("f"))
		} else if err := fillTree(tree.Child(entry.Name()), filepath.Join(folder, entry.Name())); err != nil {
			return err
		}
	}
	return nil
}

func (r roots) listAll(ctx context.Context, env *module.Env, _ module.NoArgs) (*value.Dict, error) {
	all := value.NewDict()
	for saltenv := range env.Config.Dict(string(r)).Named() {
		trees, err := r.listEnv(ctx, env, saltenvArgs{Saltenv: saltenv})
		if err != nil {
			return nil, err
		}
		all.Set(saltenv, value.NewList(trees))
	}
	return all, nil
}

type writeArgs struct {
	Data string `arg:"data,required" doc:"The text."`
	rootPathArgs
	Index int `arg:"index" doc:"Which of the environment's roots, from 0."`
}

func (r roots) write(_ context.Context, env *module.Env, w *host.Writer, a writeArgs) (string, error) {
	folders := r.folders(env, a.Saltenv)
	if a.Index < 0 || a.Index >= len(folders) {
		return "", fmt.Errorf("Specified index %d in environment %s is not present", a.Index, a.Saltenv)
	}
	if err := w.MkdirAll(folders[a.Index], host.Attributes{}); err != nil {
		return "", err
	}
	root, err := w.OpenRoot(folders[a.Index])
	if err != nil {
		return "", err
	}
	defer root.Close()
	// Through the root first, which refuses a path or a link that leads out of it.
	if _, err := root.Stat(a.Path); !filepath.IsLocal(a.Path) || (err != nil && !errors.Is(err, fs.ErrNotExist)) {
		return "", fmt.Errorf("Invalid path: %s", a.Path)
	}
	if err := root.MkdirAll(filepath.Dir(a.Path), 0o755); err != nil {
		return "", err
	}
	path := filepath.Join(folders[a.Index], a.Path)
	return "Wrote data to file " + path, w.WriteText(path, a.Data, host.Attributes{})
}
