package store

import (
	"context"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/wire"
)

// Bank is a folder of values, by name. Slashes nest one bank in another.
type Bank struct {
	store *Store
	path  string
}

// Bank returns a bank, which need not hold anything.
func (s *Store) Bank(path string) Bank { return Bank{s, strings.Trim(path, "/")} }

// Reserved returns a bank of the master's own. No path given to [Store.Bank] names it, so the cache runners cannot write there.
func (s *Store) Reserved(name string) Bank { return Bank{s, "/" + name} }

// Put stores a value.
func (b Bank) Put(name string, value wire.Data) error {
	return b.store.exec(`INSERT INTO banks VALUES (?, ?, ?) ON CONFLICT (bank, name) DO UPDATE SET value = excluded.value`, b.path, name, []byte(value))
}

// Get returns a value, or nil.
func (b Bank) Get(ctx context.Context, name string) (wire.Data, error) {
	values, err := collect(ctx, b.store.db, alone[[]byte], `SELECT value FROM banks WHERE bank = ? AND name = ?`, b.path, name)
	if len(values) == 0 {
		return nil, err
	}
	return values[0], err
}

// All returns the values that lie directly in the bank, by name.
func (b Bank) All(ctx context.Context) (map[string]wire.Data, error) {
	type row struct {
		name  string
		value []byte
	}
	all := map[string]wire.Data{}
	keep := func(r row) error {
		all[r.name] = r.value
		return nil
	}
	return all, each(ctx, b.store.db, func(r *row) []any { return []any{&r.name, &r.value} }, keep, `SELECT name, value FROM banks WHERE bank = ?`, b.path)
}

// within selects a bank and those in it. Its arguments are those of [Bank.bounds].
const within = `(bank = ? OR (bank >= ? AND bank < ?))`

func (b Bank) bounds() []any {
	if b.path == "" { // the reserved banks would pass for those in it
		return []any{"", "", ""}
	}
	return []any{b.path, b.path + "/", b.path + string('/'+1)}
}

// List returns the names of the values and the banks that lie directly in this one, sorted.
func (b Bank) List(ctx context.Context) ([]string, error) {
	paths, err := collect(ctx, b.store.db, alone[string], `SELECT bank || '/' || name FROM banks WHERE `+within, b.bounds()...)
	for i, path := range paths {
		paths[i], _, _ = strings.Cut(strings.TrimPrefix(path, b.path+"/"), "/")
	}
	slices.Sort(paths)
	return slices.Compact(paths), err
}

// Delete removes a value.
func (b Bank) Delete(name string) error {
	return b.store.exec(`DELETE FROM banks WHERE bank = ? AND name = ?`, b.path, name)
}

// Clear removes all that is in the bank.
func (b Bank) Clear() error { return b.store.exec(`DELETE FROM banks WHERE `+within, b.bounds()...) }
