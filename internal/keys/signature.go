package keys

import (
	"cmp"
	"crypto"
	"crypto/rsa"
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/brine-cm/brine/internal/config"
)

// SignatureFile is the usual name of the file that holds the signature of a master's key.
const SignatureFile = "master_pubkey_signature"

func digestOf(hash crypto.Hash, text string) []byte {
	state := hash.New()
	state.Write([]byte(text))
	return state.Sum(nil)
}

// sign vouches for a key in the form that a stock minion checks too.
func sign(signer *rsa.PrivateKey, key *rsa.PublicKey) (string, error) {
	signature, err := rsa.SignPKCS1v15(nil, signer, crypto.SHA1, digestOf(crypto.SHA1, strings.TrimSpace(Encode(key))))
	return base64.StdEncoding.EncodeToString(signature), err
}

// isSigned takes each form that Salt makes: with either hash, and of the key's text with or without its last newline.
func isSigned(signer, key *rsa.PublicKey, signature string) bool {
	raw, _ := base64.StdEncoding.DecodeString(strings.TrimSpace(signature)) // what is malformed signs nothing
	for _, hash := range []crypto.Hash{crypto.SHA1, crypto.SHA224} {
		for _, text := range []string{Encode(key), strings.TrimSpace(Encode(key))} {
			if rsa.VerifyPKCS1v15(signer, hash, digestOf(hash, text), raw) == nil {
				return true
			}
		}
	}
	return false
}

func readPublic(path string) (*rsa.PublicKey, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	key, err := ParsePublic(string(text))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return key, nil
}

// MasterSignature returns what a master shows beside its key: "" without master_sign_pubkey.
// It makes the signing key if it needs one and there is none.
func MasterSignature(cfg *config.Config, key *rsa.PublicKey) (string, error) {
	switch dir := cfg.Text("pki_dir"); {
	case !cfg.Bool("master_sign_pubkey"):
		return "", nil
	case cfg.Bool("master_use_pubkey_signature"):
		text, err := os.ReadFile(filepath.Join(dir, cfg.Text("master_pubkey_signature")))
		if err != nil {
			return "", fmt.Errorf("master_use_pubkey_signature: %w; 'salt-key --gen-signature' makes the file", err)
		}
		return strings.TrimSpace(string(text)), nil
	default:
		signer, err := LoadIdentity(dir, cfg.Text("master_sign_key_name"), cfg.Int("keysize"))
		if err != nil {
			return "", err
		}
		return sign(signer, key)
	}
}

// Signing asks for the signature of a master's key as a file. A path that is "" is the usual one in pki_dir.
type Signing struct {
	Private, Public, Folder string
	MakeSigner              bool // if there is no private key
}

// Write makes the file, but never replaces one.
func (s Signing) Write(cfg *config.Config) error {
	dir := cfg.Text("pki_dir")
	name := cfg.Text("master_sign_key_name")
	signer, signerErr := ReadPrivate(cmp.Or(s.Private, filepath.Join(dir, name+".pem")))
	if errors.Is(signerErr, fs.ErrNotExist) && s.MakeSigner && s.Private == "" {
		signer, signerErr = LoadIdentity(dir, name, cfg.Int("keysize"))
	}
	key, err := readPublic(cmp.Or(s.Public, filepath.Join(dir, "master.pub")))
	if err = errors.Join(signerErr, err); err != nil {
		return err
	}
	path := filepath.Join(cmp.Or(s.Folder, dir), SignatureFile)
	if _, err := os.Lstat(path); err == nil {
		return fmt.Errorf("%s exists already; remove it first", path)
	}
	signature, err := sign(signer, key)
	if err != nil {
		return err
	}
	return writeKey(path, signature+"\n")
}
