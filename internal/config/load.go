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
	//go:embed master_defaults.yaml
	masterDefaults string
	//go:embed master_unsupported.yaml
	masterUnsupported string
)

// DefaultDir is where the configuration is, unless -c or SALT_CONFIG_DIR says otherwise.
const DefaultDir = "/etc/salt"

// MinionDefaults returns the settings of a minion that has no configuration file.
func MinionDefaults() *Config { return &Config{Opts: parseEmbedded(minionDefaults, minionUnsupported)} }

// MasterDefaults returns the settings of a master that has no configuration file.
// They hold a minion's too, since pillar templates call a minion's functions.
func MasterDefaults() *Config {
	return &Config{Opts: parseEmbedded(minionDefaults, minionUnsupported, masterDefaults, masterUnsupported)}
}

// UnsupportedMinionSettings returns the settings that only work with their default, and those defaults.
func UnsupportedMinionSettings() *value.Dict { return parseEmbedded(minionUnsupported) }

// UnsupportedMasterSettings is [UnsupportedMinionSettings] for a master.
func UnsupportedMasterSettings() *value.Dict { return parseEmbedded(masterUnsupported) }

func parseEmbedded(texts ...string) *value.Dict {
	all := value.NewDict()
	for _, text := range texts {
		data, err := yaml.LoadString(text)
		settings, ok := data.(*value.Dict)
		if !ok {
			panic(fmt.Sprint("config: the embedded defaults are malformed: ", err))
		}
		all.Update(settings)
	}
	return all
}

// LoadMinion reads a minion's configuration from dir, or from the usual place
// for "". Settings in flags, which may be nil, win over the files. The warnings
// name what was set and will have no effect.
func LoadMinion(ctx context.Context, dir string, flags *value.Dict) (cfg *Config, warnings []string, err error) {
	cfg = MinionDefaults()
	if warnings, err = cfg.load("minion", dir, flags, UnsupportedMinionSettings()); err != nil {
		return nil, nil, err
	}
	if err := cfg.settleID(ctx); err != nil {
		return nil, nil, fmt.Errorf("%s: %w", cfg.Text("conf_file"), err)
	}
	return cfg, warnings, cfg.settle()
}

// LoadMaster is [LoadMinion] for a master.
func LoadMaster(dir string, flags *value.Dict) (cfg *Config, warnings []string, err error) {
	cfg = MasterDefaults()
	if warnings, err = cfg.load("master", dir, flags, UnsupportedMasterSettings()); err != nil {
		return nil, nil, err
	}
	if cfg.ID() == "" {
		name, err := os.Hostname()
		if err != nil {
			return nil, nil, fmt.Errorf("set 'id', since the host name is unknown: %w", err)
		}
		cfg.Opts.Set("id", value.Str(name+"_master"))
	}
	return cfg, warnings, cfg.settle()
}

func (c *Config) load(role, dir string, flags, unsupported *value.Dict) (warnings []string, err error) {
	path := filepath.Join(cmp.Or(dir, os.Getenv("SALT_CONFIG_DIR"), DefaultDir), role)
	if dir == "" {
		path = cmp.Or(os.Getenv("SALT_"+strings.ToUpper(role)+"_CONFIG"), path)
	}
	if path, err = filepath.Abs(path); err != nil {
		return nil, err
	}
	written, warnings, err := readFiles(path, c.Text("default_include"))
	if err != nil {
		return nil, err
	}
	written.Update(flags)
	c.Opts.Update(written)
	c.Opts.Update(value.DictOf("conf_file", path, "config_dir", filepath.Dir(path), "__role", role, "hash_type", strings.ToLower(c.Text("hash_type"))))
	if value.IsNone(c.Get("saltenv")) {
		c.Opts.Set("saltenv", c.Get("environment")) // its former name
	}
	return slices.Concat(warnings, unsupportedSettings(written, unsupported), c.unsupportedEngines(), c.unsupportedProviders()), nil
}

// unsupportedSettings warns of each that is set to other than its default. To leave one empty asks for nothing.
func unsupportedSettings(written, defaults *value.Dict) (warnings []string) {
	for key, usual := range defaults.Named() {
		set := written.Get(key)
		isSwitchedOff := set == value.False && usual == value.True
		if isSwitchedOff || (value.Truth(set) && !value.Equal(set, usual)) {
			warnings = append(warnings, fmt.Sprintf("The setting '%s' has no effect: Brine does not support it", key))
		}
	}
	return warnings
}

// unsupportedProviders warns of each module but pkg and service. An entry that is a mapping is a cloud's.
func (c *Config) unsupportedProviders() (warnings []string) {
	for name, provider := range c.Dict("providers").Named() {
		if _, isName := provider.(value.Str); isName && name != "pkg" && name != "service" {
			warnings = append(warnings, fmt.Sprintf("'%s' in the setting 'providers' has no effect: Brine takes only pkg and service from it", name))
		}
	}
	return warnings
}

// unsupportedEngines warns of each engine but the reactor, which runs wherever it has rules.
func (c *Config) unsupportedEngines() (warnings []string) {
	for _, engine := range value.Listify(c.Get("engines")) {
		if name, _, isMapping := value.OnlyEntry(engine); isMapping {
			engine = name
		}
		if engine != value.Str("reactor") {
			warnings = append(warnings, fmt.Sprintf("The engine '%s' will not run: of the 'engines', Brine has only the reactor", value.String(engine)))
		}
	}
	return warnings
}

// settle gives the settings their final form. The paths may depend on the id.
func (c *Config) settle() error {
	err := errors.Join(c.joinNodegroups(), c.expandRoots("file_roots"), c.expandRoots("pillar_roots"), c.settlePaths())
	if err != nil {
		return fmt.Errorf("%s: %w", c.Text("conf_file"), err)
	}
	return nil
}

// joinNodegroups makes one mapping of nodegroups that are written as a list.
func (c *Config) joinNodegroups() error {
	listed, isList := c.Get("nodegroups").(*value.List)
	if !isList {
		return nil
	}
	groups := value.NewDict()
	for _, item := range listed.Items {
		group, isMapping := item.(*value.Dict)
		if !isMapping {
			return fmt.Errorf("nodegroups has %s where a name with its target belongs", value.Repr(item))
		}
		groups.Update(group)
	}
	c.Opts.Set("nodegroups", groups)
	return nil
}
