package cmd

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/brine-cm/brine/internal/charset"
	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/logging"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/render"
	"github.com/brine-cm/brine/internal/value"
)

// runner is a host's Run, or its Probe for the test_name of a dry run.
type runner func(context.Context, host.Command) (host.Result, error)

// result is what cmd.run_all returns.
type result struct {
	PID     int    `value:"pid"`
	Retcode *int   `value:"retcode"` // None for a command in the background
	Stdout  string `value:"stdout"`
	Stderr  string `value:"stderr"`

	timedOut bool
}

func (r result) failed() bool { return r.Retcode != nil && *r.Retcode != 0 }

// run runs a command line or a list of words.
func (o *options) run(ctx context.Context, env *module.Env, start runner, command value.Value) (result, error) {
	if line, ok := command.(value.Str); ok && o.Template != "" {
		text, err := o.render(ctx, env, render.Template{Name: "cmd", Text: string(line)})
		if err != nil {
			return result{}, err
		}
		if o.Cwd, err = o.render(ctx, env, render.Template{Name: "cwd", Text: o.Cwd}); err != nil {
			return result{}, err
		}
		command = value.Str(text)
	}
	args, err := o.arguments(env, command)
	if err != nil {
		return result{}, err
	}
	return o.execute(ctx, env, start, args, value.Text(command))
}

// execute runs args. label is the command as the user wrote it.
func (o *options) execute(ctx context.Context, env *module.Env, start runner, args []string, label string) (result, error) {
	c, err := o.command(ctx, env, args)
	if err != nil {
		return result{}, err
	}
	done, err := start(ctx, c)
	r := result{PID: done.PID, Retcode: &done.Code}
	switch {
	case errors.Is(err, host.ErrTimeout):
		r.Retcode, r.timedOut = new(1), true
		r.Stdout = fmt.Sprintf("%s : Timed out after %s seconds", label, strconv.FormatFloat(o.Timeout, 'f', -1, 64))
	case err != nil:
		return result{}, fmt.Errorf("Unable to run command: %w", err)
	case o.Background:
		r.Retcode = nil
	default:
		if err := o.interpret(&r, done); err != nil {
			return result{}, err
		}
	}
	if o.HideOutput {
		r.Stdout, r.Stderr = "", ""
	}
	o.report(ctx, env, label, r)
	return r, nil
}

// interpret decodes the output, and applies the success_* options.
func (o *options) interpret(r *result, done host.Result) (err error) {
	if r.Stdout, err = o.decode(done.Stdout); err != nil {
		return err
	}
	if r.Stderr, err = o.decode(done.Stderr); err != nil {
		return err
	}
	within := func(text string) func(string) bool {
		return func(wanted string) bool { return strings.Contains(text, wanted) }
	}
	if slices.Contains(o.SuccessRetcodes, strconv.Itoa(done.Code)) ||
		slices.ContainsFunc(o.SuccessStdout, within(r.Stdout)) || slices.ContainsFunc(o.SuccessStderr, within(r.Stderr)) {
		r.Retcode = new(0)
	}
	return nil
}

func (o *options) decode(output string) (string, error) {
	if o.OutputEncoding != "" {
		var err error
		if output, err = charset.Decode(output, o.OutputEncoding); err != nil {
			return "", fmt.Errorf("output_encoding: %w", err)
		}
	}
	if o.Rstrip {
		output = strings.TrimRightFunc(output, unicode.IsSpace)
	}
	return strings.ToValidUTF8(output, "\ufffd"), nil
}

// report logs the outcome and marks the job. It names only the program, since arguments may be secret.
func (o *options) report(ctx context.Context, env *module.Env, label string, r result) {
	failed := r.failed() && !o.IgnoreRetcode
	if failed {
		env.Job.SetRetcode(*r.Retcode)
	} else {
		env.Job.SetRetcode(0)
	}
	level, err := logging.ParseLevel(o.OutputLoglevel)
	if err != nil {
		env.Log.ErrorContext(ctx, "output_loglevel: "+err.Error())
		level = slog.LevelDebug
	}
	if level == logging.LevelQuiet {
		return
	}
	if failed {
		program, _, _ := strings.Cut(strings.TrimSpace(label), " ")
		program, _, _ = strings.Cut(program, "=") // as in "TOKEN=secret tool"
		level = max(level, slog.LevelError)
		env.Log.Log(ctx, level, fmt.Sprintf("Command '%s' failed with return code: %d", filepath.Base(program), *r.Retcode))
	}
	for _, stream := range [][2]string{{"stdout", r.Stdout}, {"stderr", r.Stderr}} {
		if stream[1] != "" && !r.timedOut {
			env.Log.Log(ctx, level, stream[0]+": "+stream[1])
		}
	}
}
