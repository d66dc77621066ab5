package python

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
)

type stateArgs struct {
	Name     value.Value `arg:"name" doc:"The state's name."`
	Keywords *value.Dict `arg:"**kwargs" doc:"As the Python function takes them."`
}

// stateFunction is where a state is defined.
type stateFunction struct {
	path, name string
	line       int
}

// plan cannot look first: the function decides and acts at once, and is trusted to honour __opts__["test"].
func (f stateFunction) plan(_ context.Context, env *module.Env, a stateArgs) (plan module.Plan, err error) {
	plan.Do(func(ctx context.Context, w *host.Writer, out *module.Outcome) error {
		return f.run(ctx, *env, w, a, out)
	})
	plan.Preview = func(ctx context.Context, out *module.Outcome) error { return f.run(ctx, *env, nil, a, out) }
	return plan, nil
}

func (f stateFunction) run(ctx context.Context, env module.Env, w *host.Writer, a stateArgs, out *module.Outcome) error {
	env.Config = env.Config.With(value.DictOf("test", w == nil))
	own, low := value.NewDict(), env.Turn.Chunk.Data.Copy()
	low.Set("name", a.Name)
	if f.name == "mod_watch" && !low.Has("sfun") {
		low.Set("sfun", value.Str(env.Turn.Chunk.Function))
	}
	for key, argument := range a.Keywords.Named() {
		if !module.IsEngineKeyword(key) && f.name != "mod_watch" {
			own.Set(key, argument)
		}
	}
	answer, err := caller{&env, w}.ask(ctx, "run_state", f.path, f.name, own, low)
	if errors.Is(err, errHostLost) {
		return fmt.Errorf("%w, in the state at line %d", err, f.line)
	} else if err != nil {
		return err
	}
	ended, _ := answer.(*value.Dict)
	if err := readOutcome(ended.Get("report"), out); err != nil {
		return fmt.Errorf("%w (%s, line %d)", err, f.path, f.line)
	}
	if place := ended.Text("printed"); place != "" { // its changes stay on record
		return fmt.Errorf("The state printed to standard output (%s); use the logging module. Its own comment: %s", place, out.Comment)
	}
	return nil
}

func readOutcome(answer value.Value, out *module.Outcome) error {
	report, _ := answer.(*value.Dict)
	for _, key := range []string{"result", "comment", "changes"} {
		if !report.Has(key) {
			return fmt.Errorf("The state must return a dict that has '%s', and returned a %s without it", key, answer.TypeName())
		}
	}
	changes, isDict := report.Delete("changes").(*value.Dict)
	if !isDict {
		return errors.New("The state's 'changes' must be a dict")
	}
	out.Name = report.Delete("name")
	out.Changes = changes
	out.Warnings = value.Strings(report.Delete("warnings"))
	out.Comment = strings.Join(value.Strings(report.Delete("comment")), "\n")
	switch report.Delete("result") {
	case value.True:
		out.Result = module.Succeeded
	case value.False:
		out.Result = module.Failed
	case value.None:
		out.Result = module.Pending
	default:
		return errors.New("The state's 'result' must be True, False or None")
	}
	parts := value.Listify(report.Delete("sub_state_run"))
	out.Extra = report
	return readParts(parts, out)
}

// readParts reads the results of other states' work that a state reports as its sub_state_run.
func readParts(reports []value.Value, out *module.Outcome) error {
	for _, item := range reports {
		report, _ := item.(*value.Dict)
		low := report.Dict("low")
		part := module.Part{Module: low.Text("state"), Function: low.Text("fun")}
		if err := readOutcome(item, &part.Outcome); err != nil {
			return fmt.Errorf("In sub_state_run: %w", err)
		}
		part.Name, part.Extra = cmp.Or(low.Get("name"), part.Name), nil
		out.Parts = append(out.Parts, part)
	}
	return nil
}
