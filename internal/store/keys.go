package store

import (
	"context"
	"fmt"
	"io/fs"
	"time"

	"github.com/brine-cm/brine/internal/keys"
	"github.com/brine-cm/brine/internal/wire"
)

// Keys returns the store's own shelf of keys. Its reads end with ctx.
func (s *Store) Keys(ctx context.Context) keys.Shelf { return shelf{s, ctx} }

type shelf struct {
	*Store
	ctx context.Context
}

func (s shelf) List(status keys.Status) ([]wire.MinionID, error) {
	return collect(s.ctx, s.db, alone[wire.MinionID], `SELECT minion FROM minion_keys WHERE status = ? ORDER BY minion`, status)
}

func noKey(id wire.MinionID, status keys.Status) error {
	return fmt.Errorf("the key of %s in %s: %w", id, status, fs.ErrNotExist)
}

func (s shelf) Read(id wire.MinionID, status keys.Status) (string, error) {
	texts, err := collect(s.ctx, s.db, alone[string], `SELECT pem FROM minion_keys WHERE status = ? AND minion = ?`, status, id)
	if err != nil {
		return "", err
	} else if len(texts) == 0 {
		return "", noKey(id, status)
	}
	return texts[0], nil
}

const writeKey = `INSERT INTO minion_keys VALUES (?, ?, ?, ?) ON CONFLICT (status, minion) DO UPDATE SET pem = excluded.pem, changed = excluded.changed`

func (s shelf) Write(id wire.MinionID, status keys.Status, pemText string) error {
	return s.exec(writeKey, status, id, pemText, time.Now().UnixMilli())
}

func (s shelf) Move(id wire.MinionID, from, to keys.Status) error {
	return s.take(id, from, func(ctx context.Context, tx handle, pemText string) error {
		_, err := tx.exec(ctx, writeKey, to, id, pemText, time.Now().UnixMilli())
		return err
	})
}

func (s shelf) Delete(id wire.MinionID, status keys.Status) error {
	return s.take(id, status, func(context.Context, handle, string) error { return nil })
}

// take removes a key, and gives its text to then within the same transaction.
func (s shelf) take(id wire.MinionID, status keys.Status, then func(context.Context, handle, string) error) error {
	var texts []string
	err := s.commit(func(ctx context.Context, tx handle) (err error) {
		if texts, err = collect(ctx, tx, alone[string], `DELETE FROM minion_keys WHERE status = ? AND minion = ? RETURNING pem`, status, id); len(texts) == 0 {
			return err
		}
		return then(ctx, tx, texts[0])
	})
	if err == nil && len(texts) == 0 {
		return noKey(id, status)
	}
	return err
}

func (s shelf) Stamp() (string, error) {
	columns := func(row *[2]int64) []any { return []any{&row[0], &row[1]} }
	rows, err := collect(s.ctx, s.db, columns, `SELECT COUNT(*), COALESCE(MAX(changed), 0) FROM minion_keys WHERE status = ?`, keys.Accepted)
	return fmt.Sprint(rows), err
}
