// Package sysctl holds the sysctl.* functions and state, for the kernel's parameters.
package sysctl

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/sysfile"
	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/value"
)

// Module returns the sysctl module.
func Module() module.Module {
	return module.Module{
		Functions: []*module.Function{
			module.Query("sysctl.default_config", "Return the file that parameters are kept in.", defaultConfig),
			module.Query("sysctl.show", "Return every parameter of the kernel, or those of a file.", show),
			module.Query("sysctl.get", "Return a parameter.", get),
			module.Action("sysctl.assign", "Set a parameter until the next boot.", assign),
			module.Action("sysctl.persist", "Set a parameter, now and in a file.", persist),
		},
		States: []*module.State{
			module.DefineState("sysctl.present", "Keep a kernel parameter set, now and in a file.", planPresent),
		},
	}
}

func defaultConfig(_ context.Context, env *module.Env, _ module.NoArgs) (string, error) {
	if tool.RunsSystemd(env.Host) {
		return "/etc/sysctl.d/99-salt.conf", nil
	}
	return "/etc/sysctl.conf", nil
}

func parseSetting(line string) (name, text string) {
	name, text, assigns := strings.Cut(strings.TrimSpace(line), "=")
	if !assigns || strings.HasPrefix(name, "#") || strings.HasPrefix(name, ";") {
		return "", ""
	}
	return strings.TrimSpace(name), strings.TrimSpace(text)
}

func settingsOf(lines []string) *value.Dict {
	settings := value.NewDict()
	for _, line := range lines {
		if name, text := parseSetting(line); name != "" {
			settings.Set(name, value.Str(text))
		}
	}
	return settings
}

type showArgs struct {
	Path value.Value `arg:"config_file" doc:"A file to read in place of the kernel."`
}

func show(ctx context.Context, env *module.Env, a showArgs) (*value.Dict, error) {
	if value.Truth(a.Path) {
		file, err := sysfile.Read(env.Host, value.Text(a.Path))
		return settingsOf(file.Lines), err
	}
	flags := "-ae"
	if tool.IsLinux(env) {
		flags = "-a"
	}
	result, err := env.Host.Probe(ctx, host.Cmd("sysctl", flags)) // Some parameters cannot be read.
	return settingsOf(tool.Lines(result.Stdout)), err
}

type nameArg struct {
	Name string `arg:"name,required" doc:"The parameter, such as vm.swappiness."`
}

// path returns the parameter's file. Where a name begins with dots, a slash stands for a dot.
func (a nameArg) path() string {
	if at := strings.IndexAny(a.Name, "./"); at >= 0 && a.Name[at] == '.' {
		a.Name = strings.NewReplacer(".", "/", "/", ".").Replace(a.Name)
	}
	return "/proc/sys" + filepath.Clean("/"+a.Name)
}

func get(ctx context.Context, env *module.Env, a nameArg) (string, error) {
	if !tool.IsLinux(env) {
		return tool.Ask(ctx, env.Host, "sysctl", "-n", "--", a.Name)
	}
	text, err := env.Host.ReadString(a.path())
	return strings.TrimSpace(text), err
}

type settingArgs struct {
	nameArg
	Value value.Value `arg:"value,required" doc:"Its value."`
}

func (a settingArgs) text() string { return strings.TrimSpace(value.Text(a.Value)) }

func (a settingArgs) equals(text string) bool {
	return slices.Equal(strings.Fields(text), strings.Fields(a.text()))
}

func assign(ctx context.Context, env *module.Env, w *host.Writer, a settingArgs) (*value.Dict, error) {
	if tool.IsLinux(env) && !w.IsFile(a.path()) {
		return nil, fmt.Errorf("sysctl %s does not exist", a.Name)
	}
	result, err := w.Run(ctx, host.Cmd("sysctl", "-w", "--", a.Name+"="+a.text()))
	if err = cmp.Or(err, result.Err()); err == nil && result.Stderr != "" { // It passes over some refusals with status 0.
		err = fmt.Errorf("sysctl -w failed: %s", strings.TrimSpace(result.Stderr))
	}
	return value.DictOf(a.Name, a.text()), err
}

type persistArgs struct {
	settingArgs
	Config string `arg:"config" doc:"The file. By default /etc/sysctl.d/99-salt.conf under systemd, and else /etc/sysctl.conf."`
}

// situation is how a parameter stands, with the file as it should become.
type situation struct {
	file            *sysfile.File
	running, listed bool // the kernel has the right value; the file has the parameter
}

func (s situation) settled() bool { return s.running && !s.file.Changed() }

func (a persistArgs) inspect(ctx context.Context, env *module.Env) (s situation, err error) {
	usual, _ := defaultConfig(ctx, env, module.NoArgs{})
	s.file, err = sysfile.Read(env.Host, cmp.Or(a.Config, usual))
	current, readErr := get(ctx, env, a.nameArg)
	configured := settingsOf(s.file.Lines)
	s.running = readErr == nil && a.equals(current)
	s.listed = configured.Has(a.Name)
	if !s.file.Exists {
		s.file.Lines = []string{"#", "# Kernel sysctl configuration", "#"}
	}
	if !s.listed || !a.equals(sysfile.Unquote(configured.Text(a.Name))) {
		line := a.Name + " = " + a.text()
		if !tool.IsLinux(env) {
			line = a.Name + `="` + a.text() + `"`
		}
		s.file.Set(line, func(line string) bool {
			name, _ := parseSetting(line)
			return name == a.Name
		})
	}
	return s, cmp.Or(err, sysfile.OneLine("a kernel parameter", a.Name, a.text()))
}

// apply asks the kernel first, so that a value that it refuses is not left for the next boot.
// It reports whether it changed anything, which it may have although it fails.
func (a persistArgs) apply(ctx context.Context, env *module.Env, w *host.Writer, s situation) (changed bool, err error) {
	if !s.running {
		if _, err := assign(ctx, env, w, a.settingArgs); err != nil {
			return false, fmt.Errorf("Failed to set %s to %s: %w", a.Name, a.text(), err)
		}
	}
	if err := s.file.SaveWithFolder(w); err != nil {
		return !s.running, fmt.Errorf("Failed to set %s to %s for later boots: %w", a.Name, a.text(), err)
	}
	return true, nil
}

func persist(ctx context.Context, env *module.Env, w *host.Writer, a persistArgs) (string, error) {
	s, err := a.inspect(ctx, env)
	if err != nil || s.settled() {
		return "Already set", err
	}
	_, err = a.apply(ctx, env, w, s)
	return "Updated", err
}

func planPresent(ctx context.Context, env *module.Env, a persistArgs) (module.Plan, error) {
	s, err := a.inspect(ctx, env)
	if err != nil || s.settled() {
		return module.Unchanged("Sysctl value %s = %s is already set", a.Name, a.text()), err
	}
	pending := "Sysctl option %s would be changed to %s"
	if s.running && !s.listed {
		pending = "Sysctl value is currently set on the running system but not in a config file. Sysctl option %s set to be changed to %s in config file."
	} else if !s.listed {
		pending = "Sysctl option %s set to be changed to %s"
	}
	plan := module.Plan{Pending: fmt.Sprintf(pending, a.Name, a.text()), Comment: fmt.Sprintf("Updated sysctl value %s = %s", a.Name, a.text())}
	plan.Do(func(ctx context.Context, w *host.Writer, out *module.Outcome) error {
		changed, err := a.apply(ctx, env, w, s)
		if changed {
			out.Changes.Set(a.Name, a.Value)
		}
		return err
	})
	return plan, nil
}
