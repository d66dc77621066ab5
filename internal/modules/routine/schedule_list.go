package routine

import (
	"context"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/config"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/schedule"
	"github.com/brine-cm/brine/internal/value"
)

// listedKeys are those of a job that schedule.list shows.
const listedKeys = "name maxrunning function splay range when once once_fmt returner jid_include args kwargs seconds minutes hours days " +
	"enabled return_job metadata cron until after return_config return_kwargs run_on_start skip_during_range run_after_skip_range"

// describeJob gives an entry in the form that [jobArgs.build] has.
func describeJob(name string, written value.Value) *value.Dict {
	fields, _ := written.(*value.Dict)
	job := value.DictOf("name", name, "enabled", true)
	for key, item := range fields.Named() {
		if slices.Contains(strings.Fields(listedKeys), key) && !value.IsNone(item) {
			job.Set(key, item)
		}
	}
	return job
}

type listJobsArgs struct {
	All      bool   `arg:"show_all" doc:"Include the jobs whose names begin with two underscores."`
	Disabled bool   `arg:"show_disabled" default:"true" doc:"Include those that are disabled."`
	Where    string `arg:"where" doc:"Only those from opts, or from pillar."`
	AsYAML   bool   `arg:"return_yaml" default:"true" doc:"Return YAML text."`
	Offline  bool   `arg:"offline" doc:"Read the saved schedule, not that of the running minion."`
}

func listJobs(ctx context.Context, env *module.Env, a listJobsArgs) (value.Value, error) {
	t, err := openSchedule(ctx, env, a.Offline)
	if err != nil {
		return nil, err
	}
	saved, _ := config.ReadFile(t.file) // there may be none
	entries := map[string]*value.Dict{"": t.all(), "opts": t.own, "pillar": t.pillar}[a.Where]
	jobs := value.NewDict()
	for name, written := range entries.Named() {
		job := describeJob(name, written)
		if a.AsYAML {
			job.Set("saved", value.Bool(saved.Dict("schedule").Has(name)))
		}
		if schedule.IsOption(name) {
			jobs.Set(name, written)
		} else if (a.All || !strings.HasPrefix(name, "__")) && (a.Disabled || value.Truth(job.Get("enabled"))) {
			jobs.Set(name, job)
		}
	}
	if a.AsYAML {
		return value.Str(t.dump(jobs)), nil
	}
	return jobs, nil
}

type optionalNameArgs struct {
	Name string `arg:"name" doc:"The job's name."`
}

func isEnabled(ctx context.Context, env *module.Env, a optionalNameArgs) (value.Value, error) {
	t, err := openSchedule(ctx, env, false)
	switch all := t.all(); {
	case a.Name == "":
		return value.Bool(!all.Has("enabled") || value.Truth(all.Get("enabled"))), err
	case all.Has(a.Name):
		return describeJob(a.Name, all.Get(a.Name)), err
	}
	return value.NewDict(), err
}
