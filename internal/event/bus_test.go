package event

import (
	"context"
	"log/slog"
	"testing"
	"testing/synctest"
	"time"

	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/wire"
)

func everything(string) bool { return true }

func TestASlowListenerIsToldWhatItMissed(t *testing.T) {
	bus := NewBus(slog.New(slog.DiscardHandler))
	slow := bus.Listen(Interest{Name: "slow", Wants: everything, Limit: 4})
	quick := bus.Listen(Interest{Wants: everything, Limit: 100})
	for n := range 10 {
		bus.Fire("tick", value.DictOf("n", n))
	}
	heard, _ := slow.NextBatch(t.Context(), 100)
	if last := heard[len(heard)-1]; len(heard) != 5 || last.Tag != DroppedTag || last.Data.Dict().Get("count") != value.Int(6) {
		t.Errorf("the slow one heard %d events, the last %s %v", len(heard), last.Tag, value.Repr(last.Data.Dict()))
	}
	if heard, _ := quick.NextBatch(t.Context(), 100); len(heard) != 11 || heard[9].Data.Dict().Get("n") != value.Int(9) {
		t.Errorf("the quick one heard %d events", len(heard))
	}
}

func TestSendersWaitForALosslessListener(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const total = 1000
		bus := NewBus(slog.New(slog.DiscardHandler))
		listener := bus.Listen(Interest{Name: "the reactor", Wants: func(tag string) bool { return tag == "tick" }, Limit: 4, Lossless: true})
		go func() {
			for n := 0; n < total && bus.AwaitRoom(t.Context(), "tick") == nil; n++ {
				bus.Fire("tick", value.DictOf("n", n))
			}
		}()
		synctest.Wait()
		impatient, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		if bus.AwaitRoom(impatient, "tick") == nil || bus.AwaitRoom(impatient, "other") != nil {
			t.Error("only a sender of what the listener wants must wait")
		}
		for n := range total {
			if next, _ := listener.Next(t.Context()); next.Data.Dict().Get("n") != value.Int(n) {
				t.Fatalf("event %d is %s", n, value.Repr(next.Data.Dict()))
			}
		}
	})
}

func TestAMinionSpeaksOnlyForItself(t *testing.T) {
	for tag, want := range map[string]bool{
		"shop/opened": true, "salt/custom/x": true, "salt/minion/web1/start": true, "salt/beacon/web1/load/": true,
		"salt/job/1/prog/web1/0": true, "salt/state_result/1/web1/x": true,
		"salt/minion/db1/start": false, "salt/minion/web10/start": false, "salt/beacon/db1/load/": false, "salt/job/1/ret/web1": false,
		"salt/job/1/prog/db1/0": false, "salt/job/1/new": false, "salt/auth": false, "salt/key": false, "salt/run/1/ret": false,
		"salt/cloud/x/created": false, "salt/netapi/hook/x": false, "salt/presence/change": false, "x\nsalt/key\t{}": false,
	} {
		if err := CheckMinionTag("web1", tag); (err == nil) != want {
			t.Errorf("%q: got %v", tag, err)
		}
	}
	for _, flat := range []bool{false, true} {
		if data := FromMinion("web1", wire.Event{Data: wire.Pack(value.DictOf("id", "db1")), Flat: flat}); data.Text("id") != "web1" {
			t.Errorf("the master would show %s", value.Repr(data))
		}
	}
}
