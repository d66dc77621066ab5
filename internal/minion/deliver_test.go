package minion

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/brine-cm/brine/internal/bus"
	"github.com/brine-cm/brine/internal/config"
	"github.com/brine-cm/brine/internal/spool"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/wire"
)

// flakyMaster fails with each of its errors, and then grants a job.
type flakyMaster []error

func (m *flakyMaster) Request(context.Context, string, []byte) ([]byte, error) {
	if len(*m) == 0 {
		return json.Marshal(wire.ClaimResponse{Job: new(wire.NewJob())})
	}
	err := (*m)[0]
	*m = (*m)[1:]
	return nil, err
}

func TestARequestIsRepeatedUntilItIsAnsweredOrRefused(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		master := &flakyMaster{errors.New("no answer"), &bus.RemoteError{Text: "later", Temporary: true}, &bus.RemoteError{Text: "never"}, errors.New("no answer")}
		if _, err := insist(t.Context(), master, wire.Claim, wire.NewJobID()); !isRefusal(err) {
			t.Errorf("got %v", err)
		}
		if claim, err := insist(t.Context(), master, wire.Claim, wire.NewJobID()); err != nil || claim.Job == nil {
			t.Errorf("got %v, %v", claim, err)
		}
	})
}

func TestAJobThatCannotBeginSaysWhy(t *testing.T) {
	cfg := config.MinionDefaults().With(value.DictOf("cachedir", t.TempDir(), "log_level", "loud"))
	job, jobs := wire.NewJob(), spool.Of(cfg)
	lock, err := jobs.Take(job)
	if err != nil {
		t.Fatal(err)
	}
	defer lock.Close()
	input, _ := json.Marshal(order{Job: job, Facts: snapshot{Settings: wire.Pack(cfg.Opts)}})
	runErr := RunJob(t.Context(), strings.NewReader(string(input)), t.Output())
	entry, err := jobs.Get(job.ID)
	if err = errors.Join(runErr, err); err != nil || entry.Outcome == nil || !strings.HasPrefix(entry.Outcome.Missing, "Not started: 'loud'") {
		t.Errorf("got %+v, %v", entry.Outcome, err)
	}
}
