package minion

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/wire"
)

// accept runs a job that the master has offered, if the master still wants it run.
func (m *minion) accept(ctx context.Context, notice wire.Notice) {
	if notice.Inline != nil && notice.Inline.IsPing() && !m.facts.current.Load().refusesPing {
		env := *m.env
		env.Job, env.Plugins = module.NewJob(string(notice.ID)), nil // no Python runs for the daemon itself
		m.deliver(ctx, *notice.Inline, RunCalls(ctx, &env, *notice.Inline))
		return
	}
	// It insists, since a master whose answer was lost takes the job to be running.
	switch claim, err := insist(ctx, m.master, wire.Claim, notice.ID); {
	case err != nil && ctx.Err() == nil:
		m.log.ErrorContext(ctx, "A job was not claimed: "+err.Error(), "jid", notice.ID)
	case err == nil && claim.Job != nil:
		m.run(ctx, *claim.Job, func() {})
	}
}

// run sees a job through, from its record in the spool to the delivery of its return.
// ended is called, perhaps twice, once the job's process is over.
func (m *minion) run(ctx context.Context, job wire.Job, ended func()) {
	defer ended()
	leave, hasPlace := m.takePlace(ctx, job)
	if !hasPlace {
		return
	}
	defer leave()
	lock, err := m.spool.Take(job)
	if errors.Is(err, fs.ErrExist) {
		m.resume(ctx, job.ID)
		return
	}
	var process *exec.Cmd
	if err == nil {
		process, err = m.start(ctx, job, lock)
	}
	if err != nil {
		m.finish(ctx, job, wire.Return{Missing: "Not started: " + err.Error()})
		return
	}
	ending := "it left no return"
	if err := process.Wait(); err != nil {
		ending = err.Error()
	}
	leave()
	ended()
	m.collect(ctx, job, "Interrupted: the job's process ended ("+ending+")")
}

// takePlace waits while process_count_max jobs are running, or until ctx ends. Jobs that find and stop others never wait.
func (m *minion) takePlace(ctx context.Context, job wire.Job) (leave func(), hasPlace bool) {
	if m.places == nil || isAboutJobs(job) {
		return func() {}, true
	}
	select {
	case m.places <- struct{}{}:
		return sync.OnceFunc(func() { <-m.places }), true
	case <-ctx.Done():
		return nil, false
	}
}

func isAboutJobs(job wire.Job) bool {
	if len(job.Calls) != 1 {
		return false
	}
	name, isSaltutil := strings.CutPrefix(job.Calls[0].Function, "saltutil.")
	return isSaltutil && (strings.HasSuffix(name, "running") || strings.Contains(name, "_job"))
}

// masterInUse returns the address of the master that last took the minion, or "" if it has none.
func (m *minion) masterInUse() string {
	if m.master == nil || len(m.master.Masters()) == 0 {
		return ""
	}
	return m.master.Masters()[0]
}

// start hands the lock to a new process.
func (m *minion) start(ctx context.Context, job wire.Job, lock *os.File) (*exec.Cmd, error) {
	defer lock.Close()
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	input, err := json.Marshal(order{job, *m.facts.current.Load(), m.masterInUse()})
	if err != nil {
		return nil, err
	}
	process := exec.CommandContext(context.WithoutCancel(ctx), self)
	process.Args = []string{"brine-agent", JobCommand, string(job.ID)}
	process.Stdin = bytes.NewReader(input)
	process.Stderr = os.Stderr
	process.ExtraFiles = []*os.File{lock}
	process.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	return process, process.Start()
}

// resume waits for a job that an earlier daemon started.
func (m *minion) resume(ctx context.Context, id wire.JobID) {
	job, _ := m.spool.Job(id) // collect reports any error
	ended := m.auto.scheduler.Adopt(job.Schedule)
	for m.spool.IsRunning(id) {
		if module.Sleep(ctx, 200*time.Millisecond) != nil {
			return
		}
	}
	ended()
	m.collect(ctx, job, "Interrupted: the minion stopped while the job was running")
}
