package grains

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/diag"
	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/yaml"
)

// save writes grains to the grains file and then to env. With destructive, None removes a grain.
func save(env *module.Env, w *host.Writer, grains *value.Dict, destructive bool) error {
	path := filepath.Join(env.Config.Dir(), "grains")
	text, err := w.ReadText(path)
	if err != nil {
		return err
	}
	loaded, err := yaml.Load(&diag.Source{Name: path, Text: text})
	if err != nil {
		return fmt.Errorf("read the grains file: %w", err)
	}
	stored, isDict := loaded.(*value.Dict)
	if !isDict && !value.IsNone(loaded) {
		return fmt.Errorf("%s holds a %s, not a mapping of grains", path, loaded.TypeName())
	}
	update := func(target *value.Dict) *value.Dict {
		for key, v := range grains.All() {
			if destructive && value.IsNone(v) {
				target.Remove(key)
			} else {
				target.Put(key, value.DeepCopy(v))
			}
		}
		return target
	}
	if err := w.MkdirAll(filepath.Dir(path), host.Attributes{}); err != nil {
		return err
	}
	if err := w.WriteText(path, yaml.Dump(update(stored.Copy()), yaml.DumpOptions{HeedOrdered: true}), host.Attributes{}); err != nil {
		return err
	}
	update(env.Grains)
	return nil
}

// refusal is a change that was declined. The functions return it as data, as Salt's do.
type refusal string

func (r refusal) Error() string { return string(r) }

func refusef(format string, args ...any) error { return refusal(fmt.Sprintf(format, args...)) }

// edit is a change to one grain, or to a value nested in it.
type edit struct {
	env            *module.Env
	key, delimiter string
	force          bool // overwrite structure
	destructive    bool // None removes the key
}

func (e edit) current() value.Value { return value.Traverse(e.env.Grains, e.key, e.delimiter) }

// store puts v at the key. It returns {grain: value} for the whole grain.
func (e edit) store(w *host.Writer, v value.Value) (*value.Dict, error) {
	key := e.key
	for e.delimiter != "" && strings.Contains(key, e.delimiter) {
		end := strings.LastIndex(key, e.delimiter)
		var err error
		if v, err = e.parentWith(key[:end], key[end+len(e.delimiter):], v); err != nil {
			return nil, err
		}
		key = key[:end]
	}
	changed := value.DictOf(key, v)
	return changed, save(e.env, w, changed, e.destructive)
}

// parentWith returns a copy of the value at path, in which name holds v.
func (e edit) parentWith(path, name string, v value.Value) (value.Value, error) {
	switch parent := value.Traverse(e.env.Grains, path, e.delimiter).(type) {
	case nil:
		return e.dictWith(nil, name, v), nil
	case *value.Dict:
		return e.dictWith(parent, name, v), nil
	case *value.List:
		items, found := slices.Clone(parent.Items), false
		for i, item := range items {
			if d, _ := item.(*value.Dict); d.Has(name) || value.Equal(item, value.Str(name)) {
				items[i], found = e.dictWith(d, name, v), true
			}
		}
		if !found {
			items = append(items, value.DictOf(name, v))
		}
		return value.NewList(items...), nil
	default:
		if !e.force && !value.Equal(parent, value.Str(name)) {
			return nil, refusef("The key '%s' value is '%s', which is different from the provided key '%s'. %s",
				path, value.String(parent), name, useForce)
		}
		return value.DictOf(name, v), nil
	}
}

func (e edit) dictWith(d *value.Dict, name string, v value.Value) *value.Dict {
	d = d.Copy()
	if e.destructive && value.IsNone(v) {
		d.Delete(name)
	} else {
		d.Set(name, v)
	}
	return d
}

const (
	useForce   = "Use 'force=True' to overwrite."
	alreadySet = "Grain is already set"
)

func isStructure(v value.Value) bool {
	_, isDict := v.(*value.Dict)
	_, isList := v.(*value.List)
	return isDict || isList
}

// replace is store, but without force it neither overwrites a structure nor puts one over a value.
func (e edit) replace(w *host.Writer, v value.Value) (*value.Dict, error) {
	switch current := e.current(); {
	case e.force || value.IsNone(current):
	case isStructure(current):
		return nil, refusef("The key '%s' exists but is a dict or a list. %s", e.key, useForce)
	case isStructure(v):
		return nil, refusef("The key '%s' exists and the given value is a dict or a list. %s", e.key, useForce)
	}
	return e.store(w, v)
}

// items returns a copy of the list at the key. With convert, any value counts as a list of one.
func (e edit) items(convert bool) ([]value.Value, error) {
	current := e.current()
	if _, isList := current.(*value.List); !isList && current != nil && !convert {
		return nil, refusef("The key %s is not a valid list", e.key)
	}
	return slices.Clone(value.Listify(current)), nil
}

// add appends v to the list at the key, or each of its items if it is a list.
func (e edit) add(w *host.Writer, v value.Value, convert bool) (*value.Dict, error) {
	items, err := e.items(convert)
	if err != nil {
		return nil, err
	}
	if value.Contains(items, v) {
		return nil, refusef("The val %s was already in the list %s", value.String(v), e.key)
	}
	return e.store(w, value.NewList(append(items, oneOrMany(v)...)...))
}

func oneOrMany(v value.Value) []value.Value {
	if list, isList := v.(*value.List); isList {
		return list.Items
	}
	return []value.Value{v}
}

// drop takes the first v out of the list at the key.
func (e edit) drop(w *host.Writer, v value.Value) (*value.Dict, error) {
	items, err := e.items(false)
	if err != nil {
		return nil, err
	}
	at := slices.IndexFunc(items, func(item value.Value) bool { return value.Equal(item, v) })
	if at < 0 {
		return nil, refusef("The val %s was not in the list %s", value.String(v), e.key)
	}
	return e.store(w, value.NewList(slices.Delete(items, at, at+1)...))
}

// changesOrRefusal is what grains.append and grains.remove return.
func changesOrRefusal(changes *value.Dict, err error) (value.Value, error) {
	if refused, ok := errors.AsType[refusal](err); ok {
		return value.Str(refused), nil
	}
	return changes, err
}

type destructiveArg struct {
	Destructive bool `arg:"destructive" doc:"Remove the key, rather than keep it with the value None."`
}

type forceArg struct {
	Force bool `arg:"force" doc:"Allow a dictionary or a list to be overwritten, or to replace another value."`
}

type saveArgs struct {
	destructiveArg
	RefreshPillar bool `arg:"refresh_pillar" default:"true" doc:"Fetch the pillar from the master again afterwards."`
}

type setvalsArgs struct {
	Grains *value.Dict `arg:"grains,required" doc:"The grains and their values."`
	saveArgs
}

func setvals(ctx context.Context, env *module.Env, w *host.Writer, a setvalsArgs) (*value.Dict, error) {
	err := save(env, w, a.Grains, a.Destructive)
	if err == nil && a.RefreshPillar && env.Config.Text("file_client") == "remote" {
		err = env.ReloadPillar(ctx)
	}
	return a.Grains, err
}

type setvalArgs struct {
	Key string      `arg:"key,required" doc:"The grain."`
	Val value.Value `arg:"val,required" doc:"Its value."`
	saveArgs
}

func setval(ctx context.Context, env *module.Env, w *host.Writer, a setvalArgs) (*value.Dict, error) {
	return setvals(ctx, env, w, setvalsArgs{value.DictOf(a.Key, a.Val), a.saveArgs})
}

type setArgs struct {
	keyArg
	Val value.Value `arg:"val" doc:"The value; an empty string if not given."`
	forceArg
	destructiveArg
	delimiterArg
}

type setResult struct {
	Comment string      `value:"comment"`
	Changes *value.Dict `value:"changes"`
	Result  bool        `value:"result"`
}

func set(_ context.Context, env *module.Env, w *host.Writer, a setArgs) (setResult, error) {
	e := edit{env, a.Key, a.Delimiter, a.Force, a.Destructive}
	v := cmp.Or(a.Val, value.Of(""))
	if removes := a.Destructive && value.IsNone(v); !removes && e.current() != nil && value.Equal(e.current(), v) {
		return setResult{Comment: alreadySet, Result: true}, nil
	}
	changes, err := e.replace(w, v)
	if refused, ok := errors.AsType[refusal](err); ok {
		return setResult{Comment: string(refused)}, nil
	}
	return setResult{Changes: changes, Result: true}, err
}

type delvalArgs struct {
	keyArg
	destructiveArg
	forceArg
}

func delval(ctx context.Context, env *module.Env, w *host.Writer, a delvalArgs) (setResult, error) {
	return set(ctx, env, w, setArgs{a.keyArg, value.None, a.forceArg, a.destructiveArg, delimiterArg{":"}})
}

type delkeyArgs struct {
	keyArg
	forceArg
}

func delkey(ctx context.Context, env *module.Env, w *host.Writer, a delkeyArgs) (setResult, error) {
	return delval(ctx, env, w, delvalArgs{a.keyArg, destructiveArg{true}, a.forceArg})
}

type convertArg struct {
	Convert bool `arg:"convert" doc:"First make a list of a grain that is not one."`
}

type appendArgs struct {
	keyArg
	Val value.Value `arg:"val,required" doc:"The item to add, or a list of items."`
	convertArg
	delimiterArg
}

func appendValue(_ context.Context, env *module.Env, w *host.Writer, a appendArgs) (value.Value, error) {
	return changesOrRefusal(edit{env: env, key: a.Key, delimiter: a.Delimiter}.add(w, a.Val, a.Convert))
}

type removeArgs struct {
	keyArg
	Val value.Value `arg:"val,required" doc:"The item to take out."`
	delimiterArg
}

func remove(_ context.Context, env *module.Env, w *host.Writer, a removeArgs) (value.Value, error) {
	return changesOrRefusal(edit{env: env, key: a.Key, delimiter: a.Delimiter}.drop(w, a.Val))
}
