package master

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/bus/broker"
	"github.com/brine-cm/brine/internal/control"
	"github.com/brine-cm/brine/internal/inventory"
	"github.com/brine-cm/brine/internal/master/acl"
	"github.com/brine-cm/brine/internal/master/pool"
	"github.com/brine-cm/brine/internal/wire"
)

func (m *master) sendToMine(_ context.Context, from broker.Principal, update wire.MineUpdate) (wire.Empty, error) {
	return wire.Empty{}, m.store.UpdateMine(from.ID(), update)
}

func (m *master) readMine(ctx context.Context, from broker.Principal, query wire.MineQuery) (wire.MineAnswer, error) {
	reader, err := m.inventory().Subject(ctx, from.ID())
	if err != nil {
		return wire.MineAnswer{}, err
	}
	expression, err := query.Target.Unpack()
	if err = errors.Join(err, acl.AuthorizeMine(m.cfg, from.ID(), query.Names)); err != nil {
		return wire.MineAnswer{}, broker.Refusal(err)
	}
	found, err := m.inventory().Mine(ctx, inventory.Target{Kind: query.TargetType, Expression: expression, FromMinion: true}, query.Names, &reader)
	if err != nil {
		return wire.MineAnswer{}, broker.Refusal(err)
	}
	return inventory.MineAnswer(found), nil
}

// sendForPeer publishes a minion's job. Every error is a refusal, since asking again could run it twice.
func (m *master) sendForPeer(ctx context.Context, from wire.MinionID, peer wire.PeerJob) (sent control.Update, err error) {
	<-m.busIsSet
	if slices.ContainsFunc(peer.Job.Calls, func(call wire.Call) bool { return strings.HasPrefix(call.Function, "publish.") }) {
		err = fmt.Errorf("%w: a publish function cannot be published", control.ErrDenied) // it would act with the other minion's grants
	} else {
		sent, err = m.publish(ctx, acl.Minion(m.cfg, from), control.Request{Job: peer.Job, Patience: peer.Timeout})
	}
	if err != nil {
		m.log.WarnContext(ctx, "A job for its peers was refused: "+err.Error(), "minion", from)
		return sent, broker.Refusal(err)
	}
	return sent, nil
}

// publishForPeer runs a job for a minion, and answers with a return or a reason for each of its targets.
func (m *master) publishForPeer(ctx context.Context, from broker.Principal, peer wire.PeerJob) (map[wire.MinionID]wire.Return, error) {
	sent, err := m.sendForPeer(ctx, from.ID(), peer)
	if err != nil {
		return nil, err
	}
	user := acl.Minion(m.cfg, from.ID())
	request := control.Request{Patience: peer.Timeout}
	returns := map[wire.MinionID]wire.Return{}
	for _, id := range sent.Minions {
		returns[id] = wire.Return{Missing: fmt.Sprintf("No return within the timeout of %s, in the job %s", peer.Timeout, sent.JobID)}
	}
	request.Job.ID = sent.JobID
	if sent.JobID == "" {
		return returns, nil
	}
	limited, cancel := context.WithTimeout(ctx, peer.Timeout)
	defer cancel()
	err = m.watch(limited, user, request, func(u control.Update) error {
		if u.Return != nil {
			returns[u.Minion] = *u.Return
		}
		return nil
	})
	if limited.Err() != nil {
		err = nil
	}
	return returns, err
}

func (m *master) runForPeer(ctx context.Context, from broker.Principal, call wire.RunnerCall) (wire.RunnerResult, error) {
	if err := acl.AuthorizePeerRun(m.cfg, from.ID(), call); err != nil {
		m.log.WarnContext(ctx, err.Error())
		return wire.RunnerResult{}, broker.Refusal(err)
	}
	call.Incidental, call.Saltenv = false, "" // a minion's call is always on record, and has only the arguments that were checked
	return m.workers.runners.Run(ctx, pool.RunnerTask{Call: call, Job: wire.Job{ID: wire.NewJobID(), User: acl.Minion(m.cfg, from.ID()).Name}}), nil
}
