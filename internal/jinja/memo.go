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

// memo holds what a macro wrote.
type memo struct {
	byHash map[uint64]*pastCall
	last   *pastCall
}

type pastCall struct {
	arguments []value.Value
	text      string
	next      *pastCall // the call that came after it, the last time
}

// expected returns the call that followed the last one before, if it fits: loops repeat their order.
func (m *memo) expected(args object.Args) *pastCall {
	if m.last == nil || !m.last.next.fits(args) {
		return nil
	}
	return m.last.next
}

func (c *pastCall) fits(args object.Args) bool {
	return c != nil && len(args.Keywords) == 0 && slices.EqualFunc(c.arguments, args.Positional, isSame)
}

// isSame is a == b, which for strings takes three calls inside the runtime.
func isSame(a, b value.Value) bool {
	if text, isText := a.(value.Str); isText {
		return b == text
	}
	return a == b
}

func (m *memo) follow(call *pastCall) {
	if m.last != nil {
		m.last.next = call
	}
	m.last = call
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
	past := m.memo.expected(args)
	if past == nil {
		hash, ok := hashArguments(args)
		if !ok {
			return m.run(args)
		}
		if past = m.memo.byHash[hash]; !past.fits(args) {
			return m.runAndRemember(args, hash)
		}
	}
	m.memo.follow(past)
	return m.defined.write(m.at, past.text)
}

func (m *macro) runAndRemember(args object.Args, hash uint64) error {
	r := m.defined.run
	start := len(r.out)
	err := m.run(args)
	if text := r.out[start:]; err == nil && len(text) <= maxMemoText && len(m.memo.byHash) < maxMemoCalls {
		if m.memo.byHash == nil {
			m.memo.byHash = make(map[uint64]*pastCall, usualMemoCalls)
		}
		call := &pastCall{arguments: slices.Clone(args.Positional), text: string(text)}
		m.memo.byHash[hash] = call
		m.memo.follow(call)
	}
	return err
}
