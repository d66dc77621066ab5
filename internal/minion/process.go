package minion

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/brine-cm/brine/internal/bus"
	"github.com/brine-cm/brine/internal/config"
	"github.com/brine-cm/brine/internal/logging"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/node"
	"github.com/brine-cm/brine/internal/secret"
	"github.com/brine-cm/brine/internal/spool"
	"github.com/brine-cm/brine/internal/uplink"
	"github.com/brine-cm/brine/internal/wire"
)

// JobCommand is the argument with which the daemon starts its own program. That must then call [RunJob].
const JobCommand = "job"

// order is what a job's process reads from its standard input.
type order struct {
	Job    wire.Job `json:"job"`
	Facts  snapshot `json:"facts"`
	Master string   `json:"master,omitempty"` // the daemon's, so that the job need not fail over again
}

// RunJob is a job's process: it runs the job that the daemon sends, and leaves the return in the spool.
func RunJob(ctx context.Context, input io.Reader, console io.Writer) error {
	const lockDescriptor = 3
	syscall.CloseOnExec(lockDescriptor) // or a service that the job starts would keep it "running"
	var o order
	if err := json.NewDecoder(input).Decode(&o); err != nil {
		return fmt.Errorf("read the job: %w", err)
	}
	cfg := o.Facts.config()
	env, err := o.begin(ctx, cfg, console)
	if err != nil { // the return is the only place where anyone would look
		return spool.Of(cfg).Finish(o.Job.ID, spool.Outcome{Return: wire.Return{Missing: "Not started: " + secret.Mask(err.Error())}})
	}
	master := uplink.New(cfg, env.Grains.Copy())
	defer master.Close()
	master.Prefer(o.Master)
	node.UseMaster(env, master)
	if cfg.Text("master_type") != "disable" {
		ReportProgress(ctx, env.Job, master)
	}
	run := runCall
	if cfg.Text("sudo_user") != "" && !isAboutJobs(o.Job) {
		run = runAsSudoUser
	}
	result := runCalls(ctx, env, o.Job, run)
	node.CacheJob(ctx, env, o.Job, result)
	defer node.SendToReturners(ctx, env, o.Job, result)
	if err := spool.Of(cfg).Finish(o.Job.ID, spool.Outcome{Return: result, Refresh: env.Job.WantsRefresh()}); err != nil {
		env.Log.ErrorContext(ctx, "The return goes straight to the master, since it cannot be kept: "+err.Error())
		_, err = bus.Call(context.WithoutCancel(ctx), master, wire.Deliver, wire.Delivery{Job: o.Job, Return: result})
		return err
	}
	return nil
}

// begin puts the process on record, and returns the job's Env.
func (o order) begin(ctx context.Context, cfg *config.Config, console io.Writer) (*module.Env, error) {
	log, err := logging.New(cfg, console)
	if err = errors.Join(err, spool.Of(cfg).Started(o.Job.ID, os.Getpid())); err != nil {
		return nil, err
	}
	return o.Facts.newEnv(ctx, log, o.Job.ID)
}

// ReportProgress has the master told of a job's latest progress now and then, until ctx ends.
func ReportProgress(ctx context.Context, job *module.Job, master bus.Requester) {
	var latest atomic.Pointer[wire.Progress]
	job.OnProgress = func(done, total int, stateID string) {
		latest.Store(&wire.Progress{Job: wire.JobID(job.ID), Done: done, Total: total, State: stateID})
	}
	go func() {
		for module.Sleep(ctx, 500*time.Millisecond) == nil {
			if progress := latest.Swap(nil); progress != nil {
				_, _ = bus.Call(ctx, master, wire.Advance, *progress) // it is only a courtesy
			}
		}
	}()
}
