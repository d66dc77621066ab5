// Package tool holds what modules share that drive a program, such as git or mount:
// building its command line, reading its output, and planning the one step that runs it.
package tool

import (
	"context"
	"errors"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
)

// Runner is [host.Reader.Probe] or [host.Writer.Run], for code that serves both.
type Runner func(context.Context, host.Command) (host.Result, error)

// Output runs a command that must succeed, and returns its output without trailing space.
func (run Runner) Output(ctx context.Context, c host.Command) (string, error) {
	result, err := run(ctx, c)
	if err != nil {
		return "", err
	}
	return strings.TrimRight(result.Stdout, " \r\n"), Failure(result)
}

// Failure is [host.Result.Err] without the credentials of any URL.
func Failure(result host.Result) error {
	if err := result.Err(); err != nil {
		return errors.New(Redact(err.Error()))
	}
	return nil
}

// Report is a command's result, in the shape of cmd.run_all.
type Report struct {
	PID    int    `value:"pid"`
	Code   int    `value:"retcode"`
	Stdout string `value:"stdout"`
	Stderr string `value:"stderr"`
}

// ReportOf describes a result, without the credentials of any URL.
func ReportOf(result host.Result) Report {
	clean := func(text string) string { return Redact(strings.TrimRight(text, " \r\n")) }
	return Report{result.PID, result.Code, clean(result.Stdout), clean(result.Stderr)}
}

// Redact hides the credentials of every URL in a text.
func Redact(text string) string { return module.RedactURLs(text) }

// Variables turns a mapping into a [host.Command]'s Env.
func Variables(mapping *value.Dict) []string {
	var variables []string
	for name, text := range mapping.Named() {
		variables = append(variables, name+"="+value.Text(text))
	}
	return variables
}

// Home returns a folder in which a user's commands can start: their home, or else the root.
func Home(ctx context.Context, h *host.Reader, user string) string {
	home := h.Getenv("HOME")
	if user == "" {
		user = h.Settings().RunAs
	}
	if user != "" {
		account, _ := h.User(ctx, user) // Running the command reports a missing user.
		home = account.Home
	}
	if h.IsDir(home) {
		return home
	}
	return "/"
}

// Lend makes a private scratch file that only user, or else this process's, can read.
func Lend(ctx context.Context, h *host.Reader, user, content string) (path string, remove func(), err error) {
	mode := host.Mode(0o600)
	attrs := host.Attributes{Mode: &mode}
	if user == "" {
		user = h.Settings().RunAs
	}
	if user != "" {
		account, err := h.User(ctx, user)
		if err != nil {
			return "", nil, err
		}
		attrs.Owner = &host.Owner{UID: account.UID, GID: account.GID}
	}
	return h.TempProgram("", "", content, attrs)
}
