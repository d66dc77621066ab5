package doctor

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/brine-cm/brine/internal/keys"
)

// keyPath returns the file of the role's own key that has this ending.
func (e *examination) keyPath(ending string) string {
	return filepath.Join(e.cfg.Text("pki_dir"), string(e.role)+ending)
}

// masterKeyPath returns where a minion keeps the key of the master that it trusts.
func (e *examination) masterKeyPath() string { return e.keyPath("_master.pub") }

func (e *examination) checkKeys() {
	switch {
	case e.role == Master:
		e.checkOwnKey()
		e.checkMinionKeys()
	case e.hasMaster():
		e.checkOwnKey()
		e.checkMasterKey()
	}
}

func (e *examination) checkOwnKey() {
	key, err := keys.ReadPrivate(e.keyPath(".pem"))
	switch {
	case errors.Is(err, fs.ErrNotExist):
		e.report(Warning, "There is no "+e.keyPath(".pem")+" yet.", fmt.Sprintf("Start salt-%s, which makes it.", e.role))
		return
	case errors.Is(err, fs.ErrPermission):
		e.report(Failed, fmt.Sprintf("The private key cannot be read: %v.", err), "Run as the daemon's user.")
		return
	case err != nil:
		e.report(Failed, fmt.Sprintf("The private key is of no use: %v.", err), "Restore it from a backup. If you remove it, a new one is made, which the other side must be told to trust.")
		return
	}
	if text, err := os.ReadFile(e.keyPath(".pub")); err == nil {
		if public, err := keys.ParsePublic(string(text)); err != nil || !key.PublicKey.Equal(public) {
			e.report(Failed, e.keyPath(".pub")+" does not belong to the private key, so its fingerprint misleads.", "Remove it. The daemon writes it again when it starts.")
		}
	}
	if fingerprint, err := keys.Fingerprint(keys.Encode(&key.PublicKey), e.cfg.Text("hash_type")); err == nil {
		e.report(OK, fmt.Sprintf("The %s's key is %s.", e.role, fingerprint), "")
	}
}

func (e *examination) checkMasterKey() {
	text, err := os.ReadFile(e.masterKeyPath())
	if errors.Is(err, fs.ErrNotExist) {
		if e.cfg.Text("master_finger") == "" {
			e.report(Warning, "This minion will trust the first master that it meets.", "Set 'master_finger' to what `salt-key -f master.pub` prints on the master.")
		}
		return
	}
	if err == nil {
		_, err = keys.ParsePublic(string(text))
	}
	if err != nil {
		e.report(Failed, fmt.Sprintf("%s is of no use: %v.", e.masterKeyPath(), err), "Put a copy of the master's master.pub there, and run as the daemon's user.")
	}
}

func (e *examination) checkMinionKeys() {
	if e.cfg.Text("store_url") != "" {
		e.report(Skipped, "The minions' keys are in the database: see `salt-key -L`.", "")
		return
	}
	folder := keys.Folder(e.cfg.Text("pki_dir"))
	pending, pendingErr := folder.List(keys.Pending)
	denied, deniedErr := folder.List(keys.Denied)
	if err := errors.Join(pendingErr, deniedErr); err != nil {
		e.report(Failed, fmt.Sprintf("The minions' keys cannot be listed: %v.", err), "Run as the daemon's user.")
	}
	if len(pending) > 0 {
		e.report(Warning, "Keys wait to be accepted: "+someOf(pending)+".", "Compare `salt-key -f ID` with the minion's `salt-call --local key.finger`, then run `salt-key -a ID`.")
	}
	if len(denied) > 0 {
		e.report(Warning, "Keys were denied, since another key has their id: "+someOf(denied)+".", "If the machine was made anew, run `salt-key -d ID` and accept its next key. Otherwise give it another id.")
	}
}
