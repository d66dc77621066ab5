// Package saltwire holds what both ends of Salt's own protocol need: its cryptography and its
// forms of jobs and returns. Only version 3 is spoken, the first in which a request proves its sender.
package saltwire

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"errors"

	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/wire"
)

// Version is that of the protocol.
const Version = 3

// Limits of a message.
const (
	MostBeforeSignIn = 64 << 10
	MostAfterSignIn  = 256 << 20
)

// Key is a symmetric key as Salt writes it: the base64 of 24 bytes for AES and 32 for HMAC-SHA256.
type Key string

const (
	cipherKeySize = 24
	sealPrefix    = "pickle::" // nothing is pickled
)

// NewKey returns a random key.
func NewKey() Key {
	return Key(base64.StdEncoding.EncodeToString(randomBytes(cipherKeySize + sha256.Size)))
}

// NewNonce returns a random text for a reply to repeat.
func NewNonce() string { return hex.EncodeToString(randomBytes(16)) }

func randomBytes(size int) []byte {
	random := make([]byte, size)
	_, _ = rand.Read(random) // it never fails
	return random
}

// ErrBadSeal is the error of a message that was not sealed with the key, or not in answer to the request.
var ErrBadSeal = errors.New("the message is not sealed with the right key and nonce")

func (k Key) parts() (cipher.Block, []byte, error) {
	raw, err := base64.StdEncoding.DecodeString(string(k))
	if err != nil || len(raw) != cipherKeySize+sha256.Size {
		return nil, nil, ErrBadSeal
	}
	block, err := aes.NewCipher(raw[:cipherKeySize])
	return block, raw[cipherKeySize:], err
}

// Seal encrypts and authenticates a value. nonce is that of the request which it answers, or "".
func (k Key) Seal(nonce string, content value.Value) (value.Bytes, error) {
	block, macKey, err := k.parts()
	if err != nil {
		return "", err
	}
	sealed := append(append(append(randomBytes(aes.BlockSize), sealPrefix...), nonce...), wire.Pack(content)...)
	padding := aes.BlockSize - len(sealed)%aes.BlockSize
	sealed = append(sealed, bytes.Repeat([]byte{byte(padding)}, padding)...)
	cipher.NewCBCEncrypter(block, sealed[:aes.BlockSize]).CryptBlocks(sealed[aes.BlockSize:], sealed[aes.BlockSize:])
	mac := hmac.New(sha256.New, macKey)
	mac.Write(sealed)
	return value.Bytes(mac.Sum(sealed)), nil
}

// Open is the reverse of [Key.Seal].
func (k Key) Open(nonce string, message value.Value) (value.Value, error) {
	block, macKey, err := k.parts()
	sealed := Raw(message)
	end := len(sealed) - sha256.Size
	if err != nil || end < 2*aes.BlockSize || end%aes.BlockSize != 0 {
		return nil, ErrBadSeal
	}
	mac := hmac.New(sha256.New, macKey)
	mac.Write(sealed[:end])
	if !hmac.Equal(mac.Sum(nil), sealed[end:]) {
		return nil, ErrBadSeal
	}
	plain := sealed[aes.BlockSize:end]
	cipher.NewCBCDecrypter(block, sealed[:aes.BlockSize]).CryptBlocks(plain, plain)
	padding := int(plain[len(plain)-1])
	packed, hasPrefix := bytes.CutPrefix(plain[:max(len(plain)-padding, 0)], []byte(sealPrefix+nonce))
	if !hasPrefix {
		return nil, ErrBadSeal
	}
	return wire.Data(packed).UnpackForeign(0)
}

// Raw returns a copy of the bytes of a text or bytes value, which the protocol does not tell apart.
func Raw(v value.Value) []byte {
	switch v := v.(type) {
	case value.Str:
		return []byte(v)
	case value.Bytes:
		return []byte(v)
	}
	return nil
}

// ReadEnvelope unpacks what nobody has vouched for yet. It must be a mapping with few values.
func ReadEnvelope(frame []byte) (*value.Dict, error) {
	const mostValues = 1000
	content, err := wire.Data(frame).UnpackForeign(mostValues)
	envelope, ok := content.(*value.Dict)
	if err == nil && !ok {
		err = errors.New("the message is not a mapping")
	}
	return envelope, err
}
