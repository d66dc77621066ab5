package jinja

import (
	"github.com/brine-cm/brine/internal/jinja/object"
	"github.com/brine-cm/brine/internal/jinja/syntax"
)

// The commonest loop of a Salt tree is "for key, value in DICT.items()", or the
// same with dictsort. This file runs it without making a tuple of each entry.

// pairSlots are where a loop puts the key and the value of an entry.
type pairSlots struct{ key, value int }

// pairOf returns the slots of a target that is two names, and else nil.
func (s *scope) pairOf(target syntax.Expr) *pairSlots {
	tuple, ok := target.(*syntax.Tuple)
	if !ok || len(tuple.Items) != 2 {
		return nil
	}
	first, firstIsName := tuple.Items[0].(*syntax.Name)
	second, secondIsName := tuple.Items[1].(*syntax.Name)
	if !firstIsName || !secondIsName {
		return nil
	}
	return &pairSlots{s.variables[first.Name].slot, s.variables[second.Name].slot}
}

func (p *pairSlots) bind(f *frame, entry *object.Entry) {
	f.slots[p.key], f.slots[p.value] = entry.Key, entry.Value
}

// loopItems compiles what a loop runs over. Nothing else sees that value, so a filter may give a lazier one.
func (c *compiler) loopItems(items syntax.Expr) expression {
	if n, ok := items.(*syntax.Filter); ok {
		if filter := c.environment.filters[n.Name]; filter != nil {
			return c.applyFunc(n, filter.InLoop(), n.Input, n.Args)
		}
	}
	return c.expression(items)
}

func (code *loopCode) runEntries(f *frame, source object.Entries) error {
	base := len(f.entries)
	f.entries = source.AppendEntries(f.entries)
	entries := f.entries[base:]
	defer func() { f.entries = f.entries[:base] }()
	var passes passes
	for i := range entries {
		accepted, err := code.acceptsEntry(f, &entries[i])
		if err != nil {
			return err
		}
		if !accepted {
			continue
		}
		code.pair.bind(f, &entries[i])
		if more, err := passes.note(code.body(f)); err != nil {
			return err
		} else if !more {
			break
		}
	}
	return code.finish(f, passes)
}

func (code *loopCode) acceptsEntry(f *frame, entry *object.Entry) (bool, error) {
	if err := f.Tick(); err != nil || code.filter == nil {
		return true, f.place(code.at).blame(err)
	}
	code.filter.pair.bind(f, entry)
	return code.filter.test(f)
}
