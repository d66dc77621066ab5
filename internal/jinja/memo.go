package jinja

import (
	"encoding/binary"

	"github.com/brine-cm/brine/internal/jinja/object"
	"github.com/brine-cm/brine/internal/value"
)

// The bounds of one macro's memory.
const (
	maxMemoEntries = 1024
	maxMemoKey     = 256
	maxMemoText    = 1024

	usualMemoEntries = 100 // room for them at once is cheaper than growing four times
)

// appendMemoKey spells out the arguments of a call. It reports false unless they are short, positional and immutable.
func appendMemoKey(key []byte, args object.Args) (_ []byte, ok bool) {
	for _, arg := range args.Positional {
		switch arg := arg.(type) {
		case value.Str:
			if len(key)+len(arg) >= maxMemoKey {
				return nil, false
			}
			key = append(append(key, 's', byte(len(arg))), arg...)
		case value.Int:
			key = binary.AppendVarint(append(key, 'i'), int64(arg))
		case value.Bool, value.NoneType:
			key = append(key, value.Repr(arg)...)
		default:
			return nil, false
		}
	}
	return key, len(args.Keywords) == 0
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
	key, ok := appendMemoKey(r.memoKey[:0], args)
	if !ok {
		return m.run(args)
	}
	if text, known := m.memo[string(key)]; known {
		return r.write(m.at, text)
	}
	start, lasting := len(r.out), string(key)
	err := m.run(args)
	if text := r.out[start:]; err == nil && len(text) <= maxMemoText && len(m.memo) < maxMemoEntries {
		if m.memo == nil {
			m.memo = make(map[string]string, usualMemoEntries)
		}
		m.memo[lasting] = string(text)
	}
	return err
}
