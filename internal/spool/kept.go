package spool

import (
	"errors"
	"os"
	"time"

	"github.com/brine-cm/brine/internal/config"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/wire"
)

// Kept is the folder in which a minion with cache_jobs keeps its returns, after its master has them.
type Kept string

// KeptOf returns a minion's.
func KeptOf(cfg *config.Config) Kept { return Kept(cfg.CachePath("minion_jobs")) }

// Add keeps a return, without its secrets.
func (k Kept) Add(job wire.Job, minion wire.MinionID, result wire.Return) error {
	if err := os.MkdirAll(Spool(k).path(job.ID, ""), 0o700); err != nil {
		return err
	}
	return Spool(k).write(job.ID, returnFile, wire.Pack(result.Describe(job, minion)))
}

// Get returns a return in the form of its event. The error for one that is not kept matches [fs.ErrNotExist].
func (k Kept) Get(id wire.JobID) (*value.Dict, error) {
	var kept wire.Data
	err := Spool(k).read(id, returnFile, &kept)
	return kept.Dict(), err
}

// Prune forgets the returns that were kept before a time.
func (k Kept) Prune(before time.Time) error {
	ids, err := Spool(k).IDs()
	for _, id := range ids {
		if info, statErr := os.Stat(Spool(k).path(id, "")); statErr == nil && info.ModTime().Before(before) {
			err = errors.Join(err, Spool(k).Remove(id))
		}
	}
	return err
}
