package object

import "github.com/brine-cm/brine/internal/value"

// Namespace is the one object whose attributes a template can assign.
type Namespace struct {
	Attributes value.Dict
	printing   bool // it may hold itself
}

// TypeName implements [value.Value].
func (*Namespace) TypeName() string { return "Namespace" }

// Attr implements [HasAttrs].
func (n *Namespace) Attr(name string) value.Value { return n.Attributes.Get(name) }

// AttrNames implements [ListsAttrs].
func (n *Namespace) AttrNames() []string { return KeyNames(&n.Attributes) }

// Repr implements [value.Reprer].
func (n *Namespace) Repr() string {
	if n.printing {
		return "<Namespace {...}>"
	}
	n.printing = true
	defer func() { n.printing = false }()
	return "<Namespace " + value.Repr(&n.Attributes) + ">"
}

// KeyNames returns the keys of dict as text.
func KeyNames(dict *value.Dict) []string { return value.Strings(value.NewList(dict.Keys()...)) }
