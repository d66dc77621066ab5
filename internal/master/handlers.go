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

// handlers is all that a minion can ask.
func (m *master) handlers() []broker.Handler {
	return []broker.Handler{
		broker.Handle(wire.Hello, m.hello),
		broker.Handle(wire.Settings, m.settings),
		broker.Handle(wire.Claim, m.claim),
		broker.Handle(wire.Deliver, m.deliver),
		broker.Handle(wire.Advance, m.advance),
		broker.Handle(wire.Pillar, m.pillar),
		broker.Handle(wire.Tops, m.tops),
		broker.Handle(wire.Revoke, m.revoke),
		broker.Handle(wire.Envs, forAnyMinion(m.files.Envs)),
		broker.Handle(wire.Stat, forAnyMinion(m.files.Stat)),
		broker.Handle(wire.List, forAnyMinion(m.files.List)),
		broker.Handle(wire.Read, forAnyMinion(m.files.Read)),
		broker.Handle(wire.Fire, m.fire),
		broker.Handle(wire.MineSend, m.sendToMine),
		broker.Handle(wire.MineGet, m.readMine),
		broker.Handle(wire.PeerPublish, m.publishForPeer),
		broker.Handle(wire.PeerRun, m.runForPeer),
		broker.Handle(wire.Push, m.receiveFile),
		broker.Handle(wire.Clock, forAnyMinion(tellTime)),
	}
}

// forAnyMinion serves what is the same for all. Its errors are refusals, so that no minion waits out its retries on an unreadable file.
func forAnyMinion[Request, Response any](serve func(context.Context, Request) (Response, error)) func(context.Context, broker.Principal, Request) (Response, error) {
	return func(ctx context.Context, _ broker.Principal, request Request) (Response, error) {
		response, err := serve(ctx, request)
		if err != nil {
			err = broker.Refusal(err)
		}
		return response, err
	}
}

func tellTime(context.Context, wire.Empty) (time.Time, error) { return time.Now(), nil }

func (m *master) settings(context.Context, broker.Principal, wire.Empty) (wire.Data, error) {
	return wire.SharedSettings(m.cfg.Opts), nil
}

func (m *master) claim(ctx context.Context, from broker.Principal, id wire.JobID) (response wire.ClaimResponse, err error) {
	granted, err := m.store.Claim(id, from.ID())
	if granted && err == nil {
		response.Job, err = m.store.JobToRun(ctx, id)
	}
	return response, err
}

func (m *master) deliver(ctx context.Context, from broker.Principal, delivery wire.Delivery) (wire.Empty, error) {
	job := delivery.Job
	if job.ID == "" {
		return wire.Empty{}, broker.Refusal(errors.New("the return names no job"))
	}
	record := m.recordOwn
	if job.User != "" { // every job that a master sends has one
		if delivery.Return.Masked != nil {
			m.tell(cluster.JobNews{Job: job.ID, Minion: from.ID(), Unmasked: delivery.Return.Value, Secrets: delivery.Return.Secrets})
		}
		record = func(job wire.Job, minion wire.MinionID, result wire.Return) (wire.JobID, bool, error) {
			isNew, err := m.store.Deliver(job, minion, result)
			return job.ID, isNew, err
		}
	}
	delivery.Return = delivery.Return.Public()
	// These count only for a job that is not on record, which must not pass for an operator's.
	job.Target = wire.Pack(value.Str(from.ID()))
	job.TargetType = "glob"
	job.User = "minion/" + string(from.ID())
	id, isNew, err := record(job, from.ID(), delivery.Return)
	if errors.Is(err, store.ErrNotATarget) {
		return wire.Empty{}, broker.Refusal(err)
	}
	job.ID = id
	if isNew {
		m.counts.returns.Add(1)
		m.tell(cluster.NewsOfReturn(id, from.ID(), delivery.Return))
		m.announceReturn(ctx, job, from.ID(), delivery.Return)
		if err := errors.Join(drift.Record(ctx, m.store, job, from.ID(), delivery.Return, time.Now()), drift.RecordLatest(m.store, job, from.ID(), delivery.Return)); err != nil {
			m.log.WarnContext(ctx, "The minion's drift was not recorded: "+err.Error(), "minion", from.ID())
		}
	}
	return wire.Empty{}, err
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

func (m *master) pillar(ctx context.Context, from broker.Principal, request wire.PillarRequest) (wire.PillarResponse, error) {
	if request.Remember {
		request.Override = nil // or a minion could choose which pillar targets select it
	}
	m.counts.pillars.Add(1)
	response, err := m.workers.pillar.Compile(ctx, from.ID(), request)
	if err == nil && request.Remember {
		err = m.store.SetFacts(from.ID(), store.Facts{Grains: request.Grains, Pillar: response.Pillar, Secrets: response.Secrets})
	}
	return response, err
}

func (m *master) tops(ctx context.Context, from broker.Principal, grains wire.Data) (wire.Data, error) {
	found, err := m.workers.pillar.Tops(ctx, from.ID(), grains)
	if err != nil && ctx.Err() == nil {
		err = broker.Refusal(err)
	}
	return found, err
}
