package compile

import (
	"slices"

	"github.com/brine-cm/brine/internal/diag"
	"github.com/brine-cm/brine/internal/match"
	"github.com/brine-cm/brine/internal/value"
)

func (h *High) applyExtensions() {
	finder := finder{high: h}
	for _, extension := range h.extensions {
		if len(extension.states) == 0 || h.excludesSLS(extension.sls) {
			continue
		}
		target := h.byID[extension.id]
		if target == nil {
			found := finder.byName(extension.states[0].module, extension.id)
			// To extend one entry of names would change the others too.
			if len(found) != 1 || found[0].hasSeveralNames() {
				h.cannotExtend(extension.place, extension.id, extension)
				continue
			}
			target = found[0].block
		}
		for _, addition := range extension.states {
			state := target.state(addition.module)
			if state == nil {
				state = &declaration{block: target, module: addition.module, place: addition.place}
				target.states = append(target.states, state)
			}
			for _, it := range addition.items {
				state.extend(it)
			}
		}
	}
	h.extensions = nil
}

func (h *High) cannotExtend(at place, id string, from *block) {
	hint := diag.Nearest(id, h.ids())
	if hint == "" {
		hint = "include the SLS that declares it"
	}
	h.errorf(at, "Cannot extend ID '%s' in '%s:%s'. It is not part of the high state.", id, from.saltenv, from.sls).WithHint(hint)
}

func (d *declaration) hasSeveralNames() bool {
	return slices.ContainsFunc(d.items, func(it item) bool {
		name, v := it.argument()
		return name == "names" && len(value.Listify(v)) > 1
	})
}

// extend lays one item over the declaration: requisites add up, and all else replaces.
func (d *declaration) extend(addition item) {
	name, added := addition.argument()
	merged := false
	for i, old := range d.items {
		oldName, oldValue := old.argument()
		switch {
		case old.isFunction() && addition.isFunction():
			d.items[i] = addition
		case name == "" || (oldName != name && (name != "name" || oldName != "names")):
			continue
		case addsUp(name):
			// A YAML alias may share the old list with other states, so it is not changed.
			args := old.value.(*value.Dict).Copy() //nolint:forcetypeassert // it has a name
			args.Set(name, value.NewList(slices.Concat(value.Listify(oldValue), value.Listify(added))...))
			d.items[i].value = args
		default:
			d.items[i] = addition
		}
		merged = true
	}
	if !merged {
		d.items = append(d.items, addition)
	}
}

func addsUp(argument string) bool {
	switch argument {
	case "require", "require_any", "watch", "watch_any", "onchanges", "onchanges_any",
		"onfail", "onfail_any", "onfail_all", "prereq", "prerequired", "listen":
		return true
	}
	return false
}

func (h *High) excludesSLS(sls string) bool {
	return sls != "" && slices.ContainsFunc(h.exclusions, func(entry value.Value) bool {
		if key, pattern, ok := value.OnlyEntry(entry); ok {
			return key == value.Str("sls") && match.Glob(value.String(pattern), sls)
		}
		return match.Glob(value.String(entry), sls)
	})
}

func (h *High) applyExclusions() {
	h.blocks = slices.DeleteFunc(h.blocks, func(b *block) bool {
		return len(h.exclusions) > 0 && (h.excludesSLS(b.sls) || value.Contains(h.exclusions, value.DictOf("id", b.id)))
	})
}

// finder looks states up by other means than their ID. It indexes them on first use.
type finder struct {
	high       *High
	names      map[string][]*declaration // by name, or by an entry of names
	otherTexts map[string][]*declaration // by the value of any other argument, as Salt allows
	files      map[string][]*declaration
}

func (f *finder) index() {
	if f.files != nil {
		return
	}
	f.names = map[string][]*declaration{}
	f.otherTexts = map[string][]*declaration{}
	f.files = map[string][]*declaration{}
	for _, b := range f.high.blocks {
		f.files[b.sls] = append(f.files[b.sls], b.states...)
		for _, state := range b.states {
			for _, it := range state.items {
				f.indexItem(state, it)
			}
		}
	}
}

func (f *finder) indexItem(state *declaration, it item) {
	name, v := it.argument()
	index, texts := f.otherTexts, []value.Value{v}
	if name == "name" || name == "names" {
		index, texts = f.names, value.Listify(v)
	}
	for _, text := range texts {
		if text, ok := text.(value.Str); ok {
			if known := index[string(text)]; len(known) == 0 || known[len(known)-1] != state {
				index[string(text)] = append(known, state)
			}
		}
	}
}

// byName returns the states of a module, or of any for "", that have this name.
func (f *finder) byName(module, name string) []*declaration {
	f.index()
	if module == "" {
		return f.names[name]
	}
	otherModule := func(state *declaration) bool { return state.module != module }
	if found := slices.DeleteFunc(slices.Clone(f.names[name]), otherModule); len(found) > 0 {
		return found
	}
	return slices.DeleteFunc(slices.Clone(f.otherTexts[name]), otherModule)
}

func (f *finder) bySLS(sls string) []*declaration {
	f.index()
	return f.files[sls]
}
