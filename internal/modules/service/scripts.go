package service

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/host"
)

const initScripts = "/etc/init.d"

// sysV runs the scripts in /etc/init.d, and enables them with update-rc.d or chkconfig.
type sysV struct{ h *host.Reader }

func (s sysV) provider() string {
	return pick(s.h.Which("update-rc.d") != "", "debian_service", "rh_service")
}

func (s sysV) list(context.Context) ([]string, error) { return scriptsIn(s.h, initScripts), nil }

func (s sysV) command(name, action string) []string {
	if s.h.Which("service") != "" {
		return []string{"service", name, action}
	}
	return []string{filepath.Join(initScripts, name), action}
}

// hasLink reports whether a runlevel of normal use starts (S) or kills (K) the service.
func (s sysV) hasLink(kinds, name string) bool {
	return slices.ContainsFunc(s.h.Glob("/etc/rc[S2345].d/["+kinds+"][0-9][0-9]*"), func(link string) bool { return filepath.Base(link)[len("S00"):] == name })
}

func (s sysV) status(ctx context.Context, name string) (status, error) {
	if !s.h.IsFile(filepath.Join(initScripts, name)) {
		return status{}, nil
	}
	running, err := succeeds(ctx, s.h, s.command(name, "status")...)
	return status{exists: true, running: running, enabled: s.hasLink("S", name)}, err
}

func (s sysV) control(ctx context.Context, w *host.Writer, name string, v verb, _ options) error {
	return runScript(ctx, w, s.command(name, string(v))...)
}

func (s sysV) setEnabled(ctx context.Context, w *host.Writer, name string, enabled bool, _ options) error {
	if s.h.Which("update-rc.d") == "" {
		return w.Do(ctx, host.Cmd("chkconfig", name, pick(enabled, "on", "off")))
	}
	if enabled && !s.hasLink("SK", name) {
		if err := w.Do(ctx, host.Cmd("update-rc.d", name, "defaults")); err != nil {
			return err
		}
	}
	return w.Do(ctx, host.Cmd("update-rc.d", name, pick(enabled, "enable", "disable")))
}

// openRC is the init system of Alpine and Gentoo.
type openRC struct{ h *host.Reader }

func (openRC) provider() string { return "gentoo_service" }

func (o openRC) list(context.Context) ([]string, error) { return scriptsIn(o.h, initScripts), nil }

func (o openRC) runlevelsOf(name string) (runlevels []string) {
	for _, folder := range o.h.Glob("/etc/runlevels/*") {
		if o.h.IsLink(filepath.Join(folder, name)) {
			runlevels = append(runlevels, filepath.Base(folder))
		}
	}
	return runlevels
}

func (o openRC) status(ctx context.Context, name string) (status, error) {
	if !o.h.IsFile(filepath.Join(initScripts, name)) {
		return status{}, nil
	}
	running, err := succeeds(ctx, o.h, "rc-service", name, "status")
	return status{exists: true, running: running, enabled: len(o.runlevelsOf(name)) > 0}, err
}

func (openRC) control(ctx context.Context, w *host.Writer, name string, v verb, _ options) error {
	return runScript(ctx, w, "rc-service", name, string(pick(v == forceReload, restart, v)))
}

func (o openRC) setEnabled(ctx context.Context, w *host.Writer, name string, enabled bool, opts options) error {
	runlevels := opts.Runlevels
	if len(runlevels) == 0 {
		runlevels = pick(enabled, []string{"default"}, o.runlevelsOf(name))
	}
	return w.Do(ctx, host.Cmd(append([]string{"rc-update", pick(enabled, "add", "delete"), name}, runlevels...)...))
}

// freebsdRC runs FreeBSD's rc scripts, whose "one" verbs work whether or not they are enabled.
type freebsdRC struct{ h *host.Reader }

func (freebsdRC) provider() string { return "freebsdservice" }

func (f freebsdRC) list(context.Context) ([]string, error) {
	return scriptsIn(f.h, "/etc/rc.d", "/usr/local/etc/rc.d"), nil
}

func (f freebsdRC) status(ctx context.Context, name string) (s status, err error) {
	if s.exists = f.h.IsFile("/etc/rc.d/"+name) || f.h.IsFile("/usr/local/etc/rc.d/"+name); !s.exists {
		return s, nil
	}
	if s.running, err = succeeds(ctx, f.h, "service", name, "onestatus"); err == nil {
		s.enabled, err = succeeds(ctx, f.h, "service", name, "enabled")
	}
	return s, err
}

func (freebsdRC) control(ctx context.Context, w *host.Writer, name string, v verb, _ options) error {
	return runScript(ctx, w, "service", name, "one"+string(pick(v == forceReload, restart, v)))
}

func (f freebsdRC) setEnabled(ctx context.Context, w *host.Writer, name string, enabled bool, _ options) error {
	out, err := f.h.Output(ctx, host.Cmd("service", name, "rcvar"))
	if err != nil {
		return err
	}
	variable := name + "_enable"
	for line := range strings.Lines(out) {
		if key, _, ok := strings.Cut(line, "="); ok && !strings.HasPrefix(line, "#") {
			variable = key
			break
		}
	}
	return w.Do(ctx, host.Cmd("sysrc", variable+"="+pick(enabled, "YES", "NO")))
}
