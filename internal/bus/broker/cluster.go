package broker

import (
	"context"
	"crypto/rsa"
	"fmt"
	"net"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"

	"github.com/brine-cm/brine/internal/keys"
)

// ClusterOptions join the bus to those of other masters. The zero value joins none.
type ClusterOptions struct {
	Name  string
	Port  int
	Peers []string // each a host, or host:port
}

// mastersSubject is where masters talk to each other. No minion may use it.
const mastersSubject = "masters"

// MaxBroadcast is the size of the largest message between masters.
const MaxBroadcast = server.MAX_PAYLOAD_SIZE

// configure lets only notices and the masters' own talk cross between masters. So a minion's
// request is answered once, by the master that it is connected to.
func (c ClusterOptions) configure(ctx context.Context, settings *server.Options, key *rsa.PrivateKey) error {
	if c.Name == "" {
		return nil
	}
	if _, err := freePort(ctx, settings.Host, c.Port); err != nil {
		return fmt.Errorf("listen on cluster_pool_port: %w", err)
	}
	security, err := keys.MutualTLS(key)
	shared := &server.SubjectPermission{Allow: []string{mastersSubject, "down.*.jobs"}}
	settings.Cluster = server.ClusterOpts{
		Name: c.Name, Host: settings.Host, Port: c.Port, NoAdvertise: true, PoolSize: -1, PingInterval: 5 * time.Second,
		TLSConfig: security, TLSTimeout: signInSeconds, AuthTimeout: signInSeconds,
		Permissions: &server.RoutePermissions{Import: shared, Export: shared},
	}
	for _, peer := range c.Peers {
		if _, _, err := net.SplitHostPort(peer); err != nil {
			peer = net.JoinHostPort(strings.Trim(peer, "[]"), strconv.Itoa(c.Port))
		}
		settings.Routes = append(settings.Routes, &url.URL{Scheme: "nats-route", Host: peer})
	}
	return err
}

// Broadcast sends a message to the other masters that can be reached. It does not wait.
func (b *Broker) Broadcast(message []byte) error { return b.self.Publish(mastersSubject, message) }

// HearMasters calls hear with each of their messages, one at a time.
func (b *Broker) HearMasters(hear func(message []byte)) error {
	_, err := b.self.Subscribe(mastersSubject, func(m *nats.Msg) { hear(m.Data) })
	return err
}
