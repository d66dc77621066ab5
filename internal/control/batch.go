package control

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/wire"
)

// Share reads a number or a percentage of total, and gives at least one.
func Share(text string, total int) (int, error) {
	number, isShare := strings.CutSuffix(text, "%")
	size, err := strconv.ParseFloat(number, 64)
	if err != nil || !(size > 0) {
		return 0, fmt.Errorf("'%s' is not a number or a percentage above zero", text)
	}
	if isShare {
		size *= float64(total) / 100
	}
	return int(math.Max(1, math.Min(size, float64(total)))), nil
}

// Subset picks minions at random from a [Resolve]'s answer. It takes one that is down only if there are too few others.
func (u Update) Subset(size int) []wire.MinionID {
	up := u.Connected()
	rand.Shuffle(len(up), func(i, j int) { up[i], up[j] = up[j], up[i] })
	return append(up, u.Down...)[:min(size, len(u.Minions))]
}

// Connected returns the minions of a [Resolve]'s answer that are not down.
func (u Update) Connected() []wire.MinionID {
	return slices.DeleteFunc(slices.Clone(u.Minions), func(id wire.MinionID) bool {
		_, isDown := slices.BinarySearch(u.Down, id)
		return isDown
	})
}

// Batch keeps a job running on a number of minions: as one ends, the next begins.
type Batch struct {
	Size int
	// Wait is how long a place stays empty after a minion has ended.
	Wait time.Duration
	// IsHalted, if set, is asked before more minions begin.
	IsHalted func() bool
	// OnStart, if set, hears of the minions that are about to begin.
	OnStart func([]wire.MinionID)
}

// HaltedError is a batch that ended before some minions had their turn.
type HaltedError struct{ Unreached []wire.MinionID }

func (e *HaltedError) Error() string {
	return "The batch stopped at a failure, so the job was not sent to " + value.Repr(value.Of(e.Unreached))
}

// RunBatch is [Client.Run] for the minions in request.Only, a batch at a time. each is never called concurrently.
func (c Client) RunBatch(ctx context.Context, request Request, batch Batch, each func(Update) error) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	waiting, free := request.Only, batch.Size
	updates := make(chan Update)
	freed := make(chan struct{}, len(waiting))
	isHalted := func() bool { return batch.IsHalted != nil && batch.IsHalted() }
	for running := 0; running > 0 || (len(waiting) > 0 && !isHalted()); {
		if n := min(free, len(waiting)); n > 0 && !isHalted() {
			request.Only = waiting[:n]
			if batch.OnStart != nil {
				batch.OnStart(request.Only)
			}
			go c.runPart(ctx, cancel, request, updates)
			waiting, free, running = waiting[n:], free-n, running+n
		}
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-freed:
			free++
		case update := <-updates:
			if err := each(update); err != nil {
				return err
			}
			if update.Return != nil {
				running--
				time.AfterFunc(batch.Wait, func() { freed <- struct{}{} })
			}
		}
	}
	if len(waiting) > 0 {
		return &HaltedError{waiting}
	}
	return nil
}

// runPart passes on one return for each minion in request.Only.
func (c Client) runPart(ctx context.Context, fail context.CancelCauseFunc, request Request, updates chan<- Update) {
	heard := map[wire.MinionID]bool{}
	pass := func(update Update) error {
		heard[update.Minion] = true
		select {
		case updates <- update:
			return nil
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	if err := c.Run(ctx, request, pass); err != nil && !errors.Is(err, ErrNoMatch) {
		fail(err)
		return
	}
	for _, id := range request.Only {
		if !heard[id] {
			_ = pass(Update{Minion: id, Return: &wire.Return{Missing: "The target no longer selected it when its turn came"}})
		}
	}
}
