package jinja

import "github.com/brine-cm/brine/internal/value"

// Recovery lets a rendering go on after an error, for a tool that wants to find them all. Each
// method is given an error with its place, and returns a value to go on with, or nil to fail.
type Recovery interface {
	// FromCall is asked when a call fails.
	FromCall(err error) value.Value
	// FromPrint is asked when what is between {{ and }} fails.
	FromPrint(err error) value.Value
}

// recovering wraps the statement that prints at a place.
func recovering(at *site, printing statement) statement {
	return func(f *frame) error {
		arguments, entries := len(f.arguments), len(f.entries)
		err := printing(f)
		if err == nil || f.recovery == nil {
			return err
		}
		substitute := f.recovery.FromPrint(err)
		if substitute == nil {
			return err
		}
		f.arguments, f.entries = f.arguments[:arguments], f.entries[:entries]
		return f.print(at, substitute)
	}
}
