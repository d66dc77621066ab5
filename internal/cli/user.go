package cli

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/brine-cm/brine/internal/config"
	"github.com/brine-cm/brine/internal/host"
)

// becomeUser gives up root, after handing the daemon's folders and logs to its user.
func becomeUser(ctx context.Context, cfg *config.Config) error {
	if os.Geteuid() != 0 || cfg.Text("user") == "root" {
		return nil
	}
	machine := host.New()
	account, err := machine.User(ctx, cfg.Text("user"))
	if err != nil {
		return err
	}
	groups, err := machine.GroupIDs(ctx, account)
	if err != nil {
		return err
	}
	for _, setting := range []string{"pki_dir", "cachedir", "sock_dir"} {
		if err := handOver(cfg.Text(setting), account); err != nil {
			return err
		}
	}
	handOverLog(cfg.Text("log_file"), account)
	if cfg.Bool("external_auth") && cfg.Bool("eauth_audit_file") {
		handOverLog(filepath.Join(cfg.Text("root_dir"), cfg.Text("eauth_audit_file")), account)
	}
	return errors.Join(syscall.Setgroups(groups), syscall.Setgid(account.GID), syscall.Setuid(account.UID), os.Setenv("HOME", account.Home))
}

// handOver works within an [os.Root], since the user may have left links in the folder.
func handOver(dir string, account host.User) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	return fs.WalkDir(root.FS(), ".", func(path string, _ fs.DirEntry, err error) error {
		return errors.Join(err, root.Lchown(path, account.UID, account.GID))
	})
}

// handOverLog leaves alone what is not a plain file with one name. A log that cannot be written says so itself.
func handOverLog(path string, account host.User) {
	if !filepath.IsAbs(path) || os.MkdirAll(filepath.Dir(path), 0o755) != nil {
		return
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|syscall.O_NOFOLLOW|syscall.O_NONBLOCK, 0o600)
	if err != nil {
		return
	}
	defer file.Close()
	var status syscall.Stat_t
	if syscall.Fstat(int(file.Fd()), &status) == nil && status.Mode&syscall.S_IFMT == syscall.S_IFREG && status.Nlink == 1 {
		_ = file.Chown(account.UID, account.GID)
	}
}
