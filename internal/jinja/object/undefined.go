package object

import (
	"fmt"
	"strings"

	"github.com/brine-cm/brine/internal/diag"
	"github.com/brine-cm/brine/internal/value"
)

// Undefined is the result of looking up what is not there. It can be stored,
// passed on and tested. A strict one fails on any other use. A lenient one also
// prints as nothing, and counts as false and as empty.
type Undefined struct {
	Strict bool
	Key    value.Value // what was looked for
	Owner  value.Value // where; nil for a variable
	Reason string      // the whole explanation, in place of Key and Owner
	// Known lists the names that exist, for a hint. Without it, Owner's are used.
	Known func() []string
	// Origin is the place of the look-up, if it is known.
	Origin interface{ Span() diag.Span }
}

// Missing returns the undefined value for a member that owner lacks.
func (s *State) Missing(owner, key value.Value) *Undefined {
	return &Undefined{Strict: s.Strict, Owner: owner, Key: key}
}

// Undefined returns an undefined value that explains itself with reason.
func (s *State) Undefined(reason string) *Undefined {
	return &Undefined{Strict: s.Strict, Reason: reason}
}

// IsUndefined reports whether v is an [*Undefined].
func IsUndefined(v value.Value) bool {
	_, undefined := v.(*Undefined)
	return undefined
}

// Usable returns the error of a strict undefined value, and nil for any other value.
func Usable(v value.Value) error {
	if undefined, ok := v.(*Undefined); ok && undefined.Strict {
		return undefined.Err()
	}
	return nil
}

// defined returns the error of the first of values that is undefined, strict or not.
func defined(values ...value.Value) error {
	for _, v := range values {
		if undefined, ok := v.(*Undefined); ok {
			return undefined.Err()
		}
	}
	return nil
}

// CheckKey refuses what cannot be a dict's key or a set's member.
func CheckKey(v value.Value) error {
	if err := Usable(v); err != nil {
		return err
	}
	return value.CheckHashable(v)
}

// Err explains what is missing.
func (u *Undefined) Err() error {
	problem := &diag.Diagnostic{Summary: u.summary()}
	if name, ok := AsText(u.Key); ok {
		problem.Hint = u.hint(name)
	}
	if u.Origin != nil {
		problem.Span = u.Origin.Span()
	}
	return problem
}

func (u *Undefined) summary() string {
	_, isName := AsText(u.Key)
	switch {
	case u.Reason != "":
		return u.Reason
	case u.Owner == nil:
		return value.Repr(u.Key) + " is undefined"
	case isName:
		return fmt.Sprintf("'%s object' has no attribute %s", u.Owner.TypeName(), value.Repr(u.Key))
	}
	return fmt.Sprintf("%s object has no element %s", u.Owner.TypeName(), value.Repr(u.Key))
}

func (u *Undefined) hint(name string) string {
	if u.Known != nil {
		return diag.Nearest(name, u.Known())
	}
	if _, isDict := u.Owner.(*value.Dict); isDict {
		switch name {
		case "iteritems", "iterkeys", "itervalues":
			return fmt.Sprintf("that is Python 2: write %s()", strings.TrimPrefix(name, "iter"))
		case "has_key":
			return "that is Python 2: write KEY in DICT"
		}
	}
	return diag.Nearest(name, memberNames(u.Owner))
}

// TypeName implements [value.Value].
func (*Undefined) TypeName() string { return "Undefined" }

// Check implements pytext.Checked.
func (u *Undefined) Check() error { return Usable(u) }

// String implements [value.Stringer].
func (*Undefined) String() string { return "" }

// Repr implements [value.Reprer].
func (*Undefined) Repr() string { return "Undefined" }

// Len implements [value.Sized].
func (*Undefined) Len() int { return 0 }

// Equal implements [value.Equaler].
func (*Undefined) Equal(other value.Value) bool { return IsUndefined(other) }

// Call implements [Callable]. It always fails.
func (u *Undefined) Call(*State, Args) (value.Value, error) { return nil, u.Err() }
