package ssh

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/brine-cm/brine/internal/control"
	"github.com/brine-cm/brine/internal/inventory"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/wire"
)

// task is a job, and why it runs.
type task struct {
	job   wire.Job
	depth int // how many jobs led to it; 0 for the operator's
	// collect, if set, takes what the job publishes in the mine.
	collect func([]wire.MineEntry)
}

// Run runs a job and puts it on record. It calls each with every target's progress and return, one
// at a time, and returns the targets that a halted batch did not reach.
func (c *Controller) Run(ctx context.Context, job wire.Job, targets []Target, spread control.Spread, each func(control.Update)) (unreached []wire.MinionID, err error) {
	return c.run(ctx, task{job: job}, targets, spread, each)
}

func (c *Controller) run(ctx context.Context, work task, targets []Target, spread control.Spread, each func(control.Update)) (unreached []wire.MinionID, err error) {
	if spread.Subset > 0 && spread.Subset < len(targets) {
		targets = slices.Clone(targets)
		rand.Shuffle(len(targets), func(i, j int) { targets[i], targets[j] = targets[j], targets[i] })
		targets = targets[:spread.Subset]
	}
	atOnce := c.cfg.Int("ssh_max_procs")
	if spread.Batch != "" {
		if atOnce, err = control.Share(spread.Batch, len(targets)); err != nil {
			return nil, fmt.Errorf("the batch size %w", err)
		}
	}
	work.job = inventory.WithMarkedPillar(c.cfg, work.job)
	record, finishRecord := c.record(ctx, work.job, targets)
	defer finishRecord()
	var telling sync.Mutex
	var isHalted atomic.Bool
	tell := func(update control.Update) {
		telling.Lock()
		defer telling.Unlock()
		update.JobID = work.job.ID
		if update.Return != nil {
			record(update)
			if spread.Halts != nil && spread.Halts(update.Minion, *update.Return) && spread.Batch != "" {
				isHalted.Store(true)
			}
		}
		each(update)
	}
	var visits sync.WaitGroup
	slots := make(chan struct{}, max(atOnce, 1))
	for i, target := range targets {
		slots <- struct{}{}
		if isHalted.Load() {
			unreached = append(unreached, target.ID)
			<-slots
			continue
		}
		visits.Go(func() {
			defer func() { <-slots }()
			if i >= cap(slots) {
				_ = module.Sleep(ctx, spread.BatchWait) // the visit reports an interruption
			}
			v := &visit{Controller: c, task: work, target: target, tell: tell}
			tell(control.Update{Minion: target.ID, Return: new(v.run(ctx))})
		})
	}
	visits.Wait()
	return unreached, nil
}
