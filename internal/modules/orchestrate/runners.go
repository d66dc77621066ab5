package orchestrate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
)

type runnerArgs struct {
	Name     string        `arg:"name,required" doc:"The function."`
	Args     []value.Value `arg:"arg" doc:"Its arguments."`
	Keywords *value.Dict   `arg:"kwarg" doc:"Its keywords."`
	Saltenv  string        `arg:"saltenv" doc:"The environment, for a function that takes one; the step's own, if not given."`
	Further  *value.Dict   `arg:"**kwargs" doc:"Further keywords of the function."`
}

func (a runnerArgs) call(env *module.Env) module.RunnerCall {
	args := module.ParseValues(a.Args)
	args.Keywords.Update(a.Keywords)
	args.Keywords.Update(a.Further)
	return module.RunnerCall{Function: a.Name, Args: args, Saltenv: cmp.Or(a.Saltenv, env.Saltenv())}
}

func planRunner(_ context.Context, env *module.Env, a runnerArgs) (module.Plan, error) {
	return planCall(env, "Runner", a.call(env)), nil
}

func planWheel(_ context.Context, env *module.Env, a runnerArgs) (module.Plan, error) {
	call := a.call(env)
	call.Wheel = true
	return planCall(env, "Wheel", call), nil
}

// planCall predicts nothing: a runner cannot be trusted with a dry run, so it is not called in one.
func planCall(env *module.Env, kind string, call module.RunnerCall) module.Plan {
	subject := fmt.Sprintf("%s function '%s'", kind, call.Function)
	plan := module.Plan{Comment: subject + " executed.", Pending: subject + " would be executed."}
	plan.Do(func(ctx context.Context, _ *host.Writer, out *module.Outcome) error {
		result, err := env.Runners.Run(ctx, call)
		if err != nil {
			return err
		}
		noteJob(out, result.JobID)
		out.Changes.Set("return", result.Shown())
		if result.Failed() {
			return errors.New(strings.Join(append([]string{subject + " failed."}, result.Problems...), "\n"))
		}
		return nil
	})
	return plan
}

type parallelArgs struct {
	module.Lenient
	Name    string      `arg:"name,required" doc:"The step's name."`
	Runners value.Value `arg:"runners,required" doc:"The runners by their IDs, each with name and kwarg."`
}

func planParallelRunners(_ context.Context, env *module.Env, a parallelArgs) (plan module.Plan, err error) {
	byID, ok := a.Runners.(*value.Dict)
	if name, isText := a.Runners.(value.Str); isText {
		byID = value.DictOf(string(name), value.None)
	} else if !ok {
		return plan, errors.New("The runners parameter must be a string or dict.")
	}
	var ids []string
	var calls []module.RunnerCall
	for id, written := range byID.Named() {
		given, dictErr := module.AsDict(written)
		fields := value.DictOf("name", id)
		fields.Update(given)
		own, bindErr := module.BindAs[runnerArgs]("the runner "+id, value.DeepCopy(fields))
		ids = append(ids, id)
		calls = append(calls, own.call(env))
		err = errors.Join(err, dictErr, bindErr)
	}
	plan.Comment = "All runner functions executed successfully."
	plan.Pending = "The runners " + strings.Join(ids, ", ") + " would be executed."
	plan.Do(func(ctx context.Context, _ *host.Writer, out *module.Outcome) error {
		results := make([]module.RunnerResult, len(calls))
		failures := make([]error, len(calls))
		var running sync.WaitGroup
		for i, call := range calls {
			running.Go(func() {
				if results[i], failures[i] = env.Runners.Run(ctx, call); results[i].Failed() {
					failures[i] = errors.New(strings.Join(append([]string{"Runner " + ids[i] + " failed."}, results[i].Problems...), "\n"))
				}
			})
		}
		running.Wait()
		out.Changes = parallelChanges(ids, results)
		return errors.Join(failures...)
	})
	return plan, err
}

// parallelChanges has the changes of orchestrations, if all the runners were such, and else their answers.
func parallelChanges(ids []string, results []module.RunnerResult) *value.Dict {
	answers := value.NewDict()
	changes := value.NewDict()
	areAllRuns := true
	for i, result := range results {
		answer, _ := result.Value.(*value.Dict)
		answers.Set(ids[i], result.Shown())
		areAllRuns = areAllRuns && answer.Text("outputter") == "highstate"
		if changesWithin(answer.Get("data")).Len() > 0 {
			changes.Set(ids[i], changesWithin(answer.Get("data")))
		}
	}
	if areAllRuns {
		return changes
	}
	return value.DictOf("ret", answers)
}

// changesWithin keeps of nested results only their changes.
func changesWithin(results value.Value) *value.Dict {
	level, _ := results.(*value.Dict)
	if changes := level.Dict("changes"); changes.Text("out") == "highstate" {
		return changes.Dict("ret")
	} else if level.Has("changes") {
		return changes
	}
	found := value.NewDict()
	for key, item := range level.All() {
		if changes := changesWithin(item); changes.Len() > 0 {
			found.Put(key, changes)
		}
	}
	return found
}
