package jinja

import (
	"sync"

	"github.com/brine-cm/brine/internal/jinja/object"
	"github.com/brine-cm/brine/internal/value"
)

// scratch is the memory that a rendering leaves to the next, which then need not grow its own.
type scratch struct {
	buffer
	arguments []value.Value  // a stack that lends calls their positional arguments
	entries   []object.Entry // a stack of what the running loops over dicts have yet to take
}

var spareScratch sync.Pool // of *scratch

func (s *scratch) borrow() {
	if spare, ok := spareScratch.Get().(*scratch); ok {
		*s = *spare
	}
}

// giveBack leaves s empty but usable, since a macro can outlive its rendering.
func (s *scratch) giveBack() {
	spareScratch.Put(&scratch{buffer{out: s.out[:0], marks: s.marks[:0]}, s.arguments[:0], s.entries[:0]})
	*s = scratch{}
}
