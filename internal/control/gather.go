package control

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/brine-cm/brine/internal/wire"
)

// Spread says how a job reaches its minions. The zero value is all at once.
type Spread struct {
	Batch     string // a number or a percentage
	BatchWait time.Duration
	Subset    int
	// Halts, if set, hears of each return, and reports whether it ends a batch.
	Halts func(wire.MinionID, wire.Return) bool
}

// Gathered is what became of a job.
type Gathered struct {
	JobID     wire.JobID // of the first batch, if there were several
	Returns   map[wire.MinionID]wire.Return
	Unreached []wire.MinionID // a batch was halted before their turn
}

// Minions lists those that have a return, sorted.
func (g Gathered) Minions() []wire.MinionID { return slices.Sorted(maps.Keys(g.Returns)) }

// Gather runs a job and waits for every return, or the reason why there is none. A target
// that selects nobody gives no returns. If the wait is cut short, the error says what still runs.
func (c Client) Gather(ctx context.Context, request Request, spread Spread) (Gathered, error) {
	g := Gathered{Returns: map[wire.MinionID]wire.Return{}}
	running, isHalted := map[wire.MinionID]wire.JobID{}, false
	record := func(u Update) error {
		for _, id := range u.Minions {
			running[id] = u.JobID
		}
		if g.JobID == "" {
			g.JobID = u.JobID
		}
		if u.Return != nil {
			g.Returns[u.Minion] = *u.Return
			isHalted = (spread.Halts != nil && spread.Halts(u.Minion, *u.Return)) || isHalted
			delete(running, u.Minion)
		}
		return nil
	}
	err := c.spread(ctx, request, spread, func() bool { return isHalted }, record)
	if halted, ok := errors.AsType[*HaltedError](err); ok {
		g.Unreached, err = halted.Unreached, nil
	}
	if err == nil || errors.Is(err, ErrNoMatch) {
		return g, nil
	}
	return g, errors.Join(err, stillRunning(running))
}

func (c Client) spread(ctx context.Context, request Request, spread Spread, isHalted func() bool, each func(Update) error) error {
	if spread.Batch == "" && spread.Subset <= 0 {
		return c.Run(ctx, request, each)
	}
	selected, err := c.Resolve(ctx, request)
	if err != nil || len(selected.Minions) == 0 {
		return err
	}
	request.Only = selected.Minions
	if spread.Subset > 0 {
		request.Only = selected.Subset(spread.Subset)
	}
	if spread.Batch == "" {
		return c.Run(ctx, request, each)
	}
	size, err := Share(spread.Batch, len(request.Only))
	if err != nil {
		return fmt.Errorf("the batch size %w", err)
	}
	return c.RunBatch(ctx, request, Batch{Size: size, Wait: spread.BatchWait, IsHalted: isHalted}, each)
}

func stillRunning(jobs map[wire.MinionID]wire.JobID) error {
	byJob := map[wire.JobID][]string{}
	for _, minion := range slices.Sorted(maps.Keys(jobs)) {
		byJob[jobs[minion]] = append(byJob[jobs[minion]], string(minion))
	}
	var reports []error
	for _, id := range slices.Sorted(maps.Keys(byJob)) {
		reports = append(reports, fmt.Errorf("The job %s may still be running on %s. For its returns, run: salt-run jobs.lookup_jid %[1]s", id, strings.Join(byJob[id], ", ")))
	}
	return errors.Join(reports...)
}
