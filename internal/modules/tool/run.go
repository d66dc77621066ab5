package tool

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/brine-cm/brine/internal/host"
)

// Ask returns the trimmed output of a program that changes nothing and must succeed.
func Ask(ctx context.Context, h *host.Reader, words ...string) (string, error) {
	out, err := h.Output(ctx, host.Cmd(words...))
	return strings.TrimRight(out, " \t\r\n"), err
}

// Tell is [Ask] for a program that changes the machine.
func Tell(ctx context.Context, w *host.Writer, words ...string) (string, error) {
	result, err := w.Run(ctx, host.Cmd(words...))
	if err == nil {
		err = result.Err()
	}
	return strings.TrimSpace(result.Stdout), err
}

// Done is the result of a function that returns True unless it fails.
func Done(err error) (bool, error) { return err == nil, err }

// Signal runs a server's control program, and returns what it said or else that it succeeded.
func Signal(ctx context.Context, w *host.Writer, words ...string) (string, error) {
	result, err := w.Run(ctx, host.Cmd(words...))
	silent := fmt.Sprintf("Command: %q completed successfully!", strings.Join(words, " "))
	return cmp.Or(strings.TrimSpace(result.Stderr), strings.TrimSpace(result.Stdout), silent), cmp.Or(err, result.Err())
}
