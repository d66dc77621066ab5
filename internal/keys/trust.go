package keys

import (
	"crypto/rsa"
	"crypto/tls"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/brine-cm/brine/internal/config"
)

// ErrWrongMaster is wrapped by the error for a master whose key is not the trusted one.
var ErrWrongMaster = errors.New("the master's key is not the trusted one")

// pinFile holds, in a minion's pki_dir, the key of its master.
const pinFile = "minion_master.pub"

// checkFingerprint returns a key's fingerprint, which must be the wanted one unless that is "".
func checkFingerprint(key *rsa.PublicKey, wanted, hashType string) (string, error) {
	actual, err := Fingerprint(Encode(key), hashType)
	if err == nil && wanted != "" && !strings.EqualFold(actual, wanted) {
		err = fmt.Errorf("%w: master_finger is %s, and the master has %s", ErrWrongMaster, wanted, actual)
	}
	return actual, err
}

// TrustMaster returns a minion's check of a master: its key must have the
// fingerprint, if one is given, and be the one that the minion first met.
func TrustMaster(dir, fingerprint, hashType string) func(*rsa.PublicKey) error {
	path := filepath.Join(dir, pinFile)
	return func(key *rsa.PublicKey) error {
		actual, err := checkFingerprint(key, fingerprint, hashType)
		if err != nil {
			return err
		}
		switch pinned, err := os.ReadFile(path); {
		case errors.Is(err, fs.ErrNotExist):
			return writeKey(path, Encode(key))
		case err == nil && !holds(pinned, key):
			return fmt.Errorf("%w: its fingerprint is %s. If its key was changed on purpose, remove %s", ErrWrongMaster, actual, path)
		default:
			return err
		}
	}
}

// SignedTrust is a minion's check of a master's key and of the signature that came with it.
type SignedTrust func(key *rsa.PublicKey, signature string) error

// TrustSigned is [TrustMaster] under verify_master_pubkey_sign: any key that the signer vouches for replaces the pinned one.
func TrustSigned(cfg *config.Config) SignedTrust {
	dir := cfg.Text("pki_dir")
	signerPath := filepath.Join(dir, cfg.Text("master_sign_key_name")+".pub")
	return func(key *rsa.PublicKey, signature string) error {
		signer, err := readPublic(signerPath)
		switch {
		case err != nil:
			return fmt.Errorf("%w: verify_master_pubkey_sign needs a copy of the master's signing key: %w", ErrWrongMaster, err)
		case signature == "":
			return fmt.Errorf("%w: verify_master_pubkey_sign is set, and the master lacks master_sign_pubkey", ErrWrongMaster)
		case !isSigned(signer, key, signature):
			return fmt.Errorf("%w: it is not signed by %s", ErrWrongMaster, signerPath)
		}
		if _, err := checkFingerprint(key, cfg.Text("master_finger"), cfg.Text("hash_type")); err != nil {
			return err
		}
		if pinned, _ := os.ReadFile(filepath.Join(dir, pinFile)); holds(pinned, key) { // there may be none
			return nil
		}
		return writeKey(filepath.Join(dir, pinFile), Encode(key))
	}
}

// VerifyConnection is for the field of that name, in the result of [ClientTLS].
func (trust SignedTrust) VerifyConnection(state tls.ConnectionState) error {
	key, err := PeerKey(&state)
	if err != nil {
		return err
	}
	return trust(key, state.PeerCertificates[0].Subject.SerialNumber)
}
