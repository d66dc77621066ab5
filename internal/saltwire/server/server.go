// Package server serves stock Salt minions for a Brine master. It checks who sent a request, and then
// makes the same request of the master that a native minion would, so both are held to the same rules.
package server

import (
	"context"
	"crypto/rsa"
	"errors"
	"log/slog"
	"net"
	"sync"
	"time"

	"github.com/brine-cm/brine/internal/bus"
	"github.com/brine-cm/brine/internal/config"
	"github.com/brine-cm/brine/internal/keys"
	"github.com/brine-cm/brine/internal/saltwire"
	"github.com/brine-cm/brine/internal/saltwire/zmtp"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/wire"
)

// Master is what the server needs of the master that it is part of.
type Master interface {
	// Admit files the key that a minion shows. The minion has not proved that it holds it.
	Admit(id wire.MinionID, key *rsa.PublicKey, grains map[string]string) keys.Status
	IsAccepted(id wire.MinionID, key *rsa.PublicKey) (bool, error)
	// As returns the master as a minion sees it. It is called for each request that proves its sender.
	As(id wire.MinionID) bus.Requester
	// PublishFor sends a minion's job to its peers, and ReturnsFor gives that minion the returns so far.
	PublishFor(ctx context.Context, id wire.MinionID, job wire.PeerJob) (wire.JobID, []wire.MinionID, error)
	ReturnsFor(ctx context.Context, id wire.MinionID, job wire.JobID) (map[wire.MinionID]wire.Return, error)
}

// Server is both ports' side of the protocol. It is safe for concurrent use.
type Server struct {
	// Signature, if set before the first request, vouches for the master's key.
	Signature string

	cfg    *config.Config
	log    *slog.Logger
	key    *rsa.PrivateKey
	master Master
	large  chan struct{} // a place for each large message that is being read

	mu          sync.Mutex
	shared      sharedKey
	sessions    map[wire.MinionID]*session
	addresses   map[string]bool // those from which an accepted key was shown
	subscribers map[*subscriber]bool
	probes      map[wire.JobID]chan<- Sighting
}

// New returns a server that is yet to be given any connection.
func New(cfg *config.Config, log *slog.Logger, key *rsa.PrivateKey, master Master) *Server {
	const mostLarge = 4
	s := &Server{
		cfg: cfg, log: log, key: key, master: master, large: make(chan struct{}, mostLarge),
		sessions: map[wire.MinionID]*session{}, addresses: map[string]bool{}, subscribers: map[*subscriber]bool{}, probes: map[wire.JobID]chan<- Sighting{},
	}
	s.rotate()
	return s
}

func addressOf(conn net.Conn) string {
	address, _, _ := net.SplitHostPort(conn.RemoteAddr().String())
	return address
}

// ServeRequests answers a connection to ret_port, until it or ctx ends.
func (s *Server) ServeRequests(ctx context.Context, conn net.Conn) {
	const strangerIdle, minionIdle = 10 * time.Minute, 7 * 24 * time.Hour // a minion keeps a socket open, and opens it again
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	socket, err := zmtp.Handshake(conn, "ROUTER")
	for idle := strangerIdle; err == nil; {
		if err = socket.Await(idle); err != nil {
			break
		}
		var frames [][]byte
		frames, err = s.receive(socket)
		var reply value.Value = badLoad
		switch {
		case errors.Is(err, zmtp.ErrTooLarge): // a minion that hears this signs in, and may then send more
			s.log.WarnContext(ctx, "A stock minion's request was refused: "+err.Error(), "address", addressOf(conn))
		case err != nil || len(frames) == 0:
			continue
		default:
			if reply = s.Answer(ctx, addressOf(conn), frames[len(frames)-1]); reply != badLoad {
				idle = minionIdle
			}
		}
		frames[len(frames)-1] = wire.Pack(reply)
		err = socket.Send(frames...)
	}
}

// receive takes a large message only from where an accepted minion is, and few at a time. Nothing
// better can be done: a stock minion opens a socket for one request, and names itself after the load.
func (s *Server) receive(socket *zmtp.Conn) ([][]byte, error) {
	s.mu.Lock()
	isKnown := s.addresses[addressOf(socket)]
	s.mu.Unlock()
	if !isKnown {
		return socket.Receive(saltwire.MostBeforeSignIn)
	}
	const ordinary = 4 << 20
	if size, err := socket.PeekSize(); err != nil || size <= ordinary {
		frames, receiveErr := socket.Receive(ordinary)
		return frames, errors.Join(err, receiveErr)
	}
	s.large <- struct{}{}
	defer func() { <-s.large }()
	return socket.Receive(saltwire.MostAfterSignIn)
}

// badLoad is the answer to whatever cannot be opened or trusted.
const badLoad = value.Str("bad load")

// Answer returns the reply to one request from an address.
func (s *Server) Answer(ctx context.Context, address string, frame []byte) value.Value {
	envelope, err := saltwire.ReadEnvelope(frame)
	var reply value.Value
	switch version, _ := value.AsInt(envelope.Get("version")); {
	case err != nil:
	case version < saltwire.Version:
		s.log.WarnContext(ctx, "A stock minion is too old to be served: it must be Salt 3006.12, 3007.4 or later", "address", address)
		return badLoad
	case envelope.Text("enc") == "aes":
		reply, err = s.answerSealed(ctx, address, envelope)
	case envelope.Dict("load").Text("cmd") == "_auth":
		reply, err = s.signIn(address, envelope.Dict("load"))
	default:
		err = errors.New("only a sign-in may come in the clear")
	}
	if err != nil {
		s.log.DebugContext(ctx, "A stock minion's request was refused: "+err.Error(), "address", address)
		return badLoad
	}
	return reply
}
