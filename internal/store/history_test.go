package store

import (
	"testing"
	"time"

	"github.com/brine-cm/brine/internal/wire"
)

func historyIsPagedAndTallied(t *testing.T, s *Store) {
	first := offer(t, s, time.Hour)
	second := wire.Job{ID: first.ID.Next()}
	must(t, s.AddJob(second, []Target{{Minion: "db1", Stage: Offered}, {Minion: "db2", Stage: Missing}}))
	deliver(t, s, first, wire.Return{Retcode: 2}, true)
	if jobs, err := s.JobsBefore(t.Context(), second.ID.Next(), 1); err != nil || len(jobs) != 1 || jobs[0].ID != second.ID {
		t.Errorf("the newest job is %v: %v", jobs, err)
	}
	if jobs, err := s.MinionJobsBefore(t.Context(), "web1", second.ID.Next(), 5); err != nil || len(jobs) != 1 || jobs[0].ID != first.ID {
		t.Errorf("web1 has the jobs %v: %v", jobs, err)
	}
	for _, test := range []struct {
		id   wire.JobID
		only wire.MinionID
		want Tally
	}{{first.ID, "", Tally{Failed: 1}}, {second.ID, "", Tally{Missing: 1, Running: 1}}, {second.ID, "db1", Tally{Running: 1}}} {
		if got, err := s.Tally(t.Context(), test.id, test.only); got != test.want || err != nil {
			t.Errorf("%+v gave %+v, %v", test, got, err)
		}
	}
}

func aReservedBankHasNoPath(t *testing.T, s *Store) {
	must(t, s.Reserved("tokens").Put("own", wire.Data("1")))
	must(t, s.Bank("/tokens").Put("other", wire.Data("2")))
	if all, err := s.Reserved("tokens").All(t.Context()); err != nil || len(all) != 1 || string(all["own"]) != "1" {
		t.Errorf("it holds %q: %v", all, err)
	}
}
