package auth

import (
	"cmp"
	"context"
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"os"
	"strings"

	"github.com/tg123/go-htpasswd"

	"github.com/brine-cm/brine/internal/config"
	"github.com/brine-cm/brine/internal/value"
)

// passwordFile is the lines of a file of users.
type passwordFile []string

// find returns the fields of the first line that fits.
func (f passwordFile) find(separator string, fits func(fields []string) bool) ([]string, error) {
	for _, line := range f {
		if line = strings.TrimSpace(line); !strings.HasPrefix(line, "#") {
			if fields := strings.Split(line, separator); fits(fields) {
				return fields, nil
			}
		}
	}
	return nil, errWrongPassword
}

func checkFile(_ context.Context, cfg *config.Config, username, password string) (account, error) {
	settings := cfg.Dict("external_auth").Dict("file")
	text, err := os.ReadFile(settings.Text("^filename"))
	if err != nil {
		return account{}, fmt.Errorf("read ^filename: %w", err)
	}
	file := passwordFile(strings.Split(strings.TrimPrefix(string(text), "\ufeff"), "\n"))
	switch kind := cmp.Or(settings.Text("^filetype"), "text"); kind {
	case "text":
		return account{}, file.checkText(settings, username, password)
	case "htpasswd":
		return account{}, file.checkHtpasswd(username, password)
	case "htdigest":
		return account{}, file.checkHtdigest(settings.Text("^realm"), username, password)
	default:
		return account{}, fmt.Errorf("^filetype must be text, htpasswd or htdigest, not '%s'", kind)
	}
}

func (f passwordFile) checkText(settings *value.Dict, username, password string) error {
	nameAt, nameErr := fieldIndex(settings, "^username_field", 1)
	passwordAt, passwordErr := fieldIndex(settings, "^password_field", 2)
	if err := errors.Join(nameErr, passwordErr); err != nil {
		return err
	}
	fields, err := f.find(cmp.Or(settings.Text("^field_separator"), ":"), func(fields []string) bool {
		return len(fields) > max(nameAt, passwordAt) && fields[nameAt] == username
	})
	if err != nil {
		return err
	}
	kind := cmp.Or(settings.Text("^hashtype"), "plaintext")
	if kind == "plaintext" {
		return verdict(password, fields[passwordAt])
	}
	newHash := map[string]func() hash.Hash{"md5": md5.New, "sha1": sha1.New, "sha256": sha256.New, "sha512": sha512.New}[kind]
	if newHash == nil {
		return fmt.Errorf("^hashtype must be plaintext, md5, sha1, sha256 or sha512, not '%s'", kind)
	}
	return verdict(digest(newHash(), password), strings.ToLower(fields[passwordAt]))
}

func fieldIndex(settings *value.Dict, name string, usual int) (int, error) {
	if !settings.Has(name) {
		return usual - 1, nil
	}
	position, err := value.ToInt(settings.Get(name))
	if err != nil || position < 1 {
		return 0, fmt.Errorf("%s must be a number from 1", name)
	}
	return position - 1, nil
}

func (f passwordFile) checkHtpasswd(username, password string) error {
	fields, err := f.find(":", func(fields []string) bool { return len(fields) >= 2 && fields[0] == username })
	if err != nil {
		return err
	}
	// Without plain text, or a hash of an unknown kind would be its own password.
	for _, parse := range []htpasswd.PasswdParser{htpasswd.AcceptBcrypt, htpasswd.AcceptMd5, htpasswd.AcceptSha, htpasswd.AcceptSsha, htpasswd.AcceptCryptSha} {
		switch hashed, err := parse(fields[1]); {
		case err != nil || hashed == nil:
		case hashed.MatchesPassword(password):
			return nil
		default:
			return errWrongPassword
		}
	}
	return errors.New("the user's hash is none of bcrypt, MD5, SHA-1, SHA-256 and SHA-512")
}

func (f passwordFile) checkHtdigest(realm, username, password string) error {
	if realm == "" {
		return errors.New("an htdigest file needs ^realm")
	}
	fields, err := f.find(":", func(fields []string) bool { return len(fields) == 3 && fields[0] == username && fields[1] == realm })
	if err != nil {
		return err
	}
	return verdict(digest(md5.New(), username+":"+realm+":"+password), fields[2])
}

func digest(sum hash.Hash, text string) string {
	sum.Write([]byte(text))
	return hex.EncodeToString(sum.Sum(nil))
}
