package routine

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/schedule"
	"github.com/brine-cm/brine/internal/value"
)

// Schedule returns the schedule functions and states.
func Schedule() module.Module {
	return module.Module{
		Functions: []*module.Function{
			module.Query("schedule.list", "Return the scheduled jobs.", listJobs),
			module.Query("schedule.is_enabled", "Return a job or, without a name, whether the schedule runs.", isEnabled),
			module.Query("schedule.build_schedule_item", "Return a job as schedule.add would write it.", buildItem),
			module.Query("schedule.show_next_fire_time", "Return when a job runs next.", nextFireTime),
			module.Query("schedule.job_status", "Return a job, with when it last ran and runs next.", jobStatus),
			module.Action("schedule.add", "Add a job.", addJob),
			module.Action("schedule.modify", "Replace a job.", modifyJob),
			module.Action("schedule.delete", "Remove a job.", deleteJob),
			module.Action("schedule.copy", "Add a job of this minion's to the schedules of others.", copyJob),
			module.Action("schedule.move", "The same, and then remove it here.", moveJob),
			module.Action("schedule.purge", "Remove every job.", purgeJobs),
			module.Action("schedule.run_job", "Start a job now.", runJob),
			module.Action("schedule.enable_job", "Let a job run again.", switchJob(true)),
			module.Action("schedule.disable_job", "Keep a job from running.", switchJob(false)),
			module.Action("schedule.enable", "Let the schedule run again.", switchSchedule(true)),
			module.Action("schedule.disable", "Keep the whole schedule from running.", switchSchedule(false)),
			module.Action("schedule.skip_job", "Leave out one run of a job.", skipJob),
			module.Action("schedule.postpone_job", "Move one run of a job to another time.", postponeJob),
			module.Action("schedule.save", "Write the jobs that are not from pillar to _schedule.conf.", saveSchedule),
			module.Action("schedule.reload", "Take the jobs from the configuration files and the pillar again.", reloadSchedule),
		},
		States: []*module.State{
			module.DefineState("schedule.present", "Keep a job in the schedule.", planJobPresent),
			module.DefineState("schedule.absent", "Keep a job out of the schedule.", planJobAbsent),
			module.DefineState("schedule.enabled", "Keep a job enabled.", planJobSwitch(true)),
			module.DefineState("schedule.disabled", "Keep a job disabled.", planJobSwitch(false)),
		},
	}
}

// editArgs are what the functions that change the schedule have in common.
type editArgs struct {
	Test    bool `arg:"test" doc:"Only say what would happen."`
	Persist bool `arg:"persist" default:"true" doc:"Save the schedule, so that it outlasts a restart."`
	Offline bool `arg:"offline" doc:"Change only the saved schedule, not that of the running minion."`
}

func openSchedule(ctx context.Context, env *module.Env, offline bool) (*table, error) {
	return openTable(ctx, env, "schedule", "_schedule.conf", offline)
}

type nameArgs struct {
	Name string `arg:"name,required" doc:"The job's name."`
	editArgs
}

type jobArgs struct {
	nameArgs
	Args     value.Value `arg:"job_args" doc:"The function's arguments, as a list."`
	Keywords value.Value `arg:"job_kwargs" doc:"Its keywords, as a mapping."`
	Fields   *value.Dict `arg:"**kwargs" doc:"The keys of a job in the setting 'schedule', such as function, seconds, cron, when and splay."`
}

// build returns the entry that the arguments describe, if it could run.
func (a jobArgs) build(env *module.Env) (*value.Dict, error) {
	job := value.DictOf("function", a.Fields.Get("function"), "maxrunning", 1, "name", a.Name, "enabled", true, "jid_include", true)
	job.Update(a.Fields)
	if _, isList := value.Sequence(a.Args); isList {
		job.Set("args", a.Args)
	} else if !value.IsNone(a.Args) {
		return nil, fmt.Errorf("job_args is not a list, but a %s", a.Args.TypeName())
	}
	if _, isDict := a.Keywords.(*value.Dict); isDict {
		job.Set("kwargs", a.Keywords)
	} else if !value.IsNone(a.Keywords) {
		return nil, fmt.Errorf("job_kwargs is not a dict, but a %s", a.Keywords.TypeName())
	}
	whens, _ := env.Option("whens").(*value.Dict)
	if _, err := schedule.Parse(a.Name, job, whens); err != nil {
		return nil, fmt.Errorf("Job %s cannot be scheduled: %w", a.Name, err)
	}
	if schedule.IsOption(a.Name) {
		return nil, fmt.Errorf("Job %s cannot be scheduled: its name is that of an option of the schedule", a.Name)
	}
	return job, nil
}

func buildItem(_ context.Context, env *module.Env, a jobArgs) (*value.Dict, error) {
	job, err := a.build(env)
	if err != nil {
		return tool.Verdict(false, "%v", err), nil
	}
	return job, nil
}

// apply answers for a function. decide may return an answer of its own in place of an edit.
func (a nameArgs) apply(ctx context.Context, env *module.Env, w *host.Writer, decide func(current value.Value) (edit, *value.Dict)) (*value.Dict, error) {
	t, err := openSchedule(ctx, env, a.Offline)
	if err != nil {
		return nil, err
	}
	e, answer := decide(t.all().Get(a.Name))
	changes := value.NewDict()
	switch {
	case answer != nil:
	case a.Test:
		answer = tool.Verdict(true, "%s", e.pending)
	default:
		answer = tool.Verdict(true, "%s", e.done)
		err = t.set(ctx, w, a.Name, e.written, a.Persist)
		changes.Set(a.Name, value.Of(e.change))
	}
	answer.Set("changes", changes)
	return answer, err
}

func addJob(ctx context.Context, env *module.Env, w *host.Writer, a jobArgs) (*value.Dict, error) {
	return a.apply(ctx, env, w, func(current value.Value) (edit, *value.Dict) {
		job, err := a.build(env)
		if current != nil {
			return edit{}, tool.Verdict(false, "Job %s already exists in schedule.", a.Name)
		} else if err != nil {
			return edit{}, tool.Verdict(false, "%v", err)
		}
		return edit{job, "added", "Job: " + a.Name + " would be added to schedule.", "Added job: " + a.Name + " to schedule."}, nil
	})
}

func modifyJob(ctx context.Context, env *module.Env, w *host.Writer, a jobArgs) (*value.Dict, error) {
	return a.apply(ctx, env, w, func(current value.Value) (edit, *value.Dict) {
		before := describeJob(a.Name, current)
		if !a.Fields.Has("function") {
			a.Fields.Set("function", before.Get("function"))
		}
		job, err := a.build(env)
		switch {
		case current == nil:
			return edit{}, tool.Verdict(false, "Job %s does not exist in schedule.", a.Name)
		case err != nil:
			return edit{}, tool.Verdict(false, "%v", err)
		case value.Equal(before, describeJob(a.Name, job)):
			return edit{}, tool.Verdict(true, "Job %s in correct state", a.Name)
		}
		return edit{job, value.DictOf("old", before, "new", job), "Job: " + a.Name + " would be modified in schedule.", "Modified job: " + a.Name + " in schedule."}, nil
	})
}

// amend is [nameArgs.apply] for a job that must exist.
func (a nameArgs) amend(ctx context.Context, env *module.Env, w *host.Writer, change func(job *value.Dict) edit) (*value.Dict, error) {
	return a.apply(ctx, env, w, func(current value.Value) (edit, *value.Dict) {
		if job, ok := current.(*value.Dict); ok {
			return change(job), nil
		}
		return edit{}, tool.Verdict(false, "Job %s does not exist.", a.Name)
	})
}

func deleteJob(ctx context.Context, env *module.Env, w *host.Writer, a nameArgs) (*value.Dict, error) {
	return a.amend(ctx, env, w, func(*value.Dict) edit {
		return edit{nil, "removed", "Job: " + a.Name + " would be deleted from schedule.", "Deleted Job " + a.Name + " from schedule."}
	})
}

func switchJob(on bool) func(context.Context, *module.Env, *host.Writer, nameArgs) (*value.Dict, error) {
	lower, capital := switchWords(on)
	return func(ctx context.Context, env *module.Env, w *host.Writer, a nameArgs) (*value.Dict, error) {
		return a.amend(ctx, env, w, func(job *value.Dict) edit {
			job.Set("enabled", value.Bool(on))
			return edit{job, lower, "Job: " + a.Name + " would be " + lower + " in schedule.", capital + " Job " + a.Name + " in schedule."}
		})
	}
}

func switchSchedule(on bool) func(context.Context, *module.Env, *host.Writer, editArgs) (*value.Dict, error) {
	lower, capital := switchWords(on)
	return func(ctx context.Context, env *module.Env, w *host.Writer, a editArgs) (*value.Dict, error) {
		answer, err := nameArgs{"enabled", a}.apply(ctx, env, w, func(value.Value) (edit, *value.Dict) {
			return edit{value.Bool(on), lower, "Schedule would be " + lower + ".", capital + " schedule on minion."}, nil
		})
		if answer.Dict("changes").Len() > 0 {
			answer.Set("changes", value.DictOf("schedule", lower))
		}
		return answer, err
	}
}

func purgeJobs(ctx context.Context, env *module.Env, w *host.Writer, a editArgs) (*value.Dict, error) {
	t, err := openSchedule(ctx, env, a.Offline)
	comments, changes := value.NewList(), value.NewDict()
	for name := range t.all().Named() {
		switch {
		case err != nil || schedule.IsOption(name) || strings.HasPrefix(name, "__"):
		case a.Test:
			comments.Append(value.Str("Job: " + name + " would be deleted from schedule."))
		default:
			err = t.set(ctx, w, name, nil, a.Persist)
			comments.Append(value.Str("Deleted job: " + name + " from schedule."))
			changes.Set(name, value.Str("removed"))
		}
	}
	return value.DictOf("comment", comments, "changes", changes, "result", true), err
}

func saveSchedule(ctx context.Context, env *module.Env, w *host.Writer, a editArgs) (*value.Dict, error) {
	t, err := openSchedule(ctx, env, false)
	if err != nil || a.Test {
		return tool.Verdict(true, "Schedule would be saved."), err
	}
	return tool.Verdict(true, "Schedule (non-pillar items) saved."), t.save(w)
}

func reloadSchedule(ctx context.Context, env *module.Env, w *host.Writer, _ module.NoArgs) (*value.Dict, error) {
	env.Job.RequestRefresh()
	live, liveErr := openSchedule(ctx, env, false)
	saved, err := openSchedule(ctx, env, true)
	for name, written := range saved.own.Named() {
		if err == nil && liveErr == nil {
			err = live.set(ctx, w, name, written, false)
		}
	}
	return value.DictOf("comment", []string{"Reloaded schedule on minion."}, "result", true), errors.Join(err, liveErr)
}
