package compile

import (
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/value"
)

// linker turns the requisites that act on other states into plain arguments of
// those states. Its edits wait until the end, so that `use` does not chain.
type linker struct {
	finder
	disabled   []string
	inherited  []inheritance
	requisites map[link][]value.Value
	order      []link
}

// link is one kind of requisite of one state.
type link struct {
	state *declaration
	kind  string
}

type inheritance struct {
	heir *declaration
	item item
}

func (h *High) applyReverseRequisites(disabled []string) {
	l := linker{finder: finder{high: h}, disabled: disabled, requisites: map[link][]value.Value{}}
	for _, b := range h.blocks {
		for _, state := range b.states {
			for _, it := range state.items {
				l.follow(state, it)
			}
		}
	}
	for _, in := range l.inherited {
		in.heir.extend(in.item)
	}
	for _, to := range l.order {
		to.state.extend(newItem(to.kind, value.NewList(l.requisites[to]...)))
	}
}

func (l *linker) follow(state *declaration, it item) {
	var connect func(target *declaration)
	kind := it.keyword()
	switch kind {
	case "require_in", "watch_in", "onchanges_in", "onfail_in":
		connect = func(target *declaration) { l.link(target, strings.TrimSuffix(kind, "_in"), state) }
	case "prereq":
		connect = func(target *declaration) { l.link(target, "prerequired", state) }
	case "prereq_in":
		connect = func(target *declaration) {
			l.link(target, "prereq", state)
			l.link(state, "prerequired", target)
		}
	case "use":
		connect = func(target *declaration) { l.inherit(state, target) }
	case "use_in":
		connect = func(target *declaration) { l.inherit(target, state) }
	}
	if connect == nil || slices.Contains(l.disabled, kind) {
		return
	}
	for _, entry := range requisiteEntries(it) {
		for _, target := range l.targets(state, it, entry) {
			connect(target)
		}
	}
}

// requisiteEntries reads a list of targets, or the mapping that may stand for one.
func requisiteEntries(it item) []value.Value {
	_, v := it.argument()
	mapping, ok := v.(*value.Dict)
	if !ok {
		return value.Listify(v)
	}
	var entries []value.Value
	for module, name := range mapping.Named() {
		entries = append(entries, value.DictOf(module, name))
	}
	return entries
}

// targets finds what one entry of a requisite names, and reports it if that is nothing.
func (l *linker) targets(state *declaration, it item, entry value.Value) []*declaration {
	h, kind := l.high, it.keyword()
	if _, v := it.argument(); v == entry {
		if _, single := v.(value.Str); single {
			h.warnf(it.place(), "the %s of %s has no effect, since it is not a list", kind, state.block)
			return nil
		}
	}
	module, nameValue := item{value: entry}.argument()
	if nameValue == nil {
		nameValue = entry
	}
	name := value.String(nameValue)
	if strings.Contains(module, ".") {
		h.dottedRequisite(it.place(), state, module)
		return nil
	}
	found := l.find(module, name)
	// Salt stops only for an _in that names a module. The engine reports a missing prereq.
	strict := module != "" && module != "sls" && strings.HasSuffix(kind, "_in") && kind != "use_in"
	switch {
	case strict && len(found) == 0:
		h.cannotExtend(it.place(), name, state.block)
	case len(found) == 0 && kind != "prereq":
		h.warnf(it.place(), "the %s of %s has no effect, since '%s' is not part of this run", kind, state.block, name)
	}
	return found
}

func (l *linker) find(module, name string) []*declaration {
	b := l.high.byID[name]
	switch {
	case module == "sls":
		return l.bySLS(name)
	case module != "" && module != "id":
		if b != nil && b.state(module) != nil {
			return []*declaration{b.state(module)}
		}
		return l.byName(module, name)
	case b != nil:
		return b.states[:min(1, len(b.states))]
	}
	return l.byName("", name)
}

func (l *linker) link(state *declaration, kind string, target *declaration) {
	to := link{state, kind}
	if l.requisites[to] == nil {
		l.order = append(l.order, to)
	}
	l.requisites[to] = append(l.requisites[to], value.DictOf(target.module, target.block.id))
}

// inherit gives heir the arguments of model that it lacks.
func (l *linker) inherit(heir, model *declaration) {
	for _, it := range model.items {
		if name := it.keyword(); name != "" && inheritable(name) && heir.find(name) < 0 {
			l.inherited = append(l.inherited, inheritance{heir, it})
		}
	}
}

func inheritable(argument string) bool {
	switch strings.TrimSuffix(argument, "_in") {
	case "name", "names", "require", "watch", "onchanges", "onfail", "onfail_stop", "prereq", "use":
		return false
	}
	return true
}
