package store

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"github.com/brine-cm/brine/internal/wire"
)

// Stage is how far a job has come on one minion.
type Stage string

// The stages. A minion runs a job only once it has moved it from Offered to Claimed.
const (
	Offered  Stage = "offered"
	Claimed  Stage = "claimed"
	Returned Stage = "returned"
	Missing  Stage = "missing" // and the return says why
)

// Target is a job on one minion.
type Target struct {
	Minion   wire.MinionID
	Stage    Stage
	Deadline int64 // for a claim, in Unix milliseconds
	wire.Return
}

// IsSettled reports whether nothing more is to be expected.
func (t Target) IsSettled() bool { return t.Stage == Returned || t.Stage == Missing }

// Errors that trying again will not mend.
var (
	ErrJobExists  = errors.New("a job with that id exists")
	ErrNotATarget = errors.New("the job is not one of this minion's")
)

// AddJob records a new job.
func (s *Store) AddJob(job wire.Job, targets []Target) error {
	var added bool
	err := s.commit(func(ctx context.Context, tx handle) (err error) {
		added, err = s.addJob(ctx, tx, job, targets)
		return err
	})
	if err == nil && !added {
		return ErrJobExists
	}
	return err
}

func (s *Store) addJob(ctx context.Context, tx handle, job wire.Job, targets []Target) (added bool, err error) {
	text, err := s.encodeJob(job, targets)
	if err != nil {
		return false, err
	}
	if added, err = tx.exec(ctx, `INSERT INTO jobs VALUES (?, ?, ?) ON CONFLICT DO NOTHING`, job.ID, time.Now().UnixMilli(), text); !added {
		return false, err
	}
	for _, t := range targets {
		_, err := tx.exec(ctx, `INSERT INTO targets (job, minion, stage, deadline, reason) VALUES (?, ?, ?, ?, ?)`, job.ID, t.Minion, t.Stage, t.Deadline, t.Missing)
		if err != nil {
			return false, err
		}
	}
	return true, nil
}

// Claim reports whether the minion may run the job. It may ask again if it missed the answer.
func (s *Store) Claim(id wire.JobID, minion wire.MinionID) (granted bool, err error) {
	err = s.commit(func(ctx context.Context, tx handle) (err error) {
		granted, err = tx.exec(ctx, `UPDATE targets SET stage = 'claimed'
			WHERE job = ? AND minion = ? AND (stage = 'claimed' OR (stage = 'offered' AND deadline > ?))`, id, minion, time.Now().UnixMilli())
		return err
	})
	return granted, err
}

// Deliver records a minion's return; the first one stands, and is reported as new. A job that
// is not known is one that the minion began itself, and is recorded as only that minion's.
func (s *Store) Deliver(job wire.Job, minion wire.MinionID, r wire.Return) (isNew bool, err error) {
	stage := Returned
	if r.Missing != "" {
		stage = Missing
	}
	const settle = `UPDATE targets SET stage = ?, reason = ?, retcode = ?, outputter = ?, value = ? WHERE job = ? AND minion = ? AND stage NOT IN ('returned', ?)`
	var stages []Stage
	err = s.commit(func(ctx context.Context, tx handle) (err error) {
		record := func() (bool, error) {
			return tx.exec(ctx, settle, stage, r.Missing, r.Retcode, r.Outputter, []byte(r.Public().Value), job.ID, minion, stage)
		}
		if isNew, err = record(); isNew || err != nil {
			return err
		}
		added, err := s.addJob(ctx, tx, job, []Target{{Minion: minion, Stage: Claimed}})
		if added {
			isNew, err = record()
		} else if err == nil {
			stages, err = collect(ctx, tx, alone[Stage], `SELECT stage FROM targets WHERE job = ? AND minion = ?`, job.ID, minion)
		}
		return err
	})
	if err == nil && !isNew && len(stages) == 0 {
		err = ErrNotATarget
	}
	return isNew && err == nil, err
}

// Withdraw ends the offers whose deadline has passed, and returns the jobs that had any.
func (s *Store) Withdraw(ctx context.Context, now time.Time, reason string) (ids []wire.JobID, err error) {
	const expired = ` WHERE stage IN ('offered', 'claimed') AND stage = 'offered' AND deadline <= ?` // the first term picks the index
	if ids, err = collect(ctx, s.db, alone[wire.JobID], `SELECT DISTINCT job FROM targets`+expired, now.UnixMilli()); len(ids) == 0 {
		return nil, err
	}
	return ids, s.exec(`UPDATE targets SET stage = 'missing', reason = CASE reason WHEN '' THEN ? ELSE reason END`+expired, reason, now.UnixMilli())
}

const openJobs = `SELECT job FROM targets WHERE stage IN ('offered', 'claimed') AND stage = ? AND minion = ? ORDER BY job`

// Reconcile follows a minion's hello: the jobs that it claimed and does not hold
// are missing, for reason. It returns those.
func (s *Store) Reconcile(ctx context.Context, minion wire.MinionID, holding []wire.JobID, reason string) (lost []wire.JobID, err error) {
	claimed, err := collect(ctx, s.db, alone[wire.JobID], openJobs, Claimed, minion)
	for _, id := range claimed {
		if err == nil && !slices.Contains(holding, id) {
			lost = append(lost, id)
			err = s.exec(`UPDATE targets SET stage = 'missing', reason = ? WHERE job = ? AND minion = ? AND stage = 'claimed'`, reason, id, minion)
		}
	}
	return lost, err
}

// Offers returns the jobs that are on offer to a minion, oldest first.
func (s *Store) Offers(ctx context.Context, minion wire.MinionID) ([]wire.JobID, error) {
	return collect(ctx, s.db, alone[wire.JobID], openJobs, Offered, minion)
}

// Prune removes the jobs that are older than before, except those that are queued or running.
func (s *Store) Prune(before time.Time) error {
	const abandoned = 30 * 24 * time.Hour // a minion that has been away this long may never return
	return s.exec(`DELETE FROM jobs WHERE created < ? AND id NOT IN (SELECT job FROM targets WHERE stage IN ('offered', 'claimed') AND (stage = 'offered' OR jobs.created > ?))`,
		before.UnixMilli(), before.Add(-abandoned).UnixMilli())
}

// Job returns a job without its secrets, or nil if there is none with that id.
func (s *Store) Job(ctx context.Context, id wire.JobID) (*wire.Job, error) {
	jobs, err := s.jobs(ctx, `WHERE id = ?`, id)
	if len(jobs) == 0 {
		return nil, err
	}
	return &jobs[0], err
}

// Jobs returns every job, oldest first.
func (s *Store) Jobs(ctx context.Context) ([]wire.Job, error) { return s.jobs(ctx, `ORDER BY id`) }

func (s *Store) jobs(ctx context.Context, condition string, args ...any) ([]wire.Job, error) {
	texts, err := collect(ctx, s.db, alone[[]byte], `SELECT job FROM jobs `+condition, args...)
	jobs := make([]wire.Job, len(texts))
	for i, text := range texts {
		err = errors.Join(err, json.Unmarshal(text, &jobs[i]))
	}
	return jobs, err
}

// Targets returns what has become of a job on each minion. It leaves out the values that are not tiny, so that a fleet's fit in memory.
func (s *Store) Targets(ctx context.Context, id wire.JobID) ([]Target, error) {
	return collect(ctx, s.db, targetColumns, `SELECT minion, stage, deadline, reason, retcode, outputter,
		CASE WHEN length(value) <= 256 THEN value END FROM targets WHERE job = ? ORDER BY minion`, id)
}

// Target returns what has become of a job on one minion, with the value.
func (s *Store) Target(ctx context.Context, id wire.JobID, minion wire.MinionID) (Target, error) {
	targets, err := collect(ctx, s.db, targetColumns, `SELECT minion, stage, deadline, reason, retcode, outputter, value FROM targets WHERE job = ? AND minion = ?`, id, minion)
	if len(targets) == 0 {
		return Target{}, errors.Join(err, ErrNotATarget)
	}
	return targets[0], err
}

func targetColumns(t *Target) []any {
	return []any{&t.Minion, &t.Stage, &t.Deadline, &t.Missing, &t.Retcode, &t.Outputter, (*[]byte)(&t.Value)}
}
