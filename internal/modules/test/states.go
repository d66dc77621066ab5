package test

import (
	"cmp"
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
)

type nameArgs struct {
	Name string `arg:"name,required" doc:"Any name."`
}

type nopArgs struct {
	nameArgs
	keywordArgs
}

type commentArgs struct {
	module.Lenient
	nameArgs
	Comment *[]string `arg:"comment" doc:"The comment to report, or a list of its lines."`
}

func (a commentArgs) or(usual string) string {
	if a.Comment == nil {
		return usual
	}
	return strings.Join(*a.Comment, "\n")
}

func pretendedChanges() *value.Dict {
	return value.DictOf("testing", value.DictOf("old", "Unchanged", "new", "Something pretended to change"))
}

// reporting is the plan of a state that touches nothing, and reports actual or, in a dry run, dry.
func reporting(actual, dry module.Outcome) module.Plan {
	report := func(out *module.Outcome, as module.Outcome) error {
		out.Result = as.Result
		out.Comment = as.Comment
		out.Changes = as.Changes.Copy()
		return nil
	}
	return module.Plan{
		Steps:   []module.Step{func(_ context.Context, _ *host.Writer, out *module.Outcome) error { return report(out, actual) }},
		Preview: func(_ context.Context, out *module.Outcome) error { return report(out, dry) },
	}
}

func planNop(context.Context, *module.Env, nopArgs) (module.Plan, error) {
	return module.Plan{Comment: "Success!"}, nil
}

func planSuccess(_ context.Context, _ *module.Env, a commentArgs) (module.Plan, error) {
	return module.Plan{Comment: a.or("Success!")}, nil
}

func planFailure(_ context.Context, _ *module.Env, a commentArgs) (module.Plan, error) {
	return reporting(
		module.Outcome{Result: module.Failed, Comment: a.or("Failure!")},
		module.Outcome{Result: module.Failed, Comment: "If we weren't testing, this would be a failure!"},
	), nil
}

func planChange(_ context.Context, _ *module.Env, a commentArgs) (module.Plan, error) {
	return reporting(
		module.Outcome{Comment: a.or("Success!"), Changes: pretendedChanges()},
		module.Outcome{Result: module.Pending, Comment: "If we weren't testing, this would be successful with changes", Changes: pretendedChanges()},
	), nil
}

func planFailedChange(_ context.Context, _ *module.Env, a commentArgs) (module.Plan, error) {
	return reporting(
		module.Outcome{Result: module.Failed, Comment: a.or("Failure!"), Changes: pretendedChanges()},
		module.Outcome{Result: module.Pending, Comment: "If we weren't testing, this would be failed with changes", Changes: pretendedChanges()},
	), nil
}

// coin is an argument that is True, False or "Random".
type coin struct{ heads, random bool }

// BindValue implements [module.Binder].
func (c *coin) BindValue(v value.Value) error {
	fixed, isBool := v.(value.Bool)
	*c = (coin{bool(fixed), !isBool})
	if !isBool && !strings.EqualFold(value.String(v), "random") {
		return errors.New("it must be either True, False, or 'Random'")
	}
	return nil
}

func (c coin) toss() bool { return c.heads || (c.random && rand.IntN(2) == 0) }

type configuredArgs struct {
	nameArgs
	Changes      coin     `arg:"changes" default:"true" doc:"Whether to pretend to change something: True, False or Random."`
	Result       coin     `arg:"result" default:"true" doc:"Whether to succeed: True, False or Random."`
	Comment      []string `arg:"comment" doc:"The comment to report, or a list of its lines."`
	Warnings     []string `arg:"warnings" doc:"Warnings to report."`
	FailInDryRun bool     `arg:"allow_test_mode_failure" doc:"Fail in a dry run too."`
}

func planConfigured(_ context.Context, _ *module.Env, a configuredArgs) (module.Plan, error) {
	actual := module.Outcome{Comment: strings.Join(a.Comment, "\n")}
	if !a.Result.toss() {
		actual.Result = module.Failed
	}
	if a.Changes.toss() {
		actual.Changes = pretendedChanges()
	}
	dry := module.Outcome{Comment: cmp.Or(actual.Comment, "This is a test"), Changes: actual.Changes}
	if a.FailInDryRun && a.Result == (coin{}) {
		dry.Result = module.Failed
	} else if a.Changes != (coin{}) {
		dry.Result = module.Pending
	}
	plan := reporting(actual, dry)
	plan.Warnings = a.Warnings
	return plan, nil
}

type notificationArgs struct {
	module.Lenient
	nameArgs
	Text value.Value `arg:"text,required" doc:"The text, or a list of its lines."`
}

func planNotification(_ context.Context, _ *module.Env, a notificationArgs) (module.Plan, error) {
	if !value.Truth(a.Text) {
		return module.Plan{}, errors.New("Missing required argument text.")
	}
	return module.Plan{Comment: strings.Join(value.Strings(a.Text), "\n")}, nil
}

type watchArgs struct {
	commentArgs
	Result  bool        `arg:"result" default:"true" doc:"Whether to succeed."`
	Changes value.Value `arg:"changes" doc:"The changes to report."`
}

func planWatch(_ context.Context, env *module.Env, a watchArgs) (module.Plan, error) {
	out := module.Outcome{Comment: a.or("Watch statement fired.")}
	if out.Changes, _ = a.Changes.(*value.Dict); out.Changes == nil {
		var changed []string
		for _, chunk := range env.Turn.Triggers {
			if slices.Contains(env.Turn.Requisites("watch"), chunk) { // Salt lists none of listen and watch_any
				changed = append(changed, chunk.Module+": "+chunk.ID)
			}
		}
		out.Changes = value.DictOf("Requisites with changes", changed)
	}
	if !a.Result {
		out.Result = module.Failed
	}
	return reporting(out, out), nil
}
