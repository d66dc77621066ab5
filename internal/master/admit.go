package master

import (
	"context"
	"crypto/rsa"
	"errors"
	"io/fs"

	"github.com/brine-cm/brine/internal/bus/broker"
	"github.com/brine-cm/brine/internal/control"
	"github.com/brine-cm/brine/internal/drift"
	"github.com/brine-cm/brine/internal/keys"
	"github.com/brine-cm/brine/internal/wire"
)

func (m *master) admit(id wire.MinionID, key *rsa.PublicKey, grains map[string]string) bool {
	return m.decide(id, key, grains) == keys.Accepted
}

// decide settles a sign-in, and files a key that is new. A minion that is to try again later hears [keys.Pending].
func (m *master) decide(id wire.MinionID, key *rsa.PublicKey, grains map[string]string) keys.Status {
	if most := m.cfg.Int("max_minions"); most > 0 && m.sessions.count() >= most && !m.sessions.has(id) {
		m.log.Warn("A minion was turned away, because of max_minions", "minion", id)
		m.announceSignIn(id, key, "full")
		return keys.Pending
	}
	if isAccepted, _ := m.keys.IsAccepted(id, key); isAccepted { // Admit reports any error
		if !m.sessions.has(id) { // its jobs sign in too
			m.announceSignIn(id, key, "accept")
		}
		return keys.Accepted
	}
	m.admitting.Lock()
	defer m.admitting.Unlock()
	status, err := m.keys.Admit(id, key, func() keys.Status { return m.verdict(id, grains) })
	switch {
	case err != nil:
		m.log.Error("A key was not filed: "+err.Error(), "minion", id)
		return keys.Pending
	case status == keys.Denied:
		m.log.Error("Authentication was denied: another key has this id", "minion", id)
	case status != keys.Rejected:
		m.newcomers.note(id)
	}
	m.announceSignIn(id, key, map[keys.Status]string{
		keys.Accepted: "accept",
		keys.Pending:  "pend",
		keys.Rejected: "reject",
		keys.Denied:   "denied",
	}[status])
	return status
}

// revoke deletes a minion's key at its own wish. The next round of chores cuts it off, so that it still gets the answer.
func (m *master) revoke(_ context.Context, from broker.Principal, _ wire.Empty) (wire.Empty, error) {
	if !m.cfg.Bool("allow_minion_key_revoke") {
		return wire.Empty{}, broker.Refusal(errors.New("the master's allow_minion_key_revoke is off"))
	}
	if err := m.keys.Delete(from.ID(), keys.Accepted); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return wire.Empty{}, err
	}
	deleted := control.KeyEvent("delete", from.ID())
	m.events.Fire(deleted.Tag, deleted.Data.Dict())
	return wire.Empty{}, nil
}

// dropRevoked cuts off the minions whose keys are no longer accepted, and forgets them.
func (m *master) dropRevoked(ctx context.Context) error {
	m.bus.Sweep(func(id wire.MinionID, key *rsa.PublicKey) bool {
		isAccepted, err := m.keys.IsAccepted(id, key)
		return isAccepted || err != nil // a database that is down revokes nothing
	})
	m.stock.sweep()
	known, knownErr := m.store.Seen(ctx) // first, so that a minion that is accepted in between is not in it
	accepted, err := m.keys.List(keys.Accepted)
	if err = errors.Join(err, knownErr); err != nil {
		return err
	}
	for _, id := range accepted {
		delete(known, id)
	}
	for id := range known {
		m.sessions.end(id)
		m.cluster.SessionsEnded(id)
		m.stock.noteProtocol(id, false)
		err = errors.Join(err, m.store.Forget(id, "Its key is no longer accepted"), drift.Forget(m.store, id))
	}
	return err
}
