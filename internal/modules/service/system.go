package service

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
)

// verb is something to do to a running service, in the words of an LSB init script.
type verb string

const (
	start       verb = "start"
	stop        verb = "stop"
	restart     verb = "restart"
	reload      verb = "reload"
	forceReload verb = "force-reload"
)

// status is what an init system knows of a service.
type status struct{ exists, running, enabled bool }

// initSystem starts and stops services. Its errors hold the tool's own message.
type initSystem interface {
	// provider is the name of Salt's module for it.
	provider() string
	list(ctx context.Context) ([]string, error)
	status(ctx context.Context, name string) (status, error)
	control(ctx context.Context, w *host.Writer, name string, v verb, o options) error
	setEnabled(ctx context.Context, w *host.Writer, name string, enabled bool, o options) error
}

// options are the arguments that reach the init system.
type options struct {
	module.Lenient
	NoBlock       *bool    `arg:"no_block" doc:"systemd: do not wait for the job to end."`
	Unmask        bool     `arg:"unmask" doc:"systemd: first lift the unit's mask."`
	UnmaskRuntime bool     `arg:"unmask_runtime" doc:"systemd: first lift the unit's runtime mask."`
	Runlevels     []string `arg:"runlevels" doc:"OpenRC: the runlevels to enable it in."`
	rootArg
	_ struct{} `arg:"timeout,inert"`
	_ struct{} `arg:"skip_verify,inert"`
}

type rootArg struct {
	Root string `arg:"root" doc:"systemd: work on the unit files of the system under this folder."`
}

// system returns the init system of the root, or else of this machine.
func (a rootArg) system(env *module.Env) initSystem {
	if a.Root != "" {
		return systemd{h: env.Host, offline: true, root: a.Root}
	}
	return initSystemOf(env)
}

// checkBooted refuses a root, for what needs a system that runs.
func (a rootArg) checkBooted() error {
	if a.Root != "" {
		return errors.New("under a root, a service can only be enabled, disabled or masked")
	}
	return nil
}

func initSystemOf(env *module.Env) initSystem {
	h := env.Host
	if system, _ := configuredSystem(env); system != nil { // with an error, the module is not available
		return system
	}
	switch kernel := env.Grains.Text("kernel"); {
	case kernel == "Darwin":
		return launchd{h}
	case kernel == "FreeBSD":
		return freebsdRC{h}
	case h.IsDir("/run/systemd/system"):
		return systemd{h: h}
	case h.Which("rc-service") != "":
		return openRC{h}
	case env.Grains.Text("os_family") != "Debian" && h.Which("systemctl") != "":
		return systemd{h: h, offline: true}
	}
	return sysV{h}
}

// configuredSystem returns what the setting "providers" names, or nil.
func configuredSystem(env *module.Env) (initSystem, error) {
	switch h, wanted := env.Host, env.Config.Dict("providers").Text("service"); wanted {
	case "":
		return nil, nil
	case "systemd_service", "systemd":
		return systemd{h: h, offline: !h.IsDir("/run/systemd/system")}, nil
	case "debian_service", "rh_service", "linux_service":
		return sysV{h}, nil
	case "gentoo_service":
		return openRC{h}, nil
	case "freebsdservice":
		return freebsdRC{h}, nil
	case "mac_service":
		return launchd{h}, nil
	default:
		return nil, fmt.Errorf("Brine does not support the provider '%s' for service", wanted)
	}
}

// systemdIsIdle reports whether systemd is installed but has not booted, as in an image that is being built.
func systemdIsIdle(env *module.Env) bool {
	switch system := initSystemOf(env).(type) {
	case systemd:
		return system.offline
	case sysV:
		return env.Host.Which("systemctl") != ""
	}
	return false
}

// checkName refuses a name that a tool would take for an option or a path.
func checkName(name string) error {
	if name == "" || strings.HasPrefix(name, "-") || strings.ContainsAny(name, "/\n") {
		return fmt.Errorf("%q is not the name of a service", name)
	}
	return nil
}

// statusOf is the service's status. With a signature, it runs if a process's command line matches that.
func (a rootArg) statusOf(ctx context.Context, env *module.Env, name, signature string) (status, error) {
	if err := checkName(name); err != nil {
		return status{}, err
	}
	system := a.system(env)
	s, err := system.status(ctx, name)
	if _, exact := system.(systemd); err == nil && signature != "" && !exact {
		s.running, err = succeeds(ctx, env.Host, "pgrep", "-f", "--", signature)
	}
	return s, err
}

func succeeds(ctx context.Context, h *host.Reader, args ...string) (bool, error) {
	result, err := h.Probe(ctx, host.Cmd(args...))
	return err == nil && result.Code == 0, err
}

// runScript runs an init script. Its output goes to a file, since a daemon that
// inherits a pipe would hold it open for as long as it lives.
func runScript(ctx context.Context, w *host.Writer, args ...string) error {
	log, remove, err := w.TempFile("", ".log", nil)
	if err != nil {
		return w.Do(ctx, host.Cmd(args...)) // a full /tmp must not keep a service from stopping
	}
	defer remove()
	result, err := w.Run(ctx, host.Command{Args: append([]string{"sh", "-c", `exec "$@" >"$0" 2>&1`, log}, args...), Dir: "/"})
	if err != nil || result.Code == 0 {
		return err
	}
	result.Program = args[0]
	result.Stderr, _ = w.ReadText(log) // the failure stands without its words
	return result.Err()
}

// scriptsIn lists the programs in some folders.
func scriptsIn(h *host.Reader, folders ...string) (names []string) {
	for _, folder := range folders {
		for _, path := range h.Glob(folder + "/*") {
			if h.Which(path) != "" {
				names = append(names, strings.TrimPrefix(path, folder+"/"))
			}
		}
	}
	return names
}
