package master

import (
	"context"
	"crypto/rsa"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/brine-cm/brine/internal/bus/broker"
	"github.com/brine-cm/brine/internal/control"
	"github.com/brine-cm/brine/internal/drift"
	"github.com/brine-cm/brine/internal/keys"
	"github.com/brine-cm/brine/internal/match"
	"github.com/brine-cm/brine/internal/wire"
)

func (m *master) admit(id wire.MinionID, key *rsa.PublicKey, grains map[string]string) bool {
	return m.decide(id, key, grains) == keys.Accepted
}

// decide settles a sign-in, and files a key that is new. A minion that is to try again later hears [keys.Pending].
func (m *master) decide(id wire.MinionID, key *rsa.PublicKey, grains map[string]string) keys.Status {
	if most := m.cfg.Int("max_minions"); most > 0 && m.sessions.count() >= most && !m.sessions.has(id) {
		m.log.Warn("A minion was turned away, because of max_minions", "minion", id)
		m.announceSignIn(id, key, "full")
		return keys.Pending
	}
	if isAccepted, _ := m.keys.IsAccepted(id, key); isAccepted { // Admit reports any error
		if !m.sessions.has(id) { // its jobs sign in too
			m.announceSignIn(id, key, "accept")
		}
		return keys.Accepted
	}
	m.admitting.Lock()
	defer m.admitting.Unlock()
	status, err := m.keys.Admit(id, key, func() keys.Status { return m.verdict(id, grains) })
	switch {
	case err != nil:
		m.log.Error("A key was not filed: "+err.Error(), "minion", id)
		return keys.Pending
	case status == keys.Denied:
		m.log.Error("Authentication was denied: another key has this id", "minion", id)
	case status != keys.Rejected:
		m.newcomers.note(id)
	}
	m.announceSignIn(id, key, map[keys.Status]string{
		keys.Accepted: "accept",
		keys.Pending:  "pend",
		keys.Rejected: "reject",
		keys.Denied:   "denied",
	}[status])
	return status
}

func (m *master) verdict(id wire.MinionID, grains map[string]string) keys.Status {
	listed := func(setting string) bool {
		return slices.ContainsFunc(m.readList(m.cfg.Text(setting)), func(pattern string) bool { return match.Name(pattern, string(id)) })
	}
	switch {
	case listed("autoreject_file"):
		return keys.Rejected
	case m.cfg.Bool("auto_accept") || listed("autosign_file") || m.hasSigningGrain(grains) || m.takeInvitation(id):
		return keys.Accepted
	}
	return keys.Pending
}

// readList returns the entries of a file, unless others than its owner and group could have written it.
func (m *master) readList(path string) []string {
	if path == "" {
		return nil
	}
	info, statErr := os.Stat(path)
	text, err := os.ReadFile(path)
	if err == nil && statErr == nil && (info.Mode()&0o002 != 0 || (info.Mode()&0o020 != 0 && !m.cfg.Bool("permissive_pki_access"))) {
		err = errors.New("others can write to it")
	}
	if err != nil {
		m.log.Warn(fmt.Sprintf("%s is ignored: %v", path, err))
		return nil
	}
	var entries []string
	for line := range strings.Lines(strings.TrimPrefix(string(text), "\ufeff")) {
		if line = strings.TrimSpace(line); line != "" && !strings.HasPrefix(line, "#") {
			entries = append(entries, line)
		}
	}
	return entries
}

// hasSigningGrain goes by the folder's files, so that no path is built from what a stranger sent.
func (m *master) hasSigningGrain(grains map[string]string) bool {
	dir := m.cfg.Text("autosign_grains_dir")
	entries, _ := os.ReadDir(dir) // none, if it is not set
	return slices.ContainsFunc(entries, func(entry os.DirEntry) bool {
		sent, ok := grains[entry.Name()]
		return ok && slices.Contains(m.readList(filepath.Join(dir, entry.Name())), sent)
	})
}

// takeInvitation uses up the file in minions_autosign that has the minion's name.
func (m *master) takeInvitation(id wire.MinionID) bool {
	path := filepath.Join(m.keys.Dir, "minions_autosign", string(id))
	info, err := os.Stat(path)
	if err != nil || os.Remove(path) != nil {
		return false
	}
	lifetime := time.Duration(m.cfg.Int("autosign_timeout")) * time.Minute
	return lifetime <= 0 || time.Since(info.ModTime()) < lifetime
}

// revoke deletes a minion's key at its own wish. The next round of chores cuts it off, so that it still gets the answer.
func (m *master) revoke(_ context.Context, from broker.Principal, _ wire.Empty) (wire.Empty, error) {
	if !m.cfg.Bool("allow_minion_key_revoke") {
		return wire.Empty{}, broker.Refusal(errors.New("the master's allow_minion_key_revoke is off"))
	}
	if err := m.keys.Delete(from.ID(), keys.Accepted); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return wire.Empty{}, err
	}
	deleted := control.KeyEvent("delete", from.ID())
	m.events.Fire(deleted.Tag, deleted.Data.Dict())
	return wire.Empty{}, nil
}

// dropRevoked cuts off the minions whose keys are no longer accepted, and forgets them.
func (m *master) dropRevoked(ctx context.Context) error {
	m.bus.Sweep(func(id wire.MinionID, key *rsa.PublicKey) bool {
		isAccepted, err := m.keys.IsAccepted(id, key)
		return isAccepted || err != nil // a database that is down revokes nothing
	})
	m.stock.sweep()
	known, knownErr := m.store.Seen(ctx) // first, so that a minion that is accepted in between is not in it
	accepted, err := m.keys.List(keys.Accepted)
	if err = errors.Join(err, knownErr); err != nil {
		return err
	}
	for _, id := range accepted {
		delete(known, id)
	}
	for id := range known {
		m.sessions.end(id)
		m.cluster.SessionsEnded(id)
		m.stock.noteProtocol(id, false)
		err = errors.Join(err, m.store.Forget(id, "Its key is no longer accepted"), drift.Forget(m.store, id))
	}
	return err
}
