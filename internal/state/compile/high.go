// Package compile turns top files and SLS files into an ordered list of chunks.
//
// [Top] picks the SLS files for a node, [Load] renders them with their includes
// into a [High], and [High.Compile] applies extend, the reverse requisites and
// exclude. Each stage reports all the problems that it finds, joined in one error.
package compile

import (
	"fmt"
	"log/slog"
	"slices"

	"github.com/brine-cm/brine/internal/diag"
	"github.com/brine-cm/brine/internal/render"
	"github.com/brine-cm/brine/internal/value"
)

// High is a set of declared states: Salt's "high data".
type High struct {
	blocks     []*block // a file's own come before those that it includes
	byID       map[string]*block
	extensions []*block
	exclusions []value.Value

	log      *slog.Logger
	problems []error
}

// block is all that is declared under one ID.
type block struct {
	id           string
	sls, saltenv string
	includedFrom []string // innermost first
	states       []*declaration
	isShort      bool // written "id: module.function", which Salt shows with sorted keys
	place        place
}

// declaration is one state module's part of a block, such as "file.managed: [...]".
type declaration struct {
	block  *block
	module string
	items  []item // the arguments and the function's name
	place  place
}

// item is an entry of a declaration's list. It remembers where it was written,
// since extend and use move items between files.
type item struct {
	value  value.Value
	origin *declaration // nil for one that the compiler made
	index  int
}

// place is a position in a rendered file. Finding its line is slow, and is left until needed.
type place struct {
	document *render.Document // nil for data that no file holds
	path     []value.Value
}

func (p place) child(key value.Value) place {
	return place{p.document, append(slices.Clip(p.path), key)}
}

func (p place) span() diag.Span {
	if p.document == nil {
		return diag.Span{}
	}
	return p.document.Locate(p.path...)
}

func newHigh(log *slog.Logger) *High { return &High{byID: map[string]*block{}, log: log} }

// Empty reports whether nothing is declared.
func (h *High) Empty() bool { return len(h.blocks) == 0 }

// Exclude leaves out SLS files, given as globs, or entries such as {"id": "x"}.
func (h *High) Exclude(entries ...value.Value) { h.exclusions = append(h.exclusions, entries...) }

func (h *High) errorf(at place, format string, args ...any) *diag.Diagnostic {
	problem := diag.Errorf(at.span(), format, args...)
	h.problems = append(h.problems, problem)
	return problem
}

// warnf reports what Salt passes over in silence, and so must not stop a run.
func (h *High) warnf(at place, format string, args ...any) {
	h.log.Warn(diag.Errorf(at.span(), format, args...).Error())
}

func (h *High) ids() []string {
	ids := make([]string, len(h.blocks))
	for i, b := range h.blocks {
		ids[i] = b.id
	}
	return ids
}

// Value gives the high data as state.show_sls prints it.
func (h *High) Value() value.Value {
	data := value.NewDictSize(len(h.blocks))
	data.Ordered = true
	for _, b := range h.blocks {
		data.Set(b.id, b.value())
	}
	if len(h.extensions) > 0 {
		extensions := value.NewList()
		for _, b := range h.extensions {
			extensions.Append(value.DictOf(b.id, b.value()))
		}
		data.Set(extendKey, extensions)
	}
	if len(h.exclusions) > 0 {
		data.Set(excludeKey, value.NewList(h.exclusions...))
	}
	return data
}

const (
	extendKey  = "__extend__"
	excludeKey = "__exclude__"
)

func (b *block) value() *value.Dict {
	body := value.NewDictSize(len(b.states) + 3)
	body.Ordered = !b.isShort
	for _, state := range b.states {
		items := make([]value.Value, len(state.items))
		for i, it := range state.items {
			items[i] = it.value
		}
		body.Set(state.module, value.NewList(items...))
	}
	b.describeIn(body)
	return body
}

// describeIn adds the keys that tell where the block came from.
func (b *block) describeIn(data *value.Dict) {
	if b.sls != "" {
		data.Set("__sls__", value.Str(b.sls))
		data.Set("__env__", value.Str(b.saltenv))
	}
	if len(b.includedFrom) > 0 {
		data.Set("__sls_included_from__", value.Of(b.includedFrom))
	}
}

func (b *block) String() string {
	if b.sls == "" {
		return fmt.Sprintf("ID '%s'", b.id)
	}
	return fmt.Sprintf("ID '%s' in SLS '%s'", b.id, b.sls)
}

func (b *block) state(module string) *declaration {
	for _, state := range b.states {
		if state.module == module {
			return state
		}
	}
	return nil
}

// find returns the position of the first item whose keyword is name, or -1.
func (d *declaration) find(name string) int {
	return slices.IndexFunc(d.items, func(it item) bool { return it.keyword() == name })
}

// locate finds the item that gives an argument its value, or else the declaration.
func (d *declaration) locate(argument string) diag.Span {
	for _, it := range slices.Backward(d.items) {
		if args, ok := it.value.(*value.Dict); ok && it.origin != nil && args.Has(argument) {
			return it.place().child(value.Str(argument)).span()
		}
	}
	return d.place.span()
}

// argument returns the first key of an item that is a mapping, and its value.
func (it item) argument() (string, value.Value) {
	args, _ := it.value.(*value.Dict)
	for name, v := range args.Named() {
		return name, v
	}
	return "", nil
}

func (it item) keyword() string {
	name, _ := it.argument()
	return name
}

func (it item) isFunction() bool {
	_, ok := it.value.(value.Str)
	return ok
}

func (it item) place() place {
	if it.origin == nil {
		return place{}
	}
	return it.origin.place.child(value.Int(it.index))
}

func newItem(name string, v value.Value) item {
	argument := value.NewDictSize(1)
	argument.Set(name, v)
	return item{value: argument}
}
