package routine

import (
	"context"

	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
)

func planJobPresent(ctx context.Context, env *module.Env, a jobArgs) (module.Plan, error) {
	job, err := a.build(env)
	if err != nil {
		return module.Plan{}, err
	}
	t, err := openSchedule(ctx, env, a.Offline)
	current := t.all().Get(a.Name)
	e := edit{job, "added", "Job: " + a.Name + " would be added to schedule.", "Adding new job " + a.Name + " to schedule"}
	if before := describeJob(a.Name, current); value.Equal(before, describeJob(a.Name, job)) {
		return module.Unchanged("Job %s in correct state", a.Name), err
	} else if current != nil {
		e = edit{job, value.DictOf("old", before, "new", job), "Job: " + a.Name + " would be modified in schedule.", "Modifying job " + a.Name + " in schedule"}
	}
	return e.plan(t, a.Name, a.Persist), err
}

type jobStateArgs struct {
	module.Lenient
	nameArgs
}

func planJobAbsent(ctx context.Context, env *module.Env, a jobStateArgs) (module.Plan, error) {
	t, err := openSchedule(ctx, env, a.Offline)
	if !t.all().Has(a.Name) {
		return module.Unchanged("Job %s not present in schedule", a.Name), err
	}
	return edit{nil, "removed", "Job: " + a.Name + " would be deleted from schedule.", "Removed job " + a.Name + " from schedule"}.plan(t, a.Name, a.Persist), err
}

func planJobSwitch(on bool) func(context.Context, *module.Env, jobStateArgs) (module.Plan, error) {
	lower, capital := switchWords(on)
	return func(ctx context.Context, env *module.Env, a jobStateArgs) (module.Plan, error) {
		t, err := openSchedule(ctx, env, a.Offline)
		job := t.all().Dict(a.Name)
		done := capital + " job " + a.Name + " from schedule"
		if job == nil {
			return module.Unchanged("Job %s not present in schedule", a.Name), err
		}
		if value.Truth(describeJob(a.Name, job).Get("enabled")) == on {
			return module.Unchanged("%s", done), err
		}
		job.Set("enabled", value.Bool(on))
		return edit{job, lower, "Job: " + a.Name + " would be " + lower + " in schedule.", done}.plan(t, a.Name, a.Persist), err
	}
}
