package tool

import (
	"fmt"

	"github.com/brine-cm/brine/internal/value"
)

// Change is the usual report of something that was replaced. Empty text is None.
func Change(before, after string) *value.Dict {
	return value.DictOf("old", OrNone(before), "new", OrNone(after))
}

// OrNone returns text, or None if it is empty.
func OrNone(text string) value.Value {
	if text == "" {
		return value.None
	}
	return value.Str(text)
}

// DictOrNone returns d, or None if it is nil.
func DictOrNone(d *value.Dict) value.Value {
	if d == nil {
		return value.None
	}
	return d
}

// Verdict is the answer of a function that tells in its result whether it succeeded.
func Verdict(succeeded bool, format string, args ...any) *value.Dict {
	return value.DictOf("comment", fmt.Sprintf(format, args...), "result", succeeded)
}
