package value

import (
	"fmt"
	"iter"
	"slices"
	"sync"
)

// Most dicts are small, and scanning a few entries beats hashing.
const scanLimit = 16

// Dict is Python's dict: it keeps its keys in insertion order. The zero Dict is
// empty and ready for use, and a nil *Dict reads as empty.
//
// Get, Set, Has and Delete take the usual string key; Lookup, Put and Remove
// take any key.
type Dict struct {
	// Aggregate records YAML's !aggregate tag for the merge that follows
	// loading. Nothing else heeds it, and copies do not keep it.
	Aggregate bool
	// Ordered marks Python's OrderedDict, which an SLS file's mappings are. What
	// sorts a plain dict for display leaves this one as written. Copies keep it.
	Ordered bool

	removed int32 // entries whose key is nil
	entries []entry
	index   *index // nil until there are more entries than scanLimit
}

// index holds the positions of a large dict's keys.
type index struct {
	byText map[string]int
	byHash map[hashKey]int // all keys but those that are a Str
}

type entry struct{ key, val Value }

// lazy is a value that is computed when first read. It never leaves its Dict.
type lazy struct{ get func() Value }

func newLazy(compute func() Value) *lazy { return &lazy{sync.OnceValue(compute)} }

func (*lazy) TypeName() string { return "lazy" }

func (e entry) value() Value {
	if l, ok := e.val.(*lazy); ok {
		return OrNone(l.get())
	}
	return e.val
}

// NewDict returns an empty dict.
func NewDict() *Dict { return &Dict{} }

// NewDictSize returns an empty dict with room for n entries.
func NewDictSize(n int) *Dict {
	if n == 1 {
		// Each argument of each state is such a dict, so it is one allocation.
		both := &struct {
			Dict
			room [1]entry
		}{}
		both.entries = both.room[:0]
		return &both.Dict
	}
	return &Dict{entries: make([]entry, 0, n)}
}

// DictOf builds a dict from string keys that alternate with anything that [Of] takes.
func DictOf(pairs ...any) *Dict {
	d := NewDictSize(len(pairs) / 2)
	for pair := range slices.Chunk(pairs, 2) {
		key, isString := pair[0].(string)
		if !isString || len(pair) != 2 {
			panic(fmt.Sprintf("value.DictOf: %v is not a string key and a value", pair))
		}
		d.Set(key, Of(pair[1]))
	}
	return d
}

// TypeName implements [Value].
func (*Dict) TypeName() string { return "dict" }

// Len returns the number of entries.
func (d *Dict) Len() int {
	if d == nil {
		return 0
	}
	return len(d.entries) - int(d.removed)
}

// Get returns the value under key, or nil.
func (d *Dict) Get(key string) Value {
	if i := d.findText(key); i >= 0 {
		return d.entries[i].value()
	}
	return nil
}

// Has reports whether key is present.
func (d *Dict) Has(key string) bool { return d.findText(key) >= 0 }

// Text returns the value under key as text; absent and None give "".
func (d *Dict) Text(key string) string { return Text(d.Get(key)) }

// Dict returns the dict under key, or nil if there is none.
func (d *Dict) Dict(key string) *Dict {
	inner, _ := d.Get(key).(*Dict)
	return inner
}

// Child returns the dict under key, and first puts a new one there if there is none.
func (d *Dict) Child(key string) *Dict {
	inner := d.Dict(key)
	if inner == nil {
		inner = NewDict()
		d.Set(key, inner)
	}
	return inner
}

// Set stores v under key. An existing key keeps its place.
func (d *Dict) Set(key string, v Value) {
	d.Put(Str(key), v) // inlined, so that a constant key needs no allocation
}

// SetLazy stores a value that compute gives when it is first read, at most once
// and on any goroutine. [Dict.Copy] and [Dict.Update] do not read it.
func (d *Dict) SetLazy(key string, compute func() Value) {
	d.Set(key, newLazy(compute))
}

// Delete removes key and returns its value, or nil if it was absent.
func (d *Dict) Delete(key string) Value { return d.removeAt(d.findText(key)) }

// Lookup returns the value under any key.
func (d *Dict) Lookup(key Value) (Value, bool) {
	if i := d.find(key); i >= 0 {
		return d.entries[i].value(), true
	}
	return nil, false
}

// Put stores v under any key. Python refuses a mutable key: where the key is a
// user's, call [CheckHashable] first.
func (d *Dict) Put(key, v Value) {
	var i int
	if text, ok := key.(Str); ok {
		i = d.findText(string(text))
	} else {
		i, key = d.find(key), OrNone(Unwrap(key))
	}
	if i < 0 {
		d.add(key, OrNone(v))
		return
	}
	d.entries[i].val = OrNone(v)
}

// Remove removes any key and returns its value, or nil if it was absent.
func (d *Dict) Remove(key Value) Value { return d.removeAt(d.find(key)) }

// Clear removes every entry.
func (d *Dict) Clear() { *d = Dict{Ordered: d.Ordered} }

// All yields the entries in order. The loop may set and delete keys; it does
// not see those that it adds.
func (d *Dict) All() iter.Seq2[Value, Value] {
	return func(yield func(Value, Value) bool) {
		if d == nil {
			return
		}
		for _, e := range d.entries {
			if e.key != nil && !yield(e.key, e.value()) {
				return
			}
		}
	}
}

// Named is [Dict.All] with each key as text.
func (d *Dict) Named() iter.Seq2[string, Value] {
	return func(yield func(string, Value) bool) {
		for key, v := range d.All() {
			if !yield(String(key), v) {
				return
			}
		}
	}
}

// Keys returns the keys in order, in a new slice.
func (d *Dict) Keys() []Value {
	if d == nil {
		return nil
	}
	keys := make([]Value, 0, d.Len())
	for _, e := range d.entries {
		if e.key != nil {
			keys = append(keys, e.key)
		}
	}
	return keys
}

// Values returns the values in order, in a new slice.
func (d *Dict) Values() []Value {
	values := make([]Value, 0, d.Len())
	for _, v := range d.All() {
		values = append(values, v)
	}
	return values
}

// Update copies the entries of other into d.
func (d *Dict) Update(other *Dict) {
	if other == nil {
		return
	}
	if len(d.entries) == 0 {
		d.entries = slices.Grow(d.entries, other.Len())
	}
	for _, e := range other.entries {
		if e.key != nil {
			d.Put(e.key, e.val)
		}
	}
}

// Copy returns a new dict that shares d's values.
func (d *Dict) Copy() *Dict {
	if d == nil {
		return NewDict()
	}
	c := &Dict{Ordered: d.Ordered, entries: d.liveEntries()}
	c.reindex()
	return c
}

func (d *Dict) liveEntries() []entry {
	return slices.DeleteFunc(slices.Clone(d.entries), func(e entry) bool { return e.key == nil })
}

func (d *Dict) findText(key string) int {
	if d == nil {
		return -1
	}
	if d.index != nil {
		if i, ok := d.index.byText[key]; ok {
			return i
		}
		return -1
	}
	for i := range d.entries {
		if text, ok := d.entries[i].key.(Str); ok && string(text) == key {
			return i
		}
	}
	return -1
}

func (d *Dict) find(key Value) int {
	if text, ok := key.(Str); ok {
		return d.findText(string(text))
	}
	if w, ok := key.(Wrapper); ok {
		return d.find(w.Unwrap())
	}
	if d == nil {
		return -1
	}
	if d.index == nil {
		return slices.IndexFunc(d.entries, func(e entry) bool { return e.key != nil && Equal(e.key, key) })
	}
	if i, ok := d.index.byHash[hashOf(key)]; ok {
		return i
	}
	return -1
}

func (d *Dict) add(key, v Value) {
	d.entries = append(d.entries, entry{key, v})
	if d.index == nil {
		d.reindex()
		return
	}
	d.index.add(key, len(d.entries)-1)
}

func (d *Dict) reindex() {
	d.index = nil
	if len(d.entries) <= scanLimit {
		return
	}
	d.index = &index{byText: make(map[string]int, cap(d.entries))}
	for i, e := range d.entries {
		d.index.add(e.key, i)
	}
}

func (x *index) add(key Value, position int) {
	switch key := key.(type) {
	case nil:
	case Str:
		x.byText[string(key)] = position
	default:
		if x.byHash == nil {
			x.byHash = map[hashKey]int{}
		}
		x.byHash[hashOf(key)] = position
	}
}

func (x *index) remove(key Value) {
	if text, ok := key.(Str); ok {
		delete(x.byText, string(text))
	} else {
		delete(x.byHash, hashOf(key))
	}
}

// removeAt leaves a hole, and closes the holes only when they are the majority,
// so that removing costs constant time on average.
func (d *Dict) removeAt(i int) Value {
	if i < 0 {
		return nil
	}
	e := d.entries[i]
	if d.index != nil {
		d.index.remove(e.key)
	}
	d.entries[i] = entry{}
	d.removed++
	if d.removed > scanLimit && int(d.removed) > d.Len() {
		d.entries, d.removed = d.liveEntries(), 0
		d.reindex()
	}
	return e.value()
}
