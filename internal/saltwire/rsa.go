package saltwire

import (
	"bytes"
	"cmp"
	"crypto"
	"crypto/rand"
	"crypto/rsa"
	_ "crypto/sha1" // Salt's usual hash
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"math/big"

	"github.com/brine-cm/brine/internal/value"
)

// Algorithms are those that a minion has chosen, by Salt's names. The zero value is Salt's usual ones.
type Algorithms struct{ Encryption, Signing string }

// AlgorithmsOf reads the choice in a message.
func AlgorithmsOf(message *value.Dict) Algorithms {
	return Algorithms{message.Text("enc_algo"), message.Text("sig_algo")}
}

// The errors for a choice that does not exist, in the words that a stock minion knows.
var (
	ErrEncryption = errors.New("bad enc algo")
	ErrSigning    = errors.New("bad sig algo")
)

func hashOf(name, prefix string, unknown error) (crypto.Hash, error) {
	switch cmp.Or(name, prefix+"SHA1") {
	case prefix + "SHA1":
		return crypto.SHA1, nil
	case prefix + "SHA224":
		return crypto.SHA224, nil
	}
	return 0, unknown
}

// Encrypt makes a short secret readable only with the private half of key.
func (a Algorithms) Encrypt(key *rsa.PublicKey, secret string) (value.Bytes, error) {
	hash, err := hashOf(a.Encryption, "OAEP-", ErrEncryption)
	if err != nil {
		return "", err
	}
	encrypted, err := rsa.EncryptOAEP(hash.New(), rand.Reader, key, []byte(secret), nil)
	return value.Bytes(encrypted), err
}

// Decrypt is the reverse of [Algorithms.Encrypt].
func (a Algorithms) Decrypt(key *rsa.PrivateKey, encrypted value.Value) (string, error) {
	hash, err := hashOf(a.Encryption, "OAEP-", ErrEncryption)
	if err != nil {
		return "", err
	}
	secret, err := rsa.DecryptOAEP(hash.New(), nil, key, Raw(encrypted), nil)
	return string(secret), err
}

func (a Algorithms) digest(message value.Value) (crypto.Hash, []byte, error) {
	hash, err := hashOf(a.Signing, "PKCS1v15-", ErrSigning)
	if err != nil {
		return 0, nil, err
	}
	state := hash.New()
	state.Write(Raw(message))
	return hash, state.Sum(nil), nil
}

// Sign returns the signature of a message.
func (a Algorithms) Sign(key *rsa.PrivateKey, message value.Value) (value.Bytes, error) {
	hash, digest, err := a.digest(message)
	if err != nil {
		return "", err
	}
	signature, err := rsa.SignPKCS1v15(nil, key, hash, digest)
	return value.Bytes(signature), err
}

// Verify checks what [Algorithms.Sign] made.
func (a Algorithms) Verify(key *rsa.PublicKey, message, signature value.Value) error {
	hash, digest, err := a.digest(message)
	if err == nil && rsa.VerifyPKCS1v15(key, hash, digest, Raw(signature)) != nil {
		err = errors.New("the master's signature is wrong")
	}
	return err
}

// TokenText is what a minion signs with [SignX931] to make the "tok" of its requests.
const TokenText = "salt"

// Fingerprint is what a master signs with [SignX931] to vouch for its shared key.
func (k Key) Fingerprint() string {
	digest := sha256.Sum256([]byte(k))
	return hex.EncodeToString(digest[:])
}

func padX931(size int, message string) *big.Int {
	padded := append([]byte{0x6B}, bytes.Repeat([]byte{0xBB}, size-len(message)-3)...)
	return new(big.Int).SetBytes(append(append(append(padded, 0xBA), message...), 0xCC))
}

// SignX931 signs a short text as ANSI X9.31 does, but without a hash. Its time depends on the key,
// so it is only for texts that no peer chooses, and each is signed once.
func SignX931(key *rsa.PrivateKey, message string) value.Bytes {
	signature := new(big.Int).Exp(padX931(key.Size(), message), key.D, key.N)
	if other := new(big.Int).Sub(key.N, signature); other.Cmp(signature) < 0 {
		signature = other
	}
	return value.Bytes(signature.FillBytes(make([]byte, key.Size())))
}

// VerifyX931 reports whether [SignX931] made a signature.
func VerifyX931(key *rsa.PublicKey, message string, signature value.Value) bool {
	raw, want := Raw(signature), padX931(key.Size(), message)
	if len(raw) != key.Size() {
		return false
	}
	got := new(big.Int).Exp(new(big.Int).SetBytes(raw), big.NewInt(int64(key.E)), key.N)
	return got.Cmp(want) == 0 || got.Sub(key.N, got).Cmp(want) == 0
}
