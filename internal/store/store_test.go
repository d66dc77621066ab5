package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/brine-cm/brine/internal/keys"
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

func offer(t *testing.T, s *Store, deadline time.Duration) wire.Job {
	t.Helper()
	job := wire.Job{ID: jobID, User: "root"}
	must(t, s.AddJob(job, []Target{{Minion: "web1", Stage: Offered, Deadline: time.Now().Add(deadline).UnixMilli()}}))
	return job
}

func deliver(t *testing.T, s *Store, job wire.Job, result wire.Return, wantNew bool) {
	t.Helper()
	if isNew, err := s.Deliver(job, "web1", result); isNew != wantNew || err != nil {
		t.Fatalf("the return is new: %v, %v", isNew, err)
	}
}

func onlyATargetMayClaimAndReturn(t *testing.T, s *Store) {
	job := offer(t, s, time.Hour)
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

func aLapsedOfferCannotBeClaimed(t *testing.T, s *Store) {
	offer(t, s, -time.Second)
	if granted, err := s.Claim(jobID, "web1"); granted || err != nil {
		t.Errorf("got %v, %v", granted, err)
	}
}

func pruneSparesQueuedJobs(t *testing.T, s *Store) {
	job := offer(t, s, time.Hour)
	for _, wantKept := range []bool{true, false} {
		must(t, s.Prune(time.Now().Add(time.Minute)))
		if kept, err := s.Job(t.Context(), jobID); (kept != nil) != wantKept || err != nil {
			t.Fatalf("kept is %v, want %v: %v", kept, wantKept, err)
		}
		deliver(t, s, job, wire.Return{}, true)
	}
}

func openJobsAreSettled(t *testing.T, s *Store) {
	offer(t, s, time.Hour)
	must(t, s.AddJob(wire.Job{ID: "20260101000000000001"}, []Target{{Minion: "web1", Stage: Claimed}, {Minion: "db1", Stage: Offered}}))
	expect(t, "[20260101000000000000]")(s.Offers(t.Context(), "web1"))
	expect(t, "[20260101000000000001]")(s.Reconcile(t.Context(), "web1", nil, "lost"))
	expect(t, "[20260101000000000001]")(s.Withdraw(t.Context(), time.Now(), "late"))
	expect(t, "[{db1 missing 0 {[] 0  late [] []}} {web1 missing 0 {[] 0  lost [] []}}]")(s.Targets(t.Context(), "20260101000000000001"))
}

// expect returns a check of a result, as it prints.
func expect(t *testing.T, want string) func(any, error) {
	return func(got any, err error) {
		t.Helper()
		if fmt.Sprint(got) != want || err != nil {
			t.Errorf("got %v (%v), want %s", got, err, want)
		}
	}
}

func factsComeInByteOrderAndGoWithTheMinion(t *testing.T, s *Store) {
	for _, id := range []wire.MinionID{"b", "a_z", "B", "a-é", "ab"} {
		must(t, s.SetFacts(id, Facts{Grains: wire.Data{0, 1}}))
		must(t, s.UpdateMine(id, wire.MineUpdate{Set: []wire.MineEntry{{Name: "x", Value: wire.Data{2}}, {Name: "y"}}}))
	}
	must(t, errors.Join(s.Forget("ab", ""), s.SetSeen([]wire.MinionID{"b"}, time.UnixMilli(5)), s.UpdateMine("b", wire.MineUpdate{Delete: []string{"y"}})))
	var ids []wire.MinionID
	must(t, s.EachFacts(t.Context(), func(id wire.MinionID, _ Facts) error {
		ids = append(ids, id)
		return nil
	}))
	expect(t, "[B a-é a_z b]")(ids, nil)
	expect(t, "{[0 1] [] []}")(s.Facts(t.Context(), "b"))
	expect(t, "[{b {x [2] [] [] }}]")(s.MineOf(t.Context(), "b"))
	expect(t, "[]")(s.MineOf(t.Context(), "ab"))
}

func queuesKeepOrderAndTakeAllOrNone(t *testing.T, s *Store) {
	must(t, s.Enqueue("q", []string{"z", "it's ?", "a"}))
	if err := s.Enqueue("q", []string{"new", "z"}); !errors.Is(err, ErrQueued) {
		t.Errorf("a second z: %v", err)
	}
	expect(t, "[z it's ?]")(s.Dequeue("q", 2))
	expect(t, "[a]")(s.Queue(t.Context(), "q"))
	must(t, s.Unqueue("q", []string{"a"}))
	expect(t, "[]")(s.Queues(t.Context()))
}

func banksNest(t *testing.T, s *Store) {
	must(t, errors.Join(s.Bank("a").Put("k", wire.Data{1}), s.Bank("a/b").Put("l", wire.Data{2}), s.Bank("a_b").Put("m", wire.Data{3})))
	expect(t, "[b k]")(s.Bank("a").List(t.Context()))
	must(t, s.Bank("a").Clear())
	expect(t, "[]")(s.Bank("a/b").Get(t.Context(), "l"))
	expect(t, "[3]")(s.Bank("a_b").Get(t.Context(), "m"))
}

func aRunIsGrantedOnce(t *testing.T, s *Store) {
	for _, claim := range []struct {
		at   int64
		want string
	}{{100, "true"}, {100, "false"}, {105, "false"}, {110, "true"}, {50, "false"}} {
		expect(t, claim.want)(s.ClaimRun("job", time.Unix(claim.at, 0), 9*time.Second))
	}
}

// keysAreFiled holds the store's shelf and a folder to the same behaviour.
func keysAreFiled(t *testing.T, s *Store) {
	for _, shelf := range []keys.Shelf{s.Keys(t.Context()), keys.Folder(t.TempDir())} {
		empty, _ := shelf.Stamp()
		must(t, errors.Join(shelf.Write("web1", keys.Pending, "new"), shelf.Write("web1", keys.Accepted, "old"), shelf.Write("db1", keys.Accepted, "db")))
		must(t, shelf.Move("web1", keys.Pending, keys.Accepted))
		expect(t, "new")(shelf.Read("web1", keys.Accepted))
		expect(t, "[db1 web1]")(shelf.List(keys.Accepted))
		if stamp, err := shelf.Stamp(); stamp == empty || err != nil {
			t.Errorf("the stamp is still %s: %v", stamp, err)
		}
		_, readErr := shelf.Read("web1", keys.Pending)
		for _, err := range []error{readErr, shelf.Delete("web1", keys.Pending), shelf.Move("web1", keys.Denied, keys.Accepted)} {
			if !errors.Is(err, fs.ErrNotExist) {
				t.Errorf("a key that is not there gave %v", err)
			}
		}
	}
}

func aCopyHasEverything(t *testing.T, s *Store) {
	source := open(t, filepath.Join(t.TempDir(), "master.db"))
	deliver(t, source, offer(t, source, time.Hour), wire.Return{Value: wire.Data{0xc3}, Retcode: 2}, true)
	must(t, errors.Join(source.SetFacts("web1", Facts{}), source.Bank("a").Put("k", nil), source.Enqueue("q", []string{"x"}),
		source.UpdateMine("web1", wire.MineUpdate{Set: []wire.MineEntry{{Name: "x"}}})))
	expect(t, "map[banks:1 jobs:1 mine:1 minion_keys:0 minions:1 queue_items:1 runs:0 targets:1]")(s.CopyFrom(t.Context(), source))
	expect(t, "map[banks:0 jobs:0 mine:0 minion_keys:0 minions:0 queue_items:0 runs:0 targets:0]")(s.CopyFrom(t.Context(), source))
	if target, err := s.Target(t.Context(), jobID, "web1"); err != nil || target.Shown() != value.True || target.Retcode != 2 {
		t.Errorf("the return is %+v: %v", target, err)
	}
	all, err := collect(t.Context(), source.db, alone[string], `SELECT name FROM sqlite_master WHERE type = 'table'`)
	if len(all) != len(tables) || err != nil {
		t.Errorf("the schema has the tables %q, and not all are copied: %v", all, err)
	}
}

func TestBothDatabases(t *testing.T) {
	for name, start := range map[string]func(*testing.T) (newDatabase func(*testing.T) string){"SQLite": inFiles, "PostgreSQL": startPostgres} {
		t.Run(name, func(t *testing.T) {
			newDatabase := start(t)
			for _, test := range []func(*testing.T, *Store){
				onlyATargetMayClaimAndReturn, aLapsedOfferCannotBeClaimed, pruneSparesQueuedJobs, openJobsAreSettled, factsComeInByteOrderAndGoWithTheMinion,
				queuesKeepOrderAndTakeAllOrNone, banksNest, aRunIsGrantedOnce, keysAreFiled, aCopyHasEverything,
				historyIsPagedAndTallied, aReservedBankHasNoPath,
			} {
				t.Run(filepath.Ext(runtime.FuncForPC(reflect.ValueOf(test).Pointer()).Name())[1:], func(t *testing.T) {
					location := newDatabase(t)
					open(t, location) // so that the next finds its schema in place
					test(t, open(t, location))
				})
			}
		})
	}
}

func inFiles(*testing.T) func(*testing.T) string {
	return func(t *testing.T) string { return filepath.Join(t.TempDir(), "master.db") }
}

func TestAPasswordIsNotShown(t *testing.T) {
	for _, location := range []string{"postgres://u:hunter2@/x?host=/absent", "postgres:///x?host=/absent&password=hunter2", "postgres://u:hunter2@a b/", "mysql://u:hunter2@x/y"} {
		if _, err := Open(t.Context(), location); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s gave %v", location, err)
		}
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

func TestAWriteAfterCloseFails(t *testing.T) {
	s, err := Open(t.Context(), filepath.Join(t.TempDir(), "master.db"))
	must(t, err)
	must(t, s.Close())
	if s.Bank("late").Put("name", nil) == nil {
		t.Error("it was written")
	}
}

func TestNoBankReachesAReservedOne(t *testing.T) {
	s := open(t, filepath.Join(t.TempDir(), "master.db"))
	must(t, s.Reserved("tokens").Put("hash", wire.Pack(value.True)))
	for _, path := range []string{"", "/", "/tokens", "//tokens"} {
		if names, err := s.Bank(path).List(t.Context()); len(names) > 0 || err != nil {
			t.Errorf("%q lists %q: %v", path, names, err)
		}
		must(t, s.Bank(path).Clear())
	}
	if all, err := s.Reserved("tokens").All(t.Context()); len(all) != 1 {
		t.Errorf("it holds %v: %v", all, err)
	}
}
