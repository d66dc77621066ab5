// Package pillarpool compiles pillar in worker processes, so that a template that
// crashes or never ends costs one answer and not the master.
package pillarpool

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"sync"
	"syscall"
	"time"

	"github.com/brine-cm/brine/internal/config"
	"github.com/brine-cm/brine/internal/wire"
)

// Pool starts up to worker_threads workers, as they are needed. It is safe for concurrent use.
type Pool struct {
	settings wire.Data
	timeout  time.Duration
	slots    chan struct{}

	mu   sync.Mutex
	idle []*worker // the one that worked last is last
}

// New returns a pool for a master's settings.
func New(cfg *config.Config) *Pool {
	return &Pool{
		settings: wire.Pack(cfg.Opts),
		timeout:  time.Duration(max(cfg.Int("pillar_render_timeout"), 1)) * time.Second,
		slots:    make(chan struct{}, max(cfg.Int("worker_threads"), 1)),
	}
}

// Compile returns a minion's pillar. A worker's failure is among the errors of the response.
func (p *Pool) Compile(ctx context.Context, id wire.MinionID, request wire.PillarRequest) (wire.PillarResponse, error) {
	select {
	case p.slots <- struct{}{}:
		defer func() { <-p.slots }()
	case <-ctx.Done():
		return wire.PillarResponse{}, ctx.Err()
	}
	w, err := p.take(ctx)
	if err != nil {
		return wire.PillarResponse{}, fmt.Errorf("start a pillar worker: %w", err)
	}
	limited, cancel := context.WithTimeout(ctx, p.timeout)
	defer cancel()
	spare := context.AfterFunc(limited, w.kill)
	var response wire.PillarResponse
	if err = w.requests.Encode(task{id, request}); err == nil {
		err = w.responses.Decode(&response)
	}
	if inTime := spare(); inTime && err == nil {
		p.mu.Lock()
		defer p.mu.Unlock()
		w.used, p.idle = time.Now(), append(p.idle, w)
		return response, nil
	}
	problem := fmt.Sprintf("The process that rendered the pillar crashed (%v); the master's log may say why", w.stop())
	if limited.Err() != nil {
		problem = fmt.Sprintf("The pillar took longer to render than pillar_render_timeout allows (%s)", p.timeout)
	}
	return wire.PillarResponse{Errors: []string{problem}}, ctx.Err()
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
