package cli

import (
	"context"
	"errors"
	"io"
	"net"
	"os"
	"os/exec"
	"sync"
	"syscall"

	"github.com/brine-cm/brine/internal/secret"
)

const (
	// detachedMark is in the environment of the process that --daemon starts, which reports on reportDescriptor.
	detachedMark     = "BRINE_DETACHED"
	reportDescriptor = 3

	notifyVariable = "NOTIFY_SOCKET" // of a systemd unit with Type=notify, as Salt's own are
	readyReport    = "READY=1"
)

// detach starts the daemon in the background, and returns once it is ready or has failed.
func detach(ctx context.Context) error {
	self, selfErr := os.Executable()
	reports, theirEnd, err := os.Pipe()
	if err = errors.Join(selfErr, err); err != nil {
		return err
	}
	defer reports.Close()
	daemon := exec.CommandContext(context.WithoutCancel(ctx), self)
	daemon.Args = os.Args
	daemon.Env = append(os.Environ(), detachedMark+"=1")
	daemon.ExtraFiles = []*os.File{theirEnd}
	daemon.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := errors.Join(daemon.Start(), theirEnd.Close()); err != nil {
		return err
	}
	defer context.AfterFunc(ctx, func() { _ = reports.Close() })()
	switch report, err := io.ReadAll(reports); {
	case err != nil || string(report) == readyReport:
		return err
	case len(report) == 0:
		return errors.New("The daemon ended before it was ready; its log may say why")
	default:
		return errors.New(string(report))
	}
}

// starter is whoever waits to hear how a daemon's start went: the command that detached it, or systemd.
type starter struct {
	command *os.File // nil in the foreground
	systemd net.Conn // nil without one
	once    sync.Once
}

// findStarter takes both out of the environment, so that no job or service inherits them.
func findStarter(ctx context.Context) *starter {
	s := &starter{}
	if os.Getenv(detachedMark) != "" {
		syscall.CloseOnExec(reportDescriptor)
		s.command = os.NewFile(reportDescriptor, "starter")
	}
	if address := os.Getenv(notifyVariable); address != "" {
		s.systemd, _ = (&net.Dialer{}).DialContext(ctx, "unixgram", address) // systemd reports a silent unit itself
	}
	_, _ = os.Unsetenv(detachedMark), os.Unsetenv(notifyVariable) // the names are valid
	return s
}

// report says, the first time only, that the daemon is ready or why it is not. A starter may have stopped listening.
func (s *starter) report(failure error) {
	s.once.Do(func() {
		text := readyReport
		if failure != nil {
			text = secret.Mask(failure.Error())
		}
		if s.command != nil {
			_, _ = s.command.WriteString(text)
			_ = s.command.Close()
		}
		if s.systemd != nil && failure == nil {
			_, _ = io.WriteString(s.systemd, text)
			_ = s.systemd.Close()
		}
	})
}
