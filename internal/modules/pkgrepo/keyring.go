package pkgrepo

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/ProtonMail/go-crypto/openpgp/armor"
	"github.com/ProtonMail/go-crypto/openpgp/packet"

	"github.com/brine-cm/brine/internal/host"
)

const (
	trustedKeys = "/etc/apt/trusted.gpg.d"
	armorHeader = "-----BEGIN PGP"
)

// key is one public key with its subkeys and signatures, as the bytes that a keyring holds.
type key struct {
	primary      *packet.PublicKey
	fingerprints []string // the primary's first
	userID       string
	data         []byte
}

// matches reports whether id is the end of one of the key's fingerprints.
func (k key) matches(id string) bool {
	const shortestID = 8
	id = strings.TrimPrefix(strings.ToUpper(strings.ReplaceAll(id, " ", "")), "0X")
	return len(id) >= shortestID && slices.ContainsFunc(k.fingerprints, func(fingerprint string) bool { return strings.HasSuffix(fingerprint, id) })
}

// parseKeys reads a keyring, binary or armoured. It checks no signatures: that is apt's job.
func parseKeys(text string) ([]key, error) {
	data, err := dearmor(text)
	if err != nil {
		return nil, err
	}
	var keys []key
	for reader := bytes.NewReader(data); reader.Len() > 0; {
		start := len(data) - reader.Len()
		opaque, err := packet.NewOpaqueReader(reader).Next()
		if err != nil {
			return nil, fmt.Errorf("it is not an OpenPGP key: %w", err)
		}
		parsed, _ := opaque.Parse() // a packet that we cannot read is kept as it is
		public, _ := parsed.(*packet.PublicKey)
		if public != nil && !public.IsSubkey {
			keys = append(keys, key{primary: public})
		}
		if len(keys) == 0 {
			return nil, errors.New("it is not an OpenPGP public key")
		}
		k := &keys[len(keys)-1]
		k.data = append(k.data, data[start:len(data)-reader.Len()]...)
		if public != nil {
			k.fingerprints = append(k.fingerprints, fmt.Sprintf("%X", public.Fingerprint))
		} else if user, ok := parsed.(*packet.UserId); ok && k.userID == "" {
			k.userID = user.Id
		}
	}
	return keys, nil
}

func dearmor(text string) ([]byte, error) {
	if !strings.Contains(text, armorHeader) {
		return []byte(text), nil
	}
	var data []byte
	for _, part := range strings.Split(text, armorHeader)[1:] {
		block, err := armor.Decode(strings.NewReader(armorHeader + part))
		if err != nil {
			return nil, fmt.Errorf("its armour is damaged: %w", err)
		}
		body, err := io.ReadAll(block.Body)
		if err != nil {
			return nil, fmt.Errorf("its armour is damaged: %w", err)
		}
		data = append(data, body...)
	}
	return data, nil
}

// writeKeyring writes in the form that apt expects of the path: armoured for ".asc", and binary otherwise.
func writeKeyring(w *host.Writer, path string, keys []key) error {
	var data, armored bytes.Buffer
	for _, k := range keys {
		data.Write(k.data)
	}
	if !strings.HasSuffix(path, ".asc") {
		return writePublic(w, path, data.String())
	}
	encoder, err := armor.Encode(&armored, "PGP PUBLIC KEY BLOCK", nil)
	if err == nil {
		_, err = data.WriteTo(encoder)
		err = errors.Join(err, encoder.Close())
	}
	if err != nil {
		return err
	}
	return writePublic(w, path, armored.String()+"\n")
}

// keyrings lists the files in dir, or for "" those that apt trusts or is told to.
func keyrings(h *host.Reader, dir string) []string {
	if dir != "" {
		return h.Glob(dir + "/*")
	}
	return slices.Concat(h.Glob("/etc/apt/trusted.gpg"), h.Glob(trustedKeys+"/*"), h.Glob("/etc/apt/keyrings/*"))
}

// keysIn returns the keys of a keyring; one that is missing or unreadable has none.
func keysIn(h *host.Reader, path string) []key {
	text, _ := h.ReadText(path)
	keys, _ := parseKeys(text)
	return keys
}

func removeKey(w *host.Writer, id string, paths []string) error {
	for _, path := range paths {
		keys := keysIn(&w.Reader, path)
		var err error
		switch kept := slices.DeleteFunc(slices.Clone(keys), func(k key) bool { return k.matches(id) }); {
		case len(kept) == len(keys):
		case len(kept) == 0:
			err = w.Remove(path)
		default:
			err = writeKeyring(w, path, kept)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
