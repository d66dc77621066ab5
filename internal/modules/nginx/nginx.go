// Package nginx holds the nginx.* functions.
package nginx

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/source"
	"github.com/brine-cm/brine/internal/value"
)

// Module returns the nginx module.
func Module() module.Module {
	return module.Module{
		Available: module.NeedsProgram("nginx"),
		Functions: []*module.Function{
			module.Query("nginx.version", "Return the server's version.", version),
			module.Query("nginx.configtest", "Check the server's configuration.", testConfig),
			module.Query("nginx.build_info", "Describe how the server was built.", buildInfo),
			module.Query("nginx.status", "Return the figures of a stub_status page.", status),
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
		return tool.Signal(ctx, w, program)
	case "reopen", "stop", "quit", "reload":
		return tool.Signal(ctx, w, program, "-s", a.Signal)
	}
	return "", fmt.Errorf("nginx has no signal '%s'", a.Signal)
}

func buildInfo(ctx context.Context, env *module.Env, _ module.NoArgs) (*value.Dict, error) {
	result, err := env.Host.Probe(ctx, host.Cmd("nginx", "-V"))
	info, arguments, _ := strings.Cut(result.Stderr, "configure arguments:")
	quotedWords := regexp.MustCompile(`(?:'[^']*'|\S)+`)
	return value.DictOf("info", tool.Lines(info), "build arguments", quotedWords.FindAllString(arguments, -1)), cmp.Or(err, result.Err())
}

type statusArgs struct {
	URL string `arg:"url" default:"http://127.0.0.1/status" doc:"The page."`
}

func status(ctx context.Context, env *module.Env, a statusArgs) (*value.Dict, error) {
	address, err := source.ParseURL(a.URL)
	if err != nil {
		return nil, err
	}
	page, err := source.Page(ctx, env, address, 30*time.Second)
	numbers := slices.DeleteFunc(strings.Fields(page), func(word string) bool { return !value.IsNumber(tool.Number(word)) })
	if err != nil || !strings.HasPrefix(page, "Active connections:") || len(numbers) != 7 {
		return nil, cmp.Or(err, errors.New("that is not the page of stub_status"))
	}
	figures := value.DictOf("active connections", tool.Number(numbers[0]))
	figures.Update(tool.Record("accepted handled requests reading writing waiting", numbers[1:], tool.Number))
	return figures, nil
}
