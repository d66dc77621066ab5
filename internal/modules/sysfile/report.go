package sysfile

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/value"
)

// Report describes a finished command as cmd.run_all does.
func Report(result host.Result) *value.Dict {
	return value.DictOf("pid", result.PID, "retcode", result.Code,
		"stdout", strings.TrimRight(result.Stdout, " \t\r\n"), "stderr", strings.TrimRight(result.Stderr, " \t\r\n"))
}

// Signal runs a server's control program, and returns what it said or else that it succeeded.
func Signal(ctx context.Context, w *host.Writer, words ...string) (string, error) {
	result, err := w.Run(ctx, host.Cmd(words...))
	silent := fmt.Sprintf("Command: %q completed successfully!", strings.Join(words, " "))
	return cmp.Or(strings.TrimSpace(result.Stderr), strings.TrimSpace(result.Stdout), silent), cmp.Or(err, result.Err())
}
