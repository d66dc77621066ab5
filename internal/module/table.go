package module

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/diag"
	"github.com/brine-cm/brine/internal/module/saltnames"
)

// Table is every function and state that a node has. It does not change, and is
// safe for concurrent use.
type Table struct {
	functions map[string]*Function
	states    map[string]*State
}

// NewTable collects modules. It panics if a name is declared twice.
func NewTable(modules ...Module) *Table {
	var functions, states int
	for _, m := range modules {
		functions += len(m.Functions)
		states += len(m.States)
	}
	t := &Table{make(map[string]*Function, functions), make(map[string]*State, states)}
	for i := range modules {
		for _, f := range modules[i].Functions {
			f.module = &modules[i]
			register(t.functions, f.Name, f)
		}
		for _, s := range modules[i].States {
			s.module = &modules[i]
			register(t.states, s.Name, s)
		}
	}
	return t
}

func register[T any](table map[string]*T, name string, declared *T) {
	if table[name] != nil {
		panic("module: " + name + " is declared twice")
	}
	table[name] = declared
}

// Function returns a function that works in env, or an [*UnavailableError].
func (t *Table) Function(env *Env, name string) (*Function, error) {
	own, ownErr := env.plugin(name, false)
	f := cmp.Or(own.functions[name], t.functions[name])
	if ownErr != nil && (f == nil || !errors.Is(ownErr, ErrDeclined)) {
		return nil, &UnavailableError{Name: name, Cause: ownErr}
	}
	if f == nil {
		return nil, &UnavailableError{Name: name, table: t}
	}
	if err := f.module.unavailable(env); err != nil {
		return nil, &UnavailableError{Name: name, Cause: err}
	}
	return f, nil
}

// State returns a state that works in env, or an [*UnavailableError].
func (t *Table) State(env *Env, name string) (*State, error) {
	own, ownErr := env.plugin(name, true)
	s := cmp.Or(own.states[name], t.states[name])
	if ownErr != nil && (s == nil || !errors.Is(ownErr, ErrDeclined)) {
		return nil, &UnavailableError{Name: name, IsState: true, Cause: ownErr}
	}
	if s == nil {
		return nil, &UnavailableError{Name: name, IsState: true, table: t}
	}
	if err := s.module.unavailable(env); err != nil {
		return nil, &UnavailableError{Name: name, IsState: true, Cause: err}
	}
	return s, nil
}

func (m *Module) unavailable(env *Env) error {
	if m.Available == nil {
		return nil
	}
	return m.Available(env)
}

// Functions returns every declared function, sorted by name.
func (t *Table) Functions() []*Function { return sortedValues(t.functions) }

// States returns every declared state, sorted by name.
func (t *Table) States() []*State { return sortedValues(t.states) }

func sortedValues[T any](table map[string]*T) []*T {
	sorted := make([]*T, 0, len(table))
	for _, name := range slices.Sorted(maps.Keys(table)) {
		sorted = append(sorted, table[name])
	}
	return sorted
}

// UnavailableError is the use of a function or state that a node lacks.
type UnavailableError struct {
	Name    string
	IsState bool
	Cause   error // why a declared one cannot work here; nil for an unknown name

	table *Table
}

func (e *UnavailableError) Error() string {
	return strings.TrimSpace(fmt.Sprintf("'%s' is not available. %s", e.Name, e.Reason()))
}

func (e *UnavailableError) Unwrap() error { return e.Cause }

// Reason tells why, or guesses what was meant. It is "" if there is nothing to add.
func (e *UnavailableError) Reason() string {
	if e.Cause != nil {
		return e.Cause.Error()
	}
	declared := slices.Sorted(maps.Keys(e.table.functions))
	salt := saltnames.Functions
	if e.IsState {
		declared = slices.Sorted(maps.Keys(e.table.states))
		salt = saltnames.States
	}
	if module, name, _ := strings.Cut(e.Name, "."); slices.Contains(salt()[module], name) {
		return "Salt has it, but Brine does not, or the configuration disables it."
	}
	return diag.Nearest(e.Name, declared)
}

// NeedsProgram is a [Module.Available] for a module that drives one of these programs.
func NeedsProgram(programs ...string) func(*Env) error {
	return func(env *Env) error {
		if env.Host.Which(programs...) == "" {
			return fmt.Errorf("the program %s is not installed", strings.Join(programs, " or "))
		}
		return nil
	}
}
