package store

import (
	"cmp"
	"context"

	"github.com/brine-cm/brine/internal/wire"
)

// Published is an entry of the mine, with its minion.
type Published struct {
	Minion wire.MinionID
	wire.MineEntry
}

// UpdateMine changes what a minion has published.
func (s *Store) UpdateMine(minion wire.MinionID, update wire.MineUpdate) error {
	return s.commit(func(ctx context.Context, tx handle) (err error) {
		run := func(statement string, args ...any) {
			if err == nil {
				_, err = tx.exec(ctx, statement, args...)
			}
		}
		if update.Clear {
			run(`DELETE FROM mine WHERE minion = ?`, minion)
		}
		for _, name := range update.Delete {
			run(`DELETE FROM mine WHERE name = ? AND minion = ?`, name, minion)
		}
		for _, e := range update.Set {
			published, sealErr := s.sealValue(e.Value, e.Secrets)
			err = cmp.Or(err, sealErr)
			run(`INSERT INTO mine VALUES (?, ?, ?, ?, ?) ON CONFLICT (name, minion)
				DO UPDATE SET value = excluded.value, readers = excluded.readers, readers_type = excluded.readers_type`,
				e.Name, minion, published, []byte(e.Readers), e.ReadersType)
		}
		return err
	})
}

// MineByName returns what is published under a name, in the order of the minions.
func (s *Store) MineByName(ctx context.Context, name string) ([]Published, error) {
	return s.mine(ctx, `WHERE name = ? ORDER BY minion`, name)
}

// MineOf returns what a minion has published.
func (s *Store) MineOf(ctx context.Context, minion wire.MinionID) ([]Published, error) {
	return s.mine(ctx, `WHERE minion = ? ORDER BY name`, minion)
}

func (s *Store) mine(ctx context.Context, condition string, args ...any) ([]Published, error) {
	columns := func(p *Published) []any {
		return []any{&p.Name, &p.Minion, (*[]byte)(&p.Value), (*[]byte)(&p.Readers), &p.ReadersType}
	}
	entries, err := collect(ctx, s.db, columns, `SELECT name, minion, value, readers, readers_type FROM mine `+condition, args...)
	for i := range entries {
		entries[i].Value, entries[i].Secrets = s.unsealValue(entries[i].Value)
	}
	return entries, err
}
