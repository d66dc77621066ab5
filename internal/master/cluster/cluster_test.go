package cluster

import (
	"context"
	"fmt"
	"log/slog"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/brine-cm/brine/internal/wire"
)

func TestMastersAgreeAgainAfterLosingMessages(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var isCut atomic.Bool
		inboxes := [2]chan []byte{make(chan []byte, 100), make(chan []byte, 100)}
		masters := [2]*Cluster{}
		first, stopFirst := context.WithCancel(t.Context())
		for i, ctx := range []context.Context{first, t.Context()} {
			masters[i] = New(slog.New(slog.DiscardHandler), func(message []byte) error {
				if !isCut.Load() {
					inboxes[1-i] <- message
				}
				return nil
			}, Hooks{})
			go masters[i].Run(ctx)
			go func() {
				for {
					select {
					case message := <-inboxes[i]:
						masters[i].Hear(message)
					case <-ctx.Done():
						return
					}
				}
			}()
		}
		expect := func(after time.Duration, want int) {
			t.Helper()
			time.Sleep(after)
			synctest.Wait()
			if got := len(masters[1].Minions()); got != want {
				t.Fatalf("the second master knows of %d minions, want %d", got, want)
			}
		}
		masters[0].SessionBegan("web1", "192.0.2.1")
		expect(0, 1)
		isCut.Store(true)
		for n := range 2*mostPerMessage + 1 {
			masters[0].SessionBegan(wire.MinionID(fmt.Sprint("db", n)), "192.0.2.2")
		}
		masters[0].SessionsEnded("web1")
		isCut.Store(false)
		expect(2*heartbeat, 2*mostPerMessage+1)
		stopFirst()
		expect((missedBeats+2)*heartbeat, 0)
	})
}
