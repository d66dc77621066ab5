package jinja

import (
	"hash/maphash"
	"slices"

	"github.com/brine-cm/brine/internal/jinja/object"
	"github.com/brine-cm/brine/internal/value"
)

// The bounds of one macro's memory.
const (
	maxMemoCalls    = 1024
	maxMemoArgument = 256
	maxMemoText     = 1024

	usualMemoCalls = 100 // room for them at once is cheaper than growing four times
)

// memo holds what a macro wrote, by the hash of its arguments.
type memo map[uint64]*pastCall

type pastCall struct {
	arguments []value.Value
	text      string
}

var memoSeed = maphash.MakeSeed()

// hashArguments reports false unless the arguments are short, positional and immutable.
func hashArguments(args object.Args) (hash uint64, ok bool) {
	for _, arg := range args.Positional {
		hash *= 31
		switch arg := arg.(type) {
		case value.Str:
			if len(arg) > maxMemoArgument {
				return 0, false
			}
			hash += maphash.String(memoSeed, string(arg))
		case value.Int:
			hash += uint64(arg)
		case value.Bool, value.NoneType:
		default:
			return 0, false
		}
	}
	return hash, len(args.Keywords) == 0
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
	hash, ok := hashArguments(args)
	if !ok {
		return m.run(args)
	}
	if past := m.memo[hash]; past != nil && slices.Equal(past.arguments, args.Positional) {
		return r.write(m.at, past.text)
	}
	start := len(r.out)
	err := m.run(args)
	if text := r.out[start:]; err == nil && len(text) <= maxMemoText && len(m.memo) < maxMemoCalls {
		if m.memo == nil {
			m.memo = make(memo, usualMemoCalls)
		}
		m.memo[hash] = &pastCall{slices.Clone(args.Positional), string(text)}
	}
	return err
}
