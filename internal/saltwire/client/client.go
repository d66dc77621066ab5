// Package client is a Brine minion's connection to a stock Salt master. It takes the requests
// of the native protocol, so the rest of the minion does not know the difference.
package client

import (
	"bytes"
	"context"
	"crypto/rsa"
	"errors"
	"fmt"
	"net"
	"strings"
	"sync"
	"time"

	"github.com/brine-cm/brine/internal/bus"
	"github.com/brine-cm/brine/internal/keys"
	"github.com/brine-cm/brine/internal/saltwire"
	"github.com/brine-cm/brine/internal/saltwire/zmtp"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/wire"
)

// Options say who the minion is, and which master it trusts.
type Options struct {
	ID          wire.MinionID
	Key         *rsa.PrivateKey
	Trust       func(*rsa.PublicKey) error
	TrustSigned keys.SignedTrust  // if set, it is asked in place of Trust
	Source      net.Addr          // to connect from; usually nil
	Grains      map[string]string // those that autosign_grains lists
	Algorithms  saltwire.Algorithms
	// RequireSigned refuses a job that has no signature. One that has is always checked.
	RequireSigned bool
	// SerialFile keeps the number of the last job taken, so that none is taken again after a restart.
	SerialFile string
	// PublishPort, if not 0, is used in place of the one that the master names.
	PublishPort int
}

// Conn is a signed-in minion. It is safe for concurrent use, and does not reconnect.
type Conn struct {
	Options
	address string
	token   value.Bytes
	ctx     context.Context // ends with the connection
	stop    context.CancelFunc

	signingIn sync.Mutex
	mu        sync.Mutex
	session   session
	idle      *zmtp.Conn // a request socket that is not in use, or nil
	facts     wire.PillarRequest
	pillar    wire.Data // with facts, what targets are matched against
	offered   map[wire.JobID]wire.Job
}

// session is what a sign-in gives.
type session struct {
	master          *rsa.PublicKey
	shared, private saltwire.Key
	publishPort     int
}

const dialTimeout = 10 * time.Second

func (o Options) connect(ctx context.Context, address string) (net.Conn, error) {
	return (&net.Dialer{Timeout: dialTimeout, LocalAddr: o.Source}).DialContext(ctx, "tcp", address)
}

// IsSaltMaster reports whether ZeroMQ listens at an address. It only listens: ZeroMQ speaks
// first and TLS does not, and a stock master would take a TLS greeting for a broken request.
func (o Options) IsSaltMaster(ctx context.Context, address string) (bool, error) {
	began := time.Now()
	conn, err := o.connect(ctx, address)
	if err != nil {
		return false, err
	}
	defer conn.Close()
	if err := conn.SetReadDeadline(time.Now().Add(250*time.Millisecond + 4*time.Since(began))); err != nil {
		return false, err
	}
	var first [1]byte
	_, _ = conn.Read(first[:]) // silence is the other answer
	return first[0] == zmtp.Signature, nil
}

// Dial signs in to a master at host:port.
func Dial(ctx context.Context, address string, options Options) (*Conn, error) {
	c := &Conn{Options: options, address: address, token: saltwire.SignX931(options.Key, saltwire.TokenText), offered: map[wire.JobID]wire.Job{}}
	c.ctx, c.stop = context.WithCancel(context.WithoutCancel(ctx))
	ctx, cancel := context.WithTimeout(ctx, zmtp.Patience)
	defer cancel()
	if _, err := c.signIn(ctx, session{}); err != nil {
		c.Close()
		return nil, fmt.Errorf("connect to the Salt master at %s: %w", address, err)
	}
	return c, nil
}

// Close ends the connection.
func (c *Conn) Close() {
	c.stop()
	c.keepIdle(nil)
}

// Closed is closed when the connection has ended, for whatever reason.
func (c *Conn) Closed() <-chan struct{} { return c.ctx.Done() }

// keepIdle closes the socket that was kept before.
func (c *Conn) keepIdle(socket *zmtp.Conn) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.idle != nil {
		_ = c.idle.Close() // nothing is under way on it
	}
	c.idle = socket
}

func (o Options) open(ctx context.Context, address, socketType string) (*zmtp.Conn, error) {
	conn, err := o.connect(ctx, address)
	if err != nil {
		return nil, err
	}
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	socket, err := zmtp.Handshake(conn, socketType)
	if err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	return socket, nil
}

// exchange sends a message and reads the reply. If the master cannot be reached, the
// connection ends, so that the next finds out afresh which protocol the master speaks.
func (c *Conn) exchange(ctx context.Context, message *value.Dict) (reply []byte, err error) {
	const longestWait = 7 * 24 * time.Hour // ctx decides
	c.mu.Lock()
	socket := c.idle
	c.idle = nil
	c.mu.Unlock()
	if socket == nil {
		if socket, err = c.open(ctx, c.address, "REQ"); err != nil {
			c.Close()
			return nil, err
		}
	}
	spare := context.AfterFunc(ctx, func() { _ = socket.Close() })
	var frames [][]byte
	for err = socket.Send(nil, wire.Pack(message)); err == nil && len(frames) == 0; {
		if err = socket.Await(longestWait); err == nil {
			frames, err = socket.Receive(saltwire.MostAfterSignIn)
		}
	}
	if isOpen := spare(); err != nil || !isOpen || c.ctx.Err() != nil {
		_ = socket.Close()
	} else {
		c.keepIdle(socket)
	}
	if err != nil {
		return nil, errors.Join(ctx.Err(), err)
	}
	return frames[len(frames)-1], nil
}

func (c *Conn) current() session {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.session
}

// signIn gets new keys, unless another goroutine has already replaced the stale ones.
func (c *Conn) signIn(ctx context.Context, stale session) (session, error) {
	c.signingIn.Lock()
	defer c.signingIn.Unlock()
	if s := c.current(); s != stale {
		return s, nil
	}
	nonce := saltwire.NewNonce()
	load := value.DictOf("cmd", "_auth", "id", c.ID, "nonce", nonce, "pub", strings.TrimSpace(keys.Encode(&c.Key.PublicKey)),
		"enc_algo", c.Algorithms.Encryption, "sig_algo", c.Algorithms.Signing, "autosign_grains", c.Grains)
	reply, err := c.exchange(ctx, value.DictOf("enc", "clear", "load", load, "version", saltwire.Version))
	if err != nil {
		return session{}, err
	}
	s, err := c.readAdmission(reply, nonce)
	if err == nil {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.session = s
	}
	return s, err
}

func (o Options) readAdmission(reply []byte, nonce string) (s session, err error) {
	envelope, err := saltwire.ReadEnvelope(reply)
	if refusal := envelope.Dict("load").Text("ret"); err != nil || refusal != "" {
		return s, errors.Join(err, fmt.Errorf("the master refused the sign-in: %s", refusal))
	}
	load, err := saltwire.ReadEnvelope(saltwire.Raw(envelope.Get("load")))
	if err != nil {
		return s, err
	} else if load.Has("ret") {
		return s, bus.ErrNotAccepted
	}
	if s.master, err = keys.ParsePublic(load.Text("pub_key")); err != nil {
		return s, err
	}
	if err := o.Algorithms.Verify(s.master, envelope.Get("load"), envelope.Get("sig")); err != nil {
		return s, err
	}
	if load.Text("nonce") != nonce {
		return s, errors.New("the master's answer is to another sign-in")
	}
	if o.TrustSigned != nil {
		err = o.TrustSigned(s.master, string(saltwire.Raw(load.Get("pub_sig"))))
	} else {
		err = o.Trust(s.master)
	}
	if err != nil {
		return s, err
	}
	shared, sharedErr := o.Algorithms.Decrypt(o.Key, load.Get("aes"))
	private, privateErr := o.Algorithms.Decrypt(o.Key, load.Get("session"))
	if sharedErr != nil || privateErr != nil {
		return s, errors.New("the master gave no session key: it must be Salt 3006.12, 3007.4 or later")
	}
	s.shared = saltwire.Key(shared)
	s.private = saltwire.Key(private)
	s.publishPort, _ = value.AsInt(load.Get("publish_port"))
	return s, nil
}

// opener reads the reply to a request that had a nonce.
type opener func(s session, nonce string, reply []byte) (value.Value, error)

// send makes a request. If the master could not open it, since its keys have changed, it signs in and tries once more.
func (c *Conn) send(ctx context.Context, command string, load *value.Dict, read opener) (value.Value, error) {
	s := c.current()
	for isRetry := false; ; isRetry = true {
		nonce := saltwire.NewNonce()
		load.Update(value.DictOf("cmd", command, "id", c.ID, "nonce", nonce, "ts", time.Now().Unix(), "tok", c.token))
		sealed, err := s.private.Seal("", load)
		if err != nil {
			return nil, err
		}
		reply, err := c.exchange(ctx, value.DictOf("enc", "aes", "load", sealed, "version", saltwire.Version, "id", c.ID,
			"enc_algo", c.Algorithms.Encryption, "sig_algo", c.Algorithms.Signing))
		if err != nil {
			return nil, err
		}
		if isRetry || !bytes.Equal(reply, wire.Pack(value.Str("bad load"))) {
			return read(s, nonce, reply)
		}
		if s, err = c.signIn(ctx, s); err != nil {
			return nil, err
		}
	}
}

// ask is [Conn.send] for the usual kind of reply.
func (c *Conn) ask(ctx context.Context, command string, fields ...any) (value.Value, error) {
	return c.send(ctx, command, value.DictOf(fields...), func(s session, nonce string, reply []byte) (value.Value, error) {
		sealed, err := wire.Data(reply).UnpackForeign(1)
		if err != nil {
			return nil, err
		}
		return s.private.Open(nonce, sealed)
	})
}

// readPillar opens a reply that only this minion can, and that the master has signed.
func (o Options) readPillar(s session, nonce string, reply []byte) (value.Value, error) {
	envelope, err := saltwire.ReadEnvelope(reply)
	if err != nil {
		return nil, err
	}
	key, err := o.Algorithms.Decrypt(o.Key, envelope.Get("key"))
	if err != nil {
		return nil, fmt.Errorf("the master sent no pillar: %s", envelope.Text("error"))
	}
	opened, err := saltwire.Key(key).Open("", envelope.Get("pillar"))
	signed, _ := opened.(*value.Dict)
	if err = errors.Join(err, o.Algorithms.Verify(s.master, signed.Get("data"), signed.Get("sig"))); err != nil {
		return nil, err
	}
	unpacked, err := wire.Data(saltwire.Raw(signed.Get("data"))).UnpackForeign(0)
	data, _ := unpacked.(*value.Dict)
	if err != nil || data.Text("nonce") != nonce || !bytes.Equal(saltwire.Raw(data.Get("key")), saltwire.Raw(envelope.Get("key"))) {
		return nil, errors.New("the master's pillar is the answer to another request")
	}
	return data.Get("pillar"), nil
}
