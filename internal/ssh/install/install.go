package install

import (
	_ "embed"
	"fmt"
	"path"
	"strings"

	"github.com/brine-cm/brine/internal/shell"
	"github.com/brine-cm/brine/internal/ssh/remote"
)

//go:embed functions.sh
var functions string

// Send writes the agent to a path, and checks its hash.
func (a *Agent) Send(machine *remote.Shell, to string) error {
	packed, err := a.compressed()
	if err == nil {
		err = machine.Feed(functions+shell.Join("receive", to, a.sha256), packed)
	}
	if err != nil {
		return fmt.Errorf("The agent could not be written to %s: %w", to, err)
	}
	return nil
}

// Folders are the places where a user's files may be kept, as words for the shell. The first that is fit is used.
type Folders string

const userID = `"${brine_uid:=$(id -u)}"`

// Usual returns the folders for when the operator names none: several, since any may be full or noexec.
func Usual(suffix string) Folders {
	name := "/.brine-" + userID + shell.Quote(suffix)
	return Folders("/var/tmp" + name + " /tmp" + name + ` "$HOME"` + name)
}

// Beside returns folders for the shell's user, who is not the owner of dir.
func Beside(dir string) Folders { return Folders(shell.Quote(dir)+"-as-"+userID+" ") + Usual("") }

// Folder is the one place that the operator named.
func Folder(dir string) Folders {
	if rest, inHome := strings.CutPrefix(dir, "~/"); inHome || !path.IsAbs(dir) {
		return Folders(`"$HOME"/` + shell.Quote(path.Clean(rest)))
	}
	return Folders(shell.Quote(path.Clean(dir)))
}

// Exists reports whether an earlier call has made one of the folders.
func (f Folders) Exists(machine *remote.Shell) (bool, error) {
	output, err := machine.Run(functions + "has_folder " + string(f))
	return output.Status == 0, err
}

// Make returns the first of the folders that is private to the shell's user, and has room for size bytes of programs.
func (f Folders) Make(machine *remote.Shell, size int64) (string, error) {
	dir, err := machine.Check(fmt.Sprintf("%smake_folder %d %s", functions, size>>10, f))
	if err != nil {
		return "", fmt.Errorf("The target has no folder that is fit for the agent; thin_dir can name one.\n%w", err)
	}
	return dir, nil
}

// Provide returns the agent's path on the machine. It is sent only if it is not there.
func (a *Agent) Provide(machine *remote.Shell, folders Folders) (string, error) {
	name := agentName + "-" + a.sha256[:32]
	found, err := machine.Run(fmt.Sprintf("%sfind_agent %s %s", functions, name, folders))
	if dir := strings.TrimSpace(found.Stdout); err != nil || dir != "" {
		return path.Join(dir, name), err
	}
	dir, err := folders.Make(machine, a.size)
	if err != nil {
		return "", err
	}
	if err := a.Send(machine, path.Join(dir, name)); err != nil {
		return "", err
	}
	_, err = machine.Check(shell.Join("keep_agent", dir, name))
	return path.Join(dir, name), err
}

// WipeAtExit has the shell remove Brine's files from a folder when it ends, also if the connection drops.
// It must follow [Folders.Make] or [Agent.Provide].
func WipeAtExit(machine *remote.Shell, dir string) error {
	_, err := machine.Check(shell.Join("wipe_at_exit", dir))
	return err
}
