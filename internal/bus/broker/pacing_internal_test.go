package broker

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

func TestACrowdIsServedInTurnOrTurnedAway(t *testing.T) {
	for name, c := range map[string]struct {
		handshake time.Duration
		served    int64
	}{
		"quick handshakes":   {10 * time.Millisecond, 100},
		"slow handshakes":    {700 * time.Millisecond, 9},
		"stalled handshakes": {time.Hour, 6},
	} {
		synctest.Test(t, func(t *testing.T) {
			gate := make(turnstile, 1)
			gate <- struct{}{}
			time.AfterFunc(time.Millisecond, func() { <-gate }) // so that no turn ends just as patience does
			var crowd sync.WaitGroup
			var served, refused atomic.Int64
			for range 100 {
				crowd.Go(func() {
					handshake, end := context.WithCancel(t.Context())
					defer end()
					if err := gate.enter(handshake); errors.Is(err, errTooManySignIns) {
						refused.Add(1)
						return
					}
					served.Add(1)
					time.Sleep(c.handshake)
				})
			}
			crowd.Wait()
			if served.Load() != c.served || refused.Load() != 100-c.served {
				t.Errorf("%s: %d were served and %d turned away, want %d served", name, served.Load(), refused.Load(), c.served)
			}
		})
	}
}
