// Package object gives values the behaviour that templates rely on: Python's
// operators, subscripts, iteration and methods, together with Jinja's own
// undefined values and markup. It also says how a function is declared and
// called. There is no reflection: a value can do only what is listed here.
package object

import (
	"cmp"
	"context"
	"fmt"

	"github.com/brine-cm/brine/internal/value"
)

// Limit is a bound on what a template may make.
type Limit struct {
	Max     int
	Setting string // the name under which the user can raise it, if any
}

// Check refuses a size over the limit. what is a plural, such as "items in a range".
func (l Limit) Check(size int, what string) error {
	if size <= l.Max {
		return nil
	}
	if l.Setting == "" {
		return fmt.Errorf("more %s than the limit of %d", what, l.Max)
	}
	return fmt.Errorf("more %s than the limit of %d (%s)", what, l.Max, l.Setting)
}

// Limits are the bounds of one rendering.
type Limits struct {
	Source Limit // bytes in one template
	Output Limit // bytes in the output, and in any one string
	Items  Limit // items that a range, a repetition or a generator makes
}

// DefaultLimits returns bounds that no real template comes near.
func DefaultLimits() Limits {
	return Limits{Source: Limit{Max: 64 << 20}, Output: Limit{Max: 256 << 20}, Items: Limit{Max: 10_000_000}}
}

// Library is a set of functions by name.
type Library map[string]*Func

// Add declares a function, as [Define] does, and also files it under each alias.
func (l Library) Add(signature string, run func(*Call) value.Value, aliases ...string) {
	f := Define(signature, run)
	l[f.name] = f
	for _, alias := range aliases {
		l[alias] = f
	}
}

// MarkPure declares of every function now in l that its result depends only on
// its arguments, and that it changes nothing else.
func (l Library) MarkPure() {
	for _, f := range l {
		f.pure = true
	}
}

// State is what functions know of the rendering that calls them. It belongs to
// one goroutine.
type State struct {
	Context    context.Context
	Host       any // the embedding program's own data, for its own functions
	Limits     Limits
	Filters    Library
	Tests      Library
	Newline    string // the line break that filters write
	Strict     bool   // using an undefined value is an error
	Autoescape bool   // an autoescape block is in force

	calls   []*Call       // reused from call to call; the first depth are in use
	lent    []value.Value // a stack of the arguments of [Func.Apply]
	depth   int
	pulling int // generators that are waiting for one another
	ticks   uint
}

// Tick counts a step of work, and now and then looks whether the rendering was cancelled.
func (s *State) Tick() error {
	s.ticks++
	if s.ticks%4096 != 0 {
		return nil
	}
	return context.Cause(s.Context)
}

// CheckText refuses a string of the given length if it is over the limit.
func (s *State) CheckText(length int) error {
	return s.Limits.Output.Check(length, "bytes of text")
}

// CheckItems refuses a collection of the given size if it is over the limit.
func (s *State) CheckItems(count int) error { return s.Limits.Items.Check(count, "items") }

// CheckPrintable refuses a value that is undefined, or that would be written
// as more items than the limit. A list that holds another twice, which holds
// another twice, and so on, is small only until it is printed.
func (s *State) CheckPrintable(v value.Value) error {
	if _, isText := v.(value.Str); isText {
		return nil
	}
	return cmp.Or(Usable(v), s.Limits.Items.Check(countItems(v, 0, s.Limits.Items.Max), "items to print"))
}

// countItems counts what v holds at every level, and stops once that is more than most.
func countItems(v value.Value, depth, most int) int {
	members, _ := value.Sequence(v)
	if dict, isDict := v.(*value.Dict); isDict {
		members = dict.Values()
	}
	count := len(members)
	for _, member := range members {
		if count > most || depth > value.MaxDepth {
			break
		}
		count += countItems(member, depth+1, most-count)
	}
	return count
}
