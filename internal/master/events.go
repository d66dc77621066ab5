package master

import (
	"context"
	"crypto/rsa"
	"slices"
	"time"

	"github.com/brine-cm/brine/internal/bus/broker"
	"github.com/brine-cm/brine/internal/event"
	"github.com/brine-cm/brine/internal/keys"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/store"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/wire"
)

// fire takes a minion's event. While the reactor is far behind, the minion waits and then asks again.
func (m *master) fire(ctx context.Context, from broker.Principal, sent wire.Event) (wire.Empty, error) {
	const longestWait = 10 * time.Second // well within the minion's timeout, or it would send the event twice
	if err := event.CheckMinionTag(from.ID(), sent.Tag); err != nil {
		m.log.WarnContext(ctx, "An event was refused: "+err.Error(), "minion", from.ID())
		return wire.Empty{}, broker.Refusal(err)
	}
	ctx, cancel := context.WithTimeout(ctx, longestWait)
	defer cancel()
	if err := m.events.AwaitRoom(ctx, sent.Tag); err != nil {
		return wire.Empty{}, err
	}
	m.counts.events.Add(1)
	m.events.Publish(sent.Tag, func() *value.Dict { return event.FromMinion(from.ID(), sent) })
	return wire.Empty{}, nil
}

func (m *master) announceSignIn(id wire.MinionID, key *rsa.PublicKey, act string) {
	if !m.cfg.Bool("auth_events") {
		return
	}
	m.events.Publish("salt/auth", func() *value.Dict {
		return value.DictOf("result", act == "accept" || act == "pend", "act", act, "id", id, "pub", keys.Encode(key))
	})
}

func (m *master) announceJob(job wire.Job, targets []store.Target) {
	m.events.Publish("salt/job/"+string(job.ID)+"/new", func() *value.Dict {
		minions, missing := value.NewList(), value.NewList()
		for _, target := range targets {
			minions.Append(value.Str(target.Minion))
			if target.Stage == store.Missing {
				missing.Append(value.Str(target.Minion))
			}
		}
		data := job.Describe()
		data.Update(value.DictOf("minions", minions, "missing", missing))
		return data
	})
}

func (m *master) announceReturn(ctx context.Context, job wire.Job, from wire.MinionID, result wire.Return) {
	m.events.Publish("salt/job/"+string(job.ID)+"/ret/"+string(from), func() *value.Dict {
		if recorded, _ := m.store.Job(ctx, job.ID); recorded != nil { // the job as it was sent, not as the minion tells it
			job = *recorded
		}
		data := result.Describe(job, from)
		data.Set("cmd", value.Str("_return"))
		if job.User == "minion/"+string(from) { // it began there, so no earlier event has told of its target
			data.Update(value.DictOf("tgt", from, "tgt_type", job.TargetType, "arg", data.Get("fun_args")))
		}
		return data
	})
}

// announcePresence tells at each loop_interval which minions are connected, and which have come and gone.
func (m *master) announcePresence(ctx context.Context) {
	without := func(ids, others []wire.MinionID) []wire.MinionID {
		return slices.DeleteFunc(slices.Clone(ids), func(id wire.MinionID) bool {
			_, isOther := slices.BinarySearch(others, id)
			return isOther
		})
	}
	var before []wire.MinionID
	interval := time.Duration(max(m.cfg.Int("loop_interval"), 1)) * time.Second
	for module.Sleep(ctx, interval) == nil {
		present := m.connected()
		if !m.isMyTurn("presence", time.Now(), interval) {
			before = present
			continue
		}
		if !slices.Equal(before, present) {
			m.events.Fire("salt/presence/change", value.DictOf("new", without(present, before), "lost", without(before, present)))
		}
		m.events.Fire("salt/presence/present", value.DictOf("present", present))
		before = present
	}
}
