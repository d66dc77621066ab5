// Package cluster is what masters that share a store tell each other: which minions each has,
// news of jobs, and events. All that must not be lost is in the store. This only makes them prompt.
package cluster

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/brine-cm/brine/internal/wire"
)

// A master that has missed this many heartbeats is taken to be gone, and its minions with it.
const (
	heartbeat   = time.Second
	missedBeats = 4
)

// JobNews is something that has become of a job. Without Progress or Return it says to look in the store.
type JobNews struct {
	Job      wire.JobID     `json:"jid"`
	Minion   wire.MinionID  `json:"minion,omitempty"` // "" stands for any
	Progress *wire.Progress `json:"progress,omitempty"`
	Return   *wire.Return   `json:"return,omitempty"`
	// Unmasked is the true value of a return that is about to be stored without its secrets.
	Unmasked wire.Data    `json:"unmasked,omitempty"`
	Secrets  wire.Secrets `json:"secrets,omitempty"` // those of Unmasked
}

// NewsOfReturn returns the news of a committed return. A small one comes with it, which saves a query.
func NewsOfReturn(job wire.JobID, minion wire.MinionID, result wire.Return) JobNews {
	const small = 1 << 10
	news := JobNews{Job: job, Minion: minion}
	if len(result.Value)+len(result.Missing) <= small {
		news.Return = &result
	}
	return news
}

// message is one broadcast.
type message struct {
	From        string       `json:"from"`
	Sessions    *sessionNews `json:"sessions,omitempty"`
	Repeat      string       `json:"repeat,omitempty"` // asks that master for all its sessions
	Job         *JobNews     `json:"job,omitempty"`
	Event       *wire.Event  `json:"event,omitempty"`
	KeysChanged bool         `json:"keys_changed,omitempty"`
}

// sessionNews changes what is known of a master's minions. One that changes nothing is a heartbeat.
type sessionNews struct {
	Number int                      `json:"n"` // one more than the last; a gap shows a loss
	Reset  bool                     `json:"reset,omitempty"`
	Began  map[wire.MinionID]string `json:"began,omitempty"` // with their addresses
	Ended  []wire.MinionID          `json:"ended,omitempty"`
}

// Hooks are how a master hears of the others. They are called one at a time, and must not wait.
type Hooks struct {
	Job         func(JobNews)
	Event       func(wire.Event)
	KeysChanged func()
}

// Cluster is one master's view of the others. It is safe for concurrent use, and a nil one has no others.
type Cluster struct {
	name      string // new for each run of the process
	log       *slog.Logger
	broadcast func([]byte) error
	hooks     Hooks

	mu      sync.Mutex
	own     member
	members map[string]*member
}

type member struct {
	number   int
	heard    time.Time
	sessions map[wire.MinionID]string
}

// New returns a cluster that speaks through broadcast, and must be given the others' messages by [Cluster.Hear].
func New(log *slog.Logger, broadcast func([]byte) error, hooks Hooks) *Cluster {
	return &Cluster{
		name:      rand.Text(),
		log:       log,
		broadcast: broadcast,
		hooks:     hooks,
		own:       member{sessions: map[wire.MinionID]string{}},
		members:   map[string]*member{},
	}
}

// Run keeps the heartbeat, until ctx ends.
func (c *Cluster) Run(ctx context.Context) {
	for beats := time.Tick(heartbeat); ; {
		c.mu.Lock()
		maps.DeleteFunc(c.members, func(_ string, m *member) bool { return time.Since(m.heard) > missedBeats*heartbeat })
		c.announce(sessionNews{})
		c.mu.Unlock()
		select {
		case <-ctx.Done():
			return
		case <-beats:
		}
	}
}

func (c *Cluster) send(m message) {
	if c == nil {
		return
	}
	m.From = c.name
	text, err := json.Marshal(m)
	if err == nil {
		err = c.broadcast(text)
	}
	if err != nil {
		c.log.Error("The other masters were not told of something: " + err.Error())
	}
}

// announce is called with the lock held, which keeps the news in order.
func (c *Cluster) announce(news sessionNews) {
	c.own.number++
	news.Number = c.own.number
	c.own.apply(news)
	c.send(message{Sessions: &news})
}

func (m *member) apply(news sessionNews) {
	if news.Reset {
		clear(m.sessions)
	}
	maps.Copy(m.sessions, news.Began)
	for _, id := range news.Ended {
		delete(m.sessions, id)
	}
}

// mostPerMessage keeps a list of the longest ids within a broadcast.
const mostPerMessage = 2000

// SessionBegan tells the others that a minion listens here.
func (c *Cluster) SessionBegan(id wire.MinionID, address string) {
	if c != nil {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.announce(sessionNews{Began: map[wire.MinionID]string{id: address}})
	}
}

// SessionsEnded tells the others that minions no longer do.
func (c *Cluster) SessionsEnded(ids ...wire.MinionID) {
	if c != nil {
		c.mu.Lock()
		defer c.mu.Unlock()
		for part := range slices.Chunk(ids, mostPerMessage) {
			c.announce(sessionNews{Ended: part})
		}
	}
}

// Tell passes on news of a job.
func (c *Cluster) Tell(news JobNews) {
	const largest = 256 << 10 // past it, a command on another master gets the masked return
	if len(news.Unmasked)+len(news.Secrets) <= largest {
		c.send(message{Job: &news})
	}
}

// Share passes on an event, which must fit a broadcast.
func (c *Cluster) Share(event wire.Event) { c.send(message{Event: &event}) }

// KeysChanged asks the others to cut off the minions whose keys are gone.
func (c *Cluster) KeysChanged() { c.send(message{KeysChanged: true}) }

// Hear takes another master's message.
func (c *Cluster) Hear(text []byte) {
	var m message
	switch err := json.Unmarshal(text, &m); {
	case err != nil:
		c.log.Error("Another master's message is malformed: " + err.Error())
	case m.Sessions != nil:
		c.learn(m.From, *m.Sessions)
	case m.Repeat == c.name:
		c.repeat()
	case m.Job != nil:
		c.hooks.Job(*m.Job)
	case m.Event != nil:
		c.hooks.Event(*m.Event)
	case m.KeysChanged:
		c.hooks.KeysChanged()
	}
}

func (c *Cluster) learn(from string, news sessionNews) {
	c.mu.Lock()
	defer c.mu.Unlock()
	m := c.members[from]
	if m == nil {
		m = &member{sessions: map[wire.MinionID]string{}}
		c.members[from] = m
	}
	m.apply(news)
	m.heard = time.Now()
	if news.Reset || news.Number == m.number+1 {
		m.number = news.Number
	} else if len(news.Began)+len(news.Ended) == 0 { // it asks at each heartbeat, until the answer comes
		c.send(message{Repeat: from})
	}
}

func (c *Cluster) repeat() {
	c.mu.Lock()
	defer c.mu.Unlock()
	news := sessionNews{Reset: true, Began: map[wire.MinionID]string{}}
	for id, address := range maps.Clone(c.own.sessions) {
		news.Began[id] = address
		if len(news.Began) == mostPerMessage {
			c.announce(news)
			news = sessionNews{Began: map[wire.MinionID]string{}}
		}
	}
	c.announce(news)
}

// Address returns where a minion connects from, if it listens to another master.
func (c *Cluster) Address(id wire.MinionID) (address string, isConnected bool) {
	c.eachMember(func(m *member) {
		if !isConnected {
			address, isConnected = m.sessions[id]
		}
	})
	return address, isConnected
}

// Minions lists those that listen to other masters.
func (c *Cluster) Minions() (ids []wire.MinionID) {
	c.eachMember(func(m *member) { ids = slices.AppendSeq(ids, maps.Keys(m.sessions)) })
	return ids
}

// Others counts the masters that have been heard of lately.
func (c *Cluster) Others() (count int) {
	c.eachMember(func(*member) { count++ })
	return count
}

func (c *Cluster) eachMember(visit func(*member)) {
	if c != nil {
		c.mu.Lock()
		defer c.mu.Unlock()
		for _, m := range c.members {
			visit(m)
		}
	}
}
