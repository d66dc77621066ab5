package server

import (
	"context"
	"errors"
	"net"
	"time"

	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/saltwire"
	"github.com/brine-cm/brine/internal/saltwire/zmtp"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/wire"
)

// subscriber is a connection to publish_port. It says nothing of who it is.
type subscriber struct {
	conn    net.Conn
	address string
	queue   chan [][]byte
}

// ServeSubscriber sends jobs to a connection to publish_port, until it or ctx ends.
func (s *Server) ServeSubscriber(ctx context.Context, conn net.Conn) {
	const backlog, longestSilence = 1000, 365 * 24 * time.Hour // it speaks only to subscribe; TCP's keepalive finds one that is gone
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	context.AfterFunc(ctx, func() { _ = conn.Close() })
	socket, err := zmtp.Handshake(conn, "PUB")
	if err != nil {
		return
	}
	own := &subscriber{conn, addressOf(conn), make(chan [][]byte, backlog)}
	s.mu.Lock()
	s.subscribers[own] = true
	s.mu.Unlock()
	go func() {
		defer cancel()
		for err := error(nil); err == nil && socket.Await(longestSilence) == nil; {
			_, err = socket.Receive(saltwire.MostBeforeSignIn) // it filters for itself
		}
	}()
	for err == nil {
		select {
		case frames := <-own.queue:
			err = socket.Send(frames...)
		case <-ctx.Done():
			err = ctx.Err()
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.subscribers, own)
}

// ForOnly returns the job with a target that selects just those minions. Each decides for itself whether it is meant.
func ForOnly(job wire.Job, minions []wire.MinionID) wire.Job {
	job.Target = wire.Pack(value.Of(minions))
	job.TargetType = "list"
	return job
}

// Publish sends a job to every subscriber. One that has fallen far behind is cut off.
func (s *Server) Publish(job wire.Job) error {
	load := saltwire.WriteJob(job)
	algorithms := saltwire.Algorithms{Signing: s.cfg.Text("publish_signing_algorithm")}
	s.mu.Lock() // throughout, since a minion drops a job whose number is out of order
	defer s.mu.Unlock()
	s.shared.serial++
	load.Set("serial", value.Int(s.shared.serial))
	sealed, sealErr := s.shared.Seal("", load)
	signature, signErr := algorithms.Sign(s.key, sealed)
	if err := errors.Join(sealErr, signErr); err != nil {
		return err
	}
	frames := [][]byte{wire.Pack(value.DictOf("enc", "aes", "load", sealed, "sig", signature, "sig_algo", algorithms.Signing))}
	if s.cfg.Bool("zmq_filtering") {
		frames = [][]byte{[]byte("broadcast"), frames[0]}
	}
	for own := range s.subscribers {
		select {
		case own.queue <- frames:
		default:
			_ = own.conn.Close() // it connects again
		}
	}
	return nil
}

// Presence tells who listens, as far as the protocol shows: by where subscribers and requests come from.
type Presence struct {
	// Addresses has the minions whose last request came from where a subscriber is.
	Addresses map[wire.MinionID]string
	// HasSubscribers is false if no stock minion can be listening.
	HasSubscribers bool
}

// Presence returns who listens now.
func (s *Server) Presence() Presence {
	s.mu.Lock()
	defer s.mu.Unlock()
	listening := map[string]bool{}
	for own := range s.subscribers {
		listening[own.address] = true
	}
	p := Presence{map[wire.MinionID]string{}, len(listening) > 0}
	for id, own := range s.sessions {
		if listening[own.address] {
			p.Addresses[id] = own.address
		}
	}
	return p
}

// Sighting is a minion's answer to whether it is running a job.
type Sighting struct {
	Minion    wire.MinionID
	IsRunning bool
}

// Probe asks minions whether they are running a job, and returns the answers that come before all have or patience ends.
func (s *Server) Probe(ctx context.Context, about wire.JobID, minions []wire.MinionID, patience time.Duration) (map[wire.MinionID]bool, error) {
	probe := wire.NewJob(wire.NewCall("saltutil.find_job", module.Positional(about)))
	answers := make(chan Sighting, len(minions))
	probe.User = s.cfg.Text("user")
	s.mu.Lock()
	s.probes[probe.ID] = answers
	s.mu.Unlock()
	time.AfterFunc(patience+zmtp.Patience, func() { // so that a late answer is not taken for a job of the minion's own
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.probes, probe.ID)
	})
	isRunning := map[wire.MinionID]bool{}
	deadline := time.After(patience)
	err := s.Publish(ForOnly(probe, minions))
	for err == nil && len(isRunning) < len(minions) {
		select {
		case answer := <-answers:
			isRunning[answer.Minion] = answer.IsRunning
		case <-ctx.Done():
			err = ctx.Err()
		case <-deadline:
			s.markSilent(minions, isRunning)
			return isRunning, nil
		}
	}
	return isRunning, err
}

func (s *Server) markSilent(asked []wire.MinionID, answered map[wire.MinionID]bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, id := range asked {
		if _, hasAnswered := answered[id]; !hasAnswered && s.sessions[id] != nil {
			s.sessions[id].address = ""
		}
	}
}

// hearProbe reports whether a return was the answer to a [Server.Probe].
func (s *Server) hearProbe(id wire.JobID, answer Sighting) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	answers, isProbe := s.probes[id]
	select {
	case answers <- answer:
	default:
	}
	return isProbe
}
