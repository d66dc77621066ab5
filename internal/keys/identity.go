// Package keys holds identities: a node's RSA key, and the master's folders of
// minion keys. Both are laid out as Salt's pki/, so accepted keys survive a switch.
package keys

import (
	"cmp"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/brine-cm/brine/internal/host"
)

// The sizes of a key. Work with one grows faster than its size.
const leastBits, mostBits = 2048, 16384

// LoadIdentity reads dir/name.pem. If there is none, it makes one, with name.pub beside it.
func LoadIdentity(dir, name string, bits int) (*rsa.PrivateKey, error) {
	path := filepath.Join(dir, name+".pem")
	key, err := ReadPrivate(path)
	if errors.Is(err, fs.ErrNotExist) {
		if err := Generate(dir, name, bits); err != nil && !errors.Is(err, fs.ErrExist) { // another process was first
			return nil, err
		}
		key, err = ReadPrivate(path)
	}
	if err != nil {
		return nil, err
	}
	if public := filepath.Join(dir, name+".pub"); !host.New().Exists(public) {
		err = writeKey(public, Encode(&key.PublicKey))
	}
	return key, err
}

// ReadPrivate reads a private key. Unlike [LoadIdentity], it never makes one.
func ReadPrivate(path string) (*rsa.PrivateKey, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	key, err := parsePrivate(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return key, nil
}

// Pair is an identity, as PEM.
type Pair struct{ Private, Public string }

// NewPair makes an identity, and writes it nowhere.
func NewPair(bits int) (Pair, error) {
	if bits > mostBits {
		return Pair{}, fmt.Errorf("a key has at most %d bits", mostBits)
	}
	key, err := rsa.GenerateKey(rand.Reader, max(bits, leastBits))
	if err != nil {
		return Pair{}, err
	}
	private := pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)})
	return Pair{string(private), Encode(&key.PublicKey)}, nil
}

// Generate makes dir/name.pem and dir/name.pub. It never replaces a private key.
func Generate(dir, name string, bits int) error {
	pair, err := NewPair(bits)
	if err = cmp.Or(err, os.MkdirAll(filepath.Dir(dir), 0o755), os.MkdirAll(dir, 0o700)); err != nil {
		return err
	}
	path := filepath.Join(dir, name+".pem")
	draft := path + "." + rand.Text()
	if err := host.New().WriteText(draft, pair.Private, host.Attributes{Mode: new(host.Mode(0o400))}); err != nil {
		return err
	}
	defer os.Remove(draft)
	if err := os.Link(draft, path); err != nil {
		return err
	}
	return writeKey(filepath.Join(dir, name+".pub"), pair.Public)
}

// Preseed is [Generate] for a key that goes to another machine. It returns the fingerprint.
func Preseed(dir, name string, bits int, hashType string) (string, error) {
	if name != filepath.Base(name) {
		return "", fmt.Errorf("the name of a key, '%s', cannot have a folder", name)
	}
	if err := Generate(dir, name, bits); err != nil {
		return "", err
	}
	text, err := os.ReadFile(filepath.Join(dir, name+".pub"))
	if err != nil {
		return "", err
	}
	return Fingerprint(string(text), hashType)
}

func writeKey(path, text string) error {
	return host.New().WriteText(path, text, host.Attributes{Mode: new(host.Mode(0o644))})
}

func parsePrivate(text []byte) (*rsa.PrivateKey, error) {
	block, _ := pem.Decode(text)
	if block == nil || strings.Contains(block.Type+block.Headers["Proc-Type"], "ENCRYPTED") {
		return nil, errors.New("it is not a PEM key without a passphrase")
	}
	if key, err := x509.ParsePKCS1PrivateKey(block.Bytes); err == nil {
		return key, nil
	}
	parsed, err := x509.ParsePKCS8PrivateKey(block.Bytes)
	if key, ok := parsed.(*rsa.PrivateKey); ok {
		return key, nil
	}
	return nil, cmp.Or(err, errors.New("it is not an RSA key"))
}

// Encode returns a public key as Salt writes it.
func Encode(key *rsa.PublicKey) string {
	der, _ := x509.MarshalPKIXPublicKey(key) // it takes every RSA key
	return string(pem.EncodeToMemory(&pem.Block{Type: "PUBLIC KEY", Bytes: der}))
}

// ParsePublic is the reverse of [Encode]. It also reads the PKCS #1 form, and refuses a key that is too small or too large.
func ParsePublic(pemText string) (*rsa.PublicKey, error) {
	block, _ := pem.Decode([]byte(pemText))
	if block == nil {
		return nil, errors.New("the key is not in PEM")
	}
	parsed, err := x509.ParsePKIXPublicKey(block.Bytes)
	if err != nil {
		parsed, err = x509.ParsePKCS1PublicKey(block.Bytes)
	}
	key, isRSA := parsed.(*rsa.PublicKey)
	if err != nil || !isRSA || key.N.BitLen() < leastBits || key.N.BitLen() > mostBits {
		return nil, fmt.Errorf("the key is not one of RSA, with %d to %d bits", leastBits, mostBits)
	}
	return key, nil
}

// holds reports whether text is the PEM of key.
func holds(text []byte, key *rsa.PublicKey) bool {
	parsed, err := ParsePublic(string(text))
	return err == nil && key.Equal(parsed)
}
