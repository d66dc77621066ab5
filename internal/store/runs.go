package store

import (
	"context"
	"time"
)

// ClaimRun reports whether the caller is to do what is planned for a time. It is
// not if any master has claimed it for that time, or for less than gap before.
func (s *Store) ClaimRun(name string, planned time.Time, gap time.Duration) (granted bool, err error) {
	err = s.commit(func(ctx context.Context, tx handle) (err error) {
		granted, err = tx.exec(ctx, `INSERT INTO runs VALUES (?, ?) ON CONFLICT (name) DO UPDATE SET planned = excluded.planned WHERE runs.planned < ?`,
			name, planned.UnixMilli(), planned.Add(-gap).UnixMilli())
		return err
	})
	return granted && err == nil, err
}
