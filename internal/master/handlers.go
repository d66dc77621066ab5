package master

import (
	"context"
	"errors"

	"github.com/brine-cm/brine/internal/bus/broker"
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
		broker.Handle(wire.Envs, m.files.envs),
		broker.Handle(wire.Stat, m.files.stat),
		broker.Handle(wire.List, m.files.list),
		broker.Handle(wire.Read, m.files.read),
		broker.Handle(wire.Fire, m.fire),
	}
}

// sharedSettings are those with which the master decides how its tree is read.
var sharedSettings = []string{
	"default_top", "env_order", "failhard", "jinja_env", "jinja_lstrip_blocks", "jinja_sls_env", "jinja_trim_blocks", "nodegroups",
	"renderer", "state_aggregate", "state_auto_order", "state_events", "state_top", "state_top_saltenv", "top_file_merging_strategy",
}

func (m *master) settings(context.Context, broker.Principal, wire.Empty) (wire.Data, error) {
	settings := value.NewDict()
	for _, key := range sharedSettings {
		if setting := m.cfg.Get(key); !value.IsNone(setting) {
			settings.Set(key, setting)
		}
	}
	return wire.Pack(settings), nil
}

func (m *master) claim(ctx context.Context, from broker.Principal, id wire.JobID) (response wire.ClaimResponse, err error) {
	granted, err := m.store.Claim(id, from.ID())
	if granted && err == nil {
		response.Job, err = m.store.Job(ctx, id)
	}
	return response, err
}

func (m *master) deliver(_ context.Context, from broker.Principal, delivery wire.Delivery) (wire.Empty, error) {
	job := delivery.Job
	if job.ID == "" {
		return wire.Empty{}, broker.Refusal(errors.New("the return names no job"))
	}
	// These count only for a job that the minion began itself, which must not pass for an operator's.
	job.Target, job.TargetType, job.User = wire.Pack(value.Str(from.ID())), "glob", "minion/"+string(from.ID())
	err := m.store.Deliver(job, from.ID(), delivery.Return)
	if errors.Is(err, store.ErrNotATarget) {
		return wire.Empty{}, broker.Refusal(err)
	}
	m.watchers.tell(job.ID, from.ID(), nil)
	return wire.Empty{}, err
}

func (m *master) advance(_ context.Context, from broker.Principal, progress wire.Progress) (wire.Empty, error) {
	m.watchers.tell(progress.Job, from.ID(), &progress)
	return wire.Empty{}, nil
}

func (m *master) pillar(ctx context.Context, from broker.Principal, request wire.PillarRequest) (wire.PillarResponse, error) {
	if request.Remember {
		request.Override = nil // or a minion could choose which pillar targets select it
	}
	response, err := m.pillars.Compile(ctx, from.ID(), request)
	if err == nil && request.Remember {
		err = m.store.SetFacts(from.ID(), store.Facts{Grains: request.Grains, Pillar: response.Pillar})
	}
	return response, err
}

// fire takes an event. Nothing listens for events, so it goes to the log.
func (m *master) fire(ctx context.Context, from broker.Principal, event wire.Event) (wire.Empty, error) {
	m.log.DebugContext(ctx, "A minion sent an event", "minion", from.ID(), "tag", event.Tag)
	return wire.Empty{}, nil
}
