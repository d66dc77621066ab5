package jinja

import (
	"github.com/brine-cm/brine/internal/jinja/object"
	"github.com/brine-cm/brine/internal/value"
)

// The bounds of one macro's memory.
const (
	maxMemoArguments = 4
	maxMemoEntries   = 1024
	maxMemoText      = 1024
)

// memoKey is the arguments of a call, all of them immutable.
type memoKey [maxMemoArguments]value.Value

// memoKeyOf reports false unless the arguments are few, positional and plain.
// Floats are left out, because 0.0 equals -0.0 and prints differently.
func memoKeyOf(args object.Args) (key memoKey, ok bool) {
	if len(args.Keywords) > 0 || len(args.Positional) > len(key) {
		return key, false
	}
	for i, arg := range args.Positional {
		switch arg.(type) {
		case value.Str, value.Int, value.Bool, value.NoneType:
			key[i] = arg
		default:
			return key, false
		}
	}
	return key, true
}

// write runs the macro, and leaves its text in the output.
//
// A macro that reads only its arguments and applies only pure filters writes
// the same text for the same arguments, so that text is remembered. While a
// source map is being made the macro always runs, to leave its lines there.
func (m *macro) write(args object.Args) error {
	r := m.defined.run
	if m.impure || m.enclosing || r.mapping || r.Autoescape {
		return m.run(args)
	}
	key, ok := memoKeyOf(args)
	if !ok {
		return m.run(args)
	}
	if text, known := m.memo[key]; known {
		return r.write(m.at, text)
	}
	start := len(r.out)
	err := m.run(args)
	if text := r.out[start:]; err == nil && len(text) <= maxMemoText && len(m.memo) < maxMemoEntries {
		if m.memo == nil {
			m.memo = map[memoKey]string{}
		}
		m.memo[key] = string(text)
	}
	return err
}
