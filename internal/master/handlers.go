package master

import (
	"context"
	"time"

	"github.com/brine-cm/brine/internal/bus/broker"
	"github.com/brine-cm/brine/internal/fileserver/gitrepo"
	"github.com/brine-cm/brine/internal/store"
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

func (m *master) settings(ctx context.Context, _ broker.Principal, _ wire.Empty) (wire.Data, error) {
	// A slow or broken remote holds up the job that needs it, not the sign-in.
	served, _ := m.files.Envs(gitrepo.WithoutFetching(ctx), wire.Empty{})
	return wire.SharedSettings(m.cfg.Opts, served...), nil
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
