package backoff

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestAPauseDoublesUpToTheLongest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		pause := Pause{Shortest: time.Second, Longest: 3 * time.Second}
		for _, most := range []time.Duration{time.Second, 2 * time.Second, 3 * time.Second, 3 * time.Second} {
			began := time.Now()
			if err := pause.Wait(t.Context()); err != nil {
				t.Fatal(err)
			}
			if took := time.Since(began); took < most/2 || took > most {
				t.Errorf("it paused for %s, want from %s to %s", took, most/2, most)
			}
		}
	})
}
