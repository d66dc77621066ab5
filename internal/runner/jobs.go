package runner

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/brine-cm/brine/internal/control"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/store"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/wire"
)

func jobFunctions() []*module.Function {
	return []*module.Function{
		module.Query("jobs.active", "Return the jobs that minions are running.", active),
		module.Query("jobs.lookup_jid", "Return what each minion returned for a job.", lookup),
		module.Query("jobs.list_job", "Return a job with its returns.", listJob),
		module.Query("jobs.print_job", "Return a job with its returns, under its id.", printJob),
		module.Query("jobs.exit_success", "Return whether a job succeeded on each minion.", exitSuccess),
		module.Query("jobs.list_jobs", "Return the jobs that are kept.", listJobs),
		module.Query("jobs.list_jobs_filter", "Return the latest jobs.", latestJobs),
		module.Query("jobs.last_run", "Return the latest job that fits, with its returns.", lastRun),
	}
}

// summarize gives a job in the form of Salt's job cache.
func summarize(job wire.Job) *value.Dict { return summaryOf(job.Describe()) }

// summaryOf is [summarize] for a job as [wire.Job.Describe] gives it.
func summaryOf(job *value.Dict) *value.Dict {
	summary := value.DictOf(
		"Function", job.Get("fun"), "Arguments", job.Get("arg"), "Target", job.Get("tgt"), "Target-type", job.Get("tgt_type"), "User", job.Get("user"),
	)
	if job.Has("metadata") {
		summary.Set("Metadata", job.Get("metadata"))
	}
	if id, err := wire.ParseJobID(job.Text("jid")); err == nil { // a minion may give any
		summary.Set("StartTime", value.Str(id.Time().Format("2006, Jan 02 15:04:05.000000")))
	}
	return summary
}

type progressArgs struct {
	Progress bool `arg:"display_progress" doc:"Accepted for Salt's sake."`
}

func active(ctx context.Context, env *module.Env, _ progressArgs) (*value.Dict, error) {
	jobs := value.NewDict()
	request := control.NewRequest(env.Config, "glob", value.Str("*"), wire.NewCall("saltutil.running", module.Args{}))
	err := master(env).Run(ctx, request, func(update control.Update) error {
		if update.Return == nil || update.Return.Failed() {
			return nil
		}
		for _, item := range value.Listify(update.Return.Shown()) {
			running, _ := item.(*value.Dict)
			id := running.Text("jid")
			if !jobs.Has(id) {
				summary, err := describeActive(ctx, env, running)
				if err != nil {
					return err
				}
				jobs.Set(id, summary)
			}
			appendTo(jobs.Dict(id), "Running", value.DictOf(string(update.Minion), running.Get("pid")))
		}
		return nil
	})
	if errors.Is(err, control.ErrNoMatch) {
		err = nil
	}
	return jobs, err
}

// describeActive takes a minion's word for a job that the master does not keep, such as a scheduled one.
func describeActive(ctx context.Context, env *module.Env, running *value.Dict) (*value.Dict, error) {
	job, targets, err := jobArgs{ID: running.Text("jid")}.load(ctx, env)
	var summary *value.Dict
	switch {
	case errors.Is(err, errNoJob):
		summary = summaryOf(running)
	case err != nil:
		return nil, err
	default:
		summary = summarize(*job)
	}
	returned := []wire.MinionID{}
	for _, target := range targets {
		if target.Stage == store.Returned {
			returned = append(returned, target.Minion)
		}
	}
	summary.Set("Returned", value.Of(returned))
	return summary, nil
}

type jobArgs struct {
	ID string   `arg:"jid,required" doc:"The job's id."`
	_  struct{} `arg:"ext_source,unsupported"`
}

var errNoJob = errors.New("the master keeps no job with the id")

// load returns a job, and what has become of it on each minion.
func (a jobArgs) load(ctx context.Context, env *module.Env) (*wire.Job, []store.Target, error) {
	jobs, err := openStore(ctx, env)
	if err != nil {
		return nil, nil, err
	}
	job, err := jobs.Job(ctx, wire.JobID(a.ID))
	if err != nil {
		return nil, nil, err
	} else if job == nil {
		return nil, nil, fmt.Errorf("%w %s", errNoJob, a.ID)
	}
	targets, err := jobs.Targets(ctx, job.ID)
	for i := 0; i < len(targets) && err == nil; i++ {
		targets[i], err = jobs.Target(ctx, job.ID, targets[i].Minion)
		switch targets[i].Stage {
		case store.Offered:
			targets[i].Missing = "Queued until " + time.UnixMilli(targets[i].Deadline).UTC().Format(time.RFC3339)
		case store.Claimed:
			targets[i].Missing = "Still running"
		case store.Returned, store.Missing:
		}
	}
	return job, targets, err
}

type lookupArgs struct {
	jobArgs
	Returned bool `arg:"returned" default:"true" doc:"Include the minions that returned."`
	Missing  bool `arg:"missing" doc:"Include those that did not, each with the reason."`
	progressArgs
}

func lookup(ctx context.Context, env *module.Env, a lookupArgs) (*value.Dict, error) {
	_, targets, err := a.load(ctx, env)
	returns := value.NewDict()
	if errors.Is(err, errNoJob) { // scripts poll for it
		env.Log.WarnContext(ctx, err.Error())
		return returns, nil
	}
	for _, target := range targets {
		if hasReturned := target.Stage == store.Returned; (hasReturned && a.Returned) || (!hasReturned && a.Missing) {
			returns.Set(string(target.Minion), target.Shown())
		}
		if target.Outputter != "" {
			callOf(env).outputter = target.Outputter
		}
	}
	return returns, err
}

type listJobArgs struct {
	jobArgs
	progressArgs
}

func listJob(ctx context.Context, env *module.Env, a listJobArgs) (*value.Dict, error) {
	job, targets, err := a.load(ctx, env)
	if errors.Is(err, errNoJob) {
		blame(env, env.Config.ID(), err.Error())
		return value.DictOf("jid", a.ID, "Error", "Cannot contact returner or no job with this jid", "Result", value.NewDict()), nil
	} else if err != nil {
		return nil, err
	}
	minions := value.NewList()
	results := value.NewDict()
	missing := value.NewDict()
	for _, target := range targets {
		minions.Append(value.Str(target.Minion))
		if target.Stage != store.Returned {
			missing.Set(string(target.Minion), value.Str(target.Missing))
			continue
		}
		result := value.DictOf("return", target.Shown(), "retcode", target.Retcode, "success", !target.Failed())
		if target.Outputter != "" {
			result.Set("out", value.Str(target.Outputter))
		}
		results.Set(string(target.Minion), result)
	}
	summary := summarize(*job)
	summary.Update(value.DictOf("jid", job.ID, "Minions", minions, "Result", results))
	if missing.Len() > 0 {
		summary.Set("Missing", missing)
	}
	return summary, nil
}

func printJob(ctx context.Context, env *module.Env, a jobArgs) (*value.Dict, error) {
	job, err := listJob(ctx, env, listJobArgs{jobArgs: a})
	if err != nil {
		return nil, err
	}
	job.Delete("jid")
	return value.DictOf(a.ID, job), nil
}

func exitSuccess(ctx context.Context, env *module.Env, a jobArgs) (*value.Dict, error) {
	_, targets, err := a.load(ctx, env)
	outcomes := value.NewDict()
	for _, target := range targets {
		outcomes.Set(string(target.Minion), value.Bool(!target.Failed()))
	}
	return outcomes, err
}
