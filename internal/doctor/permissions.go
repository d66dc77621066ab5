package doctor

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/sys/unix"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/shell"
)

func (e *examination) checkPermissions(ctx context.Context) {
	if _, err := host.New().User(ctx, e.cfg.Text("user")); err != nil && os.Geteuid() == 0 {
		e.report(Failed, fmt.Sprintf("The daemon is to run as '%s', and there is no such user.", e.cfg.Text("user")), "Make that account, or correct 'user'.")
	}
	for _, setting := range []string{"pki_dir", "cachedir", "sock_dir"} {
		e.checkWritable(setting)
	}
	key := e.keyPath(".pem")
	forbidden := fs.FileMode(0o077)
	if e.cfg.Bool("permissive_pki_access") { // which lets the group at it
		forbidden = 0o007
	}
	if info, err := os.Stat(key); err == nil && info.Mode()&forbidden != 0 {
		e.report(Failed, fmt.Sprintf("The private key %s has the mode %04o, which lets others at it.", key, info.Mode().Perm()), "Run: "+shell.Join("chmod", "400", key))
	}
	e.checkClosed(e.cfg.Dir())
	e.checkClosed(e.cfg.Text("cachedir"))
	trusted := []string{e.cfg.Text("conf_file"), filepath.Join(e.cfg.Dir(), string(e.role)+".d"), e.cfg.Text("pki_dir")}
	if e.servesTrees() {
		trusted = slices.Concat(trusted, e.cfg.Roots("file_roots"), e.cfg.Roots("pillar_roots"))
	}
	for _, path := range slices.Compact(trusted) {
		e.checkTreeClosed(path)
	}
}

// checkWritable asks about the folder or, if that is yet to be made, about the one that it would be made in.
func (e *examination) checkWritable(setting string) {
	path := e.cfg.Text(setting)
	err := unix.Access(path, unix.W_OK|unix.X_OK)
	for errors.Is(err, fs.ErrNotExist) && path != filepath.Dir(path) {
		path = filepath.Dir(path)
		err = unix.Access(path, unix.W_OK|unix.X_OK)
	}
	if err != nil {
		e.report(Failed, fmt.Sprintf("The %s %s cannot be written: %v.", setting, e.cfg.Text(setting), err), "Run as the daemon's user, or set 'root_dir' to a folder of your own.")
	}
}

func isOpen(info fs.FileInfo) bool { return info.Mode()&0o002 != 0 && info.Mode()&fs.ModeSymlink == 0 }

func (e *examination) checkClosed(path string) {
	if info, err := os.Stat(path); err == nil && isOpen(info) {
		e.report(Failed, "Any user can write to "+path+".", "Run: "+shell.Join("chmod", "o-w", path))
	}
}

// checkTreeClosed names only the first path, since one command mends them all.
func (e *examination) checkTreeClosed(top string) {
	top, err := filepath.EvalSymlinks(top)
	if err != nil {
		return // what is missing is for the other checks
	}
	err = filepath.WalkDir(top, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if info, err := entry.Info(); err == nil && isOpen(info) {
			e.report(Failed, "Any user can write to "+path+".", "Run: "+shell.Join("chmod", "-R", "o-w", top))
			return fs.SkipAll
		}
		return nil
	})
	if err != nil {
		e.report(Warning, fmt.Sprintf("Not all of %s can be read: %v.", top, err), "Run as the daemon's user, and let that user read it.")
	}
}
