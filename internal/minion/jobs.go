package minion

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/brine-cm/brine/internal/bus"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/uplink"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/wire"
)

// accept runs a job that the master has offered, if the master still wants it run.
func (m *minion) accept(ctx context.Context, notice wire.Notice) {
	if notice.Inline != nil && notice.Inline.IsPing() {
		env := *m.env
		env.Job, env.Plugins = module.NewJob(string(notice.ID)), nil // no Python runs for the daemon itself
		m.deliver(ctx, *notice.Inline, RunCalls(ctx, &env, *notice.Inline))
		return
	}
	claim, err := bus.Call(ctx, m.master, wire.Claim, notice.ID)
	if err != nil {
		m.log.ErrorContext(ctx, "A job was not claimed: "+err.Error(), "jid", notice.ID)
	} else if claim.Job != nil {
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
	m.collect(ctx, job.ID, "Interrupted: the job's process ended ("+ending+")")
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
	left, _ := m.spool.Get(id)
	ended := m.auto.scheduler.Adopt(left.Job.Schedule)
	for {
		if entry, _ := m.spool.Get(id); !entry.Running { // collect reports any error
			break
		}
		if module.Sleep(ctx, 200*time.Millisecond) != nil {
			return
		}
	}
	ended()
	m.collect(ctx, id, "Interrupted: the minion stopped while the job was running")
}

// collect delivers what a job left in the spool or, if it left nothing, the reason.
func (m *minion) collect(ctx context.Context, id wire.JobID, reason string) {
	entry, err := m.spool.Get(id)
	result := wire.Return{Missing: reason}
	if entry.Outcome != nil {
		result = entry.Outcome.Return
	} else if err != nil {
		result.Missing += ", and its record is unreadable: " + err.Error()
	}
	// Before the return, so that the operator's next command sees the change.
	if (entry.Outcome != nil && entry.Outcome.Refresh) || m.readGrainsFile() != m.facts.current.Load().grainsFile {
		m.refreshOrLog(ctx)
	}
	m.finish(ctx, entry.Job, result)
}

func (m *minion) finish(ctx context.Context, job wire.Job, result wire.Return) {
	m.counts.note(result)
	if isReported := m.master != nil && !job.Unreported; isReported && !m.deliver(ctx, job, result) {
		return
	} else if !isReported && result.Failed() {
		m.log.ErrorContext(ctx, fmt.Sprintf("The job %s failed: %.1000s", job.Describe().Text("fun"), value.String(result.Public().Shown())), "jid", job.ID)
	}
	if err := m.spool.Remove(job.ID); err != nil {
		m.log.ErrorContext(ctx, "A delivered job stays in the spool: "+err.Error(), "jid", job.ID)
	}
}

// deliver tries until the master has committed or refused the return. It reports false if ctx ended first.
func (m *minion) deliver(ctx context.Context, job wire.Job, result wire.Return) bool {
	for pause := (uplink.Backoff{Shortest: time.Second, Longest: time.Minute}); ; {
		_, err := bus.Call(ctx, m.master, wire.Deliver, wire.Delivery{Job: job, Return: result})
		if err == nil {
			return true
		}
		refusal, answered := errors.AsType[*bus.RemoteError](err)
		switch {
		case answered && !refusal.Temporary && result.Missing == "":
			m.log.ErrorContext(ctx, "The master refused a return: "+err.Error(), "jid", job.ID)
			result = wire.Return{Missing: "The job ran, but its return was refused: " + err.Error()}
		case answered && !refusal.Temporary:
			return true
		case pause.Wait(ctx) != nil:
			return false
		}
	}
}
