// Package spool is a minion's record, on disk, of the jobs that it has taken on.
//
// A job has a folder from before it starts until its master has committed its
// return. The job's process holds a lock on the record in it, so a job without
// lock or return was interrupted, whichever processes have died in between.
package spool

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"syscall"

	"github.com/brine-cm/brine/internal/config"
	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/version"
	"github.com/brine-cm/brine/internal/wire"
)

// The files in a job's folder.
const (
	recordFile = "job.json"
	pidFile    = "pid"
	returnFile = "return.json"
)

// format is the version of the files in a job's folder. It goes up with any change that an earlier release would misread.
const format = 1

// versioned is a JSON file of the spool.
type versioned struct {
	Format  int `json:"format"`
	Content any `json:"content"`
}

// Spool is the folder of the jobs.
type Spool string

// Of returns a minion's spool.
func Of(cfg *config.Config) Spool { return Spool(cfg.CachePath("spool")) }

func (s Spool) path(id wire.JobID, name string) string {
	return filepath.Join(string(s), string(id), name)
}

func (s Spool) write(id wire.JobID, name string, content any) error {
	text, err := json.Marshal(versioned{format, content})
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
	var header struct{ Format int }
	if err := json.Unmarshal(text, &header); err != nil {
		return fmt.Errorf("%s: %w", s.path(id, name), err)
	}
	if err := version.CheckFormat(s.path(id, name), header.Format, format); err != nil {
		return err
	}
	return json.Unmarshal(text, &versioned{Content: content})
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
	if err := syscall.Flock(int(lock.Fd()), syscall.LOCK_EX); err != nil {
		return nil, errors.Join(fmt.Errorf("lock %s: %w", lock.Name(), err), lock.Close())
	}
	return lock, nil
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

// Job reads a job's record. After an error the job has only its id.
func (s Spool) Job(id wire.JobID) (wire.Job, error) {
	var job wire.Job
	if err := s.read(id, recordFile, &job); err != nil {
		return wire.Job{ID: id}, err
	}
	return job, nil
}

// IsRunning reports whether a job's process lives.
func (s Spool) IsRunning(id wire.JobID) bool {
	record, err := os.Open(s.path(id, recordFile))
	if err != nil {
		return false
	}
	defer record.Close()
	return errors.Is(syscall.Flock(int(record.Fd()), syscall.LOCK_SH|syscall.LOCK_NB), syscall.EWOULDBLOCK)
}

// Get reads all that is known of a job.
func (s Spool) Get(id wire.JobID) (entry Entry, err error) {
	entry.Running = s.IsRunning(id) // first, since a job writes its outcome before it lets go
	if entry.Job, err = s.Job(id); err != nil {
		return entry, err
	}
	pid, _ := os.ReadFile(s.path(id, pidFile)) // it may be yet to start
	entry.PID, _ = strconv.Atoi(string(pid))
	var outcome Outcome
	switch err := s.read(id, returnFile, &outcome); {
	case err == nil:
		entry.Outcome = &outcome
	case !errors.Is(err, fs.ErrNotExist):
		return entry, err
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
