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

// Status is where a minion's key is filed. Its text is the name of that folder.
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

// MostPending bounds the keys that strangers can leave on a master's disk.
const MostPending = 10_000

// Folder is a master's pki_dir. Nothing is cached, so what another process changes counts at once.
type Folder string

// Prepare makes the folders of the statuses.
func (f Folder) Prepare() error {
	err := os.MkdirAll(filepath.Dir(string(f)), 0o755)
	for _, status := range append(Statuses(), "minions_autosign") {
		err = cmp.Or(err, os.MkdirAll(f.Dir(status), 0o700))
	}
	return err
}

// Dir returns the folder of a status.
func (f Folder) Dir(status Status) string { return filepath.Join(string(f), string(status)) }

// Path returns where a key with that status is.
func (f Folder) Path(status Status, id wire.MinionID) string {
	return filepath.Join(f.Dir(status), string(id))
}

// List returns the ids that have a key with that status, sorted.
func (f Folder) List(status Status) ([]wire.MinionID, error) {
	entries, err := os.ReadDir(f.Dir(status))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var ids []wire.MinionID
	for _, entry := range entries {
		if id, err := wire.ParseMinionID(entry.Name()); err == nil && !entry.IsDir() {
			ids = append(ids, id)
		}
	}
	return ids, err
}

// Filed is a key in the folder.
type Filed struct {
	ID     wire.MinionID
	Status Status
}

// Find returns the keys of those statuses that match one of the globs, joined by commas, in pattern.
func (f Folder) Find(pattern string, statuses ...Status) (found []Filed, err error) {
	for _, status := range statuses {
		ids, err := f.List(status)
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
func (f Folder) Describe(pattern string, describe func(pemText string) (string, error)) (*value.Dict, error) {
	found, err := f.Find(pattern, Statuses()...)
	listing := value.NewDict()
	add := func(heading, name, path string) {
		text, readErr := os.ReadFile(path)
		description, describeErr := describe(string(text))
		listing.Child(heading).Set(name, value.Str(description))
		err = errors.Join(err, readErr, describeErr)
	}
	own := filepath.Join(string(f), "master.pub") // never the private key
	if _, err := os.Stat(own); err == nil && matchesAny(pattern, "master.pub") {
		add("local", "master.pub", own)
	}
	for _, key := range found {
		add(string(key.Status), string(key.ID), f.Path(key.Status, key.ID))
	}
	return listing, err
}

func matchesAny(pattern, name string) bool {
	return slices.ContainsFunc(strings.Split(pattern, ","), func(glob string) bool { return match.Glob(glob, name) })
}

// Move gives a key another status.
func (f Folder) Move(id wire.MinionID, from, to Status) error {
	return cmp.Or(f.Prepare(), os.Rename(f.Path(from, id), f.Path(to, id)))
}

// Delete removes a key.
func (f Folder) Delete(id wire.MinionID, status Status) error { return os.Remove(f.Path(status, id)) }

// IsAccepted reports whether key is the accepted one of id.
func (f Folder) IsAccepted(id wire.MinionID, key *rsa.PublicKey) bool {
	text, err := os.ReadFile(f.Path(Accepted, id))
	return err == nil && holds(text, key)
}

// Admit files the key of a minion that signs in, and returns its status. verdict
// says what becomes of a key that nobody has decided on. Calls must not overlap.
func (f Folder) Admit(id wire.MinionID, key *rsa.PublicKey, verdict func() Status) (Status, error) {
	for _, status := range []Status{Rejected, Accepted, Pending} {
		text, err := os.ReadFile(f.Path(status, id))
		switch {
		case errors.Is(err, fs.ErrNotExist):
			continue
		case err != nil || status == Rejected:
			return status, err
		case !holds(text, key):
			return Denied, writeKey(f.Path(Denied, id), Encode(key))
		case status == Pending:
			if status = verdict(); status != Pending {
				return status, f.Move(id, Pending, status)
			}
		}
		return status, nil
	}
	status := verdict()
	if status != Accepted {
		if filed, err := f.List(status); err != nil || len(filed) >= MostPending {
			return status, cmp.Or(err, fmt.Errorf("%s holds %d keys, which is the limit", f.Dir(status), MostPending))
		}
	}
	return status, writeKey(f.Path(status, id), Encode(key))
}
