package runner

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/brine-cm/brine/internal/match"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/moment"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/wire"
)

type listingArgs struct {
	_         struct{} `arg:"ext_source,unsupported"`
	Outputter string   `arg:"outputter" doc:"Print the answer with this."`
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
	if text == "" {
		return unset, nil
	}
	written, err := moment.Parse(text, time.UTC)
	return written.AsOf(time.Now().UTC()), err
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
		started := job.ID.Time()
		return started.Before(start) || started.After(end) || !a.fits(job.Describe())
	}), err
}

func (a searchArgs) fits(job *value.Dict) bool {
	return anyMatches(a.Functions, job.Get("fun")) && anyMatches(a.Targets, job.Get("tgt")) && sharesEntry(a.Metadata, job.Dict("metadata"))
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
