package config

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/yaml"
)

var (
	//go:embed minion_defaults.yaml
	minionDefaults string
	//go:embed minion_unsupported.yaml
	minionUnsupported string
)

// DefaultDir is where the configuration is, unless -c or SALT_CONFIG_DIR says otherwise.
const DefaultDir = "/etc/salt"

// MinionDefaults returns the settings of a minion that has no configuration file.
func MinionDefaults() *Config {
	opts := parseEmbedded(minionDefaults)
	opts.Update(UnsupportedMinionSettings())
	return &Config{Opts: opts}
}

// UnsupportedMinionSettings returns the settings that only work with their default, and those defaults.
func UnsupportedMinionSettings() *value.Dict { return parseEmbedded(minionUnsupported) }

func parseEmbedded(text string) *value.Dict {
	data, err := yaml.LoadString(text)
	settings, ok := data.(*value.Dict)
	if !ok {
		panic(fmt.Sprint("config: the embedded defaults are malformed: ", err))
	}
	return settings
}

// LoadMinion reads a minion's configuration from dir, or from the usual place
// for "". Settings in flags, which may be nil, win over the files. The warnings
// name what was set and will have no effect.
func LoadMinion(ctx context.Context, dir string, flags *value.Dict) (cfg *Config, warnings []string, err error) {
	path := filepath.Join(cmp.Or(dir, os.Getenv("SALT_CONFIG_DIR"), DefaultDir), "minion")
	if dir == "" {
		path = cmp.Or(os.Getenv("SALT_MINION_CONFIG"), path)
	}
	if path, err = filepath.Abs(path); err != nil {
		return nil, nil, err
	}
	cfg = MinionDefaults()
	written, err := ReadFiles(path, cfg.Text("default_include"))
	if err != nil {
		return nil, nil, err
	}
	written.Update(flags)
	cfg.Opts.Update(written)
	cfg.Opts.Set("conf_file", value.Str(path))
	cfg.Opts.Set("config_dir", value.Str(filepath.Dir(path)))
	cfg.Opts.Set("__role", value.Str("minion"))
	if value.IsNone(cfg.Get("saltenv")) {
		cfg.Opts.Set("saltenv", cfg.Get("environment")) // its former name
	}
	cfg.Opts.Set("hash_type", value.Str(strings.ToLower(cfg.Text("hash_type"))))
	if err := errors.Join(cfg.settleID(ctx), cfg.expandRoots("file_roots"), cfg.expandRoots("pillar_roots"), cfg.settlePaths()); err != nil {
		return nil, nil, fmt.Errorf("%s: %w", path, err)
	}
	for key, usual := range UnsupportedMinionSettings().Named() {
		if set := written.Get(key); value.Truth(set) && !value.Equal(set, usual) {
			warnings = append(warnings, fmt.Sprintf("The setting '%s' has no effect: Brine does not support it", key))
		}
	}
	return cfg, warnings, nil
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
				folders = append(folders, visibleMatches(pattern)...)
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
