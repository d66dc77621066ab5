// Package service starts, stops and enables services, on systemd, SysV init,
// OpenRC, FreeBSD's rc and launchd.
package service

import "github.com/brine-cm/brine/internal/module"

// Module declares the service functions and states.
func Module() module.Module {
	return module.Module{
		Available: func(env *module.Env) error {
			_, err := configuredSystem(env)
			return err
		},
		Provider: func(env *module.Env) string { return initSystemOf(env).provider() },
		Functions: []*module.Function{
			module.Action("service.start", "Start a service.", controlling(start)),
			module.Action("service.stop", "Stop a service.", controlling(stop)),
			module.Action("service.restart", "Restart a service.", controlling(restart)),
			module.Action("service.reload", "Have a service read its configuration again.", controlling(reload)),
			module.Action("service.force_reload", "Reload a service, or restart one that cannot reload.", controlling(forceReload)),
			module.Action("service.enable", "Start a service at boot.", enabling(true)),
			module.Action("service.disable", "Do not start a service at boot.", enabling(false)),
			module.Query("service.status", "Tell whether a service runs; for a glob, give a mapping.", isRunning),
			module.Query("service.available", "Tell whether a service exists.", asking(func(s status) bool { return s.exists })),
			module.Query("service.missing", "Tell whether a service does not exist.", asking(func(s status) bool { return !s.exists })),
			module.Query("service.enabled", "Tell whether a service starts at boot.", asking(func(s status) bool { return s.enabled })),
			module.Query("service.disabled", "Tell whether a service exists and does not start at boot.", asking(isDisabled)),
			module.Query("service.get_all", "List the services.", listAll),
			module.Query("service.get_running", "List the services that run.", listRunning),
			module.Query("service.get_enabled", "List the services that start at boot.", listing("enabled", func(s status) bool { return s.enabled })),
			module.Query("service.get_disabled", "List the services that do not start at boot.", listing("disabled", isDisabled)),
			module.Query("service.get_static", "systemd: list the units that can be neither enabled nor disabled.", listing("static", func(status) bool { return false })),
			module.Query("service.offline", "Tell whether systemd is installed and not running.", isOffline),
			module.Query("service.show", "systemd: return a unit's properties.", show),
			module.Query("service.execs", "systemd: map each service to the program that it starts.", listPrograms),
			module.Query("service.masked", "systemd: tell whether a unit is masked.", isMasked),
			module.Action("service.mask", "systemd: keep a unit from starting.", masking(true)),
			module.Action("service.unmask", "systemd: lift a unit's mask.", masking(false)),
			module.Action("service.systemctl_reload", "systemd: read the unit files again.", reloadUnits),
		},
		States: []*module.State{
			module.DefineState("service.running", "Keep a service running. A watch restarts or reloads it.", planRunning(true)),
			module.DefineState("service.dead", "Keep a service stopped.", planRunning(false)),
			module.DefineState("service.enabled", "Keep a service set to start at boot.", planEnabled(true)),
			module.DefineState("service.disabled", "Keep a service from starting at boot.", planEnabled(false)),
			module.DefineState("service.masked", "systemd: keep a unit masked.", planMasked(true)),
			module.DefineState("service.unmasked", "systemd: keep a unit unmasked.", planMasked(false)),
			module.DefineState("service.mod_beacon", "Keep the beacon that service.running or service.dead asks for.", planBeacon),
			module.DefineState("service.mod_watch", "Restart, reload or stop the service of a state whose watch fired.", planWatch),
		},
	}
}
