package master

import (
	"log/slog"
	"testing"
	"time"

	"github.com/brine-cm/brine/internal/control"
	"github.com/brine-cm/brine/internal/event"
	"github.com/brine-cm/brine/internal/keys"
	"github.com/brine-cm/brine/internal/store"
	"github.com/brine-cm/brine/internal/wire"
)

func TestAJobWaitsForAMinionWhoseKeyWasJustPending(t *testing.T) {
	m := offline(t)
	m.log, m.keys = slog.New(slog.DiscardHandler), m.inventory().Keys(t.Context())
	m.events = event.NewBus(m.log)
	key, err := keys.LoadIdentity(t.TempDir(), "minion", 0)
	check(t, err)
	m.decide("new", &key.PublicKey, nil)
	m.newcomers.lastTry.Store(wire.MinionID("web1"), time.Now().Add(-onItsWay))

	targets, err := m.plan(t.Context(), []wire.MinionID{"new", "web1", "web2"}, control.Request{Patience: time.Minute})
	check(t, err)
	for i, want := range []store.Stage{store.Offered, store.Missing, store.Missing} {
		if targets[i].Stage != want {
			t.Errorf("%s is %s", targets[i].Minion, targets[i].Stage)
		}
	}
}
