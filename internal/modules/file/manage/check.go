package manage

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/shell"
)

// Check is the arguments that have a program judge new content before it is used. States embed it.
type Check struct {
	Commands []string `arg:"check_cmd" doc:"A shell command that gets a copy of the new file as its last argument, and must succeed."`
	Folder   string   `arg:"tmp_dir" doc:"Where check_cmd's copy goes."`
	Suffix   string   `arg:"tmp_ext" doc:"What the name of check_cmd's copy ends in."`
}

// run shows the commands a copy with the owner and mode that the file will have, since visudo and sshd judge those too.
func (c Check) run(ctx context.Context, env *module.Env, w *host.Writer, content *Content, attrs host.Attributes) error {
	if strings.Join(c.Commands, "") == "" {
		return nil
	}
	path, remove, err := w.TempFile(c.Folder, c.Suffix, nil)
	if err != nil {
		return fmt.Errorf("check_cmd: %w", err)
	}
	defer remove()
	attrs.Mode = cmp.Or(attrs.Mode, new(0o666&^w.Umask()))
	if err := content.WriteTo(ctx, w, path, attrs); err != nil {
		return fmt.Errorf("check_cmd: %w", err)
	}
	for _, line := range c.Commands {
		command := host.Cmd(cmp.Or(env.Grains.Text("shell"), "/bin/sh"), "-c", strings.TrimSpace(line)+" "+shell.Quote(path))
		if home := w.Getenv("HOME"); w.IsDir(home) {
			command.Dir = home
		}
		result, err := w.Probe(ctx, command)
		if err != nil {
			return fmt.Errorf("check_cmd execution failed\n%w", err)
		}
		if result.Code != 0 {
			said := strings.TrimSpace(strings.TrimSpace(result.Stdout) + "\n" + result.Stderr)
			return errors.New(strings.TrimSpace("check_cmd execution failed\n" + said))
		}
	}
	return nil
}
