package ssh

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/base64"
	"slices"
	"strings"
)

// knownKey is a line of a known_hosts file.
type knownKey struct {
	Names       string `value:"hostname"`
	Key         string `value:"key"`
	Kind        string `value:"enc"`
	Fingerprint string `value:"fingerprint,omitempty"`
	Port        int    `value:"port,omitempty"` // only in the report of a key that was given, whose Names lack it
}

// parseKnown passes over comments, and lines marked @revoked or @cert-authority.
func parseKnown(line string) (knownKey, bool) {
	words := strings.Fields(line)
	if len(words) < 3 || strings.ContainsAny(words[0][:1], "#@") || !isKey(words[2]) {
		return knownKey{}, false
	}
	return knownKey{Names: words[0], Kind: words[1], Key: words[2]}, true
}

// hashName hides a name as ssh-keygen -H does.
func hashName(name string, salt []byte) string {
	mac := hmac.New(sha1.New, salt)
	mac.Write([]byte(name))
	return "|1|" + base64.StdEncoding.EncodeToString(salt) + "|" + base64.StdEncoding.EncodeToString(mac.Sum(nil))
}

func hashFreshly(name string) string { return hashName(name, []byte(rand.Text()[:sha1.Size])) }

// otherNames returns the key's names but this one, and whether it has this one.
func (k knownKey) otherNames(name string) ([]string, bool) {
	if parts := strings.Split(k.Names, "|"); len(parts) == 4 {
		salt, _ := base64.StdEncoding.DecodeString(parts[2])
		return nil, hashName(name, salt) == k.Names
	}
	names := strings.Split(k.Names, ",")
	others := slices.DeleteFunc(slices.Clone(names), func(other string) bool { return strings.EqualFold(other, name) })
	return others, len(others) < len(names)
}

// isOfKind takes a short name such as rsa too. Every key is of the empty kind.
func (k knownKey) isOfKind(kind string) bool { return strings.Contains(k.Kind, kind) }

// hasFingerprint takes Salt's hexadecimal form, and OpenSSH's "SHA256:".
func (k knownKey) hasFingerprint(fingerprint string) bool {
	raw, _ := base64.StdEncoding.DecodeString(k.Key)
	sum := sha256.Sum256(raw)
	return strings.EqualFold(k.Fingerprint, fingerprint) || fingerprint == "SHA256:"+base64.RawStdEncoding.EncodeToString(sum[:])
}
