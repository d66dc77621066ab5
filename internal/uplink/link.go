// Package uplink is a node's way to its master: the connection, and the
// [module.Upstream] that works through it.
package uplink

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/brine-cm/brine/internal/backoff"
	"github.com/brine-cm/brine/internal/bus"
	"github.com/brine-cm/brine/internal/config"
	"github.com/brine-cm/brine/internal/keys"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/wire"
)

// Link connects when it is first needed, and again when the connection is lost.
// It is safe for concurrent use.
type Link struct {
	cfg    *config.Config
	grains *value.Dict

	mu       sync.Mutex
	masters  []string // the one that last worked is first
	identity *identity
	conn     Conn
}

// HasMaster reports whether a minion with these settings talks to a master.
func HasMaster(cfg *config.Config) bool {
	return cfg.Text("master_type") != "disable" && !cfg.Bool("local") && cfg.Text("file_client") != "local"
}

// New returns the link of a minion with these settings and grains.
func New(cfg *config.Config, grains *value.Dict) *Link {
	l := &Link{cfg: cfg, grains: grains}
	for _, master := range cfg.Strings("master") {
		l.masters = append(l.masters, Address(cfg, master))
	}
	if cfg.Bool("random_master") || cfg.Bool("master_shuffle") {
		rand.Shuffle(len(l.masters), func(i, j int) { l.masters[i], l.masters[j] = l.masters[j], l.masters[i] })
	}
	return l
}

// Address returns a master's name with its port.
func Address(cfg *config.Config, master string) string {
	if _, _, err := net.SplitHostPort(master); err != nil {
		return net.JoinHostPort(strings.Trim(master, "[]"), cfg.Text("master_port"))
	}
	return master
}

// Prefer puts one of the masters first, for the next connection.
func (l *Link) Prefer(address string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if i := slices.Index(l.masters, address); i > 0 {
		l.masters = slices.Concat(l.masters[i:], l.masters[:i])
	}
}

// FailBack ends a connection to any other master than the first of the setting, if that one takes the minion again.
func (l *Link) FailBack(ctx context.Context) {
	first := Address(l.cfg, l.cfg.Strings("master")[0])
	if l.Masters()[0] == first {
		return
	}
	if trial, err := l.dial(ctx, first); err == nil {
		trial.Close()
		l.Prefer(first)
		l.Close()
	}
}

// Masters returns the masters' addresses, the one that last worked first.
func (l *Link) Masters() []string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clone(l.masters)
}

// Whereabouts returns the settings master_ip and master_uri, which tell templates where the master in use is.
func (l *Link) Whereabouts(ctx context.Context) *value.Dict {
	name, port, _ := net.SplitHostPort(l.Masters()[0]) // it has been connected to
	network := "ip4"
	if l.cfg.Bool("ipv6") || strings.Contains(name, ":") {
		network = "ip"
	}
	found, err := net.DefaultResolver.LookupIP(ctx, network, name)
	if err != nil { // a template that reads them fails, which is better than a wrong address
		return nil
	}
	ip := found[0].String()
	return value.DictOf("master_ip", ip, "master_uri", "tcp://"+net.JoinHostPort(ip, port))
}

// Connect returns the open connection, or tries each master once for a new one.
func (l *Link) Connect(ctx context.Context) (_ Conn, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.conn != nil {
		select {
		case <-l.conn.Closed():
		default:
			return l.conn, nil
		}
	}
	if l.identity == nil {
		if l.identity, err = l.loadIdentity(); err != nil {
			l.identity = nil
			return nil, err
		}
	}
	var failures []error
	for i, master := range l.masters {
		conn, err := l.dial(ctx, master)
		if err == nil {
			l.conn, l.masters = conn, slices.Concat(l.masters[i:], l.masters[:i])
			return conn, nil
		}
		failures = append(failures, err)
	}
	return nil, cmp.Or(errors.Join(failures...), errors.New("the setting 'master' names no master"))
}

// Close ends the connection, if there is one.
func (l *Link) Close() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.conn != nil {
		l.conn.Close()
	}
}

// Request implements [bus.Requester]. It rides out a restart of the master, for request_channel_timeout
// times request_channel_tries, but never sends twice what could do harm then.
func (l *Link) Request(ctx context.Context, method string, body []byte) ([]byte, error) {
	timeout := time.Duration(max(l.cfg.Int("request_channel_timeout"), 1)) * time.Second
	patience := timeout * time.Duration(max(l.cfg.Int("request_channel_tries"), 1))
	deadline := time.Now().Add(patience)
	pause := backoff.Pause{Shortest: 50 * time.Millisecond, Longest: 5 * time.Second}
	for {
		var answer []byte
		conn, err := l.Connect(ctx)
		if err == nil && !wire.IsRepeatable(method) {
			return conn.Request(ctx, method, body)
		} else if err == nil {
			answer, err = attempt(ctx, conn, timeout, method, body)
		}
		if errors.Is(err, bus.ErrBusy) {
			deadline = time.Now().Add(patience)
		}
		refusal, answered := errors.AsType[*bus.RemoteError](err)
		switch {
		case err == nil:
			return answer, nil
		case (answered && !refusal.Temporary) || errors.Is(err, bus.ErrNotAccepted) || errors.Is(err, keys.ErrWrongMaster):
			return nil, err
		case time.Now().After(deadline) || pause.Wait(ctx) != nil:
			return nil, fmt.Errorf("the master did not answer: %w", err)
		}
	}
}

func attempt(ctx context.Context, conn Conn, timeout time.Duration, method string, body []byte) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout*time.Duration(1+len(body)/(16*bus.ChunkSize)))
	defer cancel()
	return conn.Request(ctx, method, body)
}

// ReconnectPause returns the pauses of a minion that has lost its master.
func ReconnectPause(longest time.Duration) backoff.Pause {
	return backoff.Pause{Shortest: 250 * time.Millisecond, Longest: longest}
}
