package inspect

import (
	"context"
	"log/slog"

	"github.com/brine-cm/brine/internal/diag"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/file"
	"github.com/brine-cm/brine/internal/modules/file/manage"
	"github.com/brine-cm/brine/internal/node"
	"github.com/brine-cm/brine/internal/pillar"
	"github.com/brine-cm/brine/internal/python"
	"github.com/brine-cm/brine/internal/state/compile"
	"github.com/brine-cm/brine/internal/state/engine"
	"github.com/brine-cm/brine/internal/value"
)

// Run is what one minion would run. It belongs to one goroutine, and must be closed.
type Run struct {
	Problems
	Env *module.Env
	// HasWholePillar is false if part of the pillar failed.
	HasWholePillar  bool
	*compile.Survey // nil until [Run.Compile]
}

// Begin gives a minion its pillar.
func (t *Tree) Begin(ctx context.Context, minion Minion) *Run {
	r := &Run{Problems: Problems{Doubtful: map[string]string{}}, HasWholePillar: true}
	server := *t.server
	server.Log = slog.New(logged{&r.Problems})
	env := server
	env.Config = t.minion
	env.Grains = minion.Grains
	env.Pillar = minion.Pillar.Copy()
	r.Env = env.Fork()
	r.Env.Config.Opts.Set("id", value.Str(minion.ID))
	r.Env.Grains.Set("id", value.Str(minion.ID))
	if minion.Pillar == nil {
		compiled, err := node.CompilePillar(r.watch(ctx), &server, minion.ID, r.Env.PillarRequest())
		r.Add(err, nil)
		r.HasWholePillar = err == nil && len(r.NotRun) == 0
		r.Env.Pillar = compiled.Copy()
		r.Env.Pillar.Delete(pillar.ErrorsKey)
	} else {
		pillar.NoteSecrets(server.Config, r.Env.Pillar)
	}
	r.Env.Upstream = knownPillar{Upstream: server.Upstream, pillar: r.Env.Pillar}
	return r
}

type knownPillar struct {
	module.Upstream
	pillar *value.Dict
}

func (u knownPillar) Pillar(context.Context, module.PillarRequest) (*value.Dict, error) {
	return value.DeepCopy(u.pillar), nil
}

// Close ends the run's Python.
func (r *Run) Close() { python.Stop(r.Env.Job) }

// Compile compiles the given SLS files or, without any, those of the top file.
func (r *Run) Compile(ctx context.Context, names []string) {
	ctx = r.watch(ctx)
	var choices []compile.Choice
	for _, name := range names {
		choices = append(choices, compile.Choice{Saltenv: r.Env.Saltenv(), SLS: name})
	}
	if len(names) == 0 {
		var err error
		choices, err = compile.Top(ctx, r.Env)
		r.Add(err, nil)
	}
	r.Survey = compile.TakeSurvey(ctx, r.Env, choices)
	for _, err := range r.Survey.Problems {
		r.Add(err, nil)
	}
}

// Links resolves the requisites.
func (r *Run) Links() ([]engine.Link, []engine.BrokenLink) {
	return engine.Links(r.Chunks, r.Env.Config.Strings("disabled_requisites"))
}

// Place finds a state's argument, or its declaration for "".
func Place(chunk *module.Chunk, argument string) diag.Span {
	if chunk.Locate == nil {
		return diag.Span{}
	}
	return chunk.Locate(argument)
}

// Saltenv is the environment of a state's sources.
func Saltenv(chunk *module.Chunk) string {
	if own := chunk.Data.Text("saltenv"); own != "" {
		return own
	}
	return chunk.Saltenv
}

// WritesFiles reports whether [Run.Contents] knows what a state writes.
func WritesFiles(chunk *module.Chunk) bool {
	return chunk.Module == "file" && (chunk.Function == "managed" || chunk.Function == "recurse")
}

// Contents renders what such a state would write, by path. What fails inside a template is among the run's problems.
func (r *Run) Contents(ctx context.Context, chunk *module.Chunk) (map[string]*manage.Content, error) {
	env, own := *r.Env, *chunk
	own.Saltenv = Saltenv(chunk)
	env.Turn = &module.Turn{Chunk: &own, All: r.Chunks}
	return file.Foresee(r.watch(ctx), &env, chunk)
}
