package ssh

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/sysfile"
)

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
