package store

import (
	"context"

	"github.com/brine-cm/brine/internal/wire"
)

// Reserved returns a bank of the master's own. No path given to [Store.Bank] names it, so the cache runners cannot write there.
func (s *Store) Reserved(name string) Bank { return Bank{s, "/" + name} }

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
