package master

import (
	"sync"
	"time"

	"github.com/brine-cm/brine/internal/wire"
)

// onItsWay is how long a minion that is trying to connect may take. It pauses for up to 10 seconds between tries.
const onItsWay = 15 * time.Second

// newcomers are the minions that have lately signed in with a new key, and have no session yet.
// A job that follows the acceptance of such a key waits for the minion's next try.
type newcomers struct {
	lastTry sync.Map // an id to its time
}

func (n *newcomers) note(id wire.MinionID) { n.lastTry.Store(id, time.Now()) }

func (n *newcomers) forget(id wire.MinionID) { n.lastTry.Delete(id) }

func (n *newcomers) has(id wire.MinionID) bool {
	tried, _ := n.lastTry.Load(id)
	return isRecent(tried)
}

func (n *newcomers) prune() {
	for id, tried := range n.lastTry.Range {
		if !isRecent(tried) {
			n.lastTry.CompareAndDelete(id, tried)
		}
	}
}

func isRecent(tried any) bool {
	at, ok := tried.(time.Time)
	return ok && time.Since(at) < onItsWay
}

// isExpected reports whether a minion that is not connected is likely to be so in a moment.
func (m *master) isExpected(id wire.MinionID, lastSeen time.Time) bool {
	isReturning := time.Since(m.started) < onItsWay && lastSeen.Before(m.started)
	return isReturning || m.newcomers.has(id)
}
