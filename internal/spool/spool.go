// Package spool is a minion's record, on disk, of the jobs that it has taken on.
//
// A job has a folder from before it starts until its master has committed its
// return. The job's process holds a lock on the record in it, so a job without
// lock or return was interrupted, whichever processes have died in between.
package spool

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"syscall"

	"github.com/brine-cm/brine/internal/config"
	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/wire"
)

// The files in a job's folder.
const (
	recordFile = "job.json"
	pidFile    = "pid"
	returnFile = "return.json"
)

// Spool is the folder of the jobs.
type Spool string

// Of returns a minion's spool.
func Of(cfg *config.Config) Spool { return Spool(cfg.CachePath("spool")) }

func (s Spool) path(id wire.JobID, name string) string {
	return filepath.Join(string(s), string(id), name)
}

func (s Spool) write(id wire.JobID, name string, content any) error {
	text, err := json.Marshal(content)
	if err != nil {
		return err
	}
	return host.New().WriteText(s.path(id, name), string(text), host.Attributes{Mode: new(host.Mode(0o600))})
}

func (s Spool) read(id wire.JobID, name string, content any) error {
	text, err := os.ReadFile(s.path(id, name))
	if err != nil {
		return err
	}
	return json.Unmarshal(text, content)
}

// Take records a job, and returns the lock for its process to inherit. The error
// for a job that is there already matches [fs.ErrExist].
func (s Spool) Take(job wire.Job) (lock *os.File, err error) {
	if err := os.MkdirAll(string(s), 0o700); err != nil {
		return nil, err
	}
	if err := os.Mkdir(s.path(job.ID, ""), 0o700); err != nil {
		return nil, err
	}
	if err = s.write(job.ID, recordFile, job); err == nil {
		lock, err = os.Open(s.path(job.ID, recordFile))
	}
	if err != nil {
		return nil, errors.Join(err, s.Remove(job.ID))
	}
	return lock, syscall.Flock(int(lock.Fd()), syscall.LOCK_EX)
}

// Started records a job's process.
func (s Spool) Started(id wire.JobID, pid int) error {
	return os.WriteFile(s.path(id, pidFile), []byte(strconv.Itoa(pid)), 0o600)
}

// Outcome is what a job's process leaves for the minion.
type Outcome struct {
	wire.Return
	// Refresh asks the minion to load its grains and pillar again.
	Refresh bool `json:"refresh,omitempty"`
}

// Finish records a job's outcome.
func (s Spool) Finish(id wire.JobID, outcome Outcome) error { return s.write(id, returnFile, outcome) }

// Remove forgets a job.
func (s Spool) Remove(id wire.JobID) error { return os.RemoveAll(s.path(id, "")) }

// Entry is a job in the spool.
type Entry struct {
	Job     wire.Job
	PID     int
	Running bool
	Outcome *Outcome // nil until it has one
}

// Get reads a job.
func (s Spool) Get(id wire.JobID) (Entry, error) {
	entry := Entry{Job: wire.Job{ID: id}}
	record, err := os.Open(s.path(id, recordFile))
	if err != nil {
		return entry, err
	}
	defer record.Close()
	// The lock first: a job writes its outcome before it lets go.
	entry.Running = errors.Is(syscall.Flock(int(record.Fd()), syscall.LOCK_SH|syscall.LOCK_NB), syscall.EWOULDBLOCK)
	for name, content := range map[string]any{recordFile: &entry.Job, pidFile: &entry.PID, returnFile: &entry.Outcome} {
		if err := s.read(id, name, content); err != nil && name != pidFile && !errors.Is(err, fs.ErrNotExist) {
			return entry, err
		}
	}
	return entry, nil
}

// IDs lists the jobs, oldest first.
func (s Spool) IDs() ([]wire.JobID, error) {
	entries, err := os.ReadDir(string(s))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var ids []wire.JobID
	for _, entry := range entries {
		if id, err := wire.ParseJobID(entry.Name()); err == nil {
			ids = append(ids, id)
		}
	}
	return ids, err
}
