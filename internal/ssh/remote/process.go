package remote

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/brine-cm/brine/internal/backoff"
	"github.com/brine-cm/brine/internal/bus"
)

// The reasons for which a login fails that a caller can act on.
var (
	ErrDenied   = errors.New("The host refused the login")
	ErrHostKey  = errors.New("The host key")
	ErrNoShell  = errors.New("The login gave no shell")
	ErrUnusable = errors.New("ssh cannot be run")
	errBusy     = errors.New("The host closed the connection before the login")
)

// sshFailed is ssh's exit status for a failure of its own.
const sshFailed = 255

// process is one run of ssh.
type process struct {
	*exec.Cmd
	answerer *answerer
}

func (l Login) newProcess(ctx context.Context, command string) (*process, error) {
	if err := l.check(); err != nil {
		return nil, err
	}
	r := resolved{user: l.User, hostname: l.Host}
	if l.User == "" || l.Password != "" || !l.OnlyKey {
		r = l.resolve(ctx)
	}
	a, err := startAnswerer(ctx, l, r)
	if err != nil {
		return nil, fmt.Errorf("prepare to answer ssh's questions: %w", err)
	}
	ssh := exec.CommandContext(ctx, "ssh", slices.Concat([]string{"-E", a.logPath()}, l.arguments(r), []string{command})...)
	ssh.Env = a.environment()
	ssh.SysProcAttr = &syscall.SysProcAttr{Setsid: l.Ask == nil || l.Password != "" || l.Passphrase != ""}
	ssh.Cancel = func() error { return ssh.Process.Signal(syscall.SIGTERM) }
	ssh.WaitDelay = time.Second // a ControlPersist master may keep the pipes open
	return &process{ssh, a}, nil
}

// finish cleans up, and returns what ssh itself complained of. That is kept apart from what the remote command prints.
func (p *process) finish() (complaint string) {
	defer p.answerer.close()
	text, _ := os.ReadFile(p.answerer.logPath()) // there is none if ssh did not start
	return string(text)
}

// whileBusy tries again when sshd turns a connection away, as it does while more than MaxStartups are logging in.
func whileBusy[T any](ctx context.Context, attempt func() (T, error)) (T, error) {
	const attempts = 12
	pause := backoff.Pause{Shortest: 200 * time.Millisecond, Longest: 3 * time.Second}
	for made := 1; ; made++ {
		result, err := attempt()
		if !errors.Is(err, errBusy) || made == attempts || pause.Wait(ctx) != nil {
			return result, err
		}
	}
}

// Output is what a command did.
type Output struct {
	Stdout, Stderr string
	Status         int
}

// Run gives a command line to the login shell. It is no error if the command fails.
func (l Login) Run(ctx context.Context, command string) (Output, error) {
	return whileBusy(ctx, func() (Output, error) { return l.run(ctx, command) })
}

func (l Login) run(ctx context.Context, command string) (Output, error) {
	ssh, err := l.newProcess(ctx, command)
	if err != nil {
		return Output{}, err
	}
	stdout, stderr := &tail{limit: bus.MaxMessage}, &tail{limit: bus.MaxMessage}
	ssh.Stdout, ssh.Stderr = stdout, stderr
	err = ssh.Run()
	complaint := ssh.finish()
	if ssh.ProcessState == nil {
		return Output{}, err
	}
	output := Output{stdout.String(), stderr.String(), ssh.ProcessState.ExitCode()}
	switch {
	case ctx.Err() != nil:
		return output, errors.New("Interrupted: the command may still be running")
	case stdout.isCut || stderr.isCut:
		return output, fmt.Errorf("The command printed more than the limit of %d bytes", bus.MaxMessage)
	case output.Status < 0, output.Status == sshFailed && (complaint != "" || strings.Contains(output.Stderr, "closed by remote host")):
		said := output.Stderr + complaint // a jump host's ssh complains on standard error
		if failure := loginFailure(said); failure != nil && loginFailure(complaint) != nil {
			return output, failure
		}
		return output, errors.New("Interrupted: the connection was lost. " + strings.TrimSpace(said))
	}
	return output, nil
}

// loginFailure reads ssh's complaint. It is nil if that is not about logging in.
func loginFailure(stderr string) error {
	stderr = strings.TrimSpace(strings.ReplaceAll(stderr, "\r", ""))
	switch {
	case strings.Contains(stderr, "IDENTIFICATION HAS CHANGED"):
		return fmt.Errorf("%w has changed, so nothing was run. If that is expected, remove the old one with ssh-keygen -R.\n%s", ErrHostKey, stderr)
	case strings.Contains(stderr, "Host key verification failed"):
		return fmt.Errorf("%w needs to be accepted, so nothing was run. Add it to known_hosts, or pass -i to accept it.\n%s", ErrHostKey, stderr)
	case strings.Contains(stderr, "Permission denied ("), strings.Contains(stderr, "Too many authentication failures"):
		return fmt.Errorf("%w: %s", ErrDenied, stderr)
	case strings.HasPrefix(stderr, "ssh:"), strings.Contains(stderr, "open failed"), strings.Contains(stderr, "during banner exchange"):
		return errors.New(stderr)
	case strings.Contains(stderr, "_exchange_identification"):
		return fmt.Errorf("%w: %s", errBusy, stderr)
	}
	return nil
}

// tail keeps the end of what is written to it: at least half of limit.
type tail struct {
	text  bytes.Buffer
	limit int
	isCut bool
}

func (t *tail) Write(data []byte) (int, error) {
	t.text.Write(data)
	if t.text.Len() > t.limit {
		t.text.Next(t.text.Len() - t.limit/2)
		t.isCut = true
	}
	return len(data), nil
}

func (t *tail) String() string { return t.text.String() }
