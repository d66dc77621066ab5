package compile

import (
	"strings"

	"github.com/brine-cm/brine/internal/value"
)

// Verify checks the shape of every state.
func (h *High) Verify() error {
	h.verify()
	return h.takeProblems()
}

// dependency is one state's demand to run after another, both named by module and ID.
type dependency struct{ module, id, onModule, onID string }

func (h *High) verify() {
	dependencies := map[dependency]bool{}
	for _, b := range h.blocks {
		for _, state := range b.states {
			h.verifyFunction(state)
			for _, it := range state.items {
				h.verifyItem(state, it, dependencies)
			}
		}
	}
}

func (h *High) verifyFunction(state *declaration) {
	var functions []string
	for _, it := range state.items {
		if !it.isFunction() {
			continue
		}
		name := value.String(it.value)
		if strings.Contains(strings.TrimSpace(name), " ") {
			h.errorf(it.place(), "The function \"%s\" of %s has whitespace", name, state.block).
				WithHint(`an argument needs a ":" after its name`)
			return
		}
		functions = append(functions, name)
	}
	switch {
	case len(functions) > 1:
		h.errorf(state.place, "Too many functions declared in state '%s' in SLS '%s': %s",
			state.block.id, state.block.sls, strings.Join(functions, ", "))
	case len(functions) == 1:
	case state.module == "require" || state.module == "watch":
		h.warnf(state.place, "the '%s' of %s has no effect: it belongs in a state's list of arguments", state.module, state.block)
	default:
		h.errorf(state.place, "No function declared in state '%s' in SLS '%s'", state.block.id, state.block.sls)
	}
}

func (h *High) verifyItem(state *declaration, it item, dependencies map[dependency]bool) {
	args, isMapping := it.value.(*value.Dict)
	if !isMapping && !it.isFunction() && !value.IsNone(it.value) {
		h.warnf(it.place(), "a %s in the arguments of %s has no effect", it.value.TypeName(), state.block)
	}
	switch name, v := it.argument(); name {
	case "names", "require", "watch", "prereq", "onchanges":
		entries, isList := value.Sequence(v)
		if !isList {
			h.errorf(it.place(), "The %s statement in state '%s' in SLS '%s' needs to be formed as a list", name, state.block.id, state.block.sls)
		}
		if name == "names" {
			return
		}
		if isList && args.Len() > 1 {
			h.errorf(it.place(), "Multiple dictionaries defined in argument of state '%s' in SLS '%s'", state.block.id, state.block.sls)
		}
		for i, entry := range entries {
			h.verifyRequisite(state, name, entry, func() place { return it.place().child(value.Str(name)).child(value.Int(i)) }, dependencies)
		}
	}
}

func (h *High) verifyRequisite(state *declaration, kind string, entry value.Value, at func() place, dependencies map[dependency]bool) {
	if _, bare := entry.(value.Str); bare {
		return
	}
	module, name := item{value: entry}.argument()
	switch {
	case name == nil:
		h.errorf(at(), "The requisite %s of %s is not formed as a single key dictionary", value.Repr(entry), state.block)
	case strings.Contains(module, "."):
		h.dottedRequisite(at(), state, module)
	case value.CheckHashable(name) != nil:
		h.errorf(at(), "Illegal requisite %s of %s", value.Repr(name), state.block)
	case kind != "prereq":
		d := dependency{state.module, state.block.id, module, value.String(name)}
		dependencies[d] = true
		if dependencies[dependency{d.onModule, d.onID, d.module, d.id}] {
			h.errorf(at(), `A recursive requisite was found, SLS "%s" ID "%s" ID "%s"`, state.block.sls, d.id, d.onID)
		}
	}
}

func (h *High) dottedRequisite(at place, state *declaration, written string) {
	module, _, _ := strings.Cut(written, ".")
	h.errorf(at, "Invalid requisite type '%s' in state '%s', in SLS '%s'", written, state.block.id, state.block.sls).
		WithHint(`did you mean "` + module + `"?`)
}
