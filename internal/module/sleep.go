package module

import (
	"context"
	"time"
)

// Sleep waits for d, or fails as soon as ctx ends.
func Sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// Seconds converts an argument that counts seconds.
func Seconds(n float64) time.Duration { return time.Duration(n * float64(time.Second)) }
