package module

import (
	"context"
	"reflect"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/value"
)

// Module is the functions and states of one subject.
type Module struct {
	Functions []*Function
	States    []*State

	// Available, if set, tells why the module cannot work here, such as a missing
	// program. It is asked on each use, since a state may install that program,
	// so it must be cheap.
	Available func(env *Env) error

	// Provider, if set, names the Salt module whose work this one does here, such
	// as "aptpkg" for pkg. Trees ask with test.provider.
	Provider func(env *Env) string

	// Aggregate, if set, is Salt's mod_aggregate. It may fold the work of chunks
	// of the same state module that have yet to run into current's Data, and
	// returns those that it folded.
	Aggregate func(current *Chunk, later []*Chunk) (folded []*Chunk)
}

// Declaration is what functions and states have in common.
type Declaration struct {
	Name string // such as "file.managed"
	Doc  string
	// IsPlugin is set if it is a tree's own. Then only Doc describes its arguments.
	IsPlugin bool

	// body is the declared Go function, whose last parameter is the struct of arguments.
	// It is called by reflection: a typed adapter for each declaration costs the agent over 2 MiB.
	body   any
	module *Module
	order  string // see [Function.Ordered]
}

func (d *Declaration) argsType() reflect.Type {
	body := reflect.TypeOf(d.body)
	return body.In(body.NumIn() - 1)
}

// call runs the body, which returns a result and an error.
func (d *Declaration) call(args ...reflect.Value) (any, error) {
	results := reflect.ValueOf(d.body).Call(args)
	err, _ := results[1].Interface().(error)
	return results[0].Interface(), err
}

// Signature describes the arguments.
func (d *Declaration) Signature() *Signature {
	if d.order == "" {
		return signatureOf(d.argsType())
	}
	return signatureOf(d.argsType()).ordered(strings.Fields(d.order))
}

// ModuleName returns the part of the name before the dot.
func (d *Declaration) ModuleName() string {
	name, _, _ := strings.Cut(d.Name, ".")
	return name
}

// Provider returns what [Module.Provider] says, or else the module's own name.
func (d *Declaration) Provider(env *Env) string {
	if d.module.Provider == nil {
		return d.ModuleName()
	}
	return d.module.Provider(env)
}

// Function is an execution function, such as file.read.
type Function struct {
	Declaration
	Outputter string // how the command line shows the result; "" is the default
	Acts      bool   // whether it may change the machine
}

// Query declares a function that changes nothing. A is its struct of arguments,
// and R anything that [value.Of] converts.
func Query[A, R any](name, doc string, run func(context.Context, *Env, A) (R, error)) *Function {
	return newFunction(name, doc, run, false)
}

// Action declares a function that may change the machine. See [Query].
func Action[A, R any](name, doc string, run func(context.Context, *Env, *host.Writer, A) (R, error)) *Function {
	return newFunction(name, doc, run, true)
}

// newFunction and newState are not inlined, since there are a thousand calls of them.
//
//go:noinline
func newFunction(name, doc string, body any, acts bool) *Function {
	return &Function{Declaration: Declaration{Name: name, Doc: doc, body: body}, Acts: acts}
}

func (f *Function) run(ctx context.Context, env *Env, w *host.Writer, bound reflect.Value) (value.Value, error) {
	args := append(make([]reflect.Value, 0, 4), reflect.ValueOf(&ctx).Elem(), reflect.ValueOf(env))
	if f.Acts {
		args = append(args, reflect.ValueOf(w))
	}
	result, err := f.call(append(args, bound)...)
	if err != nil {
		return nil, err
	}
	return value.Of(result), nil
}

// NoArgs is the arguments of a function that takes none.
type NoArgs struct{}

// ShownBy sets the function's outputter, and returns the function.
func (f *Function) ShownBy(outputter string) *Function {
	f.Outputter = outputter
	return f
}

// Ordered names the arguments that may be given by position, for a function whose struct is shared
// with others and so cannot have Salt's order. It returns the function.
func (f *Function) Ordered(names string) *Function {
	f.order = names
	return f
}

// Alias returns the same function under another name.
func (f *Function) Alias(name string) *Function {
	alias := *f
	alias.Name = name
	return &alias
}

// Check tells whether a call with these arguments would be accepted.
func (f *Function) Check(args Args) error {
	_, unknown, err := f.bind(args, nil)
	if len(unknown) > 0 && !f.Signature().Lenient {
		return unknown[0]
	}
	return err
}

// invoke binds args and runs the function. w may be nil for one that does not act.
func (f *Function) invoke(ctx context.Context, env *Env, w *host.Writer, args Args) (value.Value, error) {
	ctx, err := nested(ctx)
	if err != nil {
		return nil, err
	}
	bound, unknown, err := f.bind(args, nil)
	if err != nil {
		return nil, err
	}
	for _, problem := range unknown {
		if !f.Signature().Lenient {
			return nil, problem
		}
		env.Log.WarnContext(ctx, problem.Error())
	}
	return f.run(ctx, env, w, bound)
}

// State is a state function, such as file.managed.
type State struct {
	Declaration
}

// DefineState declares a state. A is its struct of arguments.
func DefineState[A any](name, doc string, plan func(context.Context, *Env, A) (Plan, error)) *State {
	return newState(name, doc, plan)
}

//go:noinline
func newState(name, doc string, body any) *State {
	return &State{Declaration{Name: name, Doc: doc, body: body}}
}

func (s *State) plan(ctx context.Context, env *Env, bound reflect.Value) (Plan, error) {
	result, err := s.call(reflect.ValueOf(&ctx).Elem(), reflect.ValueOf(env), bound)
	plan, _ := result.(Plan)
	return plan, err
}

// Alias returns the same state under another name.
func (s *State) Alias(name string) *State {
	alias := *s
	alias.Name = name
	return &alias
}

// Aggregate calls the Aggregate of the state's module, if it has one.
func (s *State) Aggregate(current *Chunk, later []*Chunk) []*Chunk {
	if s.module.Aggregate == nil {
		return nil
	}
	return s.module.Aggregate(current, later)
}

// Planner is a state with its arguments bound.
type Planner func(context.Context, *Env) (Plan, error)

// Bind binds a chunk's data. Keywords that belong to the engine, as told by
// [IsEngineKeyword], reach only a state that declares them. It returns those
// that the state does not know, for the caller to refuse or to warn about.
func (s *State) Bind(data *value.Dict) (Planner, []*ArgumentError, error) {
	bound, unknown, err := s.bind(Args{Keywords: data}, IsEngineKeyword)
	return func(ctx context.Context, env *Env) (Plan, error) { return s.plan(ctx, env, bound) }, unknown, err
}
