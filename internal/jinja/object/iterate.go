package object

import (
	"errors"
	"fmt"
	"iter"
	"math"

	"github.com/brine-cm/brine/internal/value"
)

// Iterator steps through the items of a value. The zero Iterator has none.
type Iterator struct {
	items []value.Value
	list  *value.List // read afresh at each step, so a loop sees what it appends
	next  func() (value.Value, error)
	index int
}

// Next returns the next item, or nil after the last.
func (it *Iterator) Next() (value.Value, error) {
	if it.next != nil {
		return it.next()
	}
	items := it.items
	if it.list != nil {
		items = it.list.Items
	}
	if it.index >= len(items) {
		return nil, nil
	}
	it.index++
	return items[it.index-1], nil
}

func (it *Iterator) drain(s *State) ([]value.Value, error) {
	items := make([]value.Value, 0, 8)
	for {
		item, err := it.Next()
		if item == nil || err != nil {
			return items, err
		}
		if err := s.CheckItems(len(items) + 1); err != nil {
			return nil, err
		}
		items = append(items, item)
	}
}

// Iterate is Python's iter(v).
func Iterate(v value.Value) (Iterator, error) {
	switch v := v.(type) {
	case *value.List:
		return Iterator{list: v}, nil
	case *Generator:
		return Iterator{next: v.Next}, nil
	case view:
		return Iterator{items: v.items()}, nil
	case sortedItems:
		return Iterator{items: v.items()}, nil
	case Range:
		return Iterator{next: v.stepper()}, nil
	case *Undefined:
		return Iterator{}, Usable(v)
	}
	items, ok := value.Items(v)
	if !ok {
		return Iterator{}, fmt.Errorf("'%s' object is not iterable", value.TypeName(v))
	}
	return Iterator{items: items}, nil
}

// IsIterable reports whether [Iterate] takes values of v's type.
func IsIterable(v value.Value) bool {
	switch value.Unwrap(v).(type) {
	case value.Str, value.Bytes, value.Tuple, *value.List, *value.Dict, value.Iterable, *Undefined:
		return true
	}
	return false
}

// Items is Python's list(v). The slice may be v's own.
func Items(s *State, v value.Value) ([]value.Value, error) {
	if items, ok := value.Sequence(v); ok {
		return items, nil
	}
	it, err := Iterate(v)
	if err != nil || it.next == nil {
		return it.items, err
	}
	return it.drain(s)
}

// Unpack returns the items of v, which must have exactly count.
func Unpack(s *State, v value.Value, count int) ([]value.Value, error) {
	items, err := Items(s, v)
	if err == nil && len(items) != count {
		return nil, fmt.Errorf("cannot unpack a %s of %d values into %d", value.TypeName(v), len(items), count)
	}
	return items, err
}

// Generator makes its items as they are asked for, and can be read only once.
type Generator struct {
	state *State
	next  func() (value.Value, error)
}

// Generate returns a generator whose items come from next, which returns nil after the last.
func (s *State) Generate(next func() (value.Value, error)) *Generator { return &Generator{s, next} }

// GenerateItems returns a generator over items.
func (s *State) GenerateItems(items []value.Value) *Generator {
	it := Iterator{items: items}
	return s.Generate(it.Next)
}

// Next returns the next item, or nil after the last.
func (g *Generator) Next() (value.Value, error) {
	if g.next == nil {
		return nil, nil
	}
	if err := g.state.Tick(); err != nil {
		return nil, err
	}
	g.state.pulling++
	if g.state.pulling > value.MaxDepth {
		return nil, fmt.Errorf("generators nest deeper than the limit of %d levels", value.MaxDepth)
	}
	item, err := g.next()
	g.state.pulling--
	if item == nil {
		g.next = nil
	}
	return item, err
}

// TypeName implements [value.Value].
func (*Generator) TypeName() string { return "generator" }

// All implements [value.Iterable]. An error ends it early; [Items] reports one.
func (g *Generator) All() iter.Seq[value.Value] { return sequenceOf(g.Next) }

func sequenceOf(next func() (value.Value, error)) iter.Seq[value.Value] {
	return func(yield func(value.Value) bool) {
		for {
			if item, err := next(); item == nil || err != nil || !yield(item) {
				return
			}
		}
	}
}

// Range is Python's range.
type Range struct{ start, stop, step, count int }

// NewRange returns range(start, stop, step), if it is within the limit on items.
func (s *State) NewRange(start, stop, step int) (Range, error) {
	if step == 0 {
		return Range{}, errors.New("the step of a range must not be zero")
	}
	// Unsigned, since the distance between two ints may not fit in one.
	var steps uint
	switch {
	case step > 0 && start < stop:
		steps = (uint(stop)-uint(start)-1)/uint(step) + 1
	case step < 0 && start > stop:
		steps = (uint(start)-uint(stop)-1)/-uint(step) + 1
	}
	count := int(min(steps, math.MaxInt))
	return Range{start, stop, step, count}, s.Limits.Items.Check(count, "items in a range")
}

func (r Range) at(i int) value.Value { return value.Int(r.start + i*r.step) }

func (r Range) stepper() func() (value.Value, error) {
	index := 0
	return func() (value.Value, error) {
		if index == r.count {
			return nil, nil
		}
		index++
		return r.at(index - 1), nil
	}
}

// TypeName implements [value.Value].
func (Range) TypeName() string { return "range" }

// Len implements [value.Sized].
func (r Range) Len() int { return r.count }

// All implements [value.Iterable].
func (r Range) All() iter.Seq[value.Value] { return sequenceOf(r.stepper()) }

// Repr implements [value.Reprer].
func (r Range) Repr() string {
	if r.step == 1 {
		return fmt.Sprintf("range(%d, %d)", r.start, r.stop)
	}
	return fmt.Sprintf("range(%d, %d, %d)", r.start, r.stop, r.step)
}

// Equal implements [value.Equaler].
func (r Range) Equal(other value.Value) bool {
	o, ok := other.(Range)
	return ok && r.count == o.count && (r.count == 0 || r.start == o.start && (r.count == 1 || r.step == o.step))
}

// Attr implements [HasAttrs].
func (r Range) Attr(name string) value.Value {
	return value.DictOf("start", r.start, "stop", r.stop, "step", r.step).Get(name)
}
