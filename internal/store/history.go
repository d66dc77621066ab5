package store

import (
	"context"

	"github.com/brine-cm/brine/internal/wire"
)

// JobsBefore returns up to count jobs whose ids are less than before, newest first.
func (s *Store) JobsBefore(ctx context.Context, before wire.JobID, count int) ([]wire.Job, error) {
	return s.jobs(ctx, `WHERE id < ? ORDER BY id DESC LIMIT ?`, before, count)
}

// MinionJobsBefore is [Store.JobsBefore] for the jobs of one minion.
func (s *Store) MinionJobsBefore(ctx context.Context, minion wire.MinionID, before wire.JobID, count int) ([]wire.Job, error) {
	return s.jobs(ctx, `WHERE id < ? AND EXISTS (SELECT 1 FROM targets WHERE targets.job = jobs.id AND minion = ?) ORDER BY id DESC LIMIT ?`, before, minion, count)
}

// Tally counts a job's minions by what became of it there.
type Tally struct{ Succeeded, Failed, Missing, Running int }

// Tally counts a job's minions or, if only is not empty, that one.
func (s *Store) Tally(ctx context.Context, id wire.JobID, only wire.MinionID) (Tally, error) {
	query, args := `SELECT
		COUNT(CASE WHEN stage = 'returned' AND retcode = 0 THEN 1 END), COUNT(CASE WHEN stage = 'returned' AND retcode <> 0 THEN 1 END),
		COUNT(CASE WHEN stage = 'missing' THEN 1 END), COUNT(CASE WHEN stage IN ('offered', 'claimed') THEN 1 END)
		FROM targets WHERE job = ?`, []any{id}
	if only != "" {
		query, args = query+` AND minion = ?`, append(args, only)
	}
	rows, err := collect(ctx, s.db, func(t *Tally) []any { return []any{&t.Succeeded, &t.Failed, &t.Missing, &t.Running} }, query, args...)
	if err != nil {
		return Tally{}, err
	}
	return rows[0], nil
}
