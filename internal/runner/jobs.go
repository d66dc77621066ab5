package runner

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/brine-cm/brine/internal/control"
	"github.com/brine-cm/brine/internal/match"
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
func summarize(job wire.Job) *value.Dict {
	d := job.Describe()
	summary := value.DictOf("Function", d.Get("fun"), "Arguments", d.Get("arg"), "Target", d.Get("tgt"), "Target-type", job.TargetType, "User", job.User)
	if d.Has("metadata") {
		summary.Set("Metadata", d.Get("metadata"))
	}
	summary.Set("StartTime", value.Str(job.ID.Time().Format("2006, Jan 02 15:04:05.000000")))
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
			if id := running.Text("jid"); !jobs.Has(id) {
				summary, err := describeActive(ctx, env, id)
				if err != nil {
					return err
				}
				jobs.Set(id, summary)
			}
			summary := jobs.Dict(running.Text("jid"))
			summary.Set("Running", value.NewList(append(value.Listify(summary.Get("Running")), value.DictOf(string(update.Minion), running.Get("pid")))...))
		}
		return nil
	})
	if errors.Is(err, control.ErrNoMatch) {
		err = nil
	}
	return jobs, err
}

func describeActive(ctx context.Context, env *module.Env, id string) (*value.Dict, error) {
	job, targets, err := jobArgs{ID: id}.load(ctx, env)
	if errors.Is(err, errNoJob) { // the minion began it itself
		return value.NewDict(), nil
	} else if err != nil {
		return nil, err
	}
	returned := []wire.MinionID{}
	for _, target := range targets {
		if target.Stage == store.Returned {
			returned = append(returned, target.Minion)
		}
	}
	summary := summarize(*job)
	summary.Set("Returned", value.Of(returned))
	return summary, nil
}

type listingArgs struct {
	_         struct{} `arg:"ext_source,unsupported"`
	Outputter string   `arg:"outputter" doc:"Print the answer with this."`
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
	if job == nil {
		return nil, nil, errors.Join(err, fmt.Errorf("%w %s", errNoJob, a.ID))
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

type searchArgs struct {
	listingArgs
	Metadata  *value.Dict      `arg:"search_metadata" doc:"Only jobs that have one of these entries in their metadata."`
	Functions module.CommaList `arg:"search_function" doc:"Only jobs whose function matches one of these globs."`
	Targets   module.CommaList `arg:"search_target" doc:"Only jobs whose target matches one of these globs."`
	Start     string           `arg:"start_time" doc:"Only jobs from this time on, in UTC."`
	End       string           `arg:"end_time" doc:"Only jobs up to this time."`
	progressArgs
}

func parseTime(text string, unset time.Time) (time.Time, error) {
	for _, layout := range []string{time.RFC3339, time.DateTime, "2006-01-02 15:04", time.DateOnly, "2006, Jan 2 15:04:05", "2006, Jan 2 15:04", "2006, Jan 2"} {
		if at, err := time.Parse(layout, text); err == nil {
			return at, nil
		}
	}
	if text != "" {
		return unset, fmt.Errorf("'%s' is not a time like '2025-03-16 19:00'", text)
	}
	return unset, nil
}

func (a searchArgs) search(ctx context.Context, env *module.Env) ([]wire.Job, error) {
	callOf(env).outputter = a.Outputter
	start, startErr := parseTime(a.Start, time.Time{})
	end, endErr := parseTime(a.End, time.Now().AddDate(1, 0, 0))
	kept, err := openStore(ctx, env)
	if err = errors.Join(startErr, endErr, err); err != nil {
		return nil, err
	}
	jobs, err := kept.Jobs(ctx)
	return slices.DeleteFunc(jobs, func(job wire.Job) bool {
		d, at := job.Describe(), job.ID.Time()
		return at.Before(start) || at.After(end) || !anyMatches(a.Functions, d.Get("fun")) || !anyMatches(a.Targets, d.Get("tgt")) || !sharesEntry(a.Metadata, d.Dict("metadata"))
	}), err
}

func anyMatches(globs []string, names value.Value) bool {
	return len(globs) == 0 || slices.ContainsFunc(globs, func(glob string) bool {
		return slices.ContainsFunc(value.Strings(names), func(name string) bool { return match.Glob(glob, name) })
	})
}

func sharesEntry(wanted, metadata *value.Dict) bool {
	for key, item := range wanted.Named() {
		if metadata.Has(key) && value.Equal(item, metadata.Get(key)) {
			return true
		}
	}
	return wanted.Len() == 0
}

func listJobs(ctx context.Context, env *module.Env, a searchArgs) (*value.Dict, error) {
	jobs, err := a.search(ctx, env)
	listing := value.NewDict()
	for _, job := range jobs {
		listing.Set(string(job.ID), summarize(job))
	}
	return listing, err
}

type latestArgs struct {
	Count      int  `arg:"count,required" doc:"How many."`
	SkipProbes bool `arg:"filter_find_job" default:"true" doc:"Leave out calls of saltutil.find_job."`
	listingArgs
	progressArgs
}

func latestJobs(ctx context.Context, env *module.Env, a latestArgs) (*value.List, error) {
	jobs, err := searchArgs{listingArgs: a.listingArgs}.search(ctx, env)
	listing := value.NewList()
	for _, job := range slices.Backward(jobs) {
		if listing.Len() >= a.Count {
			break
		}
		if summary := summarize(job); !a.SkipProbes || summary.Text("Function") != "saltutil.find_job" {
			summary.Set("JID", value.Str(job.ID))
			listing.Append(summary)
		}
	}
	slices.Reverse(listing.Items)
	return listing, err
}

type lastRunArgs struct {
	listingArgs
	Metadata  *value.Dict      `arg:"metadata" doc:"As search_metadata of jobs.list_jobs."`
	Functions module.CommaList `arg:"function" doc:"As search_function."`
	Targets   module.CommaList `arg:"target" doc:"As search_target."`
	progressArgs
}

func lastRun(ctx context.Context, env *module.Env, a lastRunArgs) (value.Value, error) {
	jobs, err := searchArgs{listingArgs: a.listingArgs, Metadata: a.Metadata, Functions: a.Functions, Targets: a.Targets}.search(ctx, env)
	if len(jobs) == 0 {
		return value.False, err
	}
	return printJob(ctx, env, jobArgs{ID: string(jobs[len(jobs)-1].ID)})
}
