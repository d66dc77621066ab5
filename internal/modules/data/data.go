// Package data keeps a small store of values in the cache folder, in the file and the format that Salt uses.
package data

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"syscall"

	"github.com/brine-cm/brine/internal/diag"
	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/render/serial"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/yaml"
)

// Module returns the data functions.
func Module() module.Module {
	whole := func(store *value.Dict, _ module.NoArgs) value.Value { return store }
	return module.Module{Functions: []*module.Function{
		reading("data.load", "Return the whole store.", whole),
		reading("data.items", "Return the whole store.", whole),
		reading("data.keys", "List the keys.", func(store *value.Dict, _ module.NoArgs) value.Value { return value.NewList(store.Keys()...) }),
		reading("data.values", "List the values.", func(store *value.Dict, _ module.NoArgs) value.Value { return value.NewList(store.Values()...) }),
		reading("data.has_key", "Tell whether the store has a key.", hasKey),
		reading("data.get", "Return the value of a key, or the values of a list of keys.", get),
		changing("data.update", "Store a value under a key.", update),
		changing("data.cas", "Replace a value only if it is still the expected one.", compareAndSet),
		changing("data.pop", "Remove a key and return its value.", pop),
		module.Action("data.dump", "Replace the whole store.", dump),
		module.Action("data.clear", "Remove the store.", removeStore),
	}}
}

func storePath(env *module.Env) string { return env.Config.CachePath("datastore") }

func load(env *module.Env) (*value.Dict, error) {
	packed, err := env.Host.ReadText(storePath(env))
	if err != nil || packed == "" {
		return value.NewDict(), err
	}
	stored, err := serial.Read("msgpack", &diag.Source{Name: storePath(env), Text: packed}, nil)
	store, isDict := stored.(*value.Dict)
	if err == nil && !isDict {
		err = fmt.Errorf("%s does not hold a dict", storePath(env))
	}
	return store, err
}

func save(env *module.Env, w *host.Writer, store *value.Dict) error {
	packed, err := serial.Write("msgpack", store, nil)
	if err != nil {
		return err
	}
	private := host.Mode(0o600)
	return w.WriteText(storePath(env), packed, host.Attributes{Mode: &private})
}

// lock keeps other jobs from changing the store. It locks the folder, because saving replaces the file.
func lock(env *module.Env, w *host.Writer) (unlock func() error, err error) {
	if err := w.MkdirAll(env.Config.CachePath(), host.Attributes{}); err != nil {
		return nil, err
	}
	folder, err := w.Open(env.Config.CachePath())
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(folder.Fd()), syscall.LOCK_EX); err != nil {
		return nil, errors.Join(fmt.Errorf("lock %s: %w", folder.Name(), err), folder.Close())
	}
	return folder.Close, nil
}

func reading[A any](name, doc string, read func(*value.Dict, A) value.Value) *module.Function {
	return module.Query(name, doc, func(_ context.Context, env *module.Env, a A) (value.Value, error) {
		store, err := load(env)
		if err != nil {
			return nil, err
		}
		return value.OrNone(read(store, a)), nil
	})
}

func changing[A any](name, doc string, change func(*value.Dict, A) value.Value) *module.Function {
	return module.Action(name, doc, func(_ context.Context, env *module.Env, w *host.Writer, a A) (_ value.Value, err error) {
		unlock, err := lock(env, w)
		if err != nil {
			return nil, err
		}
		defer func() { err = errors.Join(err, unlock()) }()
		store, err := load(env)
		if err != nil {
			return nil, err
		}
		result := value.OrNone(change(store, a))
		return result, save(env, w, store)
	})
}

type keyArgs struct {
	Key value.Value `arg:"key,required" doc:"The key."`
}

func hasKey(store *value.Dict, a keyArgs) value.Value {
	_, found := store.Lookup(a.Key)
	return value.Bool(found)
}

type getArgs struct {
	keyArgs
	Default value.Value `arg:"default" doc:"The result for a key that is not there."`
}

func get(store *value.Dict, a getArgs) value.Value {
	keys, isList := value.Sequence(a.Key)
	if !isList {
		if found, ok := store.Lookup(a.Key); ok {
			return found
		}
		return a.Default
	}
	values := value.NewList()
	for _, key := range keys {
		if found, ok := store.Lookup(key); ok {
			values.Append(found)
		} else if !value.IsNone(a.Default) {
			values.Append(a.Default)
		}
	}
	return values
}

func pop(store *value.Dict, a getArgs) value.Value {
	if removed := store.Remove(a.Key); removed != nil {
		return removed
	}
	return a.Default
}

type updateArgs struct {
	keyArgs
	Value value.Value `arg:"value,required" doc:"What to store."`
}

func update(store *value.Dict, a updateArgs) value.Value {
	store.Put(a.Key, a.Value)
	return value.True
}

type casArgs struct {
	updateArgs
	OldValue value.Value `arg:"old_value,required" doc:"What the key must hold now."`
}

func compareAndSet(store *value.Dict, a casArgs) value.Value {
	if current, found := store.Lookup(a.Key); !found || !value.Equal(current, a.OldValue) {
		return value.False
	}
	return update(store, a.updateArgs)
}

type dumpArgs struct {
	NewData value.Value `arg:"new_data,required" doc:"The new store: a dict, or text that spells one."`
}

func dump(_ context.Context, env *module.Env, w *host.Writer, a dumpArgs) (_ bool, err error) {
	if text, isText := a.NewData.(value.Str); isText {
		if a.NewData, err = yaml.LoadString(string(text)); err != nil {
			return false, err
		}
	}
	store, isDict := a.NewData.(*value.Dict)
	if !isDict {
		return false, nil
	}
	unlock, err := lock(env, w)
	if err != nil {
		return false, err
	}
	return true, errors.Join(save(env, w, store), unlock())
}

func removeStore(_ context.Context, env *module.Env, w *host.Writer, _ module.NoArgs) (bool, error) {
	if err := w.Remove(storePath(env)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return false, err
	}
	return true, nil
}
