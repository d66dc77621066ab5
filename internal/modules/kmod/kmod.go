// Package kmod holds the kmod.* functions and states, for Linux's kernel modules.
package kmod

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/sysfile"
	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/value"
)

// Module returns the kmod module.
func Module() module.Module {
	return module.Module{
		Functions: []*module.Function{
			module.Query("kmod.available", "List the modules that the running kernel has.", available),
			module.Query("kmod.check_available", "Tell whether the running kernel has a module.", isAvailable),
			module.Query("kmod.lsmod", "Describe the loaded modules.", describeLoaded),
			module.Query("kmod.mod_list", "List the modules that are loaded, or that are loaded at boot.", list),
			module.Query("kmod.is_loaded", "Tell whether a module is loaded.", isLoaded),
			module.Action("kmod.load", "Load a module, and list those that came with it.", load),
			module.Action("kmod.remove", "Unload a module, and list those that went.", remove),
		},
		States: []*module.State{
			module.DefineState("kmod.present", "Keep kernel modules loaded.", planPresent),
			module.DefineState("kmod.absent", "Keep kernel modules unloaded.", planAbsent),
		},
	}
}

// canonical returns a module's name as the kernel spells it, from a file's name or a line with parameters.
func canonical(text string) string {
	name, _, _ := strings.Cut(filepath.Base(cmp.Or(sysfile.Words(text)...)), ".ko")
	return strings.ReplaceAll(strings.TrimSuffix(name, "."), "-", "_")
}

func moduleFolder(env *module.Env) string { return "/lib/modules/" + env.Grains.Text("kernelrelease") }

func namesOf(lines []string) (names []string) {
	for _, line := range lines {
		if name := canonical(line); name != "" {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func builtIn(env *module.Env) ([]string, error) {
	file, err := sysfile.Read(env.Host, moduleFolder(env)+"/modules.builtin")
	return namesOf(file.Lines), err
}

func available(_ context.Context, env *module.Env, _ module.NoArgs) ([]string, error) {
	names, err := builtIn(env)
	_ = filepath.WalkDir(moduleFolder(env)+"/", func(path string, _ fs.DirEntry, _ error) error { // A container has no such folder.
		if strings.Contains(filepath.Base(path), ".ko") {
			names = append(names, path)
		}
		return nil
	})
	return namesOf(names), err
}

type nameArg struct {
	Name string `arg:"mod,required" doc:"The module."`
}

func isAvailable(ctx context.Context, env *module.Env, a nameArg) (bool, error) {
	names, err := available(ctx, env, module.NoArgs{})
	return slices.Contains(names, canonical(a.Name)), err
}

func describeLoaded(ctx context.Context, env *module.Env, _ module.NoArgs) (modules []*value.Dict, err error) {
	out, err := tool.Ask(ctx, env.Host, "lsmod")
	for _, words := range tool.Rows(out) {
		if len(words) > 2 && words[0] != "Module" {
			users := strings.Fields(strings.ReplaceAll(strings.Join(words[3:], " "), ",", " "))
			modules = append(modules, value.DictOf("size", words[1], "module", words[0], "depcount", words[2], "deps", users))
		}
	}
	return modules, err
}

func loaded(ctx context.Context, env *module.Env) (names []string, err error) {
	modules, err := describeLoaded(ctx, env, module.NoArgs{})
	for _, described := range modules {
		names = append(names, described.Text("module"))
	}
	return namesOf(names), err
}

// bootFile lists the modules to load at boot.
func bootFile(env *module.Env) (*sysfile.File, error) {
	if env.Grains.Has("systemd") {
		return sysfile.Read(env.Host, "/etc/modules-load.d/salt_managed.conf")
	}
	return sysfile.Read(env.Host, "/etc/modules")
}

type listArgs struct {
	AtBoot bool `arg:"only_persist" doc:"List those that are loaded at boot."`
}

func list(ctx context.Context, env *module.Env, a listArgs) ([]string, error) {
	if a.AtBoot {
		file, err := bootFile(env)
		return namesOf(file.Lines), err
	}
	return loaded(ctx, env)
}

func isLoaded(ctx context.Context, env *module.Env, a nameArg) (bool, error) {
	names, err := loaded(ctx, env)
	return slices.Contains(names, canonical(a.Name)), err
}

type persistArg struct {
	Persist bool `arg:"persist" doc:"Change the list of modules that are loaded at boot too."`
}

type loadArgs struct {
	nameArg
	persistArg
}

func load(ctx context.Context, env *module.Env, w *host.Writer, a loadArgs) ([]string, error) {
	if err := sysfile.OneLine("a module's name", a.Name); err != nil {
		return nil, err
	}
	changed, err := changeLoaded(ctx, env, w, append([]string{"modprobe", "--"}, strings.Fields(a.Name)...)...)
	if err != nil || !a.Persist {
		return changed, err
	}
	return changeBootFile(env, w, changed, a.Name, func(file *sysfile.File) {
		if !slices.Contains(namesOf(file.Lines), canonical(a.Name)) {
			file.Set(a.Name, func(line string) bool { return strings.Trim(line, "# \t") == a.Name })
		}
	})
}

type commentArg struct {
	Comment bool `arg:"comment" default:"true" doc:"With persist, comment the module's line out and do not delete it."`
}

type removeArgs struct {
	loadArgs
	commentArg
}

func remove(ctx context.Context, env *module.Env, w *host.Writer, a removeArgs) (changed []string, err error) {
	running, err := isLoaded(ctx, env, a.nameArg)
	if running {
		changed, err = changeLoaded(ctx, env, w, "rmmod", "--", canonical(a.Name))
	}
	if err != nil || !a.Persist {
		return changed, err
	}
	return changeBootFile(env, w, changed, a.Name, func(file *sysfile.File) {
		names := func(line string) bool { return canonical(line) == canonical(a.Name) }
		for i, line := range file.Lines {
			if a.Comment && names(line) {
				file.Lines[i] = "#" + line
			}
		}
		file.Remove(names)
	})
}

// changeLoaded runs a command, and returns the modules that came or went.
func changeLoaded(ctx context.Context, env *module.Env, w *host.Writer, words ...string) ([]string, error) {
	before, err := loaded(ctx, env)
	if err != nil {
		return nil, err
	}
	err = w.Do(ctx, host.Cmd(words...))
	after, listErr := loaded(ctx, env)
	return slices.DeleteFunc(namesOf(slices.Concat(before, after)), func(name string) bool {
		return slices.Contains(before, name) == slices.Contains(after, name)
	}), errors.Join(err, listErr)
}

// changeBootFile adds the name to those changed if the edit makes a difference.
func changeBootFile(env *module.Env, w *host.Writer, changed []string, name string, edit func(*sysfile.File)) ([]string, error) {
	file, err := bootFile(env)
	edit(file)
	if err != nil || !file.Changed() {
		return changed, err
	}
	if err := file.SaveWithFolder(w); err != nil {
		return changed, err
	}
	return namesOf(append(changed, name)), nil
}
