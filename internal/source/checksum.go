package source

import (
	"cmp"
	"context"
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha3"
	"crypto/sha512"
	"encoding/hex"
	"fmt"
	"hash"
	"io"
	"os"
	"path"
	"strings"
	"unicode"

	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
)

// Checksum is the digest of a file.
type Checksum struct {
	Type string `value:"hash_type"`
	Hex  string `value:"hsum"`
}

// IsSet reports whether c is a checksum at all.
func (c Checksum) IsSet() bool { return c.Hex != "" }

func newHash(name string) (hash.Hash, error) {
	switch strings.ToLower(name) {
	case "md5":
		return md5.New(), nil
	case "sha1":
		return sha1.New(), nil
	case "sha224":
		return sha256.New224(), nil
	case "sha256":
		return sha256.New(), nil
	case "sha384":
		return sha512.New384(), nil
	case "sha512":
		return sha512.New(), nil
	case "sha3_256":
		return sha3.New256(), nil
	case "sha3_512":
		return sha3.New512(), nil
	}
	return nil, fmt.Errorf("invalid hash type '%s': use md5, sha1, sha224, sha256, sha384 or sha512", name)
}

// typeOfDigest names the algorithm of a hexadecimal digest, or gives "" for other text.
func typeOfDigest(digest string) string {
	if _, err := hex.DecodeString(digest); err != nil {
		return ""
	}
	return map[int]string{32: "md5", 40: "sha1", 56: "sha224", 64: "sha256", 96: "sha384", 128: "sha512"}[len(digest)]
}

// Sum returns the checksum of all that content yields.
func Sum(content io.Reader, hashType string) (Checksum, error) {
	digest, err := newHash(hashType)
	if err != nil {
		return Checksum{}, err
	}
	_, err = io.Copy(digest, content)
	return Checksum{hashType, hex.EncodeToString(digest.Sum(nil))}, err
}

// SumFile returns the checksum of a file.
func SumFile(path, hashType string) (Checksum, error) {
	file, err := os.Open(path)
	if err != nil {
		return Checksum{}, err
	}
	defer file.Close()
	return Sum(file, hashType)
}

// Matches reports whether the file at path has this checksum.
func (c Checksum) Matches(path string) bool {
	actual, err := SumFile(path, c.Type)
	return err == nil && actual == c
}

func (c Checksum) verifyFile(path string, location Location) error {
	actual, err := SumFile(path, c.Type)
	if err == nil && actual != c {
		err = fmt.Errorf("Specified %s checksum for %s (%s) does not match actual checksum (%s)", c.Type, location, c.Hex, actual.Hex)
	}
	return err
}

// ParseChecksum reads "sha256=digest", or a bare digest whose length tells its type.
func ParseChecksum(text string) (Checksum, error) {
	stated, digest, typed := strings.Cut(text, "=")
	if !typed {
		stated, digest = "", text
	}
	stated = strings.ToLower(strings.TrimSpace(stated))
	digest = strings.ToLower(strings.TrimSpace(digest))
	actual := typeOfDigest(digest)
	switch {
	case actual == "":
		return Checksum{}, fmt.Errorf("Source hash %s format is invalid: give an md5, sha1, sha224, sha256, sha384 or sha512 "+
			"hash in hexadecimal, alone or as <hash_type>=<hash>, or the address of a file of hashes", text)
	case typed && stated != actual:
		return Checksum{}, fmt.Errorf("Source hash %s is invalid: the hash has the length of %s, not of %s", text, actual, stated)
	}
	return Checksum{actual, digest}, nil
}

// Expected returns the checksum that options.Hash gives for the file at location.
func Expected(ctx context.Context, env *module.Env, location Location, options Options) (Checksum, error) {
	if !strings.HasPrefix(options.Hash, "/") && !strings.Contains(options.Hash, "://") {
		return ParseChecksum(options.Hash)
	}
	hashFile, err := Parse(options.Hash, location.Saltenv)
	if err != nil {
		return Checksum{}, err
	}
	local, err := Get(ctx, env, hashFile, Options{SkipTLS: options.SkipTLS})
	if err != nil {
		return Checksum{}, fmt.Errorf("source_hash: %w", err)
	}
	var text string
	if value.Truth(options.Signers.HashSignature) {
		text, err = readSigned(ctx, env, local, options)
	} else {
		text, err = readHashFile(env, local)
	}
	if err != nil {
		return Checksum{}, fmt.Errorf("source_hash %s: %w", hashFile, err)
	}
	found := FindChecksum(text, "", options.HashName, options.Target, location.Path)
	if !found.IsSet() {
		return found, fmt.Errorf("the source_hash file %s holds no hash", hashFile)
	}
	return found, nil
}

// maxHashFile refuses a source_hash that names the download itself by mistake.
const maxHashFile = 16 << 20

func readHashFile(env *module.Env, path string) (string, error) {
	if info, err := env.Host.Stat(path); err == nil && info.Size() > maxHashFile {
		return "", fmt.Errorf("a file of hashes may be at most %d MiB", maxHashFile>>20)
	}
	return env.Host.ReadText(path)
}

// FindChecksum picks a checksum from the text of a file of them: that of name,
// else of the target's base name, else of the source's, else the first. If
// hashType is not empty, other types are passed over.
func FindChecksum(text, hashType, name, target, sourcePath string) Checksum {
	var named, ofTarget, ofSource, first Checksum
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		sum := checksumIn(line, hashType)
		first = cmp.Or(first, sum)
		if mentions(line, name, " \t*") {
			named = cmp.Or(named, sum)
		}
		if mentions(line, path.Base(target), " \t*/\\") {
			ofTarget = cmp.Or(ofTarget, sum)
		}
		if mentions(line, path.Base(sourcePath), " \t*/\\") {
			ofSource = cmp.Or(ofSource, sum)
		}
	}
	return cmp.Or(named, ofTarget, ofSource, first)
}

func checksumIn(line, hashType string) Checksum {
	for word := range strings.FieldsFuncSeq(line, func(char rune) bool { return !unicode.IsLetter(char) && !unicode.IsDigit(char) }) {
		if found := typeOfDigest(word); found != "" && (hashType == "" || hashType == found) {
			return Checksum{found, strings.ToLower(word)}
		}
	}
	return Checksum{}
}

// mentions knows the forms "digest  name", "name digest" and "SHA256 (name) = digest".
func mentions(line, name, separators string) bool {
	if name == "" || name == "." {
		return false
	}
	if rest, ok := strings.CutSuffix(line, name); ok && rest != "" && strings.Contains(separators, rest[len(rest)-1:]) {
		return true
	}
	return strings.HasPrefix(line, name+" ") || strings.HasPrefix(line, name+"\t") || strings.Contains(line, "("+name+")")
}
