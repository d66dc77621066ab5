package compile

import (
	"strings"

	"github.com/brine-cm/brine/internal/value"
)

// file is one rendered SLS.
type file struct {
	sls, saltenv string
	path         string // under the file root; "" for a file from elsewhere
	includedFrom []string
	place        place
}

// add takes in a file's declarations. It returns the new blocks and the file's includes.
func (h *High) add(f file, data value.Value) (blocks []*block, includes []value.Value) {
	body, ok := data.(*value.Dict)
	if !ok && value.Truth(data) {
		h.errorf(f.place, "SLS %s does not render to a dictionary", f.sls)
	}
	for key, v := range body.All() {
		at := f.place.child(key)
		switch name := value.String(key); {
		case name == "include":
			includes = h.list(at, v, "Include Declaration in SLS "+f.sls)
		case name == "exclude" || name == excludeKey:
			h.Exclude(h.list(at, v, "Exclude Declaration in SLS "+f.sls)...)
		case name == "extend":
			h.addExtensions(f, at, v)
		case name == extendKey:
			for i, group := range value.Listify(v) {
				h.addExtensions(f, at.child(value.Int(i)), group)
			}
		case strings.HasPrefix(name, "__"):
		default:
			if b := h.parseBlock(f, at, key, v); b != nil && h.register(b) {
				blocks = append(blocks, b)
			}
		}
	}
	return blocks, includes
}

func (h *High) list(at place, v value.Value, what string) []value.Value {
	items, ok := value.Sequence(v)
	if !ok {
		h.errorf(at, "%s is not formed as a list", what)
	}
	return items
}

func (h *High) register(b *block) bool {
	first := h.byID[b.id]
	if first == nil {
		h.byID[b.id], h.blocks = b, append(h.blocks, b)
		return true
	}
	h.errorf(b.place, "Detected conflicting IDs: '%s' is in SLS '%s:%s' and in SLS '%s:%s'",
		b.id, first.saltenv, first.sls, b.saltenv, b.sls).
		WithHint("an ID must be unique; the first is at " + first.place.span().String())
	return false
}

func (h *High) addExtensions(f file, at place, v value.Value) {
	extensions, ok := v.(*value.Dict)
	if !ok {
		h.errorf(at, "Extension value in SLS '%s' is not a dictionary", f.sls)
	}
	f.includedFrom = nil
	for id, body := range extensions.All() {
		if b := h.parseBlock(f, at.child(id), id, body); b != nil {
			h.extensions = append(h.extensions, b)
		}
	}
}

func (h *High) parseBlock(f file, at place, id, v value.Value) *block {
	b := &block{id: value.String(id), sls: f.sls, saltenv: f.saltenv, includedFrom: f.includedFrom, place: at}
	if _, ok := id.(value.Str); !ok {
		h.errorf(at, "%s is not formed as a string, but is a %s", b, id.TypeName()).WithHint("put it in quotes")
	}
	if short, ok := v.(value.Str); ok && strings.Contains(string(short), ".") {
		b.isShort = true
		h.declare(b, string(short), at, nil)
		return b
	}
	body, ok := v.(*value.Dict)
	if !ok {
		h.errorf(at, "%s is not a dictionary", b)
		return nil
	}
	if body.Has("__sls__") {
		b.sls = body.Text("__sls__")
	}
	if body.Has("__env__") {
		b.saltenv = body.Text("__env__")
	}
	// Salt numbers "pkg: [installed]" before "pkg.installed", however they are written.
	for _, dotted := range []bool{false, true} {
		for key, items := range body.Named() {
			if strings.Contains(key, ".") == dotted && !strings.HasPrefix(key, "__") {
				h.parseDeclaration(b, key, items)
			}
		}
	}
	return b
}

func (h *High) parseDeclaration(b *block, key string, v value.Value) {
	at := b.place.child(value.Str(key))
	items, isList := value.Sequence(v)
	switch {
	case isList:
		h.declare(b, key, at, items)
	case value.IsNone(v):
		h.errorf(at, "%s contains a short declaration (%s) with a trailing colon", b, key).
			WithHint("drop the colon, or add arguments")
	default:
		h.errorf(at, "State '%s' in SLS '%s' is not formed as a list", b.id, b.sls).
			WithHint(`begin each argument with "- "`)
	}
}

func (h *High) declare(b *block, key string, at place, values []value.Value) {
	module, function, dotted := strings.Cut(key, ".")
	if b.state(module) != nil {
		h.errorf(at, "%s contains multiple state declarations of the same type", b).
			WithHint("give the second '" + module + "' state an ID of its own")
		return
	}
	state := &declaration{block: b, module: module, place: at, items: make([]item, 0, len(values)+2)}
	for i, v := range values {
		state.items = append(state.items, item{v, state, i})
	}
	if dotted {
		function, _, _ = strings.Cut(function, ".")
		state.items = append(state.items, item{value: value.Str(function)})
	}
	b.states = append(b.states, state)
}
