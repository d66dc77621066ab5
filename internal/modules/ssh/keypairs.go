package ssh

import (
	"bytes"
	"context"
	"encoding/pem"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
)

type hostKeysArgs struct {
	Folder       string `arg:"keydir" default:"/etc/ssh" doc:"Where the keys are."`
	Private      bool   `arg:"private" default:"true" doc:"Include the private keys."`
	Certificates bool   `arg:"certs" default:"true" doc:"Include the certificates."`
}

func hostKeys(_ context.Context, env *module.Env, a hostKeysArgs) (*value.Dict, error) {
	entries, err := env.Host.ReadDir(a.Folder)
	keys := value.NewDict()
	for _, entry := range entries {
		rest, isHostKey := strings.CutPrefix(entry.Name(), "ssh_host_")
		kind, suffix, named := strings.Cut(rest, "_key")
		if isHostKey && named && (suffix == ".pub" || suffix == "" && a.Private || suffix == "-cert.pub" && a.Certificates) {
			text, _ := env.Host.ReadText(filepath.Join(a.Folder, entry.Name())) // One that cannot be read is empty.
			keys.Set(kind+suffix, value.Str(strings.TrimSpace(text)))
		}
	}
	return keys, err
}

type usersArg struct {
	Users value.Value `arg:"user" doc:"A user, or a list of them. By default, all."`
}

type userKeysArgs struct {
	usersArg
	Public  value.Value `arg:"pubfile" doc:"The public key's file, in place of the usual ones. False for none."`
	Private value.Value `arg:"prvfile" doc:"The private key's file, in place of the usual ones. False for none."`
}

func keyNames(given value.Value, suffix string) []string {
	if value.Truth(given) {
		return value.Strings(given)
	} else if given == value.False {
		return nil
	}
	return []string{"id_rsa" + suffix, "id_dsa" + suffix, "id_ecdsa" + suffix, "id_ed25519" + suffix}
}

func userKeys(ctx context.Context, env *module.Env, a userKeysArgs) (*value.Dict, error) {
	users, err := usersOf(ctx, env, a.Users)
	keys := value.NewDict()
	for _, user := range users {
		for _, name := range append(keyNames(a.Public, ".pub"), keyNames(a.Private, "")...) {
			if !filepath.IsAbs(name) {
				name = ".ssh/" + name
			}
			if file, err := openKeyFile(ctx, env, user, name); err == nil && file.Exists {
				keys.Child(user).Set(filepath.Base(name), value.Str(strings.TrimSpace(file.Text())))
			}
		}
	}
	return keys, err
}

type privateKeyArg struct {
	Path string `arg:"key,required" doc:"The file of the private key."`
}

func keyIsEncrypted(_ context.Context, env *module.Env, a privateKeyArg) (bool, error) {
	data, err := env.Host.ReadFile(a.Path)
	if err != nil {
		return false, err
	}
	block, _ := pem.Decode(data)
	switch {
	case block == nil:
		return false, fmt.Errorf("%s is not a private key", a.Path)
	case block.Type == "OPENSSH PRIVATE KEY":
		return !bytes.HasPrefix(block.Bytes, []byte("openssh-key-v1\x00\x00\x00\x00\x04none")), nil
	}
	return strings.Contains(block.Type+block.Headers["Proc-Type"], "ENCRYPTED"), nil
}
