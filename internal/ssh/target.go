package ssh

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/match"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/ssh/remote"
	"github.com/brine-cm/brine/internal/ssh/roster"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/wire"
)

// Target is a machine of the roster.
type Target struct {
	ID wire.MinionID
	// IsUnlisted is set if the operator named a host that the roster lacks.
	IsUnlisted bool

	entry
	problem error // with its entry, which fails only this target
}

// entry is the roster's keys.
type entry struct {
	Host           string           `arg:"host"`
	Port           int              `arg:"port"`
	User           string           `arg:"user"`
	Password       module.Secret    `arg:"passwd"`
	Key            string           `arg:"priv"`
	Passphrase     module.Secret    `arg:"priv_passwd"`
	Timeout        float64          `arg:"timeout"`
	TTY            module.Switch    `arg:"tty"`
	IdentitiesOnly module.Switch    `arg:"identities_only"`
	Options        []string         `arg:"ssh_options"`
	ConfigFile     string           `arg:"ssh_config_file"`
	Forwards       module.CommaList `arg:"remote_port_forwards"`

	Sudo         module.Switch `arg:"sudo"`
	SudoUser     string        `arg:"sudo_user"`
	SudoPassword module.Secret `arg:"sudo_passwd"`

	ThinDir       string      `arg:"thin_dir"`
	DisableWipe   bool        `arg:"disable_wipe"`
	Umask         value.Value `arg:"cmd_umask"`
	Path          string      `arg:"set_path"`
	PreFlight     string      `arg:"ssh_pre_flight"`
	PreFlightArgs value.Value `arg:"ssh_pre_flight_args"`

	Settings      *value.Dict `arg:"minion_opts"`
	Grains        *value.Dict `arg:"grains"`
	MineFunctions *value.Dict `arg:"mine_functions"`

	_     struct{}    `arg:"winrm,unsupported"`
	Other *value.Dict `arg:"**kwargs"` // rosters keep notes of their own
}

// Select returns the targets that a query matches, sorted by id.
func (c *Controller) Select(ctx context.Context, query roster.Query) ([]Target, error) {
	entries, err := c.entries(ctx, query)
	if err != nil {
		return nil, err
	}
	var targets []Target
	for _, id := range slices.Sorted(maps.Keys(entries)) {
		target, err := c.newTarget(id, entries[id])
		if err != nil {
			return nil, err
		}
		targets = append(targets, target)
	}
	return targets, nil
}

func (c *Controller) entries(ctx context.Context, query roster.Query) (roster.Entries, error) {
	c.rendering.Lock()
	defer c.rendering.Unlock()
	return roster.Select(ctx, c.env, query)
}

// SelectOrReach is [Controller.Select] for an operator, who may also name a host that no roster has, as [user@]host.
func (c *Controller) SelectOrReach(ctx context.Context, query roster.Query) ([]Target, error) {
	targets, err := c.Select(ctx, query)
	name := value.Text(query.Target)
	if len(targets) > 0 || query.Kind != "glob" || match.IsGlob(name) || (err != nil && !errors.Is(err, fs.ErrNotExist)) {
		return targets, err
	}
	keys := value.DictOf("host", name)
	if user, host, hasUser := strings.Cut(name, "@"); hasUser {
		name = host
		query.Target = value.Str(host)
		keys = value.DictOf("host", host, "user", user)
		if listed, _ := c.Select(ctx, query); len(listed) == 1 {
			listed[0].User = user
			return listed, nil
		}
	}
	if !(remote.Login{Host: name}).IsAlias(ctx) {
		if _, lookupErr := net.DefaultResolver.LookupHost(ctx, name); lookupErr != nil {
			return nil, err
		}
	}
	target, err := c.newTarget(name, roster.WithDefaults(c.env, keys))
	target.IsUnlisted = true
	return []Target{target}, err
}

func (c *Controller) newTarget(id string, keys *value.Dict) (t Target, err error) {
	if t.ID, err = wire.ParseMinionID(id); err != nil {
		return t, fmt.Errorf("The roster: %w", err)
	}
	whole := value.DictOf("host", id, "timeout", c.cfg.Int("ssh_timeout")+c.cfg.Int("timeout"), "ssh_options", value.OrNone(c.cfg.Get("ssh_options")))
	for _, key := range []string{"user", "port", "passwd", "priv", "priv_passwd", "sudo", "sudo_user", "identities_only", "remote_port_forwards"} {
		if setting := c.cfg.Get("ssh_" + key); value.Truth(setting) {
			whole.Set(key, setting)
		}
	}
	whole.Update(keys)
	t.entry, t.problem = module.BindAs[entry]("the roster", whole)
	return t, nil
}

func (c *Controller) login(t Target) remote.Login {
	login := remote.Login{
		Host: strings.Trim(t.Host, "[]"), Port: t.Port, User: t.User, Password: t.Password, Passphrase: t.Passphrase,
		Key: t.Key, OnlyKey: t.Key != "", Timeout: module.Seconds(t.Timeout), TTY: bool(t.TTY), IdentitiesOnly: bool(t.IdentitiesOnly),
		Options: t.Options, Forwards: t.Forwards, ConfigFile: t.ConfigFile, KnownHosts: c.cfg.Text("known_hosts_file"), Ask: c.options.Ask,
	}
	switch t.Key {
	case "agent-forwarding":
		login.Key = ""
	case "":
		login.Key, _ = c.ownKey() // without it, ssh's own keys may still do
	}
	if c.cfg.Bool("no_host_keys") {
		login.HostKeys = remote.IgnoreKeys
	} else if c.cfg.Bool("ignore_host_keys") {
		login.HostKeys = remote.AcceptNewKeys
	}
	return login
}

// settings are the minion's, for an agent that keeps its files under rootDir.
func (c *Controller) settings(t Target, rootDir string) *value.Dict {
	settings := c.cfg.Dict("ssh_minion_opts").Copy()
	settings.Update(t.Settings)
	grains := settings.Dict("grains").Copy()
	grains.Update(c.rosterGrains(t))
	if t.MineFunctions != nil {
		settings.Set("mine_functions", t.MineFunctions)
	}
	for _, key := range []string{"saltenv", "pillarenv"} {
		if !settings.Has(key) && c.cfg.Text(key) != "" {
			settings.Set(key, c.cfg.Get(key))
		}
	}
	// Formulas tell by these two that they run over ssh.
	settings.Update(value.DictOf("__cli", "salt-call", "__master_opts__", value.DictOf("__cli", "salt-ssh")))
	settings.Update(value.DictOf("id", t.ID, "root_dir", rootDir, "grains", grains))
	return settings
}

func (c *Controller) rosterGrains(t Target) *value.Dict {
	grains := c.cfg.Dict("ssh_grains").Copy()
	grains.Update(t.Grains)
	return grains
}
