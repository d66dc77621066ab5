package broker

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/brine-cm/brine/internal/bus"
	"github.com/brine-cm/brine/internal/wire"
)

// Principal is a minion that has signed in. Only this package can make one.
type Principal struct{ id wire.MinionID }

// ID returns the minion's id.
func (p Principal) ID() wire.MinionID { return p.id }

// Handler answers one method.
type Handler struct {
	method string
	serve  func(context.Context, Principal, []byte) ([]byte, error)
}

// Method returns the name of the method that h answers.
func (h Handler) Method() string { return h.method }

// Handle makes a handler. The minion retries after any error but a [Refusal].
func Handle[Request, Response any](method wire.Method[Request, Response], serve func(context.Context, Principal, Request) (Response, error)) Handler {
	return Handler{string(method), func(ctx context.Context, from Principal, body []byte) ([]byte, error) {
		var request Request
		if err := json.Unmarshal(body, &request); err != nil {
			return nil, Refusal(fmt.Errorf("malformed request: %w", err))
		}
		response, err := serve(ctx, from, request)
		if err != nil {
			return nil, err
		}
		return json.Marshal(response)
	}}
}

// Refusal marks an error that trying again will not mend.
func Refusal(err error) error { return &bus.RemoteError{Text: err.Error()} }

// What one minion may have under way, so that it cannot starve the others.
const (
	mostRequests  = 32
	mostTransfers = 32
	transferPause = time.Minute
)

// peer is the work under way for one minion. The broker's lock guards it.
type peer struct {
	requests  int
	transfers map[string]*transfer
}

// transfer is the part of a request that has come, or of a response that has yet to go.
type transfer struct {
	data    []byte
	touched time.Time
}

func (p *peer) isIdle() bool { return p.requests == 0 && len(p.transfers) == 0 }

func (p *peer) expire(now time.Time) {
	maps.DeleteFunc(p.transfers, func(_ string, t *transfer) bool { return now.Sub(t.touched) > transferPause })
}

// take removes a transfer, and returns its data.
func (p *peer) take(id string) []byte {
	t := p.transfers[id]
	if t == nil {
		return nil
	}
	delete(p.transfers, id)
	return t.data
}

func (p *peer) keep(id string, data []byte) error {
	size := len(data)
	for _, t := range p.transfers {
		size += len(t.data)
	}
	if size > bus.MaxMessage || len(p.transfers) >= mostTransfers {
		return fmt.Errorf("this minion's transfers are over the limit of %d bytes", bus.MaxMessage)
	}
	p.transfers[id] = &transfer{data, time.Now()}
	return nil
}

// receive runs on the one goroutine that reads the bus, and so must not wait.
func (b *Broker) receive(ctx context.Context, request *nats.Msg) {
	id, method, err := bus.ParseUp(request.Subject)
	// The server does not check reply subjects, so a minion could name another's.
	if err != nil || !strings.HasPrefix(request.Reply, bus.Down(id)+"answers.") {
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	p := b.peers[id]
	if p == nil {
		p = &peer{transfers: map[string]*transfer{}}
		b.peers[id] = p
	}
	name := request.Header.Get(bus.TransferHeader)
	switch data := p.take(name); {
	case request.Header.Get(bus.NextHeader) != "" && data == nil:
		b.answer(p, request, nil, errors.New("the transfer has expired"))
	case request.Header.Get(bus.NextHeader) != "":
		b.answer(p, request, data, nil)
	case request.Header.Get(bus.MoreHeader) != "":
		b.answer(p, request, nil, p.keep(name, append(data, request.Data...)))
	case p.requests >= mostRequests:
		b.answer(p, request, nil, errors.New("this minion has too many requests under way"))
	default:
		p.requests++
		b.working.Go(func() {
			response, err := b.dispatch(ctx, Principal{id}, method, append(data, request.Data...))
			b.mu.Lock()
			defer b.mu.Unlock()
			p.requests--
			b.answer(p, request, response, err)
		})
	}
}

// As returns the master as a minion sees it, for one whose requests another protocol has authenticated.
func (b *Broker) As(id wire.MinionID) bus.Requester { return proxy{b, Principal{id}} }

type proxy struct {
	broker *Broker
	from   Principal
}

func (p proxy) Request(ctx context.Context, method string, body []byte) ([]byte, error) {
	return p.broker.dispatch(ctx, p.from, method, body)
}

func (b *Broker) dispatch(ctx context.Context, from Principal, method string, body []byte) (response []byte, err error) {
	defer func() {
		if problem := recover(); problem != nil {
			err = Refusal(fmt.Errorf("the master met a bug: %v", problem))
			b.Log.ErrorContext(ctx, err.Error(), "minion", from.id, "method", method)
		}
	}()
	i := slices.IndexFunc(b.Handlers, func(h Handler) bool { return h.method == method })
	if i < 0 {
		return nil, Refusal(fmt.Errorf("the master has no method %.40q", method))
	}
	return b.Handlers[i].serve(ctx, from, body)
}

// answer sends a response's first chunk, and keeps the rest until it is asked for.
func (b *Broker) answer(p *peer, request *nats.Msg, response []byte, err error) {
	reply := &nats.Msg{Subject: request.Reply, Header: nats.Header{}, Data: response}
	if err == nil && len(response) > bus.ChunkSize {
		reply.Data = response[:bus.ChunkSize]
		reply.Header.Set(bus.MoreHeader, "1")
		err = p.keep(request.Header.Get(bus.TransferHeader), response[bus.ChunkSize:])
	}
	if err != nil {
		reply.Header = nats.Header{bus.ErrorHeader: {"1"}}
		reply.Data = []byte(err.Error())
		if _, refused := errors.AsType[*bus.RemoteError](err); !refused {
			reply.Header.Set(bus.RetryHeader, "1")
		}
		if errors.Is(err, bus.ErrBusy) {
			reply.Header.Set(bus.BusyHeader, "1")
		}
	}
	_ = b.self.PublishMsg(reply) // the minion asks again if it hears nothing
}
