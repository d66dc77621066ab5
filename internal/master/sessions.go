package master

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/brine-cm/brine/internal/bus/broker"
	"github.com/brine-cm/brine/internal/master/cluster"
	"github.com/brine-cm/brine/internal/wire"
)

// sessions maps each minion that listens for jobs to its connection.
type sessions struct {
	mu   sync.Mutex
	open map[wire.MinionID]uint64
}

func (s *sessions) begin(id wire.MinionID, connection uint64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.open == nil {
		s.open = map[wire.MinionID]uint64{}
	}
	s.open[id] = connection
}

func (s *sessions) end(id wire.MinionID) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.open, id)
}

// endClosed ends the sessions whose connection is not open, and returns their minions.
func (s *sessions) endClosed(isOpen func(wire.MinionID, uint64) bool) (ended []wire.MinionID) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for id, connection := range s.open {
		if !isOpen(id, connection) {
			delete(s.open, id)
			ended = append(ended, id)
		}
	}
	return ended
}

func (s *sessions) has(id wire.MinionID) bool {
	_, isOpen := s.connection(id)
	return isOpen
}

func (s *sessions) connection(id wire.MinionID) (number uint64, isOpen bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	number, isOpen = s.open[id]
	return number, isOpen
}

func (s *sessions) count() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.open)
}

func (s *sessions) ids() []wire.MinionID {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Sorted(maps.Keys(s.open))
}

// address returns where a minion connects from, if it listens to any master of the cluster.
func (m *master) address(id wire.MinionID) (_ string, isConnected bool) {
	if connection, isOpen := m.sessions.connection(id); isOpen {
		return m.bus.Address(connection), true
	}
	if address, isStock := m.stock.present().Addresses[id]; isStock && m.stock.mayReach(id) {
		return address, true
	}
	return m.cluster.Address(id)
}

// isConnected reports whether a minion can be sent a notice, which a stock one cannot.
func (m *master) isConnected(id wire.MinionID) bool {
	if m.sessions.has(id) {
		return true
	}
	_, isElsewhere := m.cluster.Address(id)
	return isElsewhere
}

// connected lists the minions that listen to any master of the cluster, sorted.
func (m *master) connected() []wire.MinionID {
	ids := append(m.sessions.ids(), m.cluster.Minions()...)
	for id := range m.stock.present().Addresses {
		if m.stock.mayReach(id) {
			ids = append(ids, id)
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

func (m *master) endLostSessions() error {
	if ended := m.sessions.endClosed(m.bus.IsConnected); len(ended) > 0 {
		m.cluster.SessionsEnded(ended...)
		return m.store.SetSeen(ended, time.Now())
	}
	return nil
}

// hello begins a session, and settles what the minion's last one left open.
func (m *master) hello(ctx context.Context, from broker.Principal, request wire.HelloRequest) (wire.Empty, error) {
	<-m.busIsSet
	id := from.ID()
	if !m.bus.IsConnected(id, request.Connection) {
		return wire.Empty{}, broker.Refusal(errors.New("the connection that listens for jobs has closed"))
	}
	// In this order: before the session no job can be claimed that Holding lacks, and after it no offer is missed.
	lost, err := m.store.Reconcile(ctx, id, request.Holding, "Interrupted: the minion lost the job before it started")
	if err != nil {
		return wire.Empty{}, err
	}
	for _, job := range lost {
		m.tell(cluster.JobNews{Job: job, Minion: id})
	}
	m.sessions.begin(id, request.Connection)
	m.newcomers.forget(id)
	m.stock.noteProtocol(id, true)
	m.cluster.SessionBegan(id, m.bus.Address(request.Connection))
	offered, err := m.store.Offers(ctx, id)
	for _, job := range offered {
		err = errors.Join(err, m.bus.Notify(id, wire.Notice{ID: job}))
	}
	return wire.Empty{}, errors.Join(err, m.store.SetSeen([]wire.MinionID{id}, time.Now()))
}
