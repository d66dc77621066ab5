package store

import (
	"context"
	"time"

	"github.com/brine-cm/brine/internal/wire"
)

// Facts are the grains and pillar that a minion last had. Either may be empty.
type Facts struct {
	Grains, Pillar wire.Data
	Secrets        wire.Secrets // those of the pillar
}

// SetFacts records a minion's grains and pillar.
func (s *Store) SetFacts(id wire.MinionID, facts Facts) error {
	pillar, err := s.sealValue(facts.Pillar, facts.Secrets)
	if err != nil {
		return err
	}
	return s.exec(`INSERT INTO minions (id, grains, pillar) VALUES (?, ?, ?)
		ON CONFLICT (id) DO UPDATE SET grains = excluded.grains, pillar = excluded.pillar`, id, []byte(facts.Grains), pillar)
}

// Facts returns what is known of a minion, which may be nothing.
func (s *Store) Facts(ctx context.Context, id wire.MinionID) (Facts, error) {
	columns := func(f *Facts) []any { return []any{(*[]byte)(&f.Grains), (*[]byte)(&f.Pillar)} }
	rows, err := collect(ctx, s.db, columns, `SELECT grains, pillar FROM minions WHERE id = ?`, id)
	if len(rows) == 0 {
		return Facts{}, err
	}
	return s.unsealFacts(rows[0]), err
}

func (s *Store) unsealFacts(facts Facts) Facts {
	facts.Pillar, facts.Secrets = s.unsealValue(facts.Pillar)
	return facts
}

// EachFacts calls visit with what is known of each minion, in the order of their ids.
func (s *Store) EachFacts(ctx context.Context, visit func(wire.MinionID, Facts) error) error {
	const page = 500 // so that a large fleet's facts are never all in memory
	type row struct {
		id wire.MinionID
		Facts
	}
	columns := func(r *row) []any { return []any{&r.id, (*[]byte)(&r.Grains), (*[]byte)(&r.Pillar)} }
	for after := wire.MinionID(""); ; {
		rows, err := collect(ctx, s.db, columns, `SELECT id, grains, pillar FROM minions WHERE id > ? ORDER BY id LIMIT ?`, after, page)
		for i := 0; i < len(rows) && err == nil; i++ {
			after = rows[i].id
			err = visit(rows[i].id, s.unsealFacts(rows[i].Facts))
		}
		if err != nil || len(rows) < page {
			return err
		}
	}
}

// SetSeen records that the minions were connected at that time.
func (s *Store) SetSeen(ids []wire.MinionID, at time.Time) error {
	return s.commit(func(ctx context.Context, tx handle) error {
		for _, id := range ids {
			if _, err := tx.exec(ctx, `INSERT INTO minions (id, seen) VALUES (?, ?) ON CONFLICT (id) DO UPDATE SET seen = excluded.seen`, id, at.UnixMilli()); err != nil {
				return err
			}
		}
		return nil
	})
}

// Seen returns when each minion that the store knows was last connected; the zero time for never.
func (s *Store) Seen(ctx context.Context) (map[wire.MinionID]time.Time, error) {
	type row struct {
		id   wire.MinionID
		seen int64
	}
	rows, err := collect(ctx, s.db, func(r *row) []any { return []any{&r.id, &r.seen} }, `SELECT id, seen FROM minions`)
	times := make(map[wire.MinionID]time.Time, len(rows))
	for _, r := range rows {
		times[r.id] = time.Time{}
		if r.seen > 0 {
			times[r.id] = time.UnixMilli(r.seen)
		}
	}
	return times, err
}

// Forget drops a minion's facts and mine and ends its open jobs, for reason, so that the
// next machine to have its id inherits none of them.
func (s *Store) Forget(id wire.MinionID, reason string) error {
	if err := s.exec(`UPDATE targets SET stage = 'missing', reason = ? WHERE stage IN ('offered', 'claimed') AND minion = ?`, reason, id); err != nil {
		return err
	}
	if err := s.UpdateMine(id, wire.MineUpdate{Clear: true}); err != nil {
		return err
	}
	return s.exec(`DELETE FROM minions WHERE id = ?`, id)
}
