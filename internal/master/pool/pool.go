// Package pool hands a master's templates and runners to worker processes, so that
// one that crashes or never ends costs one answer and not the master.
package pool

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"os/exec"
	"slices"
	"sync"
	"syscall"
	"time"

	"github.com/brine-cm/brine/internal/bus"
	"github.com/brine-cm/brine/internal/config"
	"github.com/brine-cm/brine/internal/wire"
)

// Pool starts workers as they are needed. It is safe for concurrent use.
type Pool struct {
	settings wire.Data
	timeout  time.Duration // of what renders templates
	queueing time.Duration // the longest that a minion's pillar waits for a worker
	hasTops  bool
	slots    chan struct{}

	mu   sync.Mutex
	idle []*worker // the one that worked last is last
}

// New returns a pool of up to size workers, which have a master's settings.
func New(cfg *config.Config, size int) *Pool {
	return &Pool{
		settings: wire.Pack(cfg.Opts),
		timeout:  time.Duration(max(cfg.Int("pillar_render_timeout"), 1)) * time.Second,
		queueing: time.Duration(max(cfg.Int("pillar_queue_timeout"), 1)) * time.Second,
		hasTops:  cfg.Bool("master_tops"),
		slots:    make(chan struct{}, max(size, 1)),
	}
}

// lostError is a worker that gave no answer.
type lostError struct{ reason string }

func (e lostError) Error() string { return e.reason }

// do waits for a worker, and then for its answer. A timeout of 0 is none.
func (p *Pool) do(ctx context.Context, task Task, timeout time.Duration) (Answer, error) {
	return p.doUnless(ctx, nil, task, timeout)
}

// doUnless is do, but gives up with [bus.ErrBusy] if tooLate comes before a worker is free.
func (p *Pool) doUnless(ctx context.Context, tooLate <-chan time.Time, task Task, timeout time.Duration) (answer Answer, err error) {
	select {
	case p.slots <- struct{}{}:
		defer func() { <-p.slots }()
	case <-tooLate:
		return answer, bus.ErrBusy
	case <-ctx.Done():
		return answer, ctx.Err()
	}
	w, err := p.take(ctx)
	if err != nil {
		return answer, fmt.Errorf("start a worker: %w", err)
	}
	limited, cancel := context.WithTimeout(ctx, cmp.Or(timeout, math.MaxInt64))
	defer cancel()
	spare := context.AfterFunc(limited, w.kill)
	if err = w.requests.Encode(task); err == nil {
		err = w.responses.Decode(&answer)
	}
	if inTime := spare(); inTime && err == nil {
		p.mu.Lock()
		defer p.mu.Unlock()
		w.used, p.idle = time.Now(), append(p.idle, w)
		return answer, nil
	}
	switch ending := w.stop(); {
	case ctx.Err() != nil:
		return answer, ctx.Err()
	case limited.Err() != nil:
		return answer, lostError{fmt.Sprintf("took longer than pillar_render_timeout allows (%s)", timeout)}
	default:
		return answer, lostError{fmt.Sprintf("crashed (%v); the master's log may say why", ending)}
	}
}

func (p *Pool) take(ctx context.Context) (*worker, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if last := len(p.idle) - 1; last >= 0 {
		w := p.idle[last]
		p.idle = p.idle[:last]
		return w, nil
	}
	return start(ctx, p.settings)
}

// Warm starts a worker ahead of the first task. A failure shows when that comes.
func (p *Pool) Warm(ctx context.Context) {
	if w, err := p.take(ctx); err == nil {
		p.mu.Lock()
		defer p.mu.Unlock()
		w.used, p.idle = time.Now(), append(p.idle, w)
	}
}

// Retire stops the workers that have had no work for a while.
func (p *Pool) Retire(idleFor time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle = slices.DeleteFunc(p.idle, func(w *worker) bool {
		if time.Since(w.used) < idleFor {
			return false
		}
		_ = w.stop() // it reports its own kill
		return true
	})
}

type worker struct {
	process   *exec.Cmd
	requests  *json.Encoder
	responses *json.Decoder
	used      time.Time
}

func start(ctx context.Context, settings wire.Data) (*worker, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	process := exec.CommandContext(context.WithoutCancel(ctx), self)
	process.Args, process.Stderr = []string{"brine", WorkerCommand}, os.Stderr
	process.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	input, inputErr := process.StdinPipe()
	output, outputErr := process.StdoutPipe()
	if err := errors.Join(inputErr, outputErr); err != nil {
		return nil, err
	}
	if err := process.Start(); err != nil {
		return nil, err
	}
	w := &worker{process: process, requests: json.NewEncoder(input), responses: json.NewDecoder(output)}
	if err := w.requests.Encode(settings); err != nil {
		return nil, errors.Join(err, w.stop())
	}
	return w, nil
}

func (w *worker) kill() { _ = syscall.Kill(-w.process.Process.Pid, syscall.SIGKILL) } // it may be gone

func (w *worker) stop() error {
	w.kill()
	return w.process.Wait()
}
