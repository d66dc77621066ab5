// Package ssh holds the ssh.* functions, and the ssh_auth and ssh_known_hosts
// states. A user's links cannot lead them to a file that the user does not own.
package ssh

import (
	"cmp"
	"context"
	"encoding/base64"
	"strings"

	"github.com/brine-cm/brine/internal/module"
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
