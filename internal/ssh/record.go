package ssh

import (
	"context"
	"errors"
	"io/fs"
	"log/slog"

	"github.com/brine-cm/brine/internal/control"
	"github.com/brine-cm/brine/internal/store"
	"github.com/brine-cm/brine/internal/wire"
)

// record keeps a job and its returns where a master keeps its own, and tells a master that is running.
// It works beside the job, and never fails it. finish waits until all is written.
func (c *Controller) record(ctx context.Context, job wire.Job, targets []Target) (add func(control.Update), finish func()) {
	returns := make(chan control.Update, len(targets))
	done := make(chan struct{})
	go func() {
		defer close(done)
		kept, err := c.begin(job, targets)
		for update := range returns {
			if err == nil {
				_, err = kept.Deliver(job, update.Minion, *update.Return)
			}
			tag := "salt/job/" + string(job.ID) + "/ret/" + string(update.Minion)
			_ = control.ClientOf(c.cfg).Fire(context.WithoutCancel(ctx), tag, update.Return.Describe(job, update.Minion)) // there may be no master
		}
		level := slog.LevelWarn
		if errors.Is(err, fs.ErrPermission) { // salt-ssh is often run without root
			level = slog.LevelDebug
		}
		if err != nil {
			c.log.Log(ctx, level, "The job is not on record: "+err.Error())
		}
	}()
	return func(update control.Update) { returns <- update }, func() {
		close(returns)
		<-done
	}
}

// begin records each target as missing, so that a master never offers it the job, and a crash leaves none open.
func (c *Controller) begin(job wire.Job, targets []Target) (*store.Store, error) {
	kept, err := c.store()
	if err != nil {
		return nil, err
	}
	rows := make([]store.Target, len(targets))
	for i, target := range targets {
		rows[i] = store.Target{Minion: target.ID, Stage: store.Missing, Return: wire.Return{Missing: "salt-ssh has not reported a return"}}
	}
	return kept, kept.AddJob(job, rows)
}
