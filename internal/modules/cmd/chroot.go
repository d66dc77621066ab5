package cmd

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/shell"
	"github.com/brine-cm/brine/internal/value"
)

type chrootArgs struct {
	Root    string      `arg:"root,required" doc:"The folder to make the root."`
	Command value.Value `arg:"cmd,required" doc:"The command."`
	options
	Binds []string `arg:"binds" doc:"Further folders of this machine to show inside the root."`
}

func runChroot(ctx context.Context, env *module.Env, w *host.Writer, a chrootArgs) (result, error) {
	return a.runInRoot(ctx, env, w.Run, a.Root, a.Binds, strings.Join(value.Strings(a.Command), " "))
}

// runInRoot works in mount and process namespaces of its own, so that no mount
// or daemon is left behind, however the command ends.
func (o options) runInRoot(ctx context.Context, env *module.Env, start runner, root string, binds []string, line string) (result, error) {
	if !env.Host.IsDir(root) {
		return result{}, fmt.Errorf("The root %s is not a folder", root)
	}
	if o.Origin == module.FromCommandLine && !isPermitted(env, line) {
		return result{}, fmt.Errorf(`The shell command "%s" is not permitted`, line)
	}
	var steps []string
	for _, folder := range append([]string{"/dev", "/proc", "/sys"}, binds...) {
		inside := filepath.Join(root, folder)
		steps = append(steps, shell.Join("mkdir", "-p", "--", inside), shell.Join("mount", "--rbind", "--", folder, inside))
	}
	chroot := []string{"exec", "chroot"}
	if o.RunAs != "" {
		chroot = append(chroot, "--userspec="+o.RunAs+":"+o.Group)
	}
	innerShell := "/bin/sh"
	if env.Host.IsFile(filepath.Join(root, "bin/bash")) {
		innerShell = "/bin/bash"
	}
	steps = append(steps, shell.Join(append(chroot, "--", root, innerShell, "-c", line)...))
	o.RunAs, o.Group = "root", "" // the accounts that were named are those inside the root
	args := []string{"unshare", "--mount", "--pid", "--fork", "--kill-child", "--mount-proc", "sh", "-c", strings.Join(steps, " && ")}
	return o.execute(ctx, env, start, args, line)
}
