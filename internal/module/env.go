package module

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"

	"github.com/brine-cm/brine/internal/config"
	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/value"
)

// Env is all that a template, function or state sees. It belongs to one
// goroutine; [Env.Fork] makes one for another. To vary a field, copy the struct.
type Env struct {
	Config   *config.Config
	Grains   *value.Dict
	Pillar   *value.Dict
	Upstream Upstream
	Host     *host.Reader
	Table    *Table
	Plugins  Plugins // may be nil
	Runners  Runners
	Log      *slog.Logger
	Job      *Job

	// PillarErr is why the pillar could not be compiled. While it is set, no state runs.
	PillarErr error
	// PillarIsKept is set if Pillar was compiled before this job, so that a state run must ask for a fresh one.
	PillarIsKept bool
	// PillarOverride is the pillar that the command line gave, or nil.
	PillarOverride *value.Dict
	// LoadGrains computes the grains afresh.
	LoadGrains func(context.Context) (*value.Dict, error)
	// Turn is set while a state plans and applies.
	Turn *Turn

	writer *host.Writer
}

// On returns a copy of e that works on the given machine.
func (e *Env) On(w *host.Writer) *Env {
	env := *e
	env.Host, env.writer = &w.Reader, w
	return &env
}

// Fork returns a copy of e that shares nothing mutable with it.
func (e *Env) Fork() *Env {
	env := *e
	env.Config = &config.Config{Opts: value.DeepCopy(e.Config.Opts)}
	env.Grains = value.DeepCopy(e.Grains)
	env.Pillar = value.DeepCopy(e.Pillar)
	env.Job = NewJob(e.Job.ID)
	return &env
}

// Saltenv is the environment of a salt:// URL that names none.
func (e *Env) Saltenv() string {
	if e.Turn != nil {
		return e.Turn.Chunk.Saltenv
	}
	return cmp.Or(e.Config.Text("saltenv"), "base")
}

// Foreseen is [Turn.Foreseen], and false outside a state.
func (e *Env) Foreseen(kind ThingKind, name string) bool {
	return e.Turn != nil && e.Turn.Foreseen(Thing{kind, name})
}

// Has reports whether a function can be called here.
func (e *Env) Has(name string) bool {
	_, err := e.Table.Function(e, name)
	return err == nil
}

// Call calls any function for the operator or for the tree's own code: a
// template, a slot or a guard. That code runs in a dry run too. Built-in modules
// use [Env.Query] and [Env.Act] instead.
func (e *Env) Call(ctx context.Context, name string, args Args) (value.Value, error) {
	return e.Act(ctx, e.writer, name, args)
}

// Act calls any function, for a caller that may change the machine.
func (e *Env) Act(ctx context.Context, w *host.Writer, name string, args Args) (value.Value, error) {
	f, err := e.Table.Function(e, name)
	if err != nil {
		return nil, err
	}
	return f.invoke(ctx, e, w, args)
}

// Query calls a function that changes nothing, and refuses any other.
func (e *Env) Query(ctx context.Context, name string, args Args) (value.Value, error) {
	f, err := e.Table.Function(e, name)
	if err != nil {
		return nil, err
	}
	if f.Acts {
		return nil, fmt.Errorf("%s may change the machine, so only a step can call it", name)
	}
	return f.invoke(ctx, e, nil, args)
}

// Option finds a module's setting, such as "postgres.port", in the config, the
// grains or the pillar, in that order. It returns nil if none has it.
func (e *Env) Option(key string) value.Value {
	for _, source := range []*value.Dict{e.Config.Opts, e.Grains, e.Pillar} {
		if found := value.Traverse(source, key, ":"); found != nil {
			return found
		}
	}
	return nil
}

// ReloadPillar compiles the pillar again, in place, so that every copy of e sees it.
func (e *Env) ReloadPillar(ctx context.Context) error {
	pillar, err := e.Upstream.Pillar(ctx, e.PillarRequest())
	if err == nil {
		e.Pillar.Clear()
		e.Pillar.Update(pillar)
	}
	return err
}

// PillarRequest asks for the pillar that belongs to e.
func (e *Env) PillarRequest() PillarRequest {
	return PillarRequest{
		Grains:    e.Grains,
		Saltenv:   e.Config.Text("saltenv"),
		Pillarenv: e.Config.Text("pillarenv"),
		Override:  e.PillarOverride,
	}
}

// ReloadGrains computes the grains again, in place, so that every copy of e sees them.
func (e *Env) ReloadGrains(ctx context.Context) error {
	grains, err := e.LoadGrains(ctx)
	if err == nil {
		e.Grains.Clear()
		e.Grains.Update(grains)
	}
	return err
}

// RunJob calls the function of e's job. The status that it returns is not 0 if
// the function set it, or returned a mapping whose "result" or "success" is false.
func (e *Env) RunJob(ctx context.Context, name string, args Args) (result value.Value, retcode int, err error) {
	e.Job.SetRetcode(0) // whatever the pillar's templates ran
	if result, err = e.Call(ctx, name, args); err != nil {
		return nil, 1, err
	}
	data, _ := result.(*value.Dict)
	for _, key := range []string{"result", "success"} {
		if data.Has(key) && !value.Truth(data.Get(key)) {
			retcode = 1
		}
	}
	return result, cmp.Or(e.Job.Retcode(), retcode), nil
}
