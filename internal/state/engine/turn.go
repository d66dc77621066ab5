package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"time"

	"github.com/brine-cm/brine/internal/diag"
	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
)

// turn is one state's part of a run. It touches nothing of the graph, so that
// a parallel state can take its turn on another goroutine.
type turn struct {
	run      *run
	node     *node
	chunk    *module.Chunk
	decision decision
	dry      bool

	env    *module.Env
	writer *host.Writer // under the state's runas and umask
}

func (r *run) newTurn(env *module.Env, n *node, d decision, predicting bool) *turn {
	return &turn{run: r, node: n, chunk: n.chunk, decision: d, dry: r.DryRun || predicting, env: env}
}

// take fills in the report.
func (t *turn) take(ctx context.Context, report *Report) {
	defer func() {
		if problem := recover(); problem != nil {
			t.env.Log.DebugContext(ctx, string(debug.Stack()))
			report.Outcome = failure(fmt.Errorf("%s met a bug in Brine: %v. Run with -l debug, and report it", t.chunk.FullName(), problem))
		}
		report.Duration = time.Since(report.Started)
	}()
	if t.decision.outcome != nil {
		report.Outcome, report.Skipped = *t.decision.outcome, t.decision.skipped
		return
	}
	state, err := t.enter()
	if err != nil {
		report.Outcome = failure(err)
		return
	}
	t.env.Log.InfoContext(ctx, "Running state", "name", module.RedactURLs(t.chunk.Name()), "function", t.chunk.FullName())
	report.Outcome = t.withRetries(ctx, func() module.Outcome {
		var out module.Outcome
		out, report.Guarded = t.attempt(ctx, state)
		return out
	})
}

func failure(err error) module.Outcome {
	return module.Outcome{Result: module.Failed, Comment: err.Error()}
}

// enter finds the state function, and gives the turn an Env with the state's own settings.
func (t *turn) enter() (*module.State, error) {
	data := t.chunk.Data
	if err := t.checkEnabled(); err != nil {
		return nil, err
	}
	if name := data.Get("name"); value.Truth(name) && value.TypeName(name) != "str" {
		return nil, t.errorAt("names", fmt.Sprintf("The name %s is not formed as a string, but is a %s", value.Repr(name), name.TypeName()), "put it in quotes")
	}
	settings := t.run.writer.Settings()
	settings.RunAs = cmp.Or(data.Text("runas"), settings.RunAs)
	if umask := data.Text("umask"); umask != "" {
		mode, err := host.ParseMode(umask)
		if err != nil {
			return nil, t.errorAt("umask", "Invalid umask: "+umask, "")
		}
		settings.Umask = &mode
	}
	t.writer = t.run.writer.With(settings)
	t.env = t.env.On(t.writer)

	chunk := *t.chunk
	if saltenv := data.Text("saltenv"); saltenv != "" && !t.env.Config.Bool("lock_saltenv") {
		chunk.Saltenv = saltenv
	}
	t.env.Turn = &module.Turn{
		Chunk: t.chunk, All: t.run.graph.chunks, Requisites: t.node.targets, Triggers: t.decision.triggers,
		Foreseen: t.run.isForeseen,
	}
	if chunk.Saltenv != t.chunk.Saltenv {
		t.env.Turn.Chunk = &chunk
	}

	state, err := t.env.Table.State(t.env, t.chunk.FullName())
	if missing, ok := errors.AsType[*module.UnavailableError](err); ok {
		summary := fmt.Sprintf("State '%s' was not found in SLS '%s'", missing.Name, t.chunk.SLS)
		if t.chunk.SLS == "" {
			summary = fmt.Sprintf("Specified state '%s' was not found", missing.Name)
		}
		return nil, t.errorAt("", summary, missing.Reason())
	}
	return state, err
}

func (r *run) isForeseen(thing module.Thing) bool {
	_, foreseen := r.foreseen.Load(thing)
	return foreseen
}

// attempt runs the guards, the state, its reaction to a watch, and check_cmd.
func (t *turn) attempt(ctx context.Context, state *module.State) (out module.Outcome, guarded bool) {
	out, guarded, err := t.guard(ctx)
	switch {
	case err != nil:
		return failure(err), false
	case guarded:
	case t.run.Mock:
		return module.Outcome{Comment: "Not called, mocked"}, false
	default:
		guardWarnings := out.Warnings
		out = t.act(ctx, state)
		out.Warnings = append(guardWarnings, out.Warnings...)
	}
	// A state that has yet to act cannot be judged by its effect.
	if t.chunk.Data.Has("check_cmd") && state.Signature().Param("check_cmd") == nil && out.Result != module.Pending {
		t.check(ctx, &out)
	}
	return out, guarded
}

func (t *turn) act(ctx context.Context, state *module.State) module.Outcome {
	if met, err := t.meetsGlobalConditions(ctx); err != nil {
		return failure(err)
	} else if !met {
		return module.Outcome{Result: module.Pending, Comment: "Failed to meet global state conditions. State not called."}
	}
	data, err := fillSlots(ctx, t.env, t.chunk.Data, module.IsEngineKeyword)
	if err != nil {
		return failure(err)
	}
	out := t.call(ctx, state, data, t.chunk.Function != "mod_watch")
	if len(t.decision.triggers) > 0 && t.chunk.Function != "mod_watch" && (out.Changes.Len() == 0 || out.LeavesWatch) && out.Result != module.Failed {
		if reaction, err := t.env.Table.State(t.env, t.chunk.Module+".mod_watch"); err == nil {
			out = followedBy(out, t.call(ctx, reaction, watchData(data, t.chunk), false))
		}
	}
	if out.Name == nil {
		out.Name = data.Get("name")
	}
	return out
}

// followedBy is the outcome of a mod_watch, with what the state itself had to say.
func followedBy(own, reaction module.Outcome) module.Outcome {
	reaction.Warnings = append(own.Warnings, reaction.Warnings...)
	if own.LeavesWatch {
		own.Changes.Update(reaction.Changes)
		reaction.Changes, reaction.Comment = own.Changes, own.Comment+"\n"+reaction.Comment
	}
	return reaction
}

// watchData returns the arguments of the mod_watch of a state.
func watchData(data *value.Dict, of *module.Chunk) *value.Dict {
	data = data.Copy()
	data.Set("sfun", value.Str(of.Function))
	data.Set("fun", value.Str("mod_watch"))
	return data
}

// call plans, and then applies the plan or reports it. A mod_watch is not
// strict, since it gets the arguments of another function.
func (t *turn) call(ctx context.Context, state *module.State, data *value.Dict, strict bool) module.Outcome {
	planner, unknown, err := state.Bind(data)
	if problem, ok := errors.AsType[*module.ArgumentError](err); ok {
		if problem.Missing {
			problem.Problem = fmt.Sprintf("Missing parameter %s for state %s", problem.Argument, state.Name)
		}
		return failure(t.errorAt(problem.Argument, problem.Problem, problem.Hint))
	}
	var warnings []string
	for _, problem := range unknown {
		if !strict {
			break
		}
		located := t.errorAt(problem.Argument, problem.Problem, problem.Hint)
		if !state.Signature().Lenient {
			return failure(located)
		}
		warnings = append(warnings, located.Brief())
	}
	var out module.Outcome
	switch plan, err := planner(ctx, t.env); {
	case err != nil:
		out = failure(err)
		out.Warnings = plan.Warnings
	case !t.dry:
		out = plan.Apply(ctx, t.writer)
	default:
		if out = plan.DryRun(ctx); t.run.DryRun && out.Result != module.Failed {
			for _, thing := range plan.Creates {
				t.run.foreseen.Store(thing, true)
			}
		}
	}
	out.Warnings = append(warnings, out.Warnings...)
	return out
}

// errorAt returns an error at one of the state's arguments, or at its declaration for "".
func (t *turn) errorAt(argument, summary, hint string) *diag.Diagnostic {
	problem := &diag.Diagnostic{Summary: summary, Hint: hint}
	if t.chunk.Locate != nil {
		problem.Span = t.chunk.Locate(argument)
	}
	return problem
}
