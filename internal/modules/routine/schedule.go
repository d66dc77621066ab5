package routine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/brine-cm/brine/internal/config"
	"github.com/brine-cm/brine/internal/control"
	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/jinja/pytext"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/schedule"
	"github.com/brine-cm/brine/internal/strptime"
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
	if _, err := schedule.Parse(a.Name, job, whens); err != nil || schedule.IsOption(a.Name) {
		return nil, fmt.Errorf("Job %s cannot be scheduled: %w", a.Name, orReserved(err))
	}
	return job, nil
}

func orReserved(err error) error {
	if err == nil {
		return errors.New("its name is that of an option of the schedule")
	}
	return err
}

func buildItem(_ context.Context, env *module.Env, a jobArgs) (*value.Dict, error) {
	job, err := a.build(env)
	if err != nil {
		return tool.Verdict(false, "%v", err), nil
	}
	return job, nil
}

// edit is a change to one entry of the schedule, with what to say of it.
type edit struct {
	written       value.Value // nil removes it
	change        any
	pending, done string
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

// switchWords returns "enabled" and "Enabled", or their opposites.
func switchWords(on bool) (lower, capital string) {
	if on {
		return "enabled", "Enabled"
	}
	return "disabled", "Disabled"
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

type runJobArgs struct {
	Name  string `arg:"name,required" doc:"The job's name."`
	Force bool   `arg:"force" doc:"Start it even if it is disabled."`
}

func runJob(ctx context.Context, env *module.Env, _ *host.Writer, a runJobArgs) (*value.Dict, error) {
	t, err := openSchedule(ctx, env, false)
	switch current := t.all().Get(a.Name); {
	case err != nil:
		return nil, err
	case current == nil:
		return tool.Verdict(false, "Job %s does not exist.", a.Name), nil
	case !a.Force && !value.Truth(describeJob(a.Name, current).Get("enabled")):
		return tool.Verdict(true, "Job %s is disabled.", a.Name), nil
	}
	_, err = control.ClientOf(env.Config).Ask(ctx, control.Request{Action: control.StartJob, Edit: control.TableEdit{Entry: a.Name}})
	return tool.Verdict(true, "Scheduling Job %s on minion.", a.Name), err
}

type formatArgs struct {
	Format string `arg:"time_fmt" default:"%Y-%m-%dT%H:%M:%S" doc:"The format of the times."`
}

type skipArgs struct {
	Name string `arg:"name,required" doc:"The job's name."`
	Time string `arg:"current_time,required" doc:"The time of the run."`
	formatArgs
	editArgs
}

func skipJob(ctx context.Context, env *module.Env, w *host.Writer, a skipArgs) (*value.Dict, error) {
	return a.move(ctx, env, w, map[string]string{"skip_explicit": a.Time}, "skipped", "Added Skip Job")
}

type postponeArgs struct {
	Name    string `arg:"name,required" doc:"The job's name."`
	Time    string `arg:"current_time,required" doc:"The time of the run."`
	NewTime string `arg:"new_time,required" doc:"When to run instead."`
	formatArgs
	editArgs
}

func postponeJob(ctx context.Context, env *module.Env, w *host.Writer, a postponeArgs) (*value.Dict, error) {
	times := map[string]string{"skip_explicit": a.Time, "run_explicit": a.NewTime}
	return skipArgs{a.Name, a.Time, a.formatArgs, a.editArgs}.move(ctx, env, w, times, "postponed", "Postponed Job")
}

// move adds a time to each of a job's lists in times.
func (a skipArgs) move(ctx context.Context, env *module.Env, w *host.Writer, times map[string]string, verb, done string) (*value.Dict, error) {
	for _, text := range times {
		if _, err := strptime.Parse(a.Format, text, time.Local); err != nil {
			return tool.Verdict(false, "Date string could not be parsed."), nil //nolint:nilerr // Salt's answer
		}
	}
	answer, err := nameArgs{a.Name, a.editArgs}.amend(ctx, env, w, func(job *value.Dict) edit {
		for key, text := range times {
			job.Set(key, value.NewList(append(value.Listify(job.Get(key)), value.DictOf("time", text, "time_fmt", a.Format))...))
		}
		return edit{job, verb, "Job: " + a.Name + " would be " + verb + " in schedule.", done + " " + a.Name + " in schedule."}
	})
	if err == nil {
		answer.Delete("changes")
	}
	return answer, err
}

type statusArgs struct {
	Name string `arg:"name,required" doc:"The job's name."`
	formatArgs
}

func jobStatus(ctx context.Context, env *module.Env, a statusArgs) (*value.Dict, error) {
	answer, err := control.ClientOf(env.Config).Ask(ctx, control.Request{Action: control.JobStatus, Edit: control.TableEdit{Entry: a.Name}})
	status := answer.Table.Own.Dict().Copy()
	for key, item := range status.Named() {
		if at, parseErr := time.Parse(time.RFC3339, value.Text(item)); parseErr == nil && strings.HasPrefix(key, "_") {
			status.Set(key, value.Str(pytext.Strftime(at, a.Format, false)))
		}
	}
	return status, err
}

func nextFireTime(ctx context.Context, env *module.Env, a statusArgs) (*value.Dict, error) {
	status, err := jobStatus(ctx, env, a)
	return value.DictOf("result", true, "next_fire_time", status.Get("_next_fire_time")), err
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
