package main

import (
	"context"
	"crypto/rand"
	"crypto/rsa"
	"errors"
	"fmt"
	"log"
	"math/big"
	"sync"
	"sync/atomic"
	"time"

	"github.com/brine-cm/brine/internal/backoff"
	"github.com/brine-cm/brine/internal/bus"
	"github.com/brine-cm/brine/internal/keys"
	"github.com/brine-cm/brine/internal/uplink"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/wire"
)

// newKeys returns distinct RSA keys of 2,048 bits. Each is a pair from a small pool of
// primes, since 10,000 unrelated keys would take half an hour. So they protect nothing.
func newKeys(count int) (all []*rsa.PrivateKey, err error) {
	one, exponent := big.NewInt(1), big.NewInt(65537)
	var primes []*big.Int
	for len(all) < count {
		p, err := rand.Prime(rand.Reader, 1024)
		if err != nil {
			return nil, err
		}
		for _, q := range primes {
			totient := new(big.Int).Mul(new(big.Int).Sub(p, one), new(big.Int).Sub(q, one))
			if d := new(big.Int).ModInverse(exponent, totient); d != nil && len(all) < count {
				key := &rsa.PrivateKey{PublicKey: rsa.PublicKey{N: new(big.Int).Mul(p, q), E: int(exponent.Int64())}, D: d, Primes: []*big.Int{p, q}}
				key.Precompute()
				all = append(all, key)
			}
		}
		primes = append(primes, p)
	}
	return all, nil
}

// minion speaks the whole protocol, and backs off as a real one does. It answers every job with True.
type minion struct {
	credentials bus.Credentials
	grains      wire.Data
	conn        atomic.Pointer[bus.Conn]
	listening   *atomic.Int64 // how many of the fleet are
	holding     sync.Map      // a job's id to true
	gate        *sync.RWMutex // locked to keep jobs running
}

func newMinion(id wire.MinionID, key *rsa.PrivateKey, listening *atomic.Int64, gate *sync.RWMutex) (*minion, error) {
	grains := value.DictOf("id", id, "os", "Debian", "role", "web")
	for n := range 100 { // about as many bytes as a real minion's
		grains.Set(fmt.Sprint("grain", n), value.Str("a value of an ordinary length"))
	}
	security, err := keys.ClientTLS(key, func(*rsa.PublicKey) error { return nil })
	return &minion{credentials: bus.Credentials{ID: id, TLS: security}, grains: wire.Pack(grains), listening: listening, gate: gate}, err
}

// Request implements [bus.Requester].
func (m *minion) Request(ctx context.Context, method string, body []byte) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	return m.conn.Load().Request(ctx, method, body)
}

func (m *minion) run(ctx context.Context, address string) {
	for pause := uplink.ReconnectPause(10 * time.Second); ; {
		if conn, err := bus.Dial(ctx, address, m.credentials); err == nil {
			m.conn.Store(conn)
			if m.greet(ctx, conn) == nil {
				m.listening.Add(1)
				select {
				case <-conn.Closed():
				case <-ctx.Done():
				}
				m.listening.Add(-1)
				pause = uplink.ReconnectPause(10 * time.Second)
			}
			conn.Close()
		}
		if pause.Wait(ctx) != nil {
			return
		}
	}
}

func (m *minion) greet(ctx context.Context, conn *bus.Conn) (err error) {
	if _, err = bus.Call(ctx, m, wire.Settings, wire.Empty{}); err == nil {
		_, err = m.pillar(ctx, true)
	}
	var hello wire.HelloRequest
	if err == nil {
		hello.Connection, err = conn.Listen(func(notice wire.Notice) {
			if _, isHeld := m.holding.LoadOrStore(notice.ID, true); !isHeld {
				go m.work(ctx, notice)
			}
		}, func(err error) { log.Print(err) })
	}
	for id := range m.holding.Range {
		hello.Holding = append(hello.Holding, id.(wire.JobID)) //nolint:forcetypeassert // it holds nothing else
	}
	if err == nil {
		_, err = bus.Call(ctx, m, wire.Hello, hello)
	}
	return err
}

func (m *minion) pillar(ctx context.Context, remember bool) (*value.Dict, error) {
	return uplink.DecodePillar(bus.Call(ctx, m, wire.Pillar, wire.PillarRequest{Grains: m.grains, Remember: remember}))
}

func (m *minion) work(ctx context.Context, notice wire.Notice) {
	defer m.holding.Delete(notice.ID)
	job := notice.Inline
	if job == nil {
		job = persist(ctx, m, wire.Claim, notice.ID).Job
	}
	if job != nil {
		m.gate.RLock()
		defer m.gate.RUnlock()
		persist(ctx, m, wire.Deliver, wire.Delivery{Job: *job, Return: wire.Return{Value: wire.Pack(value.True)}})
	}
}

// persist repeats a request until it is answered or refused.
func persist[Request, Response any](ctx context.Context, m *minion, method wire.Method[Request, Response], request Request) Response {
	for pause := (backoff.Pause{Shortest: time.Second, Longest: 5 * time.Second}); ; {
		response, err := bus.Call(ctx, m, method, request)
		if refusal, ok := errors.AsType[*bus.RemoteError](err); err == nil || (ok && !refusal.Temporary) || pause.Wait(ctx) != nil {
			return response
		}
	}
}
