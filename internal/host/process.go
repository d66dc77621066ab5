package host

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"time"
)

// A process that left the group may hold the pipes open; after a kill we wait only this long.
const drainTime = time.Second

// runProcess waits until the process has ended and its output is closed, or ctx or its time ends.
func runProcess(ctx context.Context, process *exec.Cmd, c Command) (Result, error) {
	if err := ctx.Err(); err != nil {
		return Result{}, context.Cause(ctx)
	}
	var stdout, stderr capture
	if !c.Background {
		process.Stdout, process.Stderr = &stdout, &stderr
		if c.Stdout != nil {
			process.Stdout = c.Stdout
		}
		if c.MergeStderr {
			process.Stderr = process.Stdout
		}
	}
	if err := process.Start(); err != nil {
		return Result{}, err
	}
	result := Result{Program: programName(c), PID: process.Process.Pid}
	ended := make(chan error, 1)
	go func() { ended <- process.Wait() }()
	if c.Background {
		return result, nil
	}
	if c.Timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, c.Timeout, fmt.Errorf("%s %w after %s", result.Program, ErrTimeout, c.Timeout))
		defer cancel()
	}
	var err error
	select {
	case err = <-ended:
		result.Code, err = exitStatus(err)
	case <-ctx.Done():
		kill(process, ended)
		result.Code, err = -int(syscall.SIGKILL), context.Cause(ctx)
	}
	result.Stdout, result.Stderr = stdout.String(), stderr.String()
	return result, err
}

func kill(process *exec.Cmd, ended <-chan error) {
	// Either fails only if the process has already ended.
	if process.SysProcAttr.Setpgid {
		_ = syscall.Kill(-process.Process.Pid, syscall.SIGKILL)
	} else {
		_ = process.Process.Kill()
	}
	select {
	case <-ended:
	case <-time.After(drainTime):
	}
}

func exitStatus(waitErr error) (int, error) {
	exit, ok := errors.AsType[*exec.ExitError](waitErr)
	if !ok {
		return 0, waitErr
	}
	if status, ok := exit.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return -int(status.Signal()), nil
	}
	return exit.ExitCode(), nil
}

// capture collects output, and may be read while a killed command's children still write.
type capture struct {
	mu   sync.Mutex
	text strings.Builder
}

func (c *capture) Write(data []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.text.Write(data)
}

func (c *capture) String() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.text.String()
}
