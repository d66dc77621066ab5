package keys

import (
	"cmp"
	"crypto/rsa"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/match"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/wire"
)

// Status is where a minion's key is filed. Its text is the name of Salt's folder for it.
type Status string

// The statuses.
const (
	Accepted Status = "minions"
	Pending  Status = "minions_pre"
	Rejected Status = "minions_rejected"
	Denied   Status = "minions_denied" // it claimed an id that another key has
)

// Statuses lists every status.
func Statuses() []Status { return []Status{Accepted, Pending, Rejected, Denied} }

// ParseStatuses reads a word such as accepted, unaccepted or all.
func ParseStatuses(word string) ([]Status, error) {
	for prefix, statuses := range map[string][]Status{"acc": {Accepted}, "pre": {Pending}, "un": {Pending}, "rej": {Rejected}, "den": {Denied}, "all": Statuses()} {
		if strings.HasPrefix(word, prefix) {
			return statuses, nil
		}
	}
	return nil, fmt.Errorf("there are no keys of the kind '%s'", word)
}

// MostPending bounds the keys that strangers can leave with a master.
const MostPending = 10_000

// Shelf is where minions' public keys are kept. Nothing is cached, so what another process
// changes counts at once. The error for a key that is not there matches [fs.ErrNotExist].
type Shelf interface {
	// List returns the ids that have a key with that status, sorted.
	List(status Status) ([]wire.MinionID, error)
	Read(id wire.MinionID, status Status) (pemText string, err error)
	Write(id wire.MinionID, status Status, pemText string) error
	// Move gives a key another status, in place of any key that has it.
	Move(id wire.MinionID, from, to Status) error
	Delete(id wire.MinionID, status Status) error
	// Stamp returns a text that changes when a key is accepted, or ceases to be.
	Stamp() (string, error)
}

// Ring is a master's keys: its minions', and its own.
type Ring struct {
	Shelf
	Dir string // pki_dir
}

// Filed is a key on the shelf.
type Filed struct {
	ID     wire.MinionID
	Status Status
}

// Find returns the keys of those statuses that match one of the globs, joined by commas, in pattern.
func (r Ring) Find(pattern string, statuses ...Status) (found []Filed, err error) {
	for _, status := range statuses {
		ids, err := r.List(status)
		if err != nil {
			return nil, err
		}
		for _, id := range ids {
			if matchesAny(pattern, string(id)) {
				found = append(found, Filed{id, status})
			}
		}
	}
	return found, nil
}

// Describe returns what describe makes of the text of each key that matches, by status and name.
// The master's own public key is under "local".
func (r Ring) Describe(pattern string, describe func(pemText string) (string, error)) (*value.Dict, error) {
	found, err := r.Find(pattern, Statuses()...)
	listing := value.NewDict()
	add := func(heading, name, text string, readErr error) {
		description, describeErr := describe(text)
		listing.Child(heading).Set(name, value.Str(description))
		err = errors.Join(err, readErr, describeErr)
	}
	if own, err := os.ReadFile(filepath.Join(r.Dir, "master.pub")); err == nil && matchesAny(pattern, "master.pub") { // never the private key
		add("local", "master.pub", string(own), nil)
	}
	for _, key := range found {
		text, readErr := r.Read(key.ID, key.Status)
		add(string(key.Status), string(key.ID), text, readErr)
	}
	return listing, err
}

func matchesAny(pattern, name string) bool {
	return slices.ContainsFunc(strings.Split(pattern, ","), func(glob string) bool { return match.Glob(glob, name) })
}

// IsAccepted reports whether key is the accepted one of id. An error means that the shelf could not say.
func (r Ring) IsAccepted(id wire.MinionID, key *rsa.PublicKey) (bool, error) {
	text, err := r.Read(id, Accepted)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	return err == nil && holds([]byte(text), key), err
}

// Admit files the key of a minion that signs in, and returns its status. verdict
// says what becomes of a key that nobody has decided on. Calls must not overlap.
func (r Ring) Admit(id wire.MinionID, key *rsa.PublicKey, verdict func() Status) (Status, error) {
	for _, status := range []Status{Rejected, Accepted, Pending} {
		text, err := r.Read(id, status)
		switch {
		case errors.Is(err, fs.ErrNotExist):
			continue
		case err != nil || status == Rejected:
			return status, err
		case !holds([]byte(text), key):
			return Denied, r.Write(id, Denied, Encode(key))
		case status == Pending:
			if status = verdict(); status != Pending {
				return status, r.Move(id, Pending, status)
			}
		}
		return status, nil
	}
	status := verdict()
	if status != Accepted {
		if filed, err := r.List(status); err != nil || len(filed) >= MostPending {
			return status, cmp.Or(err, fmt.Errorf("%s holds %d keys, which is the limit", status, MostPending))
		}
	}
	return status, r.Write(id, status, Encode(key))
}
