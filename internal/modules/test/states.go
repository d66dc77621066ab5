package test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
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
	Comment      string   `arg:"comment" doc:"The comment to report."`
	Warnings     []string `arg:"warnings" doc:"Warnings to report."`
	FailInDryRun bool     `arg:"allow_test_mode_failure" doc:"Fail in a dry run too."`
}

func planConfigured(_ context.Context, _ *module.Env, a configuredArgs) (module.Plan, error) {
	actual := module.Outcome{Comment: a.Comment}
	if !a.Result.toss() {
		actual.Result = module.Failed
	}
	if a.Changes.toss() {
		actual.Changes = pretendedChanges()
	}
	dry := module.Outcome{Comment: cmp.Or(a.Comment, "This is a test"), Changes: actual.Changes}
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

type pillarCheckArgs struct {
	nameArgs
	Present    []string `arg:"present" doc:"Keys that must exist."`
	Boolean    []string `arg:"boolean" doc:"Keys that must be True or False."`
	Integer    []string `arg:"integer" doc:"Keys that must be whole numbers."`
	String     []string `arg:"string" doc:"Keys that must be text."`
	Listing    []string `arg:"listing" doc:"Keys that must be lists."`
	Dictionary []string `arg:"dictionary" doc:"Keys that must be mappings."`
	Verbose    bool     `arg:"verbose" doc:"Also list the keys that pass."`
}

// pillarCheck is what one key must be.
type pillarCheck struct {
	key      string
	typeName string // Empty for any type.
	shown    string // The type as Salt's comment names it.
}

// checks returns one check a key: the last that names it, in the place of the first.
func (a pillarCheckArgs) checks() (checks []pillarCheck) {
	add := func(keys []string, typeName, shown string) {
		for _, key := range keys {
			check := pillarCheck{key, typeName, shown}
			if i := slices.IndexFunc(checks, func(earlier pillarCheck) bool { return earlier.key == key }); i >= 0 {
				checks[i] = check
			} else {
				checks = append(checks, check)
			}
		}
	}
	add(a.Present, "", "None")
	add(a.Boolean, "bool", "<class 'bool'>")
	add(a.Integer, "int", "<class 'int'>")
	add(a.String, "str", "(<class 'str'>,)")
	add(a.Listing, "list", "<class 'list'>")
	add(a.Dictionary, "dict", "<class 'dict'>")
	return checks
}

func (c pillarCheck) admits(v value.Value) bool {
	return c.typeName == "" || c.typeName == v.TypeName() || c.typeName == "int" && v.TypeName() == "bool"
}

func planPillarCheck(_ context.Context, env *module.Env, a pillarCheckArgs) (module.Plan, error) {
	var failed, passed strings.Builder
	for _, check := range a.checks() {
		switch found := value.Traverse(env.Pillar, check.key, ":"); {
		case value.IsNone(found):
			fmt.Fprintf(&failed, "Pillar key \"%s\" is missing.\n", check.key)
		case !check.admits(found):
			fmt.Fprintf(&failed, "Pillar key \"%s\" is not %s.\n", check.key, check.shown)
		default:
			fmt.Fprintf(&passed, "- %s (%s)\n", check.key, check.shown)
		}
	}
	if failed.Len()+passed.Len() == 0 {
		return module.Plan{}, errors.New("test.check_pillar was given no key to check")
	}
	var listing string
	if a.Verbose && passed.Len() > 0 {
		listing = "Those keys passed the check:\n" + passed.String()
	}
	if failed.Len() > 0 {
		return module.Plan{}, errors.New(failed.String() + listing)
	}
	return module.Plan{Comment: listing}, nil
}
