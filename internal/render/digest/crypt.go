package digest

import (
	"bytes"
	"crypto/md5" //nolint:gosec // Old systems' password files need it.
	"crypto/rand"
	"crypto/sha256"
	"crypto/sha512"
	"fmt"
	"hash"
	"slices"
	"strconv"
	"strings"
)

const cryptAlphabet = "./0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"

// Crypt hashes a password for /etc/shadow, with "md5", "sha256" or "sha512".
// An empty salt means a random one. A salt for SHA may start with "rounds=N$".
func Crypt(algorithm, password, salt string) (string, error) {
	const maxPassword, maxRounds = 511, 10_000_000
	if salt == "" {
		salt = rand.Text()
	}
	rounds, setting := 5000, ""
	if count, rest, found := strings.Cut(salt, "$"); found && strings.HasPrefix(count, "rounds=") {
		rounds, _ = strconv.Atoi(strings.TrimPrefix(count, "rounds="))
		setting, salt = count+"$", rest
	}
	salt, _, _ = strings.Cut(salt, "$")
	salt = salt[:min(len(salt), 16)]
	switch {
	case len(password) > maxPassword:
		return "", fmt.Errorf("the password is longer than the limit of %d bytes", maxPassword)
	case rounds < 1000 || rounds > maxRounds:
		return "", fmt.Errorf("rounds must be from 1000 to %d", maxRounds)
	case strings.ContainsAny(salt, ":;*!\\ \t\r\n"):
		return "", fmt.Errorf("the salt %q holds a character that a password file cannot", salt)
	case algorithm == "md5":
		salt = salt[:min(len(salt), 8)]
		return "$1$" + salt + "$" + md5Crypt([]byte(password), []byte(salt)), nil
	case algorithm == "sha256":
		sum := shaCrypt(sha256.New(), []byte(password), []byte(salt), rounds)
		return "$5$" + setting + salt + "$" + cryptEncode(sum, append(interleaved(10, 2), 31, 30)), nil
	case algorithm == "sha512":
		sum := shaCrypt(sha512.New(), []byte(password), []byte(salt), rounds)
		return "$6$" + setting + salt + "$" + cryptEncode(sum, append(interleaved(21, 1), 63)), nil
	}
	return "", fmt.Errorf("cannot hash a password with '%s': Brine has md5, sha256 and sha512", algorithm)
}

func sumOf(h hash.Hash, parts ...[]byte) []byte {
	h.Reset()
	for _, part := range parts {
		h.Write(part)
	}
	return h.Sum(nil)
}

// stretch repeats data to the given length.
func stretch(data []byte, length int) []byte { return bytes.Repeat(data, length/len(data)+1)[:length] }

// byBits lists one or zero for each bit of n, from the lowest.
func byBits(n int, one, zero []byte) (chosen []byte) {
	for ; n > 0; n >>= 1 {
		if n&1 == 1 {
			chosen = append(chosen, one...)
		} else {
			chosen = append(chosen, zero...)
		}
	}
	return chosen
}

// strengthen is the slow part, which both schemes share.
func strengthen(h hash.Hash, sum, password, salt []byte, rounds int) []byte {
	for round := range rounds {
		parts := [4][]byte{sum, nil, nil, password}
		if round%2 == 1 {
			parts[0], parts[3] = password, sum
		}
		if round%3 != 0 {
			parts[1] = salt
		}
		if round%7 != 0 {
			parts[2] = password
		}
		sum = sumOf(h, parts[:]...)
	}
	return sum
}

func md5Crypt(password, salt []byte) string {
	h := md5.New() //nolint:gosec // as above
	alternate := sumOf(h, password, salt, password)
	sum := sumOf(h, password, []byte("$1$"), salt, stretch(alternate, len(password)), byBits(len(password), []byte{0}, password[:min(1, len(password))]))
	return cryptEncode(strengthen(h, sum, password, salt, 1000), []int{0, 6, 12, 1, 7, 13, 2, 8, 14, 3, 9, 15, 4, 10, 5, 11})
}

// shaCrypt follows Ulrich Drepper's "Unix crypt using SHA-256 and SHA-512".
func shaCrypt(h hash.Hash, password, salt []byte, rounds int) []byte {
	alternate := sumOf(h, password, salt, password)
	sum := sumOf(h, password, salt, stretch(alternate, len(password)), byBits(len(password), alternate, password))
	mixedPassword := stretch(sumOf(h, bytes.Repeat(password, len(password))), len(password))
	mixedSalt := stretch(sumOf(h, bytes.Repeat(salt, 16+int(sum[0]))), len(salt))
	return strengthen(h, sum, mixedPassword, mixedSalt, rounds)
}

// interleaved lists bytes from each third of a digest in turn, each group starting one turn further on.
func interleaved(third, turn int) (order []int) {
	for group := range third {
		for place := range 3 {
			order = append(order, group+third*((place+group*turn)%3))
		}
	}
	return order
}

// cryptEncode writes the bytes of sum in the given order, in crypt's own base 64.
func cryptEncode(sum []byte, order []int) string {
	var text []byte
	for group := range slices.Chunk(order, 3) {
		bits := 0
		for _, at := range group {
			bits = bits<<8 | int(sum[at])
		}
		for range len(group) + 1 {
			text, bits = append(text, cryptAlphabet[bits&63]), bits>>6
		}
	}
	return string(text)
}
