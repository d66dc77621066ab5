package cmd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
)

type runArgs struct {
	Command value.Value `arg:"cmd,required" doc:"The command: a line, or a list of words."`
	options
	RaiseErr bool `arg:"raise_err" doc:"Fail with an error when the command fails."`
}

func runAll(ctx context.Context, env *module.Env, w *host.Writer, a runArgs) (result, error) {
	r, err := a.run(ctx, env, w.Run, a.Command)
	if err == nil && a.RaiseErr && r.failed() && !a.IgnoreRetcode {
		err = errors.New(cmp.Or(r.Stdout, r.Stderr, fmt.Sprintf("the command failed with return code %d", *r.Retcode)))
	}
	return r, err
}

func runCombined(ctx context.Context, env *module.Env, w *host.Writer, a runArgs) (string, error) {
	a.RedirectStderr = cmp.Or(a.RedirectStderr, new(true))
	return runStdout(ctx, env, w, a)
}

func runInShell(ctx context.Context, env *module.Env, w *host.Writer, a runArgs) (string, error) {
	a.PythonShell = cmp.Or(a.PythonShell, new(true))
	return runCombined(ctx, env, w, a)
}

func runStdout(ctx context.Context, env *module.Env, w *host.Writer, a runArgs) (string, error) {
	r, err := runAll(ctx, env, w, a)
	return r.Stdout, err
}

func runStderr(ctx context.Context, env *module.Env, w *host.Writer, a runArgs) (string, error) {
	r, err := runAll(ctx, env, w, a)
	return r.Stderr, err
}

func runRetcode(ctx context.Context, env *module.Env, w *host.Writer, a runArgs) (*int, error) {
	a.RedirectStderr = new(true)
	r, err := runAll(ctx, env, w, a)
	return r.Retcode, err
}

func runBackground(ctx context.Context, env *module.Env, w *host.Writer, a runArgs) (*value.Dict, error) {
	a.Background = true
	r, err := runAll(ctx, env, w, a)
	return value.DictOf("pid", r.PID), err
}

type whichArgs struct {
	Program string `arg:"cmd,required" doc:"The program's name."`
}

type whichOfArgs struct {
	Programs []string `arg:"cmds,required" doc:"The programs' names."`
}

func which(ctx context.Context, env *module.Env, a whichArgs) (value.Value, error) {
	return whichOf(ctx, env, whichOfArgs{[]string{a.Program}})
}

func whichOf(_ context.Context, env *module.Env, a whichOfArgs) (value.Value, error) {
	if path := env.Host.Which(a.Programs...); path != "" {
		return value.Str(path), nil
	}
	return value.None, nil
}

func hasProgram(_ context.Context, env *module.Env, a whichArgs) (bool, error) {
	return env.Host.Which(a.Program) != "", nil
}

func listShells(_ context.Context, env *module.Env, _ module.NoArgs) ([]string, error) {
	text, err := env.Host.ReadText("/etc/shells")
	var shells []string
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line != "" && !strings.HasPrefix(line, "#") {
			shells = append(shells, line)
		}
	}
	return shells, err
}

type terminalArgs struct {
	Device string `arg:"device,required" doc:"The terminal, such as tty1 or pts3."`
	Text   string `arg:"echo" doc:"The text."`
}

func writeToTerminal(_ context.Context, _ *module.Env, w *host.Writer, a terminalArgs) (*value.Dict, error) {
	path := filepath.Join("/dev", strings.Replace(a.Device, "pts", "pts/", 1))
	if (!strings.HasPrefix(path, "/dev/tty") && !strings.HasPrefix(path, "/dev/pts/")) || !w.Exists(path) {
		return nil, fmt.Errorf("'%s' is not a terminal", a.Device)
	}
	return value.DictOf("Success", "Message was successfully echoed to "+path), w.WriteText(path, a.Text, host.Attributes{})
}
