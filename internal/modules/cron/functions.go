package cron

import (
	"context"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/value"
)

type userArg struct {
	User string `arg:"user,required" doc:"Whose crontab."`
}

// edit changes the user's crontab, and installs it if that made a difference.
func (a userArg) edit(ctx context.Context, env *module.Env, w *host.Writer, change func(*tab) (outcome, error)) (outcome, error) {
	t, err := readTab(ctx, env, a.User)
	if err != nil {
		return "", err
	}
	result, err := change(t)
	if err != nil || result == alreadyPresent || result == alreadyAbsent {
		return result, err
	}
	return result, t.save(ctx, w)
}

func rawTab(ctx context.Context, env *module.Env, a userArg) (string, error) {
	return readText(ctx, env, a.User)
}

// Value implements [value.Valuer].
func (e entry) Value() value.Value {
	if e.kind == variable {
		return value.DictOf("name", e.name, "value", e.value)
	}
	keys := map[kind]string{timedJob: "minute hour daymonth month dayweek", specialJob: "spec"}[e.kind]
	job := tool.Record(keys, e.schedule, tool.Text)
	job.Update(value.DictOf("identifier", nil, "cmd", e.command, "comment", e.comment, "commented", e.disabled))
	if e.identifier != "" {
		job.Set("identifier", value.Str(e.identifier))
	}
	return job
}

func listTab(ctx context.Context, env *module.Env, a userArg) (*value.Dict, error) {
	t, err := readTab(ctx, env, a.User)
	byKind := map[kind][]entry{}
	for _, e := range t.entries {
		byKind[e.kind] = append(byKind[e.kind], e)
	}
	return value.DictOf("pre", t.foreign, "crons", byKind[timedJob], "special", byKind[specialJob], "env", byKind[variable]), err
}

type identifierArg struct {
	Identifier string `arg:"identifier" doc:"What the job is known by, whatever its command."`
}

type entryArgs struct {
	userArg
	identifierArg
	Command string `arg:"cmd" doc:"The command, if there is no identifier."`
}

func getEntry(ctx context.Context, env *module.Env, a entryArgs) (any, error) {
	t, err := readTab(ctx, env, a.User)
	for _, e := range t.entries {
		if e.isJob() && (a.Identifier != "" && e.identifier == a.Identifier || a.Identifier == "" && e.command == a.Command) {
			return e, nil
		}
	}
	return false, err
}

type scheduleArgs struct {
	Minute   string `arg:"minute" default:"*" doc:"The minute. Any field may be 'random', or a range such as '10:20' to pick from once."`
	Hour     string `arg:"hour" default:"*" doc:"The hour."`
	DayMonth string `arg:"daymonth" default:"*" doc:"The day of the month."`
	Month    string `arg:"month" default:"*" doc:"The month."`
	DayWeek  string `arg:"dayweek" default:"*" doc:"The day of the week."`
}

func (a scheduleArgs) fields() []string {
	return []string{a.Minute, a.Hour, a.DayMonth, a.Month, a.DayWeek}
}

type commandArg struct {
	Command string `arg:"cmd,required" doc:"The command."`
}

type jobArgs struct {
	commandArg
	Disabled bool    `arg:"commented" doc:"Keep the job, switched off."`
	Comment  *string `arg:"comment" doc:"A comment to put above it."`
	identifierArg
}

func (a jobArgs) setter(kind kind, schedule ...string) func(*tab) (outcome, error) {
	return func(t *tab) (outcome, error) {
		return t.setJob(entry{
			kind: kind, schedule: schedule, command: strings.TrimSpace(a.Command), identifier: a.Identifier, comment: a.Comment, disabled: a.Disabled,
		})
	}
}

type setJobArgs struct {
	userArg
	scheduleArgs
	jobArgs
}

func setJob(ctx context.Context, env *module.Env, w *host.Writer, a setJobArgs) (outcome, error) {
	return a.edit(ctx, env, w, a.setter(timedJob, a.fields()...))
}

type specialArg struct {
	Special string `arg:"special" doc:"A schedule such as @reboot or @daily, in place of the five fields."`
}

type setSpecialArgs struct {
	userArg
	specialArg
	jobArgs
}

func setSpecial(ctx context.Context, env *module.Env, w *host.Writer, a setSpecialArgs) (outcome, error) {
	return a.edit(ctx, env, w, a.setter(specialJob, a.Special))
}

type removeJobArgs struct {
	userArg
	commandArg
	Minute   string `arg:"minute" doc:"Only if the job has this minute."`
	Hour     string `arg:"hour" doc:"Only if it has this hour."`
	DayMonth string `arg:"daymonth" doc:"Only if it has this day of the month."`
	Month    string `arg:"month" doc:"Only if it has this month."`
	DayWeek  string `arg:"dayweek" doc:"Only if it has this day of the week."`
	identifierArg
}

func removeJob(ctx context.Context, env *module.Env, w *host.Writer, a removeJobArgs) (outcome, error) {
	return a.edit(ctx, env, w, func(t *tab) (outcome, error) {
		return t.removeJob(a.Command, a.Identifier, a.Minute, a.Hour, a.DayMonth, a.Month, a.DayWeek), nil
	})
}

type removeSpecialArgs struct {
	userArg
	commandArg
	specialArg
	identifierArg
}

func removeSpecial(ctx context.Context, env *module.Env, w *host.Writer, a removeSpecialArgs) (outcome, error) {
	return a.edit(ctx, env, w, func(t *tab) (outcome, error) { return t.removeJob(a.Command, a.Identifier, a.Special), nil })
}

type variableArg struct {
	Name string `arg:"name,required" doc:"The variable."`
}

type valueArg struct {
	Value string `arg:"value" doc:"Its value."`
}

type removeVariableArgs struct {
	userArg
	variableArg
}

type setVariableArgs struct {
	removeVariableArgs
	valueArg
}

func setVariable(ctx context.Context, env *module.Env, w *host.Writer, a setVariableArgs) (outcome, error) {
	return a.edit(ctx, env, w, func(t *tab) (outcome, error) { return t.setVariable(a.Name, a.Value) })
}

func removeVariable(ctx context.Context, env *module.Env, w *host.Writer, a removeVariableArgs) (outcome, error) {
	return a.edit(ctx, env, w, func(t *tab) (outcome, error) { return t.removeVariable(a.Name), nil })
}

type pathArgs struct {
	userArg
	Path string `arg:"path,required" doc:"The file."`
}

func installFile(ctx context.Context, env *module.Env, w *host.Writer, a pathArgs) (bool, error) {
	return tool.Done(w.Do(ctx, crontab(ctx, env.Host, a.User, "--", a.Path)))
}

func installVerbosely(ctx context.Context, env *module.Env, w *host.Writer, a pathArgs) (*value.Dict, error) {
	result, err := w.Run(ctx, crontab(ctx, env.Host, a.User, "--", a.Path))
	return value.DictOf("pid", result.PID, "retcode", result.Code,
		"stdout", strings.TrimSpace(result.Stdout), "stderr", strings.TrimSpace(result.Stderr)), err
}
