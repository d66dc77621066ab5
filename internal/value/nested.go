package value

import (
	"slices"
	"strconv"
	"strings"
)

// DeepCopy returns a copy of v that shares nothing mutable with it. What v
// shares within itself, the copy shares too.
func DeepCopy[V Value](v V) V {
	copied, _ := copier{}.copy(v).(V)
	return copied
}

// copier maps each container to its copy.
type copier map[Value]Value

func (c copier) copy(v Value) Value {
	switch v := v.(type) {
	case Tuple:
		return Tuple(c.copyAll(v))
	case *Set:
		return NewSet(v.Items()...)
	case *List:
		if done, ok := c[v]; ok {
			return done
		}
		list := NewList()
		c[v] = list
		list.Items = c.copyAll(Listify(v))
		return list
	case *Dict:
		if done, ok := c[v]; ok {
			return done
		}
		d := v.Copy()
		c[v] = d
		for i, e := range d.entries {
			d.entries[i].val = c.copy(e.val)
		}
		return d
	case *lazy:
		return newLazy(func() Value { return DeepCopy(v.get()) })
	}
	return v
}

func (c copier) copyAll(items []Value) []Value {
	copies := make([]Value, len(items))
	for i, item := range items {
		copies[i] = c.copy(item)
	}
	return copies
}

// Traverse follows a path such as "a:b:0" through dicts and lists, and returns
// nil where it leads nowhere. A step into a list is an index, or a key of the
// first dict in the list that has it.
func Traverse(v Value, path, delimiter string) Value {
	if delimiter == "" {
		return step(v, path)
	}
	for name := range strings.SplitSeq(path, delimiter) {
		if v = step(v, name); v == nil {
			return nil
		}
	}
	return v
}

func step(v Value, name string) Value {
	if d, ok := v.(*Dict); ok {
		if found := d.Get(name); found != nil {
			return found
		}
		if key := typedKey(name); key != nil {
			found, _ := d.Lookup(key)
			return found
		}
		return nil
	}
	items, _ := Sequence(v)
	var key Value = Str(name)
	index, err := strconv.Atoi(name)
	if err == nil {
		key = Int(index)
	}
	for _, item := range items {
		if d, ok := item.(*Dict); ok {
			if found, ok := d.Lookup(key); ok {
				return found
			}
		}
	}
	if index < 0 {
		index += len(items)
	}
	if err != nil || index < 0 || index >= len(items) {
		return nil
	}
	return items[index]
}

// typedKey is the key that name stands for if it was written without quotes, or nil.
func typedKey(name string) Value {
	switch name {
	case "true", "True", "TRUE", "yes", "Yes", "YES", "on", "On", "ON":
		return True
	case "false", "False", "FALSE", "no", "No", "NO", "off", "Off", "OFF":
		return False
	case "None", "null", "Null", "NULL", "~":
		return None
	case "":
		return nil
	}
	if strings.IndexByte("+-.0123456789", name[0]) < 0 {
		return nil
	}
	if n, err := strconv.ParseInt(name, 10, 64); err == nil {
		return Int(n)
	}
	if f, err := strconv.ParseFloat(name, 64); err == nil {
		return Float(f)
	}
	return nil
}

// Merge lays update over d, in place, and returns d. Dicts merge at every
// level. With mergeLists, a list gains the items that it lacks; otherwise it is
// replaced, like any other value. Afterwards d shares values with update.
func Merge(d, update *Dict, mergeLists bool) *Dict {
	merge(d, update, mergeLists, 0)
	return d
}

func merge(d, update *Dict, mergeLists bool, depth int) {
	for key, v := range update.All() {
		switch over := v.(type) {
		case *Dict:
			old, _ := d.Lookup(key)
			if under, ok := old.(*Dict); ok && under != over && depth < MaxDepth {
				merge(under, over, mergeLists, depth+1)
				continue
			}
		case *List:
			if mergeLists {
				v = mergedList(d, key, over)
			}
		}
		d.Put(key, v)
	}
}

func mergedList(d *Dict, key Value, over *List) *List {
	old, _ := d.Lookup(key)
	under, ok := old.(*List)
	if !ok {
		return over
	}
	items := slices.Clone(under.Items)
	for _, item := range over.Items {
		if !Contains(under.Items, item) {
			items = append(items, item)
		}
	}
	return NewList(items...)
}
