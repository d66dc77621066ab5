package keys

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io/fs"
	"math/big"
	"os"
	"path/filepath"
	"strings"
)

// certificate wraps a key for TLS. Peers look only at the key in it, whose
// possession the handshake proves, so it has no names and no dates that matter.
func certificate(key *rsa.PrivateKey) ([]tls.Certificate, error) {
	template := &x509.Certificate{SerialNumber: big.NewInt(1)}
	der, err := x509.CreateCertificate(rand.Reader, template, template, &key.PublicKey, key)
	return []tls.Certificate{{Certificate: [][]byte{der}, PrivateKey: key}}, err
}

// ServerTLS takes any client that has a key. Whether that key is accepted is for [Ring.Admit] to say.
func ServerTLS(key *rsa.PrivateKey) (*tls.Config, error) {
	certificates, err := certificate(key)
	return &tls.Config{MinVersion: tls.VersionTLS13, Certificates: certificates, ClientAuth: tls.RequireAnyClientCert, SessionTicketsDisabled: true}, err
}

// ClientTLS talks only to a server whose key trust accepts.
func ClientTLS(key *rsa.PrivateKey, trust func(*rsa.PublicKey) error) (*tls.Config, error) {
	certificates, err := certificate(key)
	return &tls.Config{
		MinVersion: tls.VersionTLS13, Certificates: certificates,
		InsecureSkipVerify: true, //nolint:forbidigo // the key is pinned below, in place of a chain of certificates
		VerifyConnection: func(state tls.ConnectionState) error {
			peer, err := PeerKey(&state)
			if err != nil {
				return err
			}
			return trust(peer)
		},
	}, err
}

// MutualTLS is for both ends of a connection between holders of the same key.
func MutualTLS(key *rsa.PrivateKey) (*tls.Config, error) {
	security, err := ClientTLS(key, func(peer *rsa.PublicKey) error {
		if !key.PublicKey.Equal(peer) {
			return errors.New("the masters of a cluster must have the same master.pem")
		}
		return nil
	})
	security.ClientAuth, security.SessionTicketsDisabled = tls.RequireAnyClientCert, true
	return security, err
}

// PeerKey returns the key of the other end of a connection.
func PeerKey(state *tls.ConnectionState) (*rsa.PublicKey, error) {
	if state != nil && len(state.PeerCertificates) > 0 {
		if key, ok := state.PeerCertificates[0].PublicKey.(*rsa.PublicKey); ok && key.N.BitLen() >= leastBits {
			return key, nil
		}
	}
	return nil, fmt.Errorf("the peer has no RSA key of at least %d bits", leastBits)
}

// ErrWrongMaster is wrapped by the error for a master whose key is not the trusted one.
var ErrWrongMaster = errors.New("the master's key is not the trusted one")

// TrustMaster returns a minion's check of a master: its key must have the
// fingerprint, if one is given, and be the one that the minion first met.
func TrustMaster(dir, fingerprint, hashType string) func(*rsa.PublicKey) error {
	path := filepath.Join(dir, "minion_master.pub")
	return func(key *rsa.PublicKey) error {
		actual, err := Fingerprint(Encode(key), hashType)
		if err != nil {
			return err
		}
		if fingerprint != "" && !strings.EqualFold(actual, fingerprint) {
			return fmt.Errorf("%w: master_finger is %s, and the master has %s", ErrWrongMaster, fingerprint, actual)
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
