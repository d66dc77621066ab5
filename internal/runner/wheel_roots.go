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

// rootFunctions are the wheel functions for the master's files and settings.
func rootFunctions() []*module.Function {
	functions := []*module.Function{
		module.Query("config.values", "Return the master's settings.", func(_ context.Context, env *module.Env, _ module.NoArgs) (*value.Dict, error) {
			return env.Config.Opts, nil
		}),
		module.Action("config.update_config", "Write settings to a file in master.d, for the master's next start.", writeSettings),
		module.Action("config.apply", "Write one setting to the master's main file, for its next start.", applySetting),
		module.Query("error.error", "Fail with a message, if an error's name is given.", raise),
	}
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

// each returns a mapping for each root that has the file, from its whole path to what show makes of it.
func (r roots) each(env *module.Env, a rootPathArgs, show func(text string, isText bool) value.Value) *value.List {
	found := value.NewList()
	for _, folder := range r.folders(env, a.Saltenv) {
		if content, err := readWithin(folder, a.Path); err == nil {
			if shown := show(content, utf8.ValidString(content) && !strings.Contains(content, "\x00")); shown != nil {
				found.Append(value.DictOf(filepath.Join(folder, a.Path), shown))
			}
		}
	}
	return found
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
	}), nil
}

func (r roots) read(_ context.Context, env *module.Env, a rootPathArgs) (*value.List, error) {
	return r.each(env, a, func(text string, isText bool) value.Value {
		if isText {
			return value.Str(text)
		}
		return nil
	}), nil
}

func (r roots) listEnv(_ context.Context, env *module.Env, a saltenvArgs) (*value.Dict, error) {
	var fill func(tree *value.Dict, folder string)
	fill = func(tree *value.Dict, folder string) {
		entries, _ := os.ReadDir(folder) // a root need not exist
		for _, entry := range entries {
			if entry.IsDir() {
				fill(tree.Child(entry.Name()), filepath.Join(folder, entry.Name()))
			} else {
				tree.Set(entry.Name(), value.Str("f"))
			}
		}
	}
	trees := value.NewDict()
	for _, folder := range r.folders(env, a.Saltenv) {
		fill(trees.Child(folder), folder)
	}
	return trees, nil
}

func (r roots) listAll(ctx context.Context, env *module.Env, _ module.NoArgs) (*value.Dict, error) {
	all := value.NewDict()
	for saltenv := range env.Config.Dict(string(r)).Named() {
		trees, _ := r.listEnv(ctx, env, saltenvArgs{saltenv}) // it cannot fail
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
