package master

import (
	"context"
	"errors"
	"time"

	"github.com/brine-cm/brine/internal/bus/broker"
	"github.com/brine-cm/brine/internal/drift"
	"github.com/brine-cm/brine/internal/master/cluster"
	"github.com/brine-cm/brine/internal/store"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/wire"
)

func (m *master) claim(ctx context.Context, from broker.Principal, id wire.JobID) (response wire.ClaimResponse, err error) {
	granted, err := m.store.Claim(id, from.ID())
	if granted && err == nil {
		response.Job, err = m.store.JobToRun(ctx, id)
	}
	return response, err
}

func (m *master) deliver(ctx context.Context, from broker.Principal, delivery wire.Delivery) (_ wire.Empty, err error) {
	job, minion, result := delivery.Job, from.ID(), delivery.Return.Public()
	if job.ID == "" {
		return wire.Empty{}, broker.Refusal(errors.New("the return names no job"))
	}
	wasSent := job.User != "" // every job that a master sends has one
	if whole := delivery.Return; wasSent && whole.Masked != nil {
		m.tell(cluster.JobNews{Job: job.ID, Minion: minion, Unmasked: whole.Value, Secrets: whole.Secrets})
	}
	// These count only for a job that is not on record, which must not pass for an operator's.
	job.Target, job.TargetType = wire.Pack(value.Str(minion)), "glob"
	job.User = "minion/" + string(minion)

	var isNew bool
	if wasSent {
		isNew, err = m.store.Deliver(job, minion, result)
	} else {
		job.ID, isNew, err = m.recordOwn(job, minion, result)
	}
	if errors.Is(err, store.ErrNotATarget) {
		return wire.Empty{}, broker.Refusal(err)
	}
	if isNew {
		m.spreadReturn(ctx, job, minion, result)
	}
	return wire.Empty{}, err
}

// spreadReturn tells whoever cares of a return that has just been committed.
func (m *master) spreadReturn(ctx context.Context, job wire.Job, minion wire.MinionID, result wire.Return) {
	m.counts.returns.Add(1)
	m.tell(cluster.NewsOfReturn(job.ID, minion, result))
	m.announceReturn(ctx, job, minion, result)
	err := errors.Join(drift.Record(ctx, m.store, job, minion, result, time.Now()), drift.RecordLatest(m.store, job, minion, result))
	if err != nil {
		m.log.WarnContext(ctx, "The minion's drift was not recorded: "+err.Error(), "minion", minion)
	}
}

// recordOwn keeps a job that its machine began itself, under the next free id if another began one in the same microsecond.
func (m *master) recordOwn(job wire.Job, machine wire.MinionID, result wire.Return) (_ wire.JobID, isNew bool, err error) {
	const mostTries = 1000
	for range mostTries {
		if isNew, err = m.store.Deliver(job, machine, result); !errors.Is(err, store.ErrNotATarget) {
			break
		}
		job.ID = job.ID.Next()
	}
	return job.ID, isNew, err
}

func (m *master) advance(_ context.Context, from broker.Principal, progress wire.Progress) (wire.Empty, error) {
	m.tell(cluster.JobNews{Job: progress.Job, Minion: from.ID(), Progress: &progress})
	return wire.Empty{}, nil
}
