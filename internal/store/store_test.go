package store

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/wire"
)

const jobID = "20260101000000000000"

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, path string) *Store {
	t.Helper()
	s, err := Open(t.Context(), path)
	must(t, err)
	t.Cleanup(func() { must(t, s.Close()) })
	return s
}

func withOffer(t *testing.T, deadline time.Duration) (*Store, wire.Job) {
	t.Helper()
	s, job := open(t, filepath.Join(t.TempDir(), "master.db")), wire.Job{ID: jobID, User: "root"}
	must(t, s.AddJob(job, []Target{{Minion: "web1", Stage: Offered, Deadline: time.Now().Add(deadline).UnixMilli()}}))
	return s, job
}

func deliver(t *testing.T, s *Store, job wire.Job, result wire.Return, wantNew bool) {
	t.Helper()
	if isNew, err := s.Deliver(job, "web1", result); isNew != wantNew || err != nil {
		t.Fatalf("the return is new: %v, %v", isNew, err)
	}
}

func TestOnlyATargetMayClaimAndReturn(t *testing.T) {
	s, job := withOffer(t, time.Hour)
	if granted, err := s.Claim(jobID, "db1"); granted || err != nil {
		t.Errorf("another minion's claim: %v, %v", granted, err)
	}
	if _, err := s.Deliver(job, "db1", wire.Return{}); !errors.Is(err, ErrNotATarget) {
		t.Errorf("another minion's return: %v", err)
	}
	if granted, err := s.Claim(jobID, "web1"); !granted || err != nil {
		t.Errorf("the target's claim: %v, %v", granted, err)
	}
	deliver(t, s, job, wire.Return{Value: wire.Pack(value.Str("first"))}, true)
	deliver(t, s, job, wire.Return{Missing: "later"}, false)
	if target, err := s.Target(t.Context(), jobID, "web1"); err != nil || target.Shown() != value.Str("first") {
		t.Errorf("the return is %v, %v", target.Shown(), err)
	}
	if granted, err := s.Claim(jobID, "web1"); granted || err != nil {
		t.Errorf("a claim after the return: %v, %v", granted, err)
	}
}

func TestALapsedOfferCannotBeClaimed(t *testing.T) {
	s, _ := withOffer(t, -time.Second)
	if granted, err := s.Claim(jobID, "web1"); granted || err != nil {
		t.Errorf("got %v, %v", granted, err)
	}
}

func TestPruneSparesQueuedJobs(t *testing.T) {
	s, job := withOffer(t, time.Hour)
	for _, wantKept := range []bool{true, false} {
		must(t, s.Prune(time.Now().Add(time.Minute)))
		if kept, err := s.Job(t.Context(), jobID); (kept != nil) != wantKept || err != nil {
			t.Fatalf("kept is %v, want %v: %v", kept, wantKept, err)
		}
		deliver(t, s, job, wire.Return{}, true)
	}
}

// testdata/version1.db was written with the first schema. It must never be made again.
func TestOpensVersion1(t *testing.T) {
	dir := t.TempDir()
	must(t, os.CopyFS(dir, os.DirFS("testdata")))
	s := open(t, filepath.Join(dir, "version1.db"))
	jobs, err := s.Jobs(t.Context())
	must(t, err)
	last := jobs[len(jobs)-1]
	target, err := s.Target(t.Context(), last.ID, "web1")
	if err != nil || last.Describe().Text("fun") != "test.echo" || target.Shown() != value.Str("kept") {
		t.Errorf("the job is %v, with %v: %v", value.Repr(last.Describe()), target.Shown(), err)
	}
	if facts, err := s.Facts(t.Context(), "web1"); err != nil || facts.Grains.Dict().Text("id") != "web1" {
		t.Errorf("the grains are %q: %v", facts.Grains, err)
	}
}

func TestRefusesALaterVersion(t *testing.T) {
	path := filepath.Join(t.TempDir(), "master.db")
	must(t, open(t, path).exec("PRAGMA user_version = 999"))
	if _, err := Open(t.Context(), path); err == nil {
		t.Error("it opened")
	}
}
