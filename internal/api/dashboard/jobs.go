package dashboard

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/brine-cm/brine/internal/control"
	"github.com/brine-cm/brine/internal/store"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/wire"
)

func describeJob(job wire.Job) *value.Dict {
	const longest = 200
	about := job.Describe()
	var functions, words []string
	for _, call := range job.Calls {
		args, _ := call.Args() // what is malformed is shown as empty
		for _, arg := range args.Positional {
			words = append(words, value.String(arg))
		}
		for name, arg := range args.Keywords.Named() {
			words = append(words, name+"="+value.String(arg))
		}
		functions = append(functions, call.Function)
	}
	return value.DictOf(
		"jid", job.ID, "time", instant(job.ID.Time()), "user", job.User, "function", strings.Join(functions, ","),
		"arguments", clip(strings.Join(words, " "), longest), "target", clip(strings.Join(value.Strings(about.Get("tgt")), ","), longest),
	)
}

// Jobs lists the newest jobs that began before one, or of all; of one minion, if it is named. "next" leads on to older ones.
func (v View) Jobs(ctx context.Context, minion wire.MinionID, before wire.JobID) (*value.Dict, error) {
	const shown, searched = 50, 5000
	count := shown
	if !v.User.MaySeeAllJobs() {
		count = searched
	}
	before = cmp.Or(before, wire.JobID(strings.Repeat("9", len(wire.NewJobID()))))
	var jobs []wire.Job
	var err error
	if minion == "" {
		jobs, err = v.Store.JobsBefore(ctx, before, count)
	} else {
		jobs, err = v.Store.MinionJobsBefore(ctx, minion, before, count)
	}
	rows := value.NewList()
	for i, job := range jobs {
		if v.User.MaySee(job) {
			tally, err := v.Store.Tally(ctx, job.ID, minion)
			if err != nil {
				return nil, err
			}
			row := describeJob(job)
			row.Set("counts", value.DictOf(succeeded, tally.Succeeded, failed, tally.Failed, missing, tally.Missing, running, tally.Running))
			rows.Append(row)
		}
		if rows.Len() == shown || i == count-1 {
			return value.DictOf("jobs", rows, "next", job.ID), nil
		}
	}
	return value.DictOf("jobs", rows), err
}

func (v View) job(ctx context.Context, id wire.JobID) (wire.Job, error) {
	job, err := v.Store.Job(ctx, id)
	switch {
	case err != nil:
		return wire.Job{}, err
	case job == nil && v.User.MaySeeAllJobs():
		return wire.Job{}, fmt.Errorf("%w: the master keeps no job %s (keep_jobs_seconds)", control.ErrDenied, id)
	case job == nil || !v.User.MaySee(*job):
		return wire.Job{}, v.denied("the job " + string(id))
	}
	return *job, nil
}

// Follow sends a summary of a job, on every minion or on the one that is named, and another
// after each change but not more often than a browser can draw them. The last one has "done".
func (v View) Follow(ctx context.Context, id wire.JobID, only wire.MinionID, send func(*value.Dict) error) error {
	const pace = 400 * time.Millisecond
	job, err := v.job(ctx, id)
	if err != nil {
		return err
	}
	targets, err := v.Store.Targets(ctx, id)
	if err != nil {
		return err
	}
	s := newSummary(job, slices.DeleteFunc(targets, func(t store.Target) bool { return only != "" && t.Minion != only }))
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	updates, ended := make(chan control.Update), make(chan error, 1)
	go func() { ended <- v.watch(ctx, id, only, updates) }()
	for ticks, isNews := time.Tick(pace), true; err == nil; {
		select {
		case update := <-updates:
			s.add(update)
			isNews = true
		case <-ticks:
			if isNews {
				err, isNews = send(s.value(false)), false
			}
		case err := <-ended:
			if err != nil {
				return err
			}
			return send(s.value(true))
		}
	}
	return err
}

func (v View) watch(ctx context.Context, id wire.JobID, only wire.MinionID, updates chan<- control.Update) error {
	pass := func(update control.Update) error {
		select {
		case updates <- update:
			return nil
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	if target, err := v.Store.Target(ctx, id, only); err == nil && target.IsSettled() { // which spares reading the others' returns
		return pass(control.Update{Minion: only, Return: &target.Return})
	}
	return control.ClientOf(v.Config).Watch(ctx, id, control.Patience(v.Config), pass)
}
