package ssh

import (
	"fmt"
	"strings"

	"github.com/brine-cm/brine/internal/modules/sysfile"
)

// authorizedKey is a line of an authorized_keys file.
type authorizedKey struct{ options, kind, key, comment string }

func isKeyType(word string) bool {
	word = strings.TrimPrefix(word, "sk-")
	return strings.HasPrefix(word, "ssh-") || strings.HasPrefix(word, "ecdsa-") || strings.HasPrefix(word, "rsa-sha2-")
}

// cutWord takes the first word from text. Spaces within double quotes belong to it.
func cutWord(text string) (word, rest string) {
	text = strings.TrimSpace(text)
	for i, quoted := 0, false; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case '"':
			quoted = !quoted
		case ' ', '\t':
			if !quoted {
				return text[:i], strings.TrimSpace(text[i:])
			}
		}
	}
	return text, ""
}

// parseKey reads "[options] type key [comment]". It checks the shape, not the key.
func parseKey(line string) (key authorizedKey, isKeyLine bool) {
	if key.kind, line = cutWord(line); strings.HasPrefix(key.kind, "#") {
		return key, false
	}
	if !isKeyType(key.kind) {
		key.options = key.kind
		key.kind, line = cutWord(line)
	}
	key.key, key.comment = cutWord(line)
	return key, isKeyType(key.kind) && key.key != ""
}

func keysOf(lines []string) (keys []authorizedKey) {
	for _, line := range lines {
		if key, isKeyLine := parseKey(line); isKeyLine && isKey(key.key) {
			keys = append(keys, key)
		}
	}
	return keys
}

func (k authorizedKey) String() string {
	return strings.TrimLeft(k.options+" "+k.kind+" "+k.key+" "+k.comment, " ")
}

func (k authorizedKey) isOn(line string) bool {
	other, isKeyLine := parseKey(line)
	return isKeyLine && other.key == k.key
}

func (k authorizedKey) check() error {
	if !isKeyType(k.kind) {
		return fmt.Errorf("Incorrect encryption key type '%s'.", k.kind)
	}
	if read, _ := parseKey(k.String()); !isKey(k.key) || read.key != k.key {
		return errInvalidKey
	}
	return sysfile.OneLine("an authorized key", k.String())
}
