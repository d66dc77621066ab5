package drift

import (
	"context"
	"slices"

	"github.com/brine-cm/brine/internal/store"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/wire"
)

const latestBank = "highstates"

// Latest is how a minion's last highstate ended, dry or not. It is small enough to read for a whole fleet.
type Latest struct {
	Job                wire.JobID
	IsDry              bool
	Failed, HasPending bool
}

// RecordLatest takes note of a return, if it is a highstate's.
func RecordLatest(kept *store.Store, job wire.Job, id wire.MinionID, result wire.Return) error {
	isHighstate, isDry := classify(job)
	if !isHighstate || result.Missing != "" {
		return nil
	}
	isPending := func(entry value.Value) bool {
		report, _ := entry.(*value.Dict)
		return report.Has("result") && value.IsNone(report.Get("result"))
	}
	hasPending := isDry && slices.ContainsFunc(result.Value.Dict().Values(), isPending)
	return kept.Reserved(latestBank).Put(string(id), wire.Pack(value.DictOf("jid", job.ID, "dry", isDry, "failed", result.Failed(), "pending", hasPending)))
}

// AllLatest returns that of each minion that has run a highstate.
func AllLatest(ctx context.Context, kept *store.Store) (map[wire.MinionID]Latest, error) {
	all, err := kept.Reserved(latestBank).All(ctx)
	latest := make(map[wire.MinionID]Latest, len(all))
	for id, packed := range all {
		d := packed.Dict()
		latest[wire.MinionID(id)] = Latest{wire.JobID(d.Text("jid")), d.Get("dry") == value.True, d.Get("failed") == value.True, d.Get("pending") == value.True}
	}
	return latest, err
}
