package ssh

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/brine-cm/brine/internal/config"
	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/shell"
	"github.com/brine-cm/brine/internal/ssh/remote"
)

// ownKey returns the key for targets that name none, and makes it if need be.
func ownKey(ctx context.Context, cfg *config.Config) (string, error) {
	if home := filepath.Join(os.Getenv("HOME"), ".ssh", "id_rsa"); cfg.Bool("ssh_use_home_key") && host.New().Exists(home) {
		return home, nil
	}
	path := filepath.Join(cfg.Text("pki_dir"), "ssh", "salt-ssh.rsa")
	if host.New().Exists(path) {
		return path, nil
	}
	if err := errors.Join(os.MkdirAll(filepath.Dir(cfg.Text("pki_dir")), 0o755), os.MkdirAll(filepath.Dir(path), 0o700)); err != nil {
		return "", err
	}
	if output, err := exec.CommandContext(ctx, "ssh-keygen", "-q", "-t", "rsa", "-N", "", "-C", "salt-ssh", "-f", path).CombinedOutput(); err != nil {
		return "", fmt.Errorf("ssh-keygen: %w: %s", err, output)
	}
	return path, nil
}

// authorize adds $key unless its $digits are there, also to a file whose last line has no end.
const authorize = `(umask 077 && cd && mkdir -p .ssh && touch .ssh/authorized_keys && {
  grep -qF -e "$digits" .ssh/authorized_keys || {
    [ -z "$(tail -c 1 .ssh/authorized_keys)" ] || echo
    printf '%s\n' "$key"
  } >>.ssh/authorized_keys
} && { restorecon -F .ssh .ssh/authorized_keys 2>/dev/null; true; })`

func (v *visit) deployKey(machine *remote.Shell, private string) (err error) {
	if private == "" {
		if private, err = v.ownKey(); err != nil {
			return err
		}
	}
	private = config.ExpandHome(private)
	text, err := os.ReadFile(private + ".pub")
	if err != nil {
		return err
	}
	key, _, _ := strings.Cut(strings.TrimSpace(string(text)), "\n")
	fields := strings.Fields(key)
	if len(fields) < 2 {
		return fmt.Errorf("%s.pub is not a public key", private)
	}
	_, err = machine.Check(fmt.Sprintf("key=%s digits=%s; %s", shell.Quote(key), shell.Quote(fields[1]), authorize))
	return err
}

// offerKey asks a person whether to deploy the key to a target that refused it, and for the password to do that with.
func (v *visit) offerKey(ctx context.Context) bool {
	if v.options.Ask == nil || v.target.Password != "" {
		return false
	}
	question := fmt.Sprintf("Permission denied for host %s, do you want to deploy the salt-ssh key? (password required):\n[Y/n] ", v.target.ID)
	if answer, err := v.options.Ask(ctx, question, false); err != nil || strings.HasPrefix(strings.ToLower(answer), "n") {
		return false
	}
	password, err := v.options.Ask(ctx, fmt.Sprintf("Password for %s: ", v.target.ID), true)
	v.target.Password = module.Secret(password)
	return err == nil && password != ""
}
