// Package backoff spaces out the tries of something that may fail for a while.
package backoff

import (
	"context"
	"math/rand/v2"
	"time"

	"github.com/brine-cm/brine/internal/module"
)

// Pause doubles each time, with jitter so that a fleet does not return all at once.
type Pause struct {
	Shortest, Longest time.Duration
	current           time.Duration
}

// Wait pauses, or fails as soon as ctx ends.
func (p *Pause) Wait(ctx context.Context) error {
	p.current = max(p.Shortest, min(2*p.current, p.Longest))
	half := p.current / 2
	return module.Sleep(ctx, half+rand.N(half+1))
}
