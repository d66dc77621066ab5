package ssh

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/sysfile"
	"github.com/brine-cm/brine/internal/source"
	"github.com/brine-cm/brine/internal/value"
)

// need is what a key needs, in the words of ssh.check_key.
type need string

const (
	needsAdding   need = "add"
	needsUpdating need = "update"
	needsNothing  need = "exists"
)

// authorize puts a key into the file's lines.
func (f keyFile) authorize(key authorizedKey) need {
	result := needsAdding
	for _, line := range f.Lines {
		if !key.isOn(line) {
			continue
		}
		result = needsUpdating
		if slices.Equal(strings.Fields(line), strings.Fields(key.String())) {
			return needsNothing
		}
	}
	f.Set(key.String(), key.isOn)
	return result
}

// revoke takes a key out of the file's lines, and reports whether it was there.
func (f keyFile) revoke(key authorizedKey) bool {
	before := len(f.Lines)
	f.Remove(key.isOn)
	return len(f.Lines) < before
}

type userArg struct {
	User string `arg:"user,required" doc:"The user."`
}

type configArg struct {
	Config string `arg:"config" default:".ssh/authorized_keys" doc:"The file, absolute or within the home. %u is the user and %h the home."`
}

type listArgs struct {
	usersArg
	configArg
	hashTypeArg
}

func authorizedKeys(ctx context.Context, env *module.Env, a listArgs) (*value.Dict, error) {
	users, err := usersOf(ctx, env, a.Users)
	byUser := value.NewDict()
	for _, user := range users {
		file, err := openKeyFile(ctx, env, user, a.Config)
		if err != nil {
			return nil, err
		} else if file.Exists {
			byUser.Child(user)
		}
		for _, key := range keysOf(file.Lines) {
			fingerprint, err := a.fingerprint(key.key)
			if err != nil {
				return nil, err
			}
			options := strings.FieldsFunc(key.options, func(r rune) bool { return r == ',' })
			byUser.Child(user).Set(key.key, value.DictOf("enc", key.kind, "comment", key.comment, "options", options, "fingerprint", fingerprint))
		}
	}
	if _, isList := value.Sequence(a.Users); !isList && value.Truth(a.Users) {
		return byUser.Dict(users[0]), err
	}
	return byUser, err
}

type kindArgs struct {
	Kind    string `arg:"enc" default:"ssh-rsa" doc:"The key's type, such as ssh-ed25519 or ed25519."`
	Comment string `arg:"comment" doc:"The key's comment."`
}

type optionsArg struct {
	Options []string `arg:"options" doc:"Options for sshd, such as no-pty."`
}

func newKey(text string, about kindArgs, options optionsArg) (authorizedKey, error) {
	short := map[string]string{
		"r": "ssh-rsa", "rsa": "ssh-rsa", "d": "ssh-dss", "dsa": "ssh-dss", "dss": "ssh-dss",
		"e": "ecdsa-sha2-nistp256", "ecdsa": "ecdsa-sha2-nistp256", "ed25519": "ssh-ed25519",
	}
	key := authorizedKey{strings.Join(options.Options, ","), cmp.Or(short[about.Kind], about.Kind), text, strings.TrimSpace(about.Comment)}
	return key, key.check()
}

type keyArgs struct {
	userArg
	Key string `arg:"key,required" doc:"The key, in base64."`
}

type setKeyArgs struct {
	keyArgs
	kindArgs
	optionsArg
	configArg
	_ struct{} `arg:"cache_keys,inert"`
	_ struct{} `arg:"fingerprint_hash_type,inert"`
}

func checkKey(ctx context.Context, env *module.Env, a setKeyArgs) (need, error) {
	key, err := newKey(a.Key, a.kindArgs, a.optionsArg)
	file, openErr := openKeyFile(ctx, env, a.User, a.Config)
	return file.authorize(key), cmp.Or(err, openErr)
}

func setKey(ctx context.Context, env *module.Env, w *host.Writer, a setKeyArgs) (string, error) {
	key, err := newKey(a.Key, a.kindArgs, a.optionsArg)
	if err != nil {
		return "", err
	}
	return authorizeAll(ctx, env, w, a.User, a.Config, key)
}

func authorizeAll(ctx context.Context, env *module.Env, w *host.Writer, user, config string, keys ...authorizedKey) (string, error) {
	file, err := openKeyFile(ctx, env, user, config)
	if err != nil {
		return "", err
	}
	result := "no change"
	for _, key := range keys {
		if needed := file.authorize(key); needed == needsUpdating {
			result = "replace"
		} else if needed == needsAdding && result != "replace" {
			result = "new"
		}
	}
	return result, file.save(ctx, w)
}

func revokeAll(ctx context.Context, env *module.Env, w *host.Writer, user, config string, keys ...authorizedKey) (string, error) {
	file, err := openKeyFile(ctx, env, user, config)
	for _, key := range keys {
		file.revoke(key)
	}
	if err != nil || !file.Changed() {
		return "Key not present", err
	}
	return "Key removed", file.save(ctx, w)
}

type removeKeyArgs struct {
	keyArgs
	configArg
	_ struct{} `arg:"fingerprint_hash_type,inert"`
}

func removeKey(ctx context.Context, env *module.Env, w *host.Writer, a removeKeyArgs) (string, error) {
	return revokeAll(ctx, env, w, a.User, a.Config, authorizedKey{key: a.Key})
}

func readKeys(ctx context.Context, env *module.Env, address, saltenv string) ([]authorizedKey, error) {
	location, err := source.Parse(address, cmp.Or(saltenv, env.Saltenv()))
	if err != nil {
		return nil, err
	}
	text, err := source.ReadText(ctx, env, location, source.Options{})
	keys := keysOf(sysfile.Parse(address, text).Lines)
	if err == nil && len(keys) == 0 {
		err = fmt.Errorf("No keys detected in %s. Is file properly formatted?", location)
	}
	return keys, err
}

type keyFileArgs struct {
	userArg
	Source string `arg:"source,required" doc:"A file of public keys."`
	configArg
	Saltenv string   `arg:"saltenv" doc:"The environment of a salt:// source."`
	_       struct{} `arg:"fingerprint_hash_type,inert"`
}

func checkKeyFile(ctx context.Context, env *module.Env, a keyFileArgs) (*value.Dict, error) {
	keys, err := readKeys(ctx, env, a.Source, a.Saltenv)
	file, openErr := openKeyFile(ctx, env, a.User, a.Config)
	needs := value.NewDict()
	for _, key := range keys {
		needs.Set(key.key, value.Str(file.authorize(key)))
	}
	return needs, cmp.Or(err, openErr)
}

func setKeyFile(ctx context.Context, env *module.Env, w *host.Writer, a keyFileArgs) (string, error) {
	keys, err := readKeys(ctx, env, a.Source, a.Saltenv)
	if err != nil {
		return "", err
	}
	return authorizeAll(ctx, env, w, a.User, a.Config, keys...)
}

func removeKeyFile(ctx context.Context, env *module.Env, w *host.Writer, a keyFileArgs) (string, error) {
	keys, err := readKeys(ctx, env, a.Source, a.Saltenv)
	if err != nil {
		return "", err
	}
	return revokeAll(ctx, env, w, a.User, a.Config, keys...)
}
