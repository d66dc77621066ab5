package cron

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/file/diff"
	"github.com/brine-cm/brine/internal/modules/file/edit"
	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/source"
	"github.com/brine-cm/brine/internal/source/rendered"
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

type fileArgs struct {
	Source   value.Value `arg:"name,required" doc:"The source of the crontab, or a list of which the first that exists is used."`
	Hash     string      `arg:"source_hash" doc:"The checksum of a remote source, or the address of a file of them."`
	HashName string      `arg:"source_hash_name" doc:"Whose line of that file to take."`
	ownerArg
	Template string      `arg:"template" doc:"The engine that renders the source, such as jinja."`
	Context  *value.Dict `arg:"context" doc:"Variables of the template, over the defaults."`
	Replace  bool        `arg:"replace" default:"true" doc:"Replace a crontab that the user has."`
	Defaults *value.Dict `arg:"defaults" doc:"Variables of the template."`
	Backup   string      `arg:"backup" doc:"With minion or both, keep the old crontab under file_backup in the cache."`
	Rest     *value.Dict `arg:"**kwargs" doc:"Further variables of the template."`
}

func (a fileArgs) text(ctx context.Context, env *module.Env) (string, error) {
	options := source.Options{Hash: a.Hash, HashName: a.HashName}
	found, err := source.Find(ctx, env, a.Source, env.Saltenv(), options)
	if err != nil {
		return "", err
	}
	local, err := found.Fetch(ctx)
	if err != nil {
		return "", err
	}
	variables := a.Rest.Copy()
	variables.Update(value.Merge(value.DeepCopy(a.Defaults.Copy()), a.Context.Copy(), false))
	file, err := rendered.Source(ctx, env, a.Template, found.Location, local, variables)
	text := edit.Parse(file.Text).Text // cron takes neither a byte order mark nor CRLF
	if text != "" && !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	return text, err
}

func planFile(ctx context.Context, env *module.Env, a fileArgs) (module.Plan, error) {
	if _, err := env.Host.User(ctx, a.User); err != nil && !env.Foreseen(module.UserThing, a.User) {
		return module.Plan{}, err
	}
	have, err := readText(ctx, env, a.User)
	if err != nil || !a.Replace && have != "" {
		return module.Unchanged("User %s already has a crontab. No changes made", a.User), err
	}
	want, err := a.text(ctx, env)
	if err != nil || want == have {
		return module.Unchanged("Crontab for user %s is in the correct state", a.User), err
	}
	if have == "" {
		have = "\n" // as Salt's diff shows it
	}
	difference := diff.Text(have, want)
	return tool.OneStep("The following values are set to be changed:\ndiff: "+difference+"\n",
		fmt.Sprintf("Crontab for user %s was updated", a.User), a.changes(ctx, env, difference),
		func(ctx context.Context, w *host.Writer) error {
			if err := a.backUp(env, w, have); err != nil {
				return err
			}
			return install(ctx, w, a.User, want)
		}), nil
}

// changes names the owner too, as Salt does where that is not root.
func (a fileArgs) changes(ctx context.Context, env *module.Env, difference string) *value.Dict {
	changes := value.DictOf("diff", difference)
	if user, err := env.Host.User(ctx, a.User); err == nil && user.UID != 0 {
		changes.Update(value.DictOf("user", user.Name, "group", env.Host.GroupName(ctx, user.GID)))
	}
	return changes
}

func (a fileArgs) backUp(env *module.Env, w *host.Writer, text string) error {
	if a.Backup != "minion" && a.Backup != "both" {
		return nil
	}
	folder := filepath.Join(env.Config.Text("cachedir"), "file_backup", "crontabs")
	if err := w.MkdirAll(folder, host.Attributes{Mode: new(host.Mode(0o700))}); err != nil {
		return err
	}
	name := a.User + "_" + time.Now().Format("20060102T150405.000000")
	return w.WriteText(filepath.Join(folder, name), text, host.Attributes{Mode: new(host.Mode(0o600))})
}
