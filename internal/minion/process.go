package minion

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/brine-cm/brine/internal/bus"
	"github.com/brine-cm/brine/internal/config"
	"github.com/brine-cm/brine/internal/logging"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/node"
	"github.com/brine-cm/brine/internal/python"
	"github.com/brine-cm/brine/internal/secret"
	"github.com/brine-cm/brine/internal/spool"
	"github.com/brine-cm/brine/internal/uplink"
	"github.com/brine-cm/brine/internal/value"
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
	var progress atomic.Pointer[wire.Progress]
	env.Job.OnProgress = func(done, total int, stateID string) {
		progress.Store(&wire.Progress{Job: o.Job.ID, Done: done, Total: total, State: stateID})
	}
	if cfg.Text("master_type") != "disable" {
		go SendProgress(ctx, master, &progress)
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

// SendProgress tells the master of the latest progress now and then, until ctx ends.
func SendProgress(ctx context.Context, master bus.Requester, latest *atomic.Pointer[wire.Progress]) {
	for module.Sleep(ctx, 500*time.Millisecond) == nil {
		if progress := latest.Swap(nil); progress != nil {
			_, _ = bus.Call(ctx, master, wire.Advance, *progress) // it is only a courtesy
		}
	}
}

// RunCalls runs one call, or several into a mapping by function.
func RunCalls(ctx context.Context, env *module.Env, job wire.Job) wire.Return {
	return runCalls(ctx, env, job, runCall)
}

func runCalls(ctx context.Context, env *module.Env, job wire.Job, run func(context.Context, *module.Env, wire.Job, wire.Call) (value.Value, int, string)) wire.Return {
	var lastFailure int
	results := value.NewDict()
	for _, call := range job.Calls {
		result, retcode, outputter := run(ctx, env, job, call)
		if len(job.Calls) == 1 {
			return wire.NewReturn(result, retcode, outputter)
		}
		results.Set(call.Function, result)
		if retcode != 0 {
			lastFailure = retcode
		}
	}
	return wire.NewReturn(results, lastFailure, "")
}

// runCall returns a failure as text, as Salt does.
func runCall(ctx context.Context, env *module.Env, job wire.Job, call wire.Call) (result value.Value, retcode int, outputter string) {
	function, err := env.Table.Function(env, call.Function)
	if err != nil {
		return value.Str(err.Error()), 1, "nested"
	}
	call.Secrets.Note()
	args, err := call.Args()
	if err = errors.Join(err, checkBlackout(env, call.Function)); err == nil {
		env.Job.User = job.User
		target, _ := job.Target.Unpack() // a scheduled job has none
		python.OriginOf(env.Job).Publish(call.Function, args,
			value.DictOf("jid", job.ID, "tgt", value.OrNone(target), "tgt_type", job.TargetType, "user", job.User, "ret", job.Returners.Names))
		result, retcode, err = env.RunJob(ctx, call.Function, args)
	}
	if _, ok := errors.AsType[*module.ArgumentError](err); ok {
		return value.Str(fmt.Sprintf("Passed invalid arguments to %s: %s\n\n%s", call.Function, secret.Mask(err.Error()), function.Help())), 1, ""
	} else if err != nil {
		return value.Str("ERROR: " + secret.Mask(err.Error())), 1, ""
	}
	return result, retcode, function.Outputter
}

// checkBlackout refuses a function while the pillar or the grains set minion_blackout.
func checkBlackout(env *module.Env, function string) error {
	for _, facts := range []*value.Dict{env.Pillar, env.Grains} {
		allowed := append(value.Strings(facts.Get("minion_blackout_whitelist")), "saltutil.refresh_pillar")
		if value.Truth(facts.Get("minion_blackout")) && !slices.Contains(allowed, function) {
			return errors.New("Minion in blackout mode. Set 'minion_blackout' to False in pillar or grains to resume operations. Only saltutil.refresh_pillar allowed in blackout mode.")
		}
	}
	return nil
}
