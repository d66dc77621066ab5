package spool

import (
	"errors"
	"io/fs"
	"testing"

	"github.com/brine-cm/brine/internal/wire"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestAJobRunsWhileItsLockIsHeld(t *testing.T) {
	jobs, job := Spool(t.TempDir()), wire.NewJob(wire.Call{Function: "test.ping"})
	lock, err := jobs.Take(job)
	must(t, errors.Join(err, jobs.Started(job.ID, 42)))
	if _, err := jobs.Take(job); !errors.Is(err, fs.ErrExist) {
		t.Errorf("it was taken twice: %v", err)
	}
	if entry, err := jobs.Get(job.ID); err != nil || !entry.Running || entry.PID != 42 || entry.Outcome != nil {
		t.Errorf("got %+v, %v", entry, err)
	}
	must(t, errors.Join(jobs.Finish(job.ID, Outcome{Return: wire.Return{Retcode: 2}}), lock.Close()))
	if entry, err := jobs.Get(job.ID); err != nil || entry.Running || !entry.Job.IsPing() || entry.Outcome.Retcode != 2 {
		t.Errorf("got %+v, %v", entry, err)
	}
}
