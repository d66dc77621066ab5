package service

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/brine-cm/brine/internal/host"
)

// launchd drives the daemons of macOS's system domain, each named as its property list is.
type launchd struct{ h *host.Reader }

var daemonFolders = []string{"/Library/LaunchDaemons", "/System/Library/LaunchDaemons"}

func (launchd) provider() string { return "mac_service" }

func (l launchd) list(context.Context) (names []string, _ error) {
	for _, folder := range daemonFolders {
		for _, path := range l.h.Glob(folder + "/*.plist") {
			names = append(names, strings.TrimSuffix(filepath.Base(path), ".plist"))
		}
	}
	return names, nil
}

func (l launchd) definition(name string) string {
	for _, folder := range daemonFolders {
		if path := filepath.Join(folder, name+".plist"); l.h.IsFile(path) {
			return path
		}
	}
	return ""
}

// status counts a loaded daemon as running, since launchd starts many only on demand.
func (l launchd) status(ctx context.Context, name string) (status, error) {
	loaded, err := succeeds(ctx, l.h, "launchctl", "print", "system/"+name)
	if err != nil || (!loaded && l.definition(name) == "") {
		return status{}, err
	}
	overrides, err := l.h.Output(ctx, host.Cmd("launchctl", "print-disabled", "system"))
	disabled := strings.Contains(overrides, `"`+name+`" => disabled`) || strings.Contains(overrides, `"`+name+`" => true`)
	return status{exists: true, running: loaded, enabled: !disabled}, err
}

func (l launchd) control(ctx context.Context, w *host.Writer, name string, v verb, _ options) error {
	loaded, err := succeeds(ctx, l.h, "launchctl", "print", "system/"+name)
	switch {
	case err != nil || (v == stop && !loaded) || (v == start && loaded):
		return err
	case v == stop:
		return w.Do(ctx, host.Cmd("launchctl", "bootout", "system/"+name))
	case loaded:
		return w.Do(ctx, host.Cmd("launchctl", "kickstart", "-k", "system/"+name))
	case l.definition(name) == "":
		return fmt.Errorf("no %s.plist is in %s", name, strings.Join(daemonFolders, " or "))
	}
	return w.Do(ctx, host.Cmd("launchctl", "bootstrap", "system", l.definition(name)))
}

func (launchd) setEnabled(ctx context.Context, w *host.Writer, name string, enabled bool, _ options) error {
	return w.Do(ctx, host.Cmd("launchctl", pick(enabled, "enable", "disable"), "system/"+name))
}
