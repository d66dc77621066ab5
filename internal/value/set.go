package value

import (
	"iter"
	"slices"
)

// Set is Python's set. Unlike Python's, it iterates in insertion order, so that
// a template renders the same text on every run.
type Set struct{ members Dict }

// NewSet returns a set of the given items.
func NewSet(items ...Value) *Set {
	s := &Set{}
	for _, item := range items {
		s.Add(item)
	}
	return s
}

// TypeName implements [Value].
func (*Set) TypeName() string { return "set" }

// Add puts item into the set.
func (s *Set) Add(item Value) { s.members.Put(item, None) }

// Has reports whether item is a member.
func (s *Set) Has(item Value) bool { return s.members.find(item) >= 0 }

// Remove takes item out, and reports whether it was a member.
func (s *Set) Remove(item Value) bool { return s.members.Remove(item) != nil }

// Clear removes every member.
func (s *Set) Clear() { s.members.Clear() }

// Len returns the number of members.
func (s *Set) Len() int { return s.members.Len() }

// Items returns the members in a new slice.
func (s *Set) Items() []Value { return s.members.Keys() }

// All implements [Iterable].
func (s *Set) All() iter.Seq[Value] { return slices.Values(s.Items()) }

// SubsetOf reports whether other holds every member of s.
func (s *Set) SubsetOf(other *Set) bool {
	for member := range s.members.All() {
		if !other.Has(member) {
			return false
		}
	}
	return true
}
