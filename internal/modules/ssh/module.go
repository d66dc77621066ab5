// Package ssh holds the ssh.* functions, and the ssh_auth and ssh_known_hosts
// states. A user's links cannot lead them to a file that the user does not own.
package ssh

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/sysfile"
	"github.com/brine-cm/brine/internal/render/digest"
	"github.com/brine-cm/brine/internal/value"
)

// Module returns the ssh module.
func Module() module.Module {
	return module.Module{
		Functions: []*module.Function{
			module.Query("ssh.auth_keys", "Return the authorized keys of one user, or of several.", authorizedKeys),
			module.Query("ssh.check_key", "Tell whether a key exists, or needs an add or an update.", checkKey),
			module.Query("ssh.check_key_file", "Do ssh.check_key for each key of a source.", checkKeyFile),
			module.Action("ssh.set_auth_key", "Authorize a key.", setKey),
			module.Action("ssh.set_auth_key_from_file", "Authorize the keys of a source.", setKeyFile),
			module.Action("ssh.rm_auth_key", "Revoke a key.", removeKey),
			module.Action("ssh.rm_auth_key_from_file", "Revoke the keys of a source.", removeKeyFile),
			module.Query("ssh.get_known_host_entries", "List the known keys of a host, or return None.", knownEntries),
			module.Query("ssh.recv_known_host_entries", "Ask a host for its keys.", receiveEntries),
			module.Query("ssh.check_known_host", "Tell whether a host's key exists, or needs an add or an update.", checkKnownHost),
			module.Action("ssh.set_known_host", "Add or replace the keys of a host.", setKnownHost),
			module.Action("ssh.rm_known_host", "Forget the keys of a host.", removeKnownHost),
			module.Action("ssh.hash_known_hosts", "Hash the names in a file of known hosts.", hashKnownHosts),
			module.Query("ssh.host_keys", "Return this machine's host keys.", hostKeys),
			module.Query("ssh.user_keys", "Return the key pairs of one user, or of several.", userKeys),
			module.Query("ssh.key_is_encrypted", "Tell whether a private key has a passphrase.", keyIsEncrypted),
		},
		States: []*module.State{
			module.DefineState("ssh_auth.present", "Keep a key among a user's authorized ones.", planKey),
			module.DefineState("ssh_auth.absent", "Remove a key from a user's authorized ones.", planNoKey),
			module.DefineState("ssh_auth.manage", "Keep exactly these keys as a user's authorized ones.", planExactKeys),
			module.DefineState("ssh_known_hosts.present", "Keep a host's key in a file of known hosts.", planKnownHost),
			module.DefineState("ssh_known_hosts.absent", "Remove a host from a file of known hosts.", planUnknownHost),
		},
	}
}

// keyFile is a file of keys, which may be a user's.
type keyFile struct {
	*sysfile.File
	owner host.Owner
	mode  host.Mode
	home  string // if the file lies within it
	fault error  // why it cannot be written, such as a missing user
}

// openKeyFile reads the file that config names, as sshd's AuthorizedKeysFile would. That of a missing user is empty.
func openKeyFile(ctx context.Context, env *module.Env, userName, config string) (keyFile, error) {
	file := keyFile{File: &sysfile.File{Path: config}, owner: host.Owner{UID: host.Keep, GID: host.Keep}, mode: 0o644}
	if userName != "" {
		user, err := env.Host.User(ctx, userName)
		if errors.Is(err, host.ErrNoAccount) {
			file.fault = err
			return file, nil
		} else if err != nil {
			return file, err
		}
		if strings.Contains(strings.NewReplacer("%%", "", "%u", "", "%h", "").Replace(config), "%") {
			return file, fmt.Errorf("the path %s has a token other than %%u, %%h and %%%%", config)
		}
		file.Path = strings.NewReplacer("%%", "%", "%u", user.Name, "%h", user.Home).Replace(config)
		if !filepath.IsAbs(file.Path) {
			file.Path = filepath.Join(user.Home, file.Path)
		}
		if strings.HasPrefix(file.Path, filepath.Clean(user.Home)+"/") {
			file.home = user.Home
		}
		file.owner, file.mode = host.Owner{UID: user.UID, GID: user.GID}, 0o600
	}
	if !filepath.IsAbs(file.Path) {
		return file, errors.New(`If not specifying a "user", specify an absolute "config".`)
	}
	text, err := env.Host.ReadGuarded(file.Path, file.owner.UID)
	if errors.Is(err, fs.ErrNotExist) {
		return file, nil
	}
	file.File = sysfile.Parse(file.Path, text)
	return file, err
}

func (f keyFile) save(_ context.Context, w *host.Writer) error {
	switch {
	case !f.Changed():
		return nil
	case f.fault != nil:
		return f.fault
	case f.home != "" && !w.IsDir(f.home):
		return fmt.Errorf("the home directory %s does not exist", f.home)
	}
	return w.WriteGuarded(f.Path, f.Text(), f.owner, f.mode)
}

type hashTypeArg struct {
	HashType string `arg:"fingerprint_hash_type" doc:"The hash of fingerprints, such as md5. By default sha256."`
}

func (a hashTypeArg) fingerprint(key string) (string, error) {
	raw, _ := base64.StdEncoding.DecodeString(key) // checked when the key was read
	digits, err := digest.Hex(strings.ToLower(cmp.Or(a.HashType, "sha256")), string(raw))
	var pairs []string
	for ; len(digits) >= 2; digits = digits[2:] {
		pairs = append(pairs, digits[:2])
	}
	return strings.Join(pairs, ":"), err
}

func isKey(text string) bool {
	_, err := base64.StdEncoding.DecodeString(text)
	return err == nil && text != "" && !strings.ContainsAny(text, "\r\n")
}

// usersOf returns the users that an argument names, which is all if it is empty.
func usersOf(ctx context.Context, env *module.Env, users value.Value) ([]string, error) {
	var err error
	if !value.Truth(users) {
		users, err = env.Query(ctx, "user.list_users", module.Args{})
	}
	return value.Strings(users), err
}
