// Package digest computes the hashes, signatures and encodings that both the
// filters and the hashutil and random modules offer.
package digest

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"strings"
	"unicode/utf8"

	"github.com/brine-cm/brine/internal/source"
	"github.com/brine-cm/brine/internal/value"
)

// Hex returns the digest of data under an algorithm such as "sha256".
func Hex(algorithm, data string) (string, error) {
	sum, err := source.Sum(strings.NewReader(data), algorithm)
	return sum.Hex, err
}

// Sign returns the HMAC-SHA256 of message.
func Sign(message, secret string) []byte {
	signer := hmac.New(sha256.New, []byte(secret))
	signer.Write([]byte(message))
	return signer.Sum(nil)
}

// IsSigned reports whether signature is the HMAC-SHA256 of message, in base64.
func IsSigned(message, secret, signature string) bool {
	return hmac.Equal(base64.StdEncoding.AppendEncode(nil, Sign(message, secret)), []byte(signature))
}

// DecodeBase64 returns a string where the data is UTF-8, and else bytes. Like
// Python, it passes over characters that are not of the alphabet.
func DecodeBase64(encoded string) (value.Value, error) {
	const alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/="
	digits, padding, padded := strings.Cut(strings.Map(func(r rune) rune {
		if strings.ContainsRune(alphabet, r) {
			return r
		}
		return -1
	}, encoded), "=")
	missing := -len(digits) & 3
	data, err := base64.RawStdEncoding.DecodeString(digits)
	if err != nil || missing > 0 && (!padded || len(padding)+1 < missing) {
		return nil, errors.New("the text is not base64: its length or its padding is wrong")
	}
	if !utf8.Valid(data) {
		return value.Bytes(data), nil
	}
	return value.Str(data), nil
}
