package module

import (
	"errors"
	"maps"
	"slices"
	"strings"
)

// Plugins are the functions and states that a tree brings. They come before the built-in ones.
type Plugins interface {
	// Find returns the functions, or the states, of the plug-in with that name; of all
	// for "". It returns nil if there is none, and an error if it cannot be used.
	Find(env *Env, name string, states bool) (*Table, error)
}

// ErrDeclined is wrapped by the error of a plug-in that says it is not for this machine. A built-in module then stands.
var ErrDeclined = errors.New("the plug-in declined to load")

// plugin returns the table of the plug-in that a function or state would belong to. It may be empty.
func (e *Env) plugin(fullName string, states bool) (Table, error) {
	if e == nil || e.Plugins == nil {
		return Table{}, nil
	}
	name, _, _ := strings.Cut(fullName, ".")
	table, err := e.Plugins.Find(e, name, states)
	if table == nil {
		return Table{}, err
	}
	return *table, err
}

// HasPlugin reports whether a plug-in of that name has functions.
func (e *Env) HasPlugin(name string) bool {
	table, _ := e.plugin(name, false)
	return len(table.functions) > 0
}

// Available returns the functions, or the states, that work here, sorted by name.
func (e *Env) Available(states bool) (available []*Declaration) {
	own, _ := e.plugin("", states) // one that failed to load is not available
	for _, table := range []*Table{&own, e.Table} {
		if states {
			for name := range table.states {
				if s, err := e.Table.State(e, name); err == nil {
					available = append(available, &s.Declaration)
				}
			}
			continue
		}
		for name := range table.functions {
			if f, err := e.Table.Function(e, name); err == nil {
				available = append(available, &f.Declaration)
			}
		}
	}
	slices.SortFunc(available, func(a, b *Declaration) int { return strings.Compare(a.Name, b.Name) })
	return slices.Compact(available)
}

// Documented returns every function that is built in or that a plug-in brings, sorted by name.
func (e *Env) Documented() []*Function {
	own, _ := e.plugin("", false) // one that failed to load has no documentation
	functions := maps.Clone(e.Table.functions)
	maps.Copy(functions, own.functions)
	return sortedValues(functions)
}
