// Package nginx holds the nginx.* functions.
package nginx

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/sysfile"
	"github.com/brine-cm/brine/internal/value"
)

// Module returns the nginx module.
func Module() module.Module {
	return module.Module{
		Available: module.NeedsProgram("nginx"),
		Functions: []*module.Function{
			module.Query("nginx.version", "Return the server's version.", version),
			module.Query("nginx.configtest", "Check the server's configuration.", testConfig),
			module.Action("nginx.signal", "Start, stop or reload the server.", signal),
		},
	}
}

func version(ctx context.Context, env *module.Env, _ module.NoArgs) (string, error) {
	result, err := env.Host.Probe(ctx, host.Cmd("nginx", "-v"))
	line, _, _ := strings.Cut(result.Stderr, "\n")
	return line[strings.LastIndex(line, "/")+1:], cmp.Or(err, result.Err())
}

func testConfig(ctx context.Context, env *module.Env, _ module.NoArgs) (*value.Dict, error) {
	result, err := env.Host.Probe(ctx, host.Cmd("nginx", "-t"))
	said := strings.TrimSpace(result.Stderr)
	if result.Code != 0 {
		return value.DictOf("comment", "Syntax Error", "stderr", said, "result", false), err
	}
	return value.DictOf("comment", "Syntax OK", "stdout", said, "result", true), err
}

type signalArgs struct {
	Signal string `arg:"signal,required" doc:"One of start, reopen, stop, quit and reload."`
}

func signal(ctx context.Context, env *module.Env, w *host.Writer, a signalArgs) (string, error) {
	switch program := env.Host.Which("nginx"); a.Signal {
	case "start":
		return sysfile.Signal(ctx, w, program)
	case "reopen", "stop", "quit", "reload":
		return sysfile.Signal(ctx, w, program, "-s", a.Signal)
	}
	return "", fmt.Errorf("nginx has no signal '%s'", a.Signal)
}
