// Package broker is the master's end of the bus: an embedded NATS server that
// admits only minions with accepted keys, each to its own subjects.
package broker

import (
	"context"
	"crypto/rsa"
	"encoding/json"
	"fmt"
	"log/slog"
	"net"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"

	"github.com/brine-cm/brine/internal/bus"
	"github.com/brine-cm/brine/internal/keys"
	"github.com/brine-cm/brine/internal/wire"
)

// Options say where to listen, whom to admit and how to answer.
type Options struct {
	Signature string // of Key, for minions that verify it; usually ""
	Host      string
	Port      int
	Key       *rsa.PrivateKey
	Log       *slog.Logger

	// Admit decides a sign-in, after the minion has proved that it holds the key.
	Admit    func(id wire.MinionID, key *rsa.PublicKey, grains map[string]string) bool
	Handlers []Handler
	Cluster  ClusterOptions
	// ServeOthers, if set, is given the connections to the port that do not begin as TLS does.
	ServeOthers func(context.Context, net.Conn)
}

// Broker is a running bus.
type Broker struct {
	Options
	server *server.Server
	self   *nats.Conn
	ready  chan struct{} // closed once requests are answered

	mu          sync.Mutex
	connections map[uint64]connection
	peers       map[wire.MinionID]*peer
	working     sync.WaitGroup
}

type connection struct {
	id      wire.MinionID
	key     *rsa.PublicKey
	address string
}

const (
	maxSignIn     = 64 << 10
	signInSeconds = 10
)

// Start listens and serves, until [Broker.Stop]. Handlers get ctx.
func Start(ctx context.Context, options Options) (*Broker, error) {
	b := &Broker{Options: options, ready: make(chan struct{}), connections: map[uint64]connection{}, peers: map[wire.MinionID]*peer{}}
	var err error
	if options.Port, err = freePort(ctx, options.Host, options.Port); err != nil {
		return nil, fmt.Errorf("listen on ret_port: %w", err)
	}
	security, err := keys.ServerTLS(options.Key, options.Signature)
	if err != nil {
		return nil, err
	}
	security.GetConfigForClient = newTurnstile().pace
	b.Port = options.Port
	settings := &server.Options{
		Host: options.Host, Port: options.Port, DontListen: options.ServeOthers != nil, NoSigs: true, NoLog: true, NoSystemAccount: true,
		TLSConfig: security, TLSHandshakeFirst: true, TLSTimeout: signInSeconds, AuthTimeout: signInSeconds,
		CustomClientAuthentication: gate{b}, MaxControlLine: maxSignIn, MaxSubs: 16, PingInterval: bus.Keepalive,
	}
	if err := options.Cluster.configure(ctx, settings, options.Key); err != nil {
		return nil, err
	}
	if b.server, err = server.NewServer(settings); err != nil {
		return nil, err
	}
	b.server.SetLoggerV2(strangerLog{b.Log, new(atomic.Int64)}, true, false, false)
	b.server.Start()
	if err = b.join(ctx); err == nil && options.ServeOthers != nil {
		err = Accept(ctx, b.Log, options.Host, b.Port, b.sort)
	}
	if err != nil {
		b.server.Shutdown()
		return nil, err
	}
	close(b.ready)
	return b, nil
}

// freePort tries a port, or picks one for 0, since the server only logs why it cannot listen.
func freePort(ctx context.Context, host string, port int) (int, error) {
	probe, err := (&net.ListenConfig{}).Listen(ctx, "tcp", net.JoinHostPort(host, strconv.Itoa(port)))
	if err != nil {
		return 0, err
	}
	return probe.Addr().(*net.TCPAddr).Port, probe.Close() //nolint:forcetypeassert // it is a TCP listener
}

// join connects the master itself, which signs in with its own key.
func (b *Broker) join(ctx context.Context) error {
	if !b.server.ReadyForConnections(signInSeconds * time.Second) {
		return fmt.Errorf("the bus could not listen on port %d", b.Port)
	}
	security, err := keys.ClientTLS(b.Key, func(*rsa.PublicKey) error { return nil }) // the peer is this process
	if err != nil {
		return err
	}
	// Not TLS first: within its process the server speaks first after 50 ms, and a greeting that crossed it would hang both.
	b.self, err = nats.Connect("", nats.InProcessServer(b.server), nats.Secure(security),
		nats.Timeout(signInSeconds*time.Second), nats.NoEcho(), nats.MaxReconnects(-1), nats.ReconnectWait(100*time.Millisecond),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) {
			b.Log.WarnContext(ctx, "The bus is overloaded: "+err.Error())
		}))
	if err != nil {
		return err
	}
	if _, err := b.self.Subscribe("up.*.*", func(request *nats.Msg) { b.receive(ctx, request) }); err != nil {
		return err
	}
	return b.self.Flush()
}

// Stop ends every connection, and waits for the handlers.
func (b *Broker) Stop() {
	b.self.Close()
	b.server.Shutdown()
	b.working.Wait()
}

// gate is the server's authentication.
type gate struct{ *Broker }

// Check implements server.Authentication.
func (g gate) Check(client server.ClientAuthentication) bool {
	key, err := keys.PeerKey(client.GetTLSConnectionState())
	if err != nil {
		return false
	}
	if key.Equal(&g.Key.PublicKey) && client.RemoteAddress().Network() == "pipe" {
		return true
	}
	var grains map[string]string
	id, err := wire.ParseMinionID(client.GetOpts().Username)
	if err != nil || json.Unmarshal([]byte(client.GetOpts().Password), &grains) != nil || !g.awaitReady() || !g.Admit(id, key, grains) {
		return false
	}
	client.RegisterUser(&server.User{Username: string(id), Permissions: &server.Permissions{
		Publish:   &server.SubjectPermission{Allow: []string{bus.Up(id) + "*"}},
		Subscribe: &server.SubjectPermission{Allow: []string{bus.Down(id) + ">"}},
	}})
	g.mu.Lock()
	defer g.mu.Unlock()
	address, _, _ := net.SplitHostPort(client.RemoteAddress().String())
	g.connections[client.GetID()] = connection{id, key, address}
	return true
}

func (b *Broker) awaitReady() bool {
	select {
	case <-b.ready:
		return true
	case <-time.After(signInSeconds * time.Second):
		return false
	}
}

// IsConnected reports whether the connection is open, and is that minion's.
func (b *Broker) IsConnected(id wire.MinionID, connectionID uint64) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.connections[connectionID].id == id && b.server.GetClient(connectionID) != nil
}

// Address returns the IP address that a connection comes from.
func (b *Broker) Address(connectionID uint64) string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.connections[connectionID].address
}

// Sweep forgets the connections that have closed and the transfers that have
// stalled. If keep is not nil, it also ends the connections that keep refuses.
func (b *Broker) Sweep(keep func(wire.MinionID, *rsa.PublicKey) bool) {
	b.mu.Lock()
	open := make(map[uint64]connection, len(b.connections))
	for number, c := range b.connections {
		if b.server.GetClient(number) == nil {
			delete(b.connections, number)
		} else if keep != nil {
			open[number] = c
		}
	}
	for id, p := range b.peers {
		p.expire(time.Now())
		if p.isIdle() {
			delete(b.peers, id)
		}
	}
	b.mu.Unlock()
	for number, c := range open {
		if !keep(c.id, c.key) {
			_ = b.server.DisconnectClientByID(number) // it may have closed by itself
		}
	}
}

// Notify tells a minion of a job. It does not wait, so a slow minion holds up no other.
func (b *Broker) Notify(id wire.MinionID, notice wire.Notice) error {
	body, err := json.Marshal(notice)
	if err != nil {
		return err
	}
	return b.self.Publish(bus.NoticeSubject(id), body)
}
