// Package gpg decrypts OpenPGP messages with the keys in a GnuPG home folder,
// without running GnuPG. The keys must have no passphrase.
package gpg

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/ProtonMail/go-crypto/openpgp"
	"github.com/ProtonMail/go-crypto/openpgp/armor"
	pgperrors "github.com/ProtonMail/go-crypto/openpgp/errors"
	"github.com/ProtonMail/go-crypto/openpgp/packet"
)

// maxPlaintext bounds what a compressed message may expand to.
const maxPlaintext = 256 << 20

// Keyring is the secret keys of one folder.
type Keyring struct {
	folder   string
	keys     secretKeys
	unusable []error // why some keys could not be read
}

// Decrypt returns what an armored message says. It checks no signature.
func (k *Keyring) Decrypt(armored string) (string, error) {
	block, err := armor.Decode(strings.NewReader(armored))
	if err != nil {
		return "", errors.New("its armor is damaged: in YAML, write it as a block that starts with |")
	}
	data, err := io.ReadAll(block.Body)
	if err != nil {
		return "", fmt.Errorf("its armor is damaged: %w", err)
	}
	message, err := openpgp.ReadMessage(bytes.NewReader(data), k.keys, nil, nil)
	if errors.Is(err, pgperrors.ErrKeyIncorrect) {
		missing := fmt.Errorf("%s has no secret key for it (it is for %s)", k.folder, recipients(data))
		return "", errors.Join(append([]error{missing}, k.unusable...)...)
	} else if err != nil {
		return "", err
	}
	plain, err := io.ReadAll(io.LimitReader(message.UnverifiedBody, maxPlaintext+1))
	if len(plain) > maxPlaintext {
		return "", fmt.Errorf("it holds more than the limit of %d bytes", maxPlaintext)
	}
	if err != nil {
		return "", err
	}
	if !message.LiteralData.IsBinary {
		plain = bytes.ReplaceAll(plain, []byte("\r\n"), []byte("\n"))
	}
	return string(plain), nil
}

// recipients names the keys that can read a message.
func recipients(message []byte) string {
	var ids []string
	for packets := bytes.NewReader(message); ; {
		next, err := packet.Read(packets)
		sessionKey, ok := next.(*packet.EncryptedKey)
		if err != nil || !ok {
			break
		}
		ids = append(ids, fmt.Sprintf("key %016X", sessionKey.KeyId))
	}
	if len(ids) == 0 {
		return "a passphrase"
	}
	return strings.Join(ids, ", ")
}

// secretKeys implements openpgp.KeyRing.
type secretKeys []*packet.PrivateKey

func (s secretKeys) DecryptionKeys() []openpgp.Key {
	keys := make([]openpgp.Key, len(s))
	for i, secret := range s {
		keys[i] = openpgp.Key{PublicKey: &secret.PublicKey, PrivateKey: secret}
	}
	return keys
}

func (s secretKeys) KeysById(id uint64) []openpgp.Key { //nolint:revive,staticcheck // the interface spells it so
	var keys []openpgp.Key
	for _, key := range s.DecryptionKeys() {
		if key.PublicKey.KeyId == id {
			keys = append(keys, key)
		}
	}
	return keys
}

func (secretKeys) KeysByIdUsage(uint64, byte) []openpgp.Key { return nil } //nolint:revive,staticcheck // as above
