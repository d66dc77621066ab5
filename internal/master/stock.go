package master

import (
	"context"
	"crypto/rsa"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/brine-cm/brine/internal/bus"
	"github.com/brine-cm/brine/internal/bus/broker"
	"github.com/brine-cm/brine/internal/control"
	"github.com/brine-cm/brine/internal/keys"
	"github.com/brine-cm/brine/internal/master/acl"
	"github.com/brine-cm/brine/internal/master/cluster"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/saltwire/server"
	"github.com/brine-cm/brine/internal/store"
	"github.com/brine-cm/brine/internal/wire"
)

// stock is the master's side of serving stock Salt minions. A nil one serves none.
type stock struct {
	m      *master
	server *server.Server

	native   sync.Map // the ids that last spoke Brine's protocol, as in the bank
	watching sync.Map // the jobs that are being asked about

	mu       sync.Mutex
	presence server.Presence
	surveyed time.Time
}

// nativeBank outlasts a restart, after which a stock minion says nothing until it is sent a job.
const nativeBank = "native-minions"

// serveStock listens on publish_port, if serve_salt_minions asks for it.
func (m *master) serveStock(ctx context.Context, key *rsa.PrivateKey, options *broker.Options) error {
	if !m.cfg.Bool("serve_salt_minions") {
		return nil
	}
	if m.cfg.Text("cluster_id") != "" {
		return errors.New("serve_salt_minions does not work in a cluster: switch the minions first")
	}
	s := &stock{m: m}
	s.server = server.New(m.cfg, m.log, key, s)
	s.server.Signature = options.Signature
	ids, err := m.store.Reserved(nativeBank).List(ctx)
	for _, id := range ids {
		s.native.Store(wire.MinionID(id), true)
	}
	m.stock, options.ServeOthers = s, s.server.ServeRequests
	if listenErr := broker.Accept(ctx, m.log, m.cfg.Text("interface"), m.cfg.Int("publish_port"), s.server.ServeSubscriber); listenErr != nil {
		err = fmt.Errorf("listen on publish_port: %w", listenErr)
	}
	return err
}

// Admit implements [server.Master].
func (s *stock) Admit(id wire.MinionID, key *rsa.PublicKey, grains map[string]string) keys.Status {
	return s.m.decide(id, key, grains)
}

// IsAccepted implements [server.Master].
func (s *stock) IsAccepted(id wire.MinionID, key *rsa.PublicKey) (bool, error) {
	return s.m.keys.IsAccepted(id, key)
}

// As implements [server.Master].
func (s *stock) As(id wire.MinionID) bus.Requester {
	<-s.m.busIsSet
	if !s.m.sessions.has(id) { // Salt's salt-call may still be in use beside a Brine minion
		s.noteProtocol(id, false)
	}
	return s.m.bus.As(id)
}

func (s *stock) noteProtocol(id wire.MinionID, isNative bool) {
	if s == nil {
		return
	}
	var err error
	if _, wasNative := s.native.Load(id); isNative && !wasNative {
		s.native.Store(id, true)
		err = s.m.store.Reserved(nativeBank).Put(string(id), nil)
	} else if wasNative && !isNative {
		s.native.Delete(id)
		err = s.m.store.Reserved(nativeBank).Delete(string(id))
	}
	if err != nil {
		s.m.log.Error("A minion's protocol was not recorded: "+err.Error(), "minion", id)
	}
}

// PublishFor implements [server.Master].
func (s *stock) PublishFor(ctx context.Context, id wire.MinionID, job wire.PeerJob) (wire.JobID, []wire.MinionID, error) {
	sent, err := s.m.sendForPeer(ctx, id, job)
	return sent.JobID, sent.Minions, err
}

// ReturnsFor implements [server.Master].
func (s *stock) ReturnsFor(ctx context.Context, id wire.MinionID, jobID wire.JobID) (map[wire.MinionID]wire.Return, error) {
	job, err := s.m.store.Job(ctx, jobID)
	if err != nil {
		return nil, err
	} else if job == nil || job.User != acl.Minion(s.m.cfg, id).Name {
		return nil, broker.Refusal(fmt.Errorf("%w: %s has no job %.40q", control.ErrDenied, id, jobID))
	}
	targets, err := s.m.store.Targets(ctx, jobID)
	returns := map[wire.MinionID]wire.Return{}
	for _, target := range targets {
		if target.Stage == store.Returned && err == nil {
			target, err = s.m.store.Target(ctx, jobID, target.Minion)
			returns[target.Minion] = target.Return
		}
	}
	return returns, err
}

// present is kept for a moment, since it is asked about for each minion of a job.
func (s *stock) present() server.Presence {
	if s == nil {
		return server.Presence{}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if time.Since(s.surveyed) > 100*time.Millisecond {
		s.presence, s.surveyed = s.server.Presence(), time.Now()
	}
	return s.presence
}

func (s *stock) forgetPresence() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.surveyed = time.Time{}
}

// mayReach reports whether a minion without a native session could be a stock one that listens.
func (s *stock) mayReach(id wire.MinionID) bool {
	if !s.present().HasSubscribers {
		return false
	}
	_, isNative := s.native.Load(id)
	return !isNative
}

func (s *stock) isWatching(job wire.JobID) bool {
	if s == nil {
		return false
	}
	_, isWatched := s.watching.Load(job)
	return isWatched
}

func (s *stock) sweep() {
	if s != nil {
		s.server.Sweep()
	}
}

// send publishes a job, and watches in the background for the returns that do not come.
// isWhole says that minions are all that its target selects.
func (s *stock) send(job wire.Job, minions []wire.MinionID, isWhole bool, patience time.Duration) {
	if !isWhole || !slices.Contains([]string{"glob", "list"}, job.TargetType) { // by anything else a minion might decide otherwise
		job = server.ForOnly(job, minions)
	}
	if err := s.server.Publish(job); err != nil {
		s.giveUp(job, minions, "Not sent: "+err.Error())
		return
	}
	s.watching.Store(job.ID, true)
	s.m.tasks.Go(func() {
		defer s.watching.Delete(job.ID)
		if err := s.watch(s.m.lifetime, job, minions, max(patience, time.Second)); err != nil && s.m.lifetime.Err() == nil {
			s.m.log.Error("Stock minions are no longer asked about a job: "+err.Error(), "jid", job.ID)
		}
	})
}

// watch asks the minions that have not returned whether they are running the job, for as long as any is.
func (s *stock) watch(ctx context.Context, job wire.Job, minions []wire.MinionID, patience time.Duration) error {
	var idle []wire.MinionID // they said that they are not, and their returns may be on the way
	for module.Sleep(ctx, patience/3) == nil {
		targets, err := s.m.store.Targets(ctx, job.ID)
		if err != nil {
			return err
		}
		minions = slices.DeleteFunc(minions, func(id wire.MinionID) bool {
			i, found := slices.BinarySearchFunc(targets, id, func(t store.Target, id wire.MinionID) int { return strings.Compare(string(t.Minion), string(id)) })
			return !found || targets[i].IsSettled()
		})
		if len(minions) == 0 {
			break
		}
		isRunning, err := s.server.Probe(ctx, job.ID, minions, patience*2/3)
		if err != nil {
			return err
		}
		s.forgetPresence() // those that were silent are no longer present
		var silent, ended, nowIdle []wire.MinionID
		for _, id := range minions {
			switch running, hasAnswered := isRunning[id]; {
			case !hasAnswered:
				silent = append(silent, id)
			case !running && slices.Contains(idle, id):
				ended = append(ended, id)
			case !running:
				nowIdle = append(nowIdle, id)
			}
		}
		idle = nowIdle
		s.giveUp(job, silent, "No response, also to a query about the job. A stock Salt minion does not acknowledge a job, so it may have run")
		s.giveUp(job, ended, "Connected, but not running the job. A stock Salt minion does not say whether it never got it, or was interrupted")
	}
	return nil
}

// giveUp records a reason. A return that has come stands, and one that comes later takes its place.
func (s *stock) giveUp(job wire.Job, minions []wire.MinionID, reason string) {
	for _, id := range minions {
		if _, err := s.m.store.Deliver(job, id, wire.Return{Missing: reason}); err != nil {
			s.m.log.Error("A missing return was not recorded: "+err.Error(), "jid", job.ID, "minion", id)
		}
		s.m.tell(cluster.JobNews{Job: job.ID, Minion: id})
	}
}
