package bus

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/brine-cm/brine/internal/wire"
)

// Credentials are what a minion signs in with.
type Credentials struct {
	ID     wire.MinionID
	TLS    *tls.Config
	Grains map[string]string // those that autosign_grains lists
	Source net.Addr          // to connect from; usually nil
}

// ErrNotAccepted is the error of a minion whose key the master has not accepted.
var ErrNotAccepted = errors.New("the master has not accepted this minion's key")

// Keepalive is how often each end checks that the other still answers.
const Keepalive = 20 * time.Second

const dialTimeout = 10 * time.Second

// Conn is one connection of a minion. It does not reconnect.
type Conn struct {
	nats   *nats.Conn
	id     wire.MinionID
	closed chan struct{}
}

type contextDialer struct {
	ctx    context.Context
	source net.Addr
	err    error // of the last attempt, which the library may replace with "no servers available"
}

func (d *contextDialer) Dial(network, address string) (conn net.Conn, _ error) {
	conn, d.err = (&net.Dialer{Timeout: dialTimeout, LocalAddr: d.source}).DialContext(d.ctx, network, address)
	return conn, d.err
}

// Dial connects to a master at host:port, and signs in.
func Dial(ctx context.Context, address string, credentials Credentials) (*Conn, error) {
	c := &Conn{id: credentials.ID, closed: make(chan struct{})}
	grains, err := json.Marshal(credentials.Grains)
	if err != nil {
		return nil, err
	}
	dialer := &contextDialer{ctx: ctx, source: credentials.Source}
	c.nats, err = nats.Connect("tls://"+address,
		nats.Secure(credentials.TLS), nats.TLSHandshakeFirst(), nats.UserInfo(string(credentials.ID), string(grains)),
		nats.SetCustomDialer(dialer), nats.SkipHostLookup(), nats.Timeout(dialTimeout), nats.NoReconnect(),
		nats.PingInterval(Keepalive), nats.CustomInboxPrefix(Down(credentials.ID)+"answers"),
		nats.ErrorHandler(func(*nats.Conn, *nats.Subscription, error) {}), // a failed request reports itself
		nats.ClosedHandler(func(*nats.Conn) { close(c.closed) }),
	)
	if errors.Is(err, nats.ErrAuthorization) {
		err = ErrNotAccepted
	}
	if err != nil {
		return nil, fmt.Errorf("connect to the master at %s: %w", address, cmp.Or(dialer.err, err))
	}
	return c, nil
}

// Close ends the connection.
func (c *Conn) Close() { c.nats.Close() }

// Closed is closed when the connection has ended, for whatever reason.
func (c *Conn) Closed() <-chan struct{} { return c.closed }

// Listen calls notify for each notice, one at a time, and report for one that is malformed. It returns the connection's id, for the hello.
func (c *Conn) Listen(notify func(wire.Notice), report func(error)) (uint64, error) {
	_, err := c.nats.Subscribe(NoticeSubject(c.id), func(message *nats.Msg) {
		var notice wire.Notice
		if err := json.Unmarshal(message.Data, &notice); err != nil {
			report(fmt.Errorf("the master's notice of a job is malformed: %w", err))
		} else {
			notify(notice)
		}
	})
	if err != nil {
		return 0, err
	}
	return c.nats.GetClientID()
}

// Requester sends an encoded request to the master, and returns its answer.
type Requester interface {
	Request(ctx context.Context, method string, body []byte) ([]byte, error)
}

// Call makes a request.
func Call[Request, Response any](ctx context.Context, master Requester, method wire.Method[Request, Response], request Request) (response Response, err error) {
	body, err := json.Marshal(request)
	if err == nil {
		body, err = master.Request(ctx, string(method), body)
	}
	if err == nil {
		err = json.Unmarshal(body, &response)
	}
	return response, err
}

// Request implements [Requester].
func (c *Conn) Request(ctx context.Context, method string, body []byte) ([]byte, error) {
	if len(body) > MaxMessage {
		return nil, &RemoteError{Text: fmt.Sprintf("the message has %d bytes, and the limit is %d", len(body), MaxMessage)}
	}
	transfer := rand.Text()
	exchange := func(data []byte, flag string) (*nats.Msg, error) {
		header := nats.Header{TransferHeader: {transfer}}
		if flag != "" {
			header.Set(flag, "1")
		}
		answer, err := c.nats.RequestMsgWithContext(ctx, &nats.Msg{Subject: Up(c.id) + method, Header: header, Data: data})
		if err == nil && answer.Header.Get(BusyHeader) != "" {
			err = ErrBusy
		} else if err == nil && answer.Header.Get(ErrorHeader) != "" {
			err = &RemoteError{string(answer.Data), answer.Header.Get(RetryHeader) != ""}
		}
		return answer, err
	}
	for ; len(body) > ChunkSize; body = body[ChunkSize:] {
		if _, err := exchange(body[:ChunkSize], MoreHeader); err != nil {
			return nil, err
		}
	}
	var whole []byte
	for answer, err := exchange(body, ""); ; answer, err = exchange(nil, NextHeader) {
		if err != nil {
			return nil, err
		}
		whole = append(whole, answer.Data...)
		if answer.Header.Get(MoreHeader) == "" {
			return whole, nil
		}
		if len(whole) > MaxMessage {
			return nil, &RemoteError{Text: fmt.Sprintf("the answer is over the limit of %d bytes", MaxMessage)}
		}
	}
}
