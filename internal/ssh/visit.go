package ssh

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path"
	"strconv"
	"strings"
	"sync"

	"github.com/brine-cm/brine/internal/control"
	"github.com/brine-cm/brine/internal/pyjson"
	"github.com/brine-cm/brine/internal/shell"
	"github.com/brine-cm/brine/internal/ssh/install"
	"github.com/brine-cm/brine/internal/ssh/link"
	"github.com/brine-cm/brine/internal/ssh/remote"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/wire"
)

// visit is one job on one target.
type visit struct {
	*Controller
	task
	target Target
	tell   func(control.Update)
}

func (v *visit) run(ctx context.Context) wire.Return {
	if ctx.Err() != nil {
		return wire.Return{Missing: "Not started: salt-ssh was interrupted"}
	} else if v.target.problem != nil {
		return failure(v.target.problem)
	}
	result, err := v.attempt(ctx, v.cfg.Bool("ssh_key_deploy") && v.depth == 0)
	if errors.Is(err, remote.ErrDenied) && v.offerKey(ctx) {
		result, err = v.attempt(ctx, true)
	}
	if err != nil {
		return failure(err)
	}
	return result
}

func (v *visit) attempt(ctx context.Context, deploysKey bool) (wire.Return, error) {
	login := v.login(v.target)
	isRaw := v.job.Calls[0].Function == RawFunction
	if isRaw && !deploysKey && v.target.PreFlight == "" {
		return v.runRaw(ctx, login)
	}
	var warming sync.WaitGroup
	if !isRaw {
		warming.Go(func() { v.warming.Do(func() { v.pillars.Warm(ctx) }) }) // while ssh logs in
	}
	machine, err := login.Open(ctx)
	warming.Wait()
	if err != nil {
		return wire.Return{}, err
	}
	defer machine.Close()
	if deploysKey {
		if err := v.deployKey(machine, login.Key); err != nil {
			return wire.Return{}, fmt.Errorf("The key was not deployed: %w", err)
		}
	}
	if output, err := v.preFlight(machine); err != nil || output.Status != 0 {
		machine.Close()
		output.Stderr = fmt.Sprintf("%sThe ssh_pre_flight script %s failed", machine.Stderr(), v.target.PreFlight)
		return commandReturn(output), err
	}
	if isRaw {
		return v.runRaw(ctx, login)
	}
	agent, dataDir, err := v.prepare(machine)
	if err != nil {
		return wire.Return{}, err
	}
	// Two ids on one machine are two minions, each with its own cache and state lock.
	return v.serve(ctx, machine, shell.Join(agent, link.AgentCommand), path.Join(dataDir, "running_data", string(v.target.ID))), nil
}

func (v *visit) runRaw(ctx context.Context, login remote.Login) (wire.Return, error) {
	words, err := v.job.Calls[0].Positional.Unpack()
	if err != nil {
		return wire.Return{}, err
	}
	output, err := login.Run(ctx, strings.Join(value.Strings(words), " "))
	return commandReturn(output), err
}

func commandReturn(output remote.Output) wire.Return {
	stderr := strings.TrimSuffix(strings.ReplaceAll(output.Stderr, "\r\n", "\n"), "\n")
	report := value.DictOf("stdout", output.Stdout, "stderr", stderr, "retcode", output.Status, "parsed", value.None)
	if parsed, err := pyjson.LoadString(output.Stdout); err == nil {
		report.Set("parsed", parsed)
	}
	if output.Status != 0 {
		report.Set("_error", value.Str("The command resulted in a non-zero exit code"))
	}
	return wire.Return{Value: wire.Pack(report), Retcode: output.Status}
}

func (v *visit) folders() install.Folders {
	dir := cmp.Or(v.target.ThinDir, v.cfg.Text("thin_dir"))
	suffix := ""
	// A job for the mine or a peer must not wipe the folder of the job that asked for it.
	if (dir == "" && v.cfg.Bool("rand_thin_dir")) || (v.depth > 0 && v.wipes()) {
		suffix = "-" + rand.Text()
	}
	if dir != "" {
		return install.Folder(path.Clean(dir) + suffix)
	}
	return install.Usual(suffix)
}

func (v *visit) wipes() bool {
	return !v.target.DisableWipe && (v.cfg.Bool("ssh_wipe") || v.cfg.Bool("rand_thin_dir"))
}

// preFlight runs the target's script, if this is the first visit or the operator asks for it.
func (v *visit) preFlight(machine *remote.Shell) (remote.Output, error) {
	if v.target.PreFlight == "" {
		return remote.Output{}, nil
	}
	if isKnown, err := v.folders().Exists(machine); err != nil || (isKnown && !v.cfg.Bool("ssh_run_pre_flight")) {
		return remote.Output{}, err
	}
	script, err := os.ReadFile(v.target.PreFlight)
	arguments := value.Strings(v.target.PreFlightArgs)
	if line, isText := v.target.PreFlightArgs.(value.Str); isText && err == nil {
		arguments, err = shell.Split(string(line))
	}
	if err != nil {
		return remote.Output{}, fmt.Errorf("ssh_pre_flight: %w", err)
	}
	text := strings.ReplaceAll(strings.TrimPrefix(string(script), "\ufeff"), "\r\n", "\n")
	return machine.Run(shell.Join(append([]string{"/bin/sh", "-c", text, path.Base(v.target.PreFlight)}, arguments...)...))
}

// prepare leaves the shell ready to start the agent, as the user that the job runs as.
func (v *visit) prepare(machine *remote.Shell) (agentPath, dataDir string, err error) {
	agent, err := v.agents.For(machine)
	if err == nil {
		err = v.setEnvironment(machine)
	}
	if err == nil {
		agentPath, err = agent.Provide(machine, v.folders())
	}
	dataDir = path.Dir(agentPath)
	if err == nil {
		err = v.wipeAtExit(machine, dataDir)
	}
	if err == nil && v.target.Sudo {
		dataDir, err = v.become(machine, dataDir)
	}
	return agentPath, dataDir, err
}

// become returns a folder of the new user's own: what root keeps, the login user must not be able to swap.
func (v *visit) become(machine *remote.Shell, agentDir string) (dataDir string, err error) {
	user := cmp.Or(v.target.SudoUser, "root")
	if user != "root" {
		if _, err := machine.Check(shell.Join("chmod", "go+x", agentDir)); err != nil {
			return "", err
		}
	}
	if err := machine.Become(user, cmp.Or(v.target.SudoPassword, v.target.Password)); err != nil {
		return "", err
	}
	if dataDir, err = install.Beside(agentDir).Make(machine, 0); err != nil {
		return "", err
	}
	return dataDir, errors.Join(v.wipeAtExit(machine, dataDir), v.setEnvironment(machine))
}

func (v *visit) wipeAtExit(machine *remote.Shell, dir string) error {
	if !v.wipes() {
		return nil
	}
	return install.WipeAtExit(machine, dir)
}

func (v *visit) setEnvironment(machine *remote.Shell) error {
	var commands []string
	if v.target.Path != "" { // only these two variables are expanded
		expand := strings.NewReplacer("${PATH}", `'"$PATH"'`, "$PATH", `'"$PATH"'`, "${HOME}", `'"$HOME"'`, "$HOME", `'"$HOME"'`)
		commands = append(commands, "export PATH="+expand.Replace(shell.Quote(v.target.Path)))
	}
	if !value.IsNone(v.target.Umask) {
		mask, err := umask(v.target.Umask)
		if err != nil {
			return err
		}
		commands = append(commands, fmt.Sprintf("umask %04o", mask))
	}
	if len(commands) == 0 {
		return nil
	}
	_, err := machine.Check(strings.Join(commands, " && "))
	return err
}

// umask takes a number as it is, as Salt does, and text as octal digits.
func umask(setting value.Value) (uint64, error) {
	base := 8
	if value.IsNumber(setting) {
		base = 10
	}
	mask, err := strconv.ParseUint(strings.TrimPrefix(value.String(setting), "0o"), base, 9)
	if err != nil {
		return 0, fmt.Errorf("cmd_umask: %s is not a umask", value.Repr(setting))
	}
	return mask, nil
}
