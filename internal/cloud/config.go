package cloud

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/config"
	"github.com/brine-cm/brine/internal/diag"
	"github.com/brine-cm/brine/internal/value"
)

// Config is salt-cloud's files.
type Config struct {
	// Master is the master's settings. Main has those of the cloud file over them.
	Master, Main *config.Config

	defaults  *value.Dict // the cloud file's, which every machine inherits
	providers []*provider
	profiles  *value.Dict
	maps      *value.Dict // from pillar
}

// provider is one entry of cloud.providers.
type provider struct {
	alias, driver string
	settings      *value.Dict
}

func (p *provider) String() string { return p.alias + ":" + p.driver }

// LoadConfig reads the files in dir, or in the usual place for "". options lie over the cloud
// file, and pillar adds providers, profiles and maps. Either may be nil.
func LoadConfig(dir string, options, pillar *value.Dict) (*Config, error) {
	c, err := loadConfig(dir, options, pillar)
	if err != nil {
		return nil, fmt.Errorf("Error in the configuration: %w", withoutExcerpt(err))
	}
	return c, nil
}

// withoutExcerpt keeps an error from quoting a line, which may hold a password.
func withoutExcerpt(err error) error {
	if problem, ok := errors.AsType[*diag.Diagnostic](err); ok {
		return errors.New(problem.Brief())
	}
	return err
}

func loadConfig(dir string, options, pillar *value.Dict) (c *Config, err error) {
	path := filepath.Join(cmp.Or(dir, os.Getenv("SALT_CONFIG_DIR"), config.DefaultDir), "cloud")
	if dir == "" {
		path = cmp.Or(os.Getenv("SALT_CLOUD_CONFIG"), path)
	}
	dir, c = filepath.Dir(path), &Config{maps: pillar.Dict("maps")}
	if c.defaults, err = config.ReadFiles(path, "cloud.conf.d/*.conf"); err != nil {
		return nil, err
	}
	c.defaults.Update(options)
	named := func(setting, usual string) string {
		if path := cmp.Or(c.defaults.Text(setting), usual); !filepath.IsAbs(path) {
			return filepath.Join(dir, path)
		}
		return c.defaults.Text(setting)
	}
	if c.Master, _, err = config.LoadMaster(filepath.Dir(named("master_config", "master")), nil); err != nil {
		return nil, err
	}
	c.Main = c.Master.With(value.DictOf("log_file", filepath.Join(c.Master.Text("root_dir"), "var/log/salt/cloud"))).With(c.defaults)
	providers, providersErr := readEntries(named("providers_config", "cloud.providers"), "cloud.providers.d", c.defaults.Delete("providers"), pillar.Get("providers"))
	profiles, profilesErr := readEntries(named("profiles_config", "cloud.profiles"), "cloud.profiles.d", c.defaults.Delete("profiles"), pillar.Get("profiles"))
	c.profiles, err = profiles, cmp.Or(providersErr, profilesErr)
	if err != nil {
		return nil, err
	}
	return c, c.setProviders(providers)
}

func readEntries(path, folder string, more ...value.Value) (*value.Dict, error) {
	entries, err := config.ReadFiles(path, folder+"/*.conf")
	if err != nil {
		return nil, err
	}
	for _, written := range more {
		written, _ := written.(*value.Dict)
		entries.Update(written)
	}
	for _, key := range []string{"include", "default_include", "conf_file", "user"} {
		entries.Delete(key)
	}
	return entries, nil
}

// merged lays each layer over the one before, at every depth, and changes none.
func merged(layers ...*value.Dict) *value.Dict {
	whole := value.NewDict()
	for _, layer := range layers {
		value.Merge(whole, value.DeepCopy(layer.Copy()), false)
	}
	return whole
}

// extended returns an entry over all that it extends.
func extended(entry *value.Dict, find func(name string) *value.Dict) (*value.Dict, error) {
	var chain []string
	for entry = merged(entry); entry.Has("extends"); {
		name := value.Text(entry.Delete("extends"))
		if slices.Contains(chain, name) {
			return nil, fmt.Errorf("it extends '%s' in a loop", name)
		} else if find(name) == nil {
			return nil, fmt.Errorf("it extends '%s', which is not defined", name)
		}
		entry, chain = merged(find(name), entry), append(chain, name)
	}
	return entry, nil
}

func (c *Config) setProviders(written *value.Dict) error {
	find := func(name string) *value.Dict {
		alias, driver, _ := strings.Cut(name, ":")
		for _, entry := range value.Listify(written.Get(alias)) {
			if entry, _ := entry.(*value.Dict); driver == "" || cmp.Or(entry.Text("driver"), driver) == driver {
				return entry
			}
		}
		return nil
	}
	for alias, entries := range written.Named() {
		for _, entry := range value.Listify(entries) {
			settings, isDict := entry.(*value.Dict)
			if !isDict {
				return fmt.Errorf("the provider '%s' must be a mapping", alias)
			}
			settings, err := extended(settings, find)
			if err != nil {
				return fmt.Errorf("the provider '%s': %w", alias, err)
			}
			if settings.Text("driver") != "" { // or it is only there to be extended
				c.providers = append(c.providers, &provider{alias, settings.Text("driver"), settings})
			}
		}
	}
	return nil
}

// lookUp returns the providers that a name means: all, an alias, a driver, or alias:driver.
func (c *Config) lookUp(name string) ([]*provider, error) {
	found := slices.DeleteFunc(slices.Clone(c.providers), func(p *provider) bool {
		return !slices.Contains([]string{"", "all", p.alias, p.driver, p.String()}, name)
	})
	switch {
	case len(c.providers) == 0:
		return nil, errors.New("There are no cloud providers configured.")
	case len(found) == 0:
		return nil, fmt.Errorf("No cloud providers matched '%s'. Available selections: %s", name, strings.Trim(fmt.Sprint(c.providers), "[]"))
	}
	return found, nil
}

// one returns the provider that a name means. An alias comes before a driver of that name.
func (c *Config) one(name string) (*provider, error) {
	if i := slices.IndexFunc(c.providers, func(p *provider) bool { return p.alias == name }); i >= 0 {
		return c.providers[i], nil
	} else if name == "" {
		return nil, errors.New("it names no provider")
	}
	found, err := c.lookUp(name)
	if len(found) != 1 {
		return nil, cmp.Or(err, fmt.Errorf("More than one provider matches '%s'. Name one of: %s", name, strings.Trim(fmt.Sprint(found), "[]")))
	}
	return found[0], nil
}

// profile returns a profile's whole settings, and its provider.
func (c *Config) profile(name string) (*value.Dict, *provider, error) {
	if c.profiles.Dict(name) == nil {
		return nil, nil, errors.New(strings.TrimSuffix(fmt.Sprintf("Profile %s is not defined; %s", name, diag.Nearest(name, value.Strings(value.Tuple(c.profiles.Keys())))), "; "))
	}
	settings, err := extended(c.profiles.Dict(name), c.profiles.Dict)
	var p *provider
	if err == nil {
		p, err = c.one(settings.Text("provider"))
	}
	if err != nil {
		return nil, nil, fmt.Errorf("The profile '%s': %w", name, err)
	}
	return settings, p, nil
}

// profilesOf returns the profiles that use a provider, by name. A broken one is reported when it is used.
func (c *Config) profilesOf(p *provider) map[string]*value.Dict {
	profiles := map[string]*value.Dict{}
	for name := range c.profiles.Named() {
		if settings, own, _ := c.profile(name); own == p {
			profiles[name] = settings
		}
	}
	return profiles
}

func (c *Config) profileNames(p *provider) []string { return slices.Sorted(maps.Keys(c.profilesOf(p))) }
