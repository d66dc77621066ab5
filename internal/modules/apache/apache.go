// Package apache holds the apache.* functions, and the states that switch modules, sites and configuration files.
package apache

import (
	"context"
	"fmt"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/value"
)

// Module returns the functions that work wherever Apache does.
func Module() module.Module {
	return module.Module{
		Available: module.NeedsProgram("apache2ctl", "apachectl"),
		Functions: []*module.Function{
			module.Query("apache.version", "Return the server's version.", version),
			module.Query("apache.modules", "List the server's static and shared modules.", modules),
			module.Query("apache.fullversion", "Describe the server's version and build.", fullVersion),
			module.Query("apache.servermods", "List the modules that are compiled in.", builtInModules),
			module.Query("apache.directives", "Describe the directives that the server knows.", directives),
			module.Query("apache.vhosts", "Describe the virtual hosts, by address and name.", virtualHosts),
			module.Query("apache.server_status", "Return the figures of mod_status.", serverStatus),
			module.Action("apache.signal", "Start, stop, restart or question the server.", signal),
			module.Action("apache.config", "Make a configuration file's text from data, and write it.", writeConfig),
		},
		States: []*module.State{module.DefineState("apache.configfile", "Keep a configuration file, made from data.", planConfig)},
	}
}

func controlProgram(env *module.Env) string {
	if env.Host.Which("apache2ctl") != "" {
		return "apache2ctl"
	}
	return "apachectl"
}

func version(ctx context.Context, env *module.Env, _ module.NoArgs) (string, error) {
	out, err := tool.Ask(ctx, env.Host, controlProgram(env), "-v")
	return tool.Settings(out, ":")["Server version"], err
}

func modules(ctx context.Context, env *module.Env, _ module.NoArgs) (*value.Dict, error) {
	out, err := tool.Ask(ctx, env.Host, controlProgram(env), "-M")
	byLinkage := map[string][]string{}
	for _, words := range tool.Rows(out) {
		linkage := strings.Trim(words[len(words)-1], "()")
		byLinkage[linkage] = append(byLinkage[linkage], words[0])
	}
	return value.DictOf("static", byLinkage["static"], "shared", byLinkage["shared"]), err
}

type signalArgs struct {
	Signal string `arg:"signal,required" doc:"One of start, stop, restart, graceful, graceful-stop, configtest, status and fullstatus."`
}

func signal(ctx context.Context, env *module.Env, w *host.Writer, a signalArgs) (string, error) {
	switch a.Signal {
	case "start", "stop", "restart", "graceful", "graceful-stop":
		return tool.Signal(ctx, w, controlProgram(env), "-k", a.Signal)
	case "configtest", "status", "fullstatus":
		return tool.Signal(ctx, w, controlProgram(env), a.Signal)
	}
	return "", fmt.Errorf("Apache has no signal '%s'", a.Signal)
}
