package state

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/state/compile"
	"github.com/brine-cm/brine/internal/value"
)

// treeArgs are those of the functions that take states from the file server.
type treeArgs struct {
	module.Lenient
	scopeArgs
	Exclude   value.Value      `arg:"exclude" doc:"SLS files to leave out, or entries such as {id: x}."`
	Whitelist module.CommaList `arg:"whitelist" doc:"In a highstate, take only these of the top file's SLS files."`
	Terse     bool             `arg:"terse" doc:"Return only the states that changed or did not succeed."`
	_         struct{}         `arg:"force,unsupported"`
	_         struct{}         `arg:"cache,inert"`
	_         struct{}         `arg:"cache_name,inert"`
	Sync      module.CommaList `arg:"sync_mods" doc:"The kinds of Python plug-ins to sync first, or all. A highstate syncs all."`
	_         struct{}         `arg:"orchestration_jid,inert"`
}

type applyArgs struct {
	Mods module.CommaList `arg:"mods" doc:"The SLS files. Without any, the highstate."`
	treeArgs
}

type slsArgs struct {
	Mods module.CommaList `arg:"mods,required" doc:"The SLS files."`
	treeArgs
}

func apply(ctx context.Context, env *module.Env, w *host.Writer, a applyArgs) (value.Value, error) {
	r := a.highstateRun()
	if len(a.Mods) > 0 {
		r = a.slsRun(a.Mods)
	}
	r.function = "state.apply"
	return r.apply(ctx, env, w)
}

func dryRun(ctx context.Context, env *module.Env, w *host.Writer, a applyArgs) (value.Value, error) {
	a.Test = value.True
	return apply(ctx, env, w, a)
}

func applySLS(ctx context.Context, env *module.Env, w *host.Writer, a slsArgs) (value.Value, error) {
	return a.slsRun(a.Mods).apply(ctx, env, w)
}

func applyHighstate(ctx context.Context, env *module.Env, w *host.Writer, a treeArgs) (value.Value, error) {
	return a.highstateRun().apply(ctx, env, w)
}

type topArgs struct {
	Top string `arg:"topfn,required" doc:"The top file's path on the file server."`
	treeArgs
}

func applyTop(ctx context.Context, outer *module.Env, w *host.Writer, a topArgs) (value.Value, error) {
	env := *outer
	env.Config = outer.Config.With(value.DictOf("state_top", a.Top))
	return a.highstateRun().apply(ctx, &env, w)
}

type idArgs struct {
	ID string `arg:"id_,required,alias=id" doc:"The ID to apply."`
	slsArgs
}

func applyID(ctx context.Context, env *module.Env, w *host.Writer, a idArgs) (value.Value, error) {
	r := a.slsRun(a.Mods)
	compileAll := r.compile
	var unknown error
	r.function = "state.sls_id"
	r.only = func(chunk *module.Chunk) bool { return chunk.ID == a.ID }
	r.compile = func(ctx context.Context, env *module.Env) ([]*module.Chunk, error) {
		chunks, err := compileAll(ctx, env)
		if err == nil && !slices.ContainsFunc(chunks, r.only) {
			unknown = fmt.Errorf("No matches for ID '%s' found in SLS '%s' within saltenv '%s'", a.ID, strings.Join(a.Mods, ","), env.Saltenv())
			return nil, unknown
		}
		return chunks, err
	}
	result, err := r.apply(ctx, env, w)
	if unknown != nil { // the call is at fault, not the tree
		return nil, unknown
	}
	return result, err
}

func (a treeArgs) syncedKinds() []string {
	if slices.Contains(a.Sync, "True") {
		return []string{"all"}
	}
	return a.Sync
}

func (a treeArgs) slsRun(mods []string) run {
	compileSLS := func(ctx context.Context, env *module.Env) ([]*module.Chunk, error) {
		if err := checkEnabled(env, mods); err != nil {
			return nil, err
		}
		high, err := loadSLS(ctx, env, mods)
		if err != nil {
			return nil, err
		}
		return a.compile(env, high)
	}
	return run{function: "state.sls", sync: a.syncedKinds(), scopeArgs: a.scopeArgs, terse: a.Terse, compile: compileSLS}
}

func (a treeArgs) highstateRun() run {
	return run{function: "state.highstate", sync: []string{"all"}, scopeArgs: a.scopeArgs, terse: a.Terse, compile: a.compileTop}
}

// compileTop compiles what the top file gives this minion, as far as the whitelist allows.
func (a treeArgs) compileTop(ctx context.Context, env *module.Env) ([]*module.Chunk, error) {
	if checkEnabled(env, []string{"highstate"}) != nil {
		return nil, errors.New("Salt highstate run is disabled. To re-enable, run state.enable highstate")
	}
	choices, err := compile.Top(ctx, env)
	if err != nil {
		return nil, err
	}
	if len(choices) == 0 {
		return nil, noStatesError{"No Top file or master_tops data matches found."}
	}
	choices = slices.DeleteFunc(choices, func(c compile.Choice) bool { return len(a.Whitelist) > 0 && !slices.Contains(a.Whitelist, c.SLS) })
	if len(choices) == 0 {
		return nil, noStatesError{"No states found for this minion"}
	}
	high, err := compile.Load(ctx, env, choices)
	if err != nil {
		return nil, err
	}
	return a.compile(env, high)
}

func (a treeArgs) compile(env *module.Env, high *compile.High) ([]*module.Chunk, error) {
	if text, ok := a.Exclude.(value.Str); ok {
		a.Exclude = value.Of(value.CommaList(text))
	}
	high.Exclude(value.Listify(a.Exclude)...)
	return high.Compile(env.Config)
}

// loadSLS also settles the environment, which templates read from opts.
func loadSLS(ctx context.Context, env *module.Env, mods []string) (*compile.High, error) {
	saltenv := cmp.Or(env.Config.Text("saltenv"), "base")
	env.Config.Opts.Set("saltenv", value.Str(saltenv))
	choices := make([]compile.Choice, len(mods))
	for i, sls := range mods {
		choices[i] = compile.Choice{Saltenv: saltenv, SLS: sls}
	}
	return compile.Load(ctx, env, choices)
}
