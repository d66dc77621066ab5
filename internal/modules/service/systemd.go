package service

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/modules/tool"
)

// systemd drives systemctl.
type systemd struct {
	h *host.Reader
	// offline is a system that has not booted, such as an image that is being built. Only its files can change.
	offline bool
	root    string // If set, it is the system under this folder, and offline.
}

var unitTypes = []string{".service", ".socket", ".device", ".mount", ".automount", ".swap", ".target", ".path", ".timer", ".slice"}

func unitName(name string) string {
	if slices.Contains(unitTypes, filepath.Ext(name)) {
		return name
	}
	return name + ".service"
}

func (systemd) provider() string { return "systemd_service" }

// onFiles is a command of systemctl that works on unit files, and so also under a root.
func (s systemd) onFiles(words ...string) host.Command {
	line := tool.Line{"systemctl"}
	line.Option("--root", s.root)
	return host.Cmd(append(line, words...)...)
}

// unitFiles maps the units to whether they are enabled, disabled, static and so on.
func (s systemd) unitFiles(ctx context.Context) (map[string]string, error) {
	out, err := s.h.Output(ctx, s.onFiles("list-unit-files", "--full", "--no-legend", "--no-pager"))
	states := map[string]string{}
	for line := range strings.Lines(out) {
		if fields := strings.Fields(line); len(fields) >= 2 {
			states[strings.TrimSuffix(fields[0], ".service")] = fields[1]
		}
	}
	return states, err
}

func (s systemd) list(ctx context.Context) ([]string, error) {
	states, err := s.unitFiles(ctx)
	names := scriptsIn(s.h, filepath.Join(s.root, initScripts))
	for name := range states {
		names = append(names, name)
	}
	return names, err
}

// properties is "systemctl show".
func (s systemd) properties(ctx context.Context, name string, only ...string) (map[string]string, error) {
	args := []string{"systemctl", "show"}
	if len(only) > 0 {
		args = append(args, "--property="+strings.Join(only, ","))
	}
	out, err := s.h.Output(ctx, host.Cmd(append(args, "--", unitName(name))...))
	properties := map[string]string{}
	for line := range strings.Lines(out) {
		if key, text, ok := strings.Cut(strings.TrimSuffix(line, "\n"), "="); ok {
			properties[key] = text
		}
	}
	return properties, err
}

func (s systemd) status(ctx context.Context, name string) (status, error) {
	properties := map[string]string{}
	if !s.offline {
		var err error
		if properties, err = s.properties(ctx, name, "LoadState", "ActiveState"); err != nil {
			return status{}, err
		}
	}
	// is-enabled reads the files, so it knows a unit that was written since the last daemon-reload.
	result, err := s.h.Probe(ctx, s.onFiles("is-enabled", "--", unitName(name)))
	fileState := strings.TrimSpace(result.Stdout)
	loadState := properties["LoadState"]
	return status{
		exists:  (loadState != "" && loadState != "not-found") || (fileState != "" && fileState != "not-found"),
		running: properties["ActiveState"] == "active" || properties["ActiveState"] == "reloading",
		enabled: result.Code == 0,
	}, err
}

// prepare has systemd read unit files that changed, and lifts masks as the options ask.
func (s systemd) prepare(ctx context.Context, w *host.Writer, name string, o options) error {
	for _, mask := range []struct{ lift, runtime bool }{{o.Unmask, false}, {o.UnmaskRuntime, true}} {
		if mask.lift && s.isMasked(name, mask.runtime) {
			if err := s.setMasked(ctx, w, name, false, mask.runtime); err != nil {
				return err
			}
		}
	}
	if s.offline {
		return nil
	}
	properties, err := s.properties(ctx, name, "LoadState", "NeedDaemonReload")
	if err == nil && (properties["NeedDaemonReload"] == "yes" || properties["LoadState"] == "not-found") {
		err = s.reloadUnits(ctx, w)
	}
	return err
}

func (systemd) reloadUnits(ctx context.Context, w *host.Writer) error {
	return w.Do(ctx, host.Cmd("systemctl", "daemon-reload"))
}

func (s systemd) control(ctx context.Context, w *host.Writer, name string, v verb, o options) error {
	if s.offline {
		return errors.New("systemd is not running, so no service can be started or stopped")
	}
	if err := s.prepare(ctx, w, name, o); err != nil {
		return err
	}
	args := []string{"systemctl", string(v)}
	// Waiting for our own service to stop would never end.
	if (o.NoBlock == nil && unitName(name) == "salt-minion.service" && v != start) || (o.NoBlock != nil && *o.NoBlock) {
		args = append(args, "--no-block")
	}
	return w.Do(ctx, host.Cmd(append(args, "--", unitName(name))...))
}

func (s systemd) setEnabled(ctx context.Context, w *host.Writer, name string, enabled bool, o options) error {
	if err := s.prepare(ctx, w, name, o); err != nil {
		return err
	}
	return w.Do(ctx, s.onFiles(pick(enabled, "enable", "disable"), "--", unitName(name)))
}

func (s systemd) isMasked(name string, runtime bool) bool {
	target, _ := s.h.Readlink(filepath.Join(s.root, pick(runtime, "/run", "/etc"), "systemd/system", unitName(name)))
	return target == "/dev/null"
}

func (s systemd) setMasked(ctx context.Context, w *host.Writer, name string, masked, runtime bool) error {
	args := []string{pick(masked, "mask", "unmask")}
	if runtime {
		args = append(args, "--runtime")
	}
	return w.Do(ctx, s.onFiles(append(args, "--", unitName(name))...))
}

func pick[T any](condition bool, yes, no T) T {
	if condition {
		return yes
	}
	return no
}
