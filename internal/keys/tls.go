package keys

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/rsa"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"errors"
	"fmt"
	"math/big"
)

// delegateName marks the certificate in which an identity vouches for a connection's key.
const delegateName = "Brine connection"

// certificate wraps an identity for TLS. An RSA signature in each handshake would halve the rate at which a
// master takes its fleet back, so the identity signs once, for a throwaway Ed25519 key that stays in this process.
// The chain is that key's certificate, and then one that only carries the identity's public key.
// The first one's subject has the signature of a master's key, if that is signed.
func certificate(identity *rsa.PrivateKey, signature string) ([]tls.Certificate, error) {
	public, delegate, err := ed25519.GenerateKey(nil)
	if err != nil {
		return nil, err
	}
	// Nothing else that an identity signs uses PSS, so no such signature can pass for this one.
	subject := pkix.Name{CommonName: delegateName, SerialNumber: signature}
	template := &x509.Certificate{SerialNumber: big.NewInt(1), Subject: subject, SignatureAlgorithm: x509.SHA256WithRSAPSS}
	blank := &x509.Certificate{SerialNumber: big.NewInt(2)}
	vouched, vouchErr := x509.CreateCertificate(rand.Reader, template, blank, public, identity)
	carrier, carryErr := x509.CreateCertificate(rand.Reader, blank, blank, &identity.PublicKey, delegate)
	return []tls.Certificate{{Certificate: [][]byte{vouched, carrier}, PrivateKey: delegate}}, errors.Join(vouchErr, carryErr)
}

// ServerTLS takes any client that has a key. Whether that key is accepted is for [Ring.Admit] to say.
func ServerTLS(key *rsa.PrivateKey, signature string) (*tls.Config, error) {
	certificates, err := certificate(key, signature)
	return &tls.Config{
		MinVersion:             tls.VersionTLS13,
		Certificates:           certificates,
		ClientAuth:             tls.RequireAnyClientCert,
		SessionTicketsDisabled: true,
	}, err
}

// ClientTLS talks only to a server whose key trust accepts.
func ClientTLS(key *rsa.PrivateKey, trust func(*rsa.PublicKey) error) (*tls.Config, error) {
	certificates, err := certificate(key, "")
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

// PeerKey returns the identity that vouches for the other end of a connection.
func PeerKey(state *tls.ConnectionState) (*rsa.PublicKey, error) {
	if state == nil || len(state.PeerCertificates) != 2 {
		return nil, errors.New("the peer did not present an identity and a key for the connection")
	}
	vouched, carrier := state.PeerCertificates[0], state.PeerCertificates[1]
	identity, ok := carrier.PublicKey.(*rsa.PublicKey)
	if !ok || identity.N.BitLen() < leastBits {
		return nil, fmt.Errorf("the peer has no RSA key of at least %d bits", leastBits)
	}
	if vouched.Subject.CommonName != delegateName || carrier.CheckSignature(x509.SHA256WithRSAPSS, vouched.RawTBSCertificate, vouched.Signature) != nil {
		return nil, errors.New("the peer's identity does not vouch for its connection's key")
	}
	return identity, nil
}
