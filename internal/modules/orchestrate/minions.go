package orchestrate

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/brine-cm/brine/internal/control"
	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/wire"
)

type stateArgs struct {
	Name string `arg:"name,required" doc:"The step's name."`
	stepArgs
	Highstate  bool             `arg:"highstate" doc:"Apply the highstate."`
	SLS        module.CommaList `arg:"sls" doc:"Apply these SLS files."`
	Top        string           `arg:"top" doc:"Apply the highstate of this top file."`
	Saltenv    string           `arg:"saltenv" doc:"The environment of the states."`
	Test       value.Value      `arg:"test" doc:"True makes this step a dry run. False makes it act even in one."`
	Pillar     *value.Dict      `arg:"pillar" doc:"Pillar to lay over the minions' own."`
	Pillarenv  string           `arg:"pillarenv" doc:"The only environment to take pillar from."`
	Exclude    value.Value      `arg:"exclude" doc:"SLS files to leave out, or entries such as {id: x}."`
	Expect     bool             `arg:"expect_minions" default:"true" doc:"Fail if the target selects nobody, or a minion does not answer."`
	Concurrent bool             `arg:"concurrent" doc:"Run although another run is under way on a minion."`
	Queue      value.Value      `arg:"queue" doc:"Wait for such a run."`
	_          struct{}         `arg:"orchestration_jid,inert"`
}

func (a stateArgs) call(dry bool) (wire.Call, error) {
	keywords := value.DictOf("queue", value.Truth(a.Queue), "concurrent", a.Concurrent)
	for key, given := range value.DictOf("queue", a.Queue, "pillar", a.Pillar, "pillarenv", a.Pillarenv, "saltenv", a.Saltenv, "exclude", a.Exclude).Named() {
		if value.Truth(given) {
			keywords.Set(key, given)
		}
	}
	if dry || a.Test == value.False {
		keywords.Set("test", value.Bool(dry))
	}
	switch {
	case a.Highstate:
		return wire.NewCall("state.highstate", module.Args{Keywords: keywords}), nil
	case a.Top != "":
		return wire.NewCall("state.top", module.Args{Positional: []value.Value{value.Str(a.Top)}, Keywords: keywords}), nil
	case len(a.SLS) > 0:
		return wire.NewCall("state.sls", module.Args{Positional: []value.Value{value.Str(strings.Join(a.SLS, ","))}, Keywords: keywords}), nil
	}
	return wire.Call{}, errors.New("No highstate or sls specified, no execution made")
}

func planState(_ context.Context, env *module.Env, a stateArgs) (plan module.Plan, err error) {
	plan.Do(func(ctx context.Context, _ *host.Writer, out *module.Outcome) error {
		return a.run(ctx, env, value.Truth(a.Test), out)
	})
	// A prereq only asks, whatever the step says of dry runs.
	plan.Preview = func(ctx context.Context, out *module.Outcome) error {
		return a.run(ctx, env, a.Test != value.False || !env.Config.Bool("test"), out)
	}
	return plan, nil
}

func (a stateArgs) run(ctx context.Context, env *module.Env, dry bool, out *module.Outcome) error {
	call, err := a.call(dry)
	if err != nil {
		return err
	}
	t, err := a.apply(ctx, env, call)
	var updated, unchanged []string
	runs := value.NewDict()
	for _, id := range t.Minions() {
		switch result := t.Returns[id]; {
		case result.Missing != "":
		case result.Failed() || hasChanges(result.Shown()):
			runs.Set(string(id), result.Shown())
			updated = append(updated, string(id))
		default:
			unchanged = append(unchanged, string(id))
		}
	}
	out.Result, out.Changes = module.Succeeded, value.NewDict()
	noteJob(out, string(t.JobID))
	if runs.Len() > 0 {
		out.Changes = value.DictOf("out", "highstate", "ret", runs)
	}
	switch {
	case err != nil:
		return err
	case len(t.Returns) == 0 && a.Expect:
		return fmt.Errorf("No minions returned: the target %s selects none", value.Repr(a.Target))
	case len(t.failed) > a.AllowFail:
		return fmt.Errorf("Run failed on minions: %s%s", strings.Join(t.failed, ", "), t.remarks())
	case dry && runs.Len() > 0:
		out.Result = module.Pending
	}
	out.Comment = "States ran successfully." + sentence(" Updating %s.", updated) + sentence(" No changes made to %s.", unchanged) + t.remarks()
	return nil
}

// apply runs the states on the target or, on a minion without a master, here.
func (a stateArgs) apply(ctx context.Context, env *module.Env, call wire.Call) (tally, error) {
	if env.Config.Text("__role") != "minion" || env.Config.Text("file_client") != "local" {
		return a.send(ctx, env, call, func(r wire.Return) bool { return r.Retcode != 0 || (r.Missing != "" && a.Expect) })
	}
	local := env.Fork()
	local.Config.Opts.Set("test", value.False) // the call says
	args, _ := call.Args()                     // it was packed a moment ago
	results, retcode, err := local.RunJob(ctx, call.Function, args)
	t := tally{Gathered: control.Gathered{Returns: map[wire.MinionID]wire.Return{wire.MinionID(env.Config.ID()): {Value: wire.Pack(results), Retcode: retcode}}}}
	if retcode != 0 {
		t.failed = []string{env.Config.ID()}
	}
	return t, err
}

// hasChanges also counts a state of a dry run that would act, but cannot say how.
func hasChanges(run value.Value) bool {
	reports, _ := run.(*value.Dict)
	for _, item := range reports.All() {
		if report, _ := item.(*value.Dict); value.Truth(report.Get("changes")) || report.Get("result") == value.None {
			return true
		}
	}
	return false
}

func sentence(format string, names []string) string {
	if len(names) == 0 {
		return ""
	}
	return fmt.Sprintf(format, strings.Join(names, ", "))
}

type functionArgs struct {
	Name string `arg:"name,required" doc:"The function."`
	stepArgs
	Args         value.Value `arg:"arg" doc:"Its arguments, as a list."`
	Keywords     *value.Dict `arg:"kwarg" doc:"Its keywords."`
	Expect       bool        `arg:"expect_minions" default:"true" doc:"Fail if a minion does not answer."`
	FailFunction string      `arg:"fail_function" doc:"A function that is given each return, and is true of a good one."`
}

func planFunction(_ context.Context, env *module.Env, a functionArgs) (module.Plan, error) {
	plan := module.Plan{Pending: fmt.Sprintf("Function %s would be executed on target %s", a.Name, value.String(a.Target))}
	if text, ok := a.Args.(value.Str); ok {
		a.Args = value.Of(strings.Fields(string(text)))
		plan.Warnings = []string{"Please specify 'arg' as a list of arguments."}
	}
	args := module.ParseValues(value.Listify(a.Args))
	args.Keywords.Update(a.Keywords)
	plan.Do(func(ctx context.Context, w *host.Writer, out *module.Outcome) error {
		var judgeErr error
		t, err := a.send(ctx, env, wire.NewCall(a.Name, args), func(r wire.Return) bool {
			if r.Missing != "" {
				return a.Expect
			}
			approval := r.Shown()
			if a.FailFunction != "" && approval != value.False && judgeErr == nil {
				approval, judgeErr = env.Act(ctx, w, a.FailFunction, module.Positional(approval))
				approval = value.Bool(value.Truth(approval))
			}
			return r.Retcode != 0 || approval == value.False
		})
		return a.report(t, errors.Join(err, judgeErr), out)
	})
	return plan, nil
}

func (a functionArgs) report(t tally, err error, out *module.Outcome) error {
	var answered []string
	for _, id := range t.Minions() {
		if result := t.Returns[id]; result.Missing == "" {
			out.Changes.Child("ret").Set(string(id), result.Shown())
			answered = append(answered, string(id))
		}
	}
	noteJob(out, string(t.JobID))
	details := sentence(" Function "+strings.ReplaceAll(a.Name, "%", "%%")+" ran on %s.", answered) + t.remarks()
	switch {
	case err != nil:
		return err
	case len(t.failed) > a.AllowFail:
		return fmt.Errorf("Running function %s failed on minions: %s%s", a.Name, strings.Join(t.failed, ", "), details)
	case len(answered) == 0:
		return fmt.Errorf("No minions responded to the target %s%s", value.Repr(a.Target), details)
	}
	out.Comment = "Function ran successfully." + details
	return nil
}
