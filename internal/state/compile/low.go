package compile

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/config"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
)

// Compile returns the chunks that a run would take, in order. It uses h up.
func (h *High) Compile(cfg *config.Config) ([]*module.Chunk, error) {
	h.applyExtensions()
	if err := h.Verify(); err != nil {
		return nil, err
	}
	h.applyReverseRequisites(cfg.Strings("disabled_requisites"))
	h.applyExclusions()
	return h.Chunks()
}

func (h *High) takeProblems() error {
	problems := h.problems
	h.problems = nil
	return errors.Join(problems...)
}

// Chunks returns the states as they are declared, in order: without extend, the
// reverse requisites or exclude. That is what state.show_low_sls prints.
func (h *High) Chunks() ([]*module.Chunk, error) {
	drafts := make([]draft, 0, len(h.blocks))
	for _, b := range h.blocks {
		for _, state := range b.states {
			drafts = h.appendDrafts(drafts, state)
		}
	}
	return sortDrafts(drafts), h.takeProblems()
}

// draft is a chunk before it has its place in the order.
type draft struct {
	chunk    *module.Chunk
	position int // in the state's names, from 1; 0 without names
	order    float64
}

func (h *High) appendDrafts(drafts []draft, state *declaration) []draft {
	b := state.block
	data, function, names := state.flatten()
	if function == "" {
		return drafts
	}
	add := func(data *value.Dict, position int) {
		data.Set("fun", value.Str(function))
		chunk := &module.Chunk{ID: b.id, Module: state.module, Function: function, SLS: b.sls, Saltenv: b.saltenv, Data: data, Locate: state.locate}
		drafts = append(drafts, draft{chunk: chunk, position: position})
	}
	if len(names) == 0 {
		add(data, 0)
	}
	for i, entry := range names {
		own := data.Copy()
		own.Set("name", entry)
		if d, ok := entry.(*value.Dict); ok && d.Len() > 0 {
			own.Set("name", d.Keys()[0])
			overrides, err := module.AsDict(d.Values()[0])
			if err != nil {
				h.errorf(state.place, "The arguments of '%s' in the names of %s: %v", own.Text("name"), b, err)
			}
			own.Update(overrides)
		}
		add(own, i+1)
	}
	return drafts
}

// flatten turns the list of items into one mapping, in which a later argument wins.
func (d *declaration) flatten() (data *value.Dict, function string, names []value.Value) {
	id := value.Value(value.Str(d.block.id))
	data = value.NewDictSize(len(d.items) + 7)
	data.Set("state", value.Str(d.module))
	data.Set("name", id)
	d.block.describeIn(data)
	data.Set("__id__", id)
	for _, it := range d.items {
		if it.isFunction() {
			function = value.String(it.value)
		}
		args, _ := it.value.(*value.Dict)
		for key, v := range args.All() {
			switch _, isText := v.(value.Str); {
			case key == value.Str("names"):
				names = append(names, value.Listify(v)...)
			case key == value.Str("state"): // it would replace the module
			case key == value.Str("name") && !isText:
				data.Put(key, id)
			default:
				data.Put(key, v)
			}
		}
	}
	if len(names) > 1 {
		names = value.NewSet(names...).Items()
	}
	return data, function, names
}

// These are Salt's numbers, which state.show_lowstate prints.
const (
	orderGap      = 100       // between the highest order and the states that have none
	lastOffset    = 1_000_000 // from those to "last"
	positionScale = 10_000.0  // a name's position is a fraction of its state's order
)

func sortDrafts(drafts []draft) []*module.Chunk {
	unordered := 1
	for _, d := range drafts {
		if order, ok := value.AsInt(d.chunk.Data.Get("order")); ok && order >= unordered {
			unordered = order + orderGap
		}
	}
	for i := range drafts {
		drafts[i].resolveOrder(unordered)
	}
	slices.SortStableFunc(drafts, func(a, b draft) int {
		if a.order != b.order {
			return cmp.Compare(a.order, b.order)
		}
		return strings.Compare(a.tieBreak(), b.tieBreak())
	})
	chunks := make([]*module.Chunk, len(drafts))
	for i, d := range drafts {
		chunks[i] = d.chunk
	}
	return chunks
}

func (d *draft) tieBreak() string { return d.chunk.Module + d.chunk.Name() + d.chunk.Function }

func (d *draft) resolveOrder(unordered int) {
	written := d.chunk.Data.Get("order")
	order, isNumber := value.AsFloat(written)
	_, fractional := written.(value.Float)
	switch {
	case isNumber:
	case written == value.Str("first"):
		order = 0
	case written == value.Str("last"):
		order = float64(unordered + lastOffset)
	default:
		order = float64(unordered)
	}
	if d.position > 0 && written != nil {
		order += float64(d.position) / positionScale
		fractional = true
	}
	if order < 0 {
		order += float64(unordered + lastOffset)
	}
	d.order = order
	if fractional {
		d.chunk.Data.Set("order", value.Float(order))
	} else {
		d.chunk.Data.Set("order", value.Int(order))
	}
}
