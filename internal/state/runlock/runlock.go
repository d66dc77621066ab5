// Package runlock keeps state runs on one machine from overlapping.
//
// Each run holds a file lock on a numbered ticket. The kernel drops the lock when
// the process ends, however it ends, so a killed run blocks nothing; and since
// tickets are numbered, runs that wait are served in the order they came.
package runlock

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"
	"time"
)

// Run describes the holder of a ticket.
type Run struct {
	Function string    `json:"fun"`
	JobID    string    `json:"jid"`
	PID      int       `json:"pid"`
	Started  time.Time `json:"started"`

	number int
}

func (r Run) String() string {
	return fmt.Sprintf(`The function "%s" is running as PID %d and was started at %s with jid %s`,
		r.Function, r.PID, r.Started.Format("2006, Jan 02 15:04:05.000000"), r.JobID)
}

// Ticket is a place in the line of runs.
type Ticket struct {
	// Ahead is the runs that were under way or waiting when the ticket was taken.
	Ahead []Run

	dir    string
	number int
	file   *os.File
}

// Take joins the line that is kept in dir. The caller must release the ticket.
func Take(dir string, run Run) (*Ticket, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	t := &Ticket{dir: dir}
	return t, withFolderLock(dir, func() (err error) {
		if t.Ahead, err = liveRuns(dir); err != nil {
			return err
		}
		if len(t.Ahead) > 0 {
			t.number = t.Ahead[len(t.Ahead)-1].number + 1
		}
		if t.file, err = os.OpenFile(filepath.Join(dir, strconv.Itoa(t.number)), os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600); err != nil {
			return err
		}
		// A full disk may leave the ticket blank, but must not stop the run that frees it.
		_ = json.NewEncoder(t.file).Encode(run)
		return flock(t.file, syscall.LOCK_EX)
	})
}

// Wait returns when every earlier run has ended.
func (t *Ticket) Wait(ctx context.Context) error {
	const pollInterval = 50 * time.Millisecond
	for {
		runs, err := Running(t.dir)
		if err != nil || len(runs) == 0 || runs[0].number >= t.number {
			return err
		}
		select {
		case <-time.After(pollInterval):
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// Release leaves the line. The next to look removes the file.
func (t *Ticket) Release() { _ = t.file.Close() }

// Running lists the runs that are under way or waiting, oldest first.
func Running(dir string) (runs []Run, err error) {
	err = withFolderLock(dir, func() error {
		runs, err = liveRuns(dir)
		return err
	})
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return runs, err
}

func withFolderLock(dir string, do func() error) error {
	folder, err := os.Open(dir)
	if err != nil {
		return err
	}
	defer folder.Close()
	if err := flock(folder, syscall.LOCK_EX); err != nil {
		return err
	}
	return do()
}

// liveRuns also removes the tickets that nobody holds.
func liveRuns(dir string) ([]Run, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	var runs []Run
	for _, entry := range entries {
		number, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		run, live, err := readTicket(filepath.Join(dir, entry.Name()))
		if err != nil {
			return nil, err
		}
		run.number = number
		if live {
			runs = append(runs, run)
		}
	}
	slices.SortFunc(runs, func(a, b Run) int { return a.number - b.number })
	return runs, nil
}

func readTicket(path string) (run Run, live bool, err error) {
	file, err := os.Open(path)
	if err != nil {
		return run, false, err
	}
	defer file.Close()
	switch err := flock(file, syscall.LOCK_SH|syscall.LOCK_NB); {
	case err == nil:
		return run, false, os.Remove(path)
	case !errors.Is(err, syscall.EWOULDBLOCK):
		return run, false, err
	}
	_ = json.NewDecoder(file).Decode(&run) // see Take
	return run, true, nil
}

func flock(file *os.File, how int) error {
	for {
		if err := syscall.Flock(int(file.Fd()), how); !errors.Is(err, syscall.EINTR) {
			return os.NewSyscallError("lock "+file.Name(), err)
		}
	}
}
