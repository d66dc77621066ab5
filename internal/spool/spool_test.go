package spool

import (
	"errors"
	"io/fs"
	"os"
	"strings"
	"testing"

	"github.com/brine-cm/brine/internal/value"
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

const writtenID = "20300102030405000006"

func written(t *testing.T, record, outcome string) Spool {
	t.Helper()
	jobs := Spool(t.TempDir())
	must(t, os.Mkdir(jobs.path(writtenID, ""), 0o700))
	must(t, os.WriteFile(jobs.path(writtenID, recordFile), []byte(record), 0o600))
	must(t, os.WriteFile(jobs.path(writtenID, returnFile), []byte(outcome), 0o600))
	return jobs
}

// These texts are those of a release, and must never be changed.
func TestReadsFormat1(t *testing.T) {
	entry, err := written(t,
		`{"format":1,"content":{"jid":"`+writtenID+`","calls":[{"fun":"test.echo","args":"kaJoaQ=="}],"tgt":"oSo=","tgt_type":"glob","user":"root"}}`,
		`{"format":1,"content":{"return":"omhp","retcode":0,"refresh":true}}`,
	).Get(writtenID)
	must(t, err)
	if got := value.Repr(entry.Job.Describe().Get("arg")); got != "['hi']" || entry.Outcome.Shown() != value.Str("hi") || !entry.Outcome.Refresh {
		t.Errorf("got %s and %+v", got, entry.Outcome)
	}
}

func TestRefusesALaterFormat(t *testing.T) {
	entry, err := written(t, `{"format":2,"content":[]}`, `{"format":2,"content":{}}`).Get(writtenID)
	if err == nil || !strings.Contains(err.Error(), "format 2") || entry.Job.ID != writtenID || entry.Outcome != nil {
		t.Errorf("got %+v, %v", entry, err)
	}
}
