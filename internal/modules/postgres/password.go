package postgres

import (
	"crypto/hmac"
	"crypto/md5"
	"crypto/pbkdf2"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/brine-cm/brine/internal/value"
)

// hashing is how a role's password is stored.
type hashing int

const (
	md5Hashing hashing = iota
	scramHashing
	anyHashing // for encrypted: False, since PostgreSQL stores no plain text
)

const (
	scramPrefix     = "SCRAM-SHA-256$"
	scramIterations = 4096
)

// BindValue implements [module.Binder].
func (h *hashing) BindValue(v value.Value) error {
	known, ok := map[string]hashing{"True": md5Hashing, "md5": md5Hashing, "scram-sha-256": scramHashing, "False": anyHashing}[value.Text(v)]
	*h = known
	if !ok {
		return fmt.Errorf("Unknown password algorithm: %s", value.Text(v))
	}
	return nil
}

func isVerifier(password string) bool {
	digits, isMD5 := strings.CutPrefix(password, "md5")
	return strings.HasPrefix(password, scramPrefix) || isMD5 && len(digits) == 2*md5.Size && strings.Trim(digits, "0123456789abcdef") == ""
}

func md5Verifier(role, password string) string {
	return fmt.Sprintf("md5%x", md5.Sum([]byte(password+role)))
}

// scramVerifier follows RFC 5802.
func scramVerifier(password string, salt []byte, iterations int) (string, error) {
	salted, err := pbkdf2.Key(sha256.New, norm.NFKC.String(password), salt, iterations, sha256.Size)
	derive := func(purpose string) []byte {
		mac := hmac.New(sha256.New, salted)
		mac.Write([]byte(purpose))
		return mac.Sum(nil)
	}
	stored := sha256.Sum256(derive("Client Key"))
	encode := base64.StdEncoding.EncodeToString
	return fmt.Sprintf("%s%d:%s$%s:%s", scramPrefix, iterations, encode(salt), encode(stored[:]), encode(derive("Server Key"))), err
}

// verifier returns what the server is to store.
func (h hashing) verifier(role, password string) (string, error) {
	switch {
	case isVerifier(password):
		return password, nil
	case h == md5Hashing:
		return md5Verifier(role, password), nil
	}
	return scramVerifier(password, []byte(rand.Text()[:16]), scramIterations)
}

// matches reports whether the server has stored this password in this way.
func (h hashing) matches(role, password, stored string) bool {
	parameters, isSCRAM := strings.CutPrefix(stored, scramPrefix)
	switch {
	case isVerifier(password):
		return stored == password
	case !isSCRAM:
		return h != scramHashing && stored == md5Verifier(role, password)
	}
	parameters, _, _ = strings.Cut(parameters, "$")
	count, encodedSalt, _ := strings.Cut(parameters, ":")
	iterations, _ := strconv.Atoi(count) // What is malformed does not match.
	salt, _ := base64.StdEncoding.DecodeString(encodedSalt)
	expected, err := scramVerifier(password, salt, iterations)
	return h != md5Hashing && err == nil && stored == expected
}
