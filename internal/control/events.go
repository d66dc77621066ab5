package control

import (
	"context"
	"errors"
	"time"

	"github.com/brine-cm/brine/internal/event"
	"github.com/brine-cm/brine/internal/match"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/wire"
)

// Fire puts an event on the daemon's bus.
func (c Client) Fire(ctx context.Context, tag string, data *value.Dict) error {
	_, err := c.Ask(ctx, Request{Action: Fire, Events: []wire.Event{{Tag: tag, Data: wire.Pack(data.Copy())}}})
	return err
}

// ErrEnough is what a listener returns to stop without an error.
var ErrEnough = errors.New("enough events")

// Listen calls each with the events whose tags match a glob or a regular expression, and with
// [event.DroppedTag] if it falls behind. ready, which may be nil, is called once no later
// event can be missed. After that, Listen waits out any restart of the daemon.
func (c Client) Listen(ctx context.Context, pattern string, ready func(), each func(wire.Event) error) error {
	for hasBegun := false; ; {
		err := c.stream(ctx, Request{Action: Listen, Pattern: pattern}, func(u Update) error {
			if u.Event != nil {
				return each(*u.Event)
			}
			if !hasBegun && ready != nil {
				ready()
			}
			hasBegun = true
			return nil
		})
		if errors.Is(err, ErrEnough) {
			return nil
		}
		if !hasBegun || !errors.Is(err, ErrUnreachable) {
			return err
		}
		if module.Sleep(ctx, 500*time.Millisecond) != nil {
			return context.Cause(ctx)
		}
	}
}

// ServeFire is a daemon's answer to [Fire].
func ServeFire(ctx context.Context, bus *event.Bus, events []wire.Event) error {
	for _, e := range events {
		if err := bus.AwaitRoom(ctx, e.Tag); err != nil {
			return err
		}
		bus.Publish(e.Tag, func() *value.Dict { return e.Data.Dict().Copy() })
	}
	return nil
}

// ServeListen is a daemon's answer to [Listen].
func ServeListen(ctx context.Context, bus *event.Bus, pattern string, send func(Update) error) error {
	wants := func(tag string) bool { return pattern == "*" || match.Name(pattern, tag) }
	listener := bus.Listen(event.Interest{Name: "a command that listens for " + pattern, Wants: wants, Limit: event.UsualLimit})
	defer listener.Close()
	err := send(Update{})
	for err == nil {
		var next wire.Event
		if next, err = listener.Next(ctx); err == nil {
			err = send(Update{Event: &next})
		}
	}
	return err
}

// KeyEvent returns the event for a key that was given the treatment act: accept, reject or delete.
func KeyEvent(act string, id wire.MinionID) wire.Event {
	return wire.Event{Tag: "salt/key", Data: wire.Pack(value.DictOf("result", true, "act", act, "id", id))}
}

// AnnounceKeys tells the master of changed keys. One that cannot be told finds out within a second, or when it starts.
func (c Client) AnnounceKeys(ctx context.Context, events []wire.Event) {
	_, _ = c.Ask(ctx, Request{Action: KeysChanged, Events: events})
}
