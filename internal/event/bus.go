// Package event is a daemon's event bus.
//
// Publishing never waits. Each listener has a queue of its own, within a limit,
// and one that falls behind is told how much it missed, so nothing is lost in silence.
package event

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/wire"
)

// DroppedTag is the event that stands for those that a listener missed. Its data has "listener" and "count".
const DroppedTag = "salt/event/dropped"

// Limits of a listener's queue.
const (
	UsualLimit = 10_000
	mostBytes  = 256 << 20
)

// Bus passes events to listeners. It is safe for concurrent use.
type Bus struct {
	log *slog.Logger

	mu        sync.Mutex
	listeners []*Listener // replaced, never changed
}

// NewBus returns a bus that logs what its listeners miss.
func NewBus(log *slog.Logger) *Bus { return &Bus{log: log} }

// Publish announces an event, with the time under "_stamp". data is called only if anyone listens.
func (b *Bus) Publish(tag string, data func() *value.Dict) {
	var event *wire.Event
	for _, l := range b.current() {
		if l.Wants(tag) {
			if event == nil {
				event = stamp(tag, data())
			}
			l.offer(*event)
		}
	}
}

// Relay passes on an event of another master's, except to the listeners that act on events.
func (b *Bus) Relay(event wire.Event) {
	for _, l := range b.current() {
		if !l.OwnOnly && l.Wants(event.Tag) {
			l.offer(event)
		}
	}
}

// Fire is [Bus.Publish] for data that is at hand.
func (b *Bus) Fire(tag string, data *value.Dict) { b.Publish(tag, data.Copy) }

func stamp(tag string, data *value.Dict) *wire.Event {
	data.Set("_stamp", value.Str(time.Now().UTC().Format("2006-01-02T15:04:05.000000")))
	return &wire.Event{Tag: tag, Data: wire.Pack(data)}
}

// AwaitRoom waits while the queue of a [Interest.Lossless] listener to the tag is more than half
// full. Senders from outside call it first, so a storm slows them down, and the other
// half stays for the daemon's own events.
func (b *Bus) AwaitRoom(ctx context.Context, tag string) error {
	for _, l := range b.current() {
		for l.Lossless && l.Wants(tag) {
			room := l.crowded()
			if room == nil {
				break
			}
			select {
			case <-room:
			case <-ctx.Done():
				return fmt.Errorf("the queue of %s is full: %w", l.Name, ctx.Err())
			}
		}
	}
	return nil
}

func (b *Bus) current() []*Listener {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.listeners
}

// Interest describes a listener.
type Interest struct {
	Name     string // for messages
	Wants    func(tag string) bool
	Limit    int  // of its queue
	Lossless bool // senders wait for it
	OwnOnly  bool // it does not hear the other masters of a cluster, so that what it does is done once
}

// Listener is a queue of the events that fit an [Interest]. One goroutine may read it.
type Listener struct {
	Interest
	bus  *Bus
	wake chan struct{}

	mu      sync.Mutex
	queue   []wire.Event
	bytes   int
	dropped int
	room    chan struct{} // closed when it is no longer crowded; nil if nobody waits
}

// Listen returns a listener, which must be closed.
func (b *Bus) Listen(interest Interest) *Listener {
	l := &Listener{Interest: interest, bus: b, wake: make(chan struct{}, 1)}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.listeners = append(slices.Clip(b.listeners), l)
	return l
}

// Close ends the listening.
func (l *Listener) Close() {
	l.bus.mu.Lock()
	l.bus.listeners = slices.DeleteFunc(slices.Clone(l.bus.listeners), func(other *Listener) bool { return other == l })
	l.bus.mu.Unlock()

	l.mu.Lock()
	defer l.mu.Unlock()
	l.queue, l.bytes = nil, 0
	l.releaseSenders()
}

func (l *Listener) offer(event wire.Event) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.queue) >= l.Limit || l.bytes > mostBytes {
		l.dropped++
		if l.dropped == 1 {
			l.bus.log.Error(fmt.Sprintf("Events are being dropped: the queue of %s is at its limit of %d", l.Name, l.Limit), "tag", event.Tag)
		}
		return
	}
	l.queue = append(l.queue, event)
	l.bytes += len(event.Data)
	select {
	case l.wake <- struct{}{}:
	default:
	}
}

func (l *Listener) isCrowded() bool { return len(l.queue) > l.Limit/2 || l.bytes > mostBytes/2 }

// crowded returns what to wait for, or nil if there is room.
func (l *Listener) crowded() <-chan struct{} {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.isCrowded() {
		return nil
	}
	if l.room == nil {
		l.room = make(chan struct{})
	}
	return l.room
}

func (l *Listener) releaseSenders() {
	if l.room != nil && !l.isCrowded() {
		close(l.room)
		l.room = nil
	}
}

// Next waits for the next event.
func (l *Listener) Next(ctx context.Context) (wire.Event, error) {
	for {
		event, ok, missed := l.take()
		if missed > 0 {
			l.reportLoss(missed)
		}
		if ok {
			return event, nil
		}
		select {
		case <-l.wake:
		case <-ctx.Done():
			return wire.Event{}, ctx.Err()
		}
	}
}

// NextBatch waits for the next event, and returns it with those that are queued behind it.
func (l *Listener) NextBatch(ctx context.Context, most int) (batch []wire.Event, err error) {
	for len(batch) == 0 || (len(batch) < most && l.Len() > 0) {
		next, err := l.Next(ctx)
		if err != nil {
			return nil, err
		}
		batch = append(batch, next)
	}
	return batch, nil
}

// Len returns how many events are queued.
func (l *Listener) Len() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return len(l.queue)
}

// take also returns the count of dropped events, once the queue has room to tell of them.
func (l *Listener) take() (event wire.Event, ok bool, missed int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if ok = len(l.queue) > 0; ok {
		event = l.queue[0]
		l.queue[0] = wire.Event{} // so that it can be collected
		l.queue = l.queue[1:]
		l.bytes -= len(event.Data)
	}
	l.releaseSenders()
	if !l.isCrowded() {
		missed, l.dropped = l.dropped, 0
	}
	return event, ok, missed
}

func (l *Listener) reportLoss(count int) {
	l.bus.log.Error(fmt.Sprintf("%d events did not reach %s", count, l.Name))
	report := value.DictOf("listener", l.Name, "count", count)
	l.bus.Fire(DroppedTag, report)
	if !l.Wants(DroppedTag) {
		l.offer(*stamp(DroppedTag, report))
	}
}
