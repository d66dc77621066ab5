package render

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/render/gpg"
	"github.com/brine-cm/brine/internal/secret"
	"github.com/brine-cm/brine/internal/value"
)

const (
	messageStart = "-----BEGIN PGP MESSAGE-----"
	messageEnd   = "-----END PGP MESSAGE-----"
)

// decrypter replaces the OpenPGP messages in a value with what they say.
type decrypter struct {
	env  *module.Env
	keys func() (*gpg.Keyring, error)
	// unescape is for text from a command line, where each line break is written as \n.
	unescape bool
	path     []value.Value // to the value being decrypted; after an error, to the one that failed
}

func newDecrypter(env *module.Env, unescape bool) *decrypter {
	return &decrypter{env: env, unescape: unescape, keys: sync.OnceValues(func() (*gpg.Keyring, error) {
		return gpg.Open(env.Host, cmp.Or(value.Text(env.Option("gpg_keydir")), filepath.Join(env.Config.Dir(), "gpgkeys")))
	})}
}

func (d *decrypter) value(v value.Value) (_ value.Value, err error) {
	switch v := v.(type) {
	case value.Str, value.Bytes:
		return d.text(v)
	case *value.List:
		for i, item := range v.Items {
			if v.Items[i], err = d.member(value.Int(i), item); err != nil {
				return nil, err
			}
		}
	case *value.Dict:
		for key, item := range v.All() {
			if item, err = d.member(key, item); err != nil {
				return nil, err
			}
			v.Put(key, item)
		}
	}
	return v, nil
}

func (d *decrypter) member(key, item value.Value) (value.Value, error) {
	if d.path = append(d.path, key); len(d.path) > value.MaxDepth {
		return item, fmt.Errorf("the data nests deeper than the limit of %d levels", value.MaxDepth)
	}
	plain, err := d.value(item)
	if err != nil {
		return item, err
	}
	d.path = d.path[:len(d.path)-1]
	return plain, nil
}

func (d *decrypter) text(v value.Value) (value.Value, error) {
	rest := value.Text(v)
	if !strings.Contains(rest, messageStart) {
		return v, nil
	}
	if d.unescape {
		rest = strings.ReplaceAll(rest, `\n`, "\n")
	}
	var out strings.Builder
	for {
		before, inside, _ := strings.Cut(rest, messageStart)
		armor, after, closed := strings.Cut(inside, messageEnd)
		if !closed {
			break
		}
		plain, err := d.message(messageStart + strings.ReplaceAll(armor, `\n`, "\n") + messageEnd)
		if err != nil {
			return nil, err
		}
		out.WriteString(before + plain)
		rest = after
	}
	plain := strings.TrimRight(out.String()+rest, "\n")
	if !utf8.ValidString(plain) {
		return value.Bytes(plain), nil
	}
	return value.Str(plain), nil
}

func (d *decrypter) message(armored string) (plain string, err error) {
	keys, err := d.keys()
	if err == nil {
		plain, err = keys.Decrypt(armored)
	}
	if err == nil {
		secret.Note(value.Str(plain))
		return plain, nil
	}
	if must := d.env.Config.Get("gpg_decrypt_must_succeed"); must == nil || value.Truth(must) {
		return "", fmt.Errorf("could not decrypt a PGP message: %w", err)
	}
	d.env.Log.Warn("Could not decrypt a PGP message, which is left as it is: " + err.Error())
	return armored, nil
}
