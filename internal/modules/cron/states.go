package cron

import (
	"context"
	"fmt"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/value"
)

type ownerArg struct {
	User string `arg:"user" default:"root" doc:"Whose crontab."`
}

// plan tries a change on a copy of the crontab. noun and name are what the comments call its subject.
func (a ownerArg) plan(ctx context.Context, env *module.Env, noun, name string, change func(*tab) (outcome, error)) (module.Plan, error) {
	t, err := readTab(ctx, env, a.User)
	if err != nil {
		return module.Plan{}, err
	}
	result, err := change(t)
	subject := noun + " " + name
	pending, done := "updated", "updated"
	switch result {
	case alreadyPresent:
		return module.Plan{Comment: subject + " already present", Name: value.Str(name)}, nil
	case alreadyAbsent:
		return tool.Settled(subject+" already absent", subject+" is absent"), nil
	case added:
		pending, done = "added", "added to "+a.User+"'s crontab"
	case removed:
		pending, done = "removed", "removed from "+a.User+"'s crontab"
	}
	plan := tool.OneStep(subject+" is set to be "+pending, subject+" "+done, value.DictOf(a.User, name), func(ctx context.Context, w *host.Writer) error {
		if err := t.save(ctx, w); err != nil {
			return fmt.Errorf("%s for user %s failed to commit with error \n%w", subject, a.User, err)
		}
		return nil
	})
	plan.Name = value.Str(name)
	return plan, err
}

type jobNameArgs struct {
	Name string `arg:"name,required" doc:"The command."`
	ownerArg
}

type markArgs struct {
	Identifier value.Value `arg:"identifier" doc:"What the job is known by, so that its command can change. By default the command; None for nothing."`
	specialArg
}

func (a markArgs) identifier(command string) string {
	if a.Identifier == nil || a.Identifier == value.False {
		return command
	}
	return value.Text(a.Identifier)
}

type presentArgs struct {
	jobNameArgs
	scheduleArgs
	Comment  *string `arg:"comment" doc:"A comment to put above the job."`
	Disabled bool    `arg:"commented" doc:"Keep the job, switched off."`
	markArgs
}

func planPresent(ctx context.Context, env *module.Env, a presentArgs) (module.Plan, error) {
	command := strings.TrimSpace(a.Name)
	job := jobArgs{commandArg{command}, a.Disabled, a.Comment, identifierArg{a.identifier(command)}}
	if a.Special != "" {
		return a.plan(ctx, env, "Cron", command, job.setter(specialJob, a.Special))
	}
	return a.plan(ctx, env, "Cron", command, job.setter(timedJob, a.fields()...))
}

type absentArgs struct {
	jobNameArgs
	markArgs
	Rest *value.Dict `arg:"**kwargs" doc:"Ignored, so that cron.present can become cron.absent as it stands."`
}

func planAbsent(ctx context.Context, env *module.Env, a absentArgs) (module.Plan, error) {
	command := strings.TrimSpace(a.Name)
	return a.plan(ctx, env, "Cron", command, func(t *tab) (outcome, error) {
		return t.removeJob(command, a.identifier(command), a.Special), nil
	})
}

type variableStateArgs struct {
	variableArg
	valueArg
	ownerArg
}

func planVariable(ctx context.Context, env *module.Env, a variableStateArgs) (module.Plan, error) {
	return a.plan(ctx, env, "Cron env", a.Name, func(t *tab) (outcome, error) { return t.setVariable(a.Name, a.Value) })
}

type noVariableArgs struct {
	variableArg
	ownerArg
}

func planNoVariable(ctx context.Context, env *module.Env, a noVariableArgs) (module.Plan, error) {
	name := strings.TrimSpace(a.Name)
	return a.plan(ctx, env, "Cron env", name, func(t *tab) (outcome, error) { return t.removeVariable(name), nil })
}
