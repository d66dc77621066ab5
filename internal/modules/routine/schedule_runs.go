package routine

import (
	"context"
	"strings"
	"time"

	"github.com/brine-cm/brine/internal/control"
	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/jinja/pytext"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/strptime"
	"github.com/brine-cm/brine/internal/value"
)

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
