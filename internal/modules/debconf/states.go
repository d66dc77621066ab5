package debconf

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/value"
)

// seen is the type of a line that marks a question as seen or not, and gives no answer.
const seen = "seen"

// isSeen reports whether a question is marked as seen, which debconf-get-selections does not tell.
func (a answer) isSeen(ctx context.Context, env *module.Env) bool {
	out, _ := tool.Ask(ctx, env.Host, "debconf-show", "--", a.owner) // If it fails, so will storing the answer.
	return strings.Contains("\n"+out, "\n* "+a.question+":")
}

// planAnswers stores those of the answers that are not set.
func planAnswers(ctx context.Context, env *module.Env, answers []answer) (plan module.Plan, unchanged string, err error) {
	isSet, err := known(ctx, env)
	var missing []answer
	changes := value.NewDict()
	for _, a := range answers {
		err = cmp.Or(err, a.check())
		switch {
		case a.kind == seen && changes.Has(a.question): // Storing the question's answer resets the mark.
			missing = append(missing, a)
		case isSet[a], a.kind == seen && a.isSeen(ctx, env) == strings.EqualFold(a.text, "true"):
			unchanged += a.question + " "
		default:
			missing = append(missing, a)
			changes.Set(a.question, value.Str(a.shown()))
		}
	}
	if changes.Len() == 0 {
		return module.Unchanged("All specified answers are already set"), unchanged, err
	}
	plan = tool.OneStep("", "", changes, func(ctx context.Context, w *host.Writer) error { return store(ctx, w, missing...) })
	for question, shown := range changes.Named() {
		plan.Predict(question, "New value: "+value.Text(shown))
	}
	return plan, unchanged, err
}

type setStateArgs struct {
	packageArg
	Data *value.Dict `arg:"data,required" doc:"A mapping from each question to its type and value."`
	module.Lenient
}

func planSet(ctx context.Context, env *module.Env, a setStateArgs) (module.Plan, error) {
	var answers []answer
	for question := range a.Data.Named() {
		given := a.Data.Dict(question)
		if !given.Has("type") || !given.Has("value") {
			return module.Plan{}, fmt.Errorf("the question %s needs a type and a value", question)
		}
		text := strings.TrimSpace(given.Text("value"))
		if kind := given.Text("type"); kind == "boolean" || kind == seen {
			text = fmt.Sprint(value.Truth(given.Get("value")) && !strings.EqualFold(text, "false"))
		}
		answers = append(answers, answer{a.Package, question, given.Text("type"), text})
	}
	plan, unchanged, err := planAnswers(ctx, env, answers)
	if len(plan.Steps) > 0 && unchanged != "" {
		plan.Comment = "Unchanged answers: " + unchanged
		plan.Pending = plan.Comment
	}
	return plan, err
}

type fileStateArgs struct {
	Name   string `arg:"name" doc:"Only a label."`
	Source string `arg:"source,required" doc:"The file of answers."`
	templateArgs
}

func planFile(ctx context.Context, env *module.Env, a fileStateArgs) (module.Plan, error) {
	answers, err := a.answers(ctx, env, a.Source)
	if err != nil {
		return module.Plan{}, err
	}
	plan, _, err := planAnswers(ctx, env, answers)
	plan.Pending = "Debconf selections would have been set."
	plan.Comment = "Debconf selections were set."
	return plan, err
}
