package config

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/value"
)

// Roots lists the folders of file_roots or pillar_roots, over all environments.
func (c *Config) Roots(setting string) (folders []string) {
	for _, listed := range c.Dict(setting).Named() {
		folders = append(folders, value.Strings(listed)...)
	}
	return folders
}

// expandRoots gives each environment a list of absolute folders, with globs expanded.
func (c *Config) expandRoots(setting string) error {
	roots := c.Dict(setting)
	if roots == nil && value.Truth(c.Get(setting)) {
		return fmt.Errorf("%s must map each environment to a list of folders", setting)
	}
	expanded := value.NewDict()
	for saltenv, patterns := range roots.Named() {
		folders := []string{}
		for _, pattern := range value.Strings(patterns) {
			pattern, err := filepath.Abs(pattern)
			if err != nil {
				return err
			}
			if strings.ContainsAny(pattern, "*?[") {
				folders = append(folders, Glob(pattern)...)
			} else {
				folders = append(folders, pattern)
			}
		}
		expanded.Set(saltenv, value.Of(folders))
	}
	c.Opts.Set(setting, expanded)
	return nil
}

// settlePaths puts root_dir before each path that does not begin with it.
func (c *Config) settlePaths() error {
	root, err := filepath.Abs(cmp.Or(c.Text("root_dir"), "/"))
	if err != nil {
		return err
	}
	c.Opts.Set("root_dir", value.Str(root))
	if !value.Truth(c.Get("extension_modules")) {
		c.Opts.Set("extension_modules", value.Str(c.CachePath("extmods")))
	}
	for _, key := range []string{"pki_dir", "cachedir", "sock_dir", "extension_modules", "pidfile", "log_file"} {
		path := c.Text(key)
		if strings.Contains(path, "://") || path == "" {
			continue
		}
		if !strings.HasPrefix(path, root+"/") {
			path = filepath.Join(root, path)
		}
		if key != "log_file" && key != "pidfile" && slices.Contains(c.Strings("append_minionid_config_dirs"), key) {
			path = filepath.Join(path, c.ID())
		}
		c.Opts.Set(key, value.Str(path))
	}
	return nil
}
