package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/brine-cm/brine/internal/config"
	"github.com/brine-cm/brine/internal/value"
)

// readSaltfile sets the flags that the command line leaves alone.
func (f *Flags) readSaltfile() error {
	if f.saltName == "" {
		return nil
	}
	named := cmp.Or(f.Text("saltfile"), os.Getenv("SALT_SALTFILE"))
	paths := []string{"Saltfile", filepath.Join(os.Getenv("HOME"), ".salt", "Saltfile")}
	if named != "" {
		paths = []string{named}
	}
	for _, path := range paths {
		saltfile, err := config.ReadFile(path)
		if named == "" && (errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission)) {
			continue
		} else if err != nil {
			return err
		}
		return f.applyDefaults(path, saltfile.Dict(f.saltName))
	}
	return nil
}

func (f *Flags) applyDefaults(path string, defaults *value.Dict) error {
	for name, setting := range defaults.Named() {
		flag := f.Lookup(name)
		if flag == nil {
			fmt.Fprintf(f.in.Stderr, "[WARNING ] %s: %s has no option '%s'\n", path, f.saltName, name)
		}
		if flag == nil || flag.Changed {
			continue
		}
		for _, text := range value.Strings(setting) {
			if err := f.Set(name, text); err != nil {
				return fmt.Errorf("%s: %w", path, err)
			}
		}
	}
	return nil
}
