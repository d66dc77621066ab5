// Package deploy gives a machine a minion: it sends the agent, a key and the settings over ssh,
// starts the minion and waits until it answers. Nothing is downloaded.
package deploy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/cloud/driver"
	"github.com/brine-cm/brine/internal/config"
	"github.com/brine-cm/brine/internal/control"
	"github.com/brine-cm/brine/internal/keys"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/shell"
	"github.com/brine-cm/brine/internal/ssh/install"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/wire"
)

// Order asks for a minion on a machine.
type Order struct {
	driver.Order
	Grain  *value.Dict // salt-cloud
	Users  []string    // to try, unless the settings name one
	IsNew  bool        // the machine has just been made
	Master *config.Config
	Log    *slog.Logger
}

// profile is what a machine's settings say of its minion.
type profile struct {
	Written     *value.Dict   `arg:"minion"`
	Grains      *value.Dict   `arg:"grains"`
	HasGrain    module.Switch `arg:"enable_cloud_grains" default:"true"`
	Fingerprint string        `arg:"master_finger"`
	KeyBits     int           `arg:"keysize" default:"2048"`
	ConfigDir   string        `arg:"minion_config_dir" default:"/etc/salt"`
	ProgramDir  string        `arg:"minion_bin_dir" default:"/usr/local/bin"`
	Patience    float64       `arg:"wait_for_minion_timeout" default:"120"`
	IsWanted    module.Switch `arg:"make_minion" default:"true"`

	Before      []string    `arg:"preflight_cmds"`
	Files       *value.Dict `arg:"file_map"`
	After       []string    `arg:"inline_script"`
	Sync        string      `arg:"sync_after_install"`
	StartAction string      `arg:"start_action"`
	Script      string      `arg:"script"`
	ScriptArgs  string      `arg:"script_args"`

	_     struct{}    `arg:"make_master,unsupported"`
	_     struct{}    `arg:"make_syndic,unsupported"`
	_     struct{}    `arg:"win_installer,unsupported"`
	_     struct{}    `arg:"pub_key,unsupported"`
	_     struct{}    `arg:"priv_key,unsupported"`
	_     struct{}    `arg:"master_sign_pub_file,unsupported"`
	Other *value.Dict `arg:"**kwargs"`
}

// Minion is one that is to be deployed.
type Minion struct {
	ID wire.MinionID

	order Order
	profile
	access Access
}

// Domain returns what a machine's settings append to its minion's id, or "".
func Domain(settings *value.Dict) string {
	if value.Truth(settings.Get("use_fqdn")) && settings.Text("domain") != "" {
		return settings.Text("domain")
	}
	return settings.Dict("minion").Text("append_domain")
}

// Plan checks an order, and changes nothing. It returns nil if the settings want no minion.
func Plan(ctx context.Context, order Order) (_ *Minion, err error) {
	m := &Minion{order: order}
	if m.profile, err = module.BindAs[profile]("the profile", order.Settings); err != nil || !m.IsWanted {
		return nil, err
	}
	if m.access, err = ReadAccess(order.Settings, order.Users, order.IsNew); err != nil {
		return nil, err
	}
	if !slices.Contains([]string{"", "bootstrap-salt", "bootstrap-salt.sh"}, m.Script) {
		return nil, fmt.Errorf("Brine does not support the deploy script '%s': use preflight_cmds or inline_script", m.Script)
	}
	if m.ScriptArgs != "" || order.Settings.Has("script_env") {
		order.Log.WarnContext(ctx, "script_args and script_env have no effect: Brine runs no bootstrap script")
	}
	id := cmp.Or(m.Written.Text("id"), order.Name)
	if domain := Domain(order.Settings); domain != "" {
		id += "." + domain
	}
	if m.ID, err = wire.ParseMinionID(id); err != nil {
		return nil, err
	}
	return m, errors.Join(m.checkFiles(), m.checkMaster(ctx))
}

// checkMaster also keeps a new key from taking the place of a working minion's.
func (m *Minion) checkMaster(ctx context.Context) error {
	isUp, err := IsConnected(ctx, m.order.Master, m.ID)
	switch {
	case isUp:
		return fmt.Errorf("a minion with the id %s already exists, and is connected", m.ID)
	case err != nil && m.Patience > 0:
		return fmt.Errorf("its minion could not be waited for (wait_for_minion_timeout: 0 does without): %w", err)
	}
	return nil
}

const ping = "test.ping"

// IsConnected asks the master about a minion.
func IsConnected(ctx context.Context, master *config.Config, id wire.MinionID) (bool, error) {
	known, err := control.ClientOf(master).Resolve(ctx, request(master, id, wire.Call{Function: ping}))
	return len(known.Minions) > len(known.Down), err
}

func request(master *config.Config, id wire.MinionID, call wire.Call) control.Request {
	return control.NewRequest(master, "list", value.Of([]string{string(id)}), call)
}

// Run runs a function on one minion, and fails if that does.
func Run(ctx context.Context, master *config.Config, id wire.MinionID, function string, args module.Args) (value.Value, error) {
	gathered, err := control.ClientOf(master).Gather(ctx, request(master, id, wire.NewCall(function, args)), control.Spread{})
	result, isThere := gathered.Returns[id]
	if err != nil || !isThere {
		return nil, cmp.Or(err, control.ErrNoMatch)
	} else if result.Failed() {
		return nil, fmt.Errorf("%s failed; for its return, run: salt-run jobs.lookup_jid %s", function, gathered.JobID)
	}
	return result.Shown(), nil
}

// Deploy returns once the minion answers. If it fails, the new key is not left accepted.
func (m *Minion) Deploy(ctx context.Context, address string, agents *install.Agents) error {
	m.order.Announce("waiting_for_ssh", "waiting for ssh", value.DictOf("ip_address", address))
	machine, err := m.access.Open(ctx, address)
	if err != nil {
		return err
	}
	defer machine.Close()
	m.order.Announce("deploying", "executing deploy script", value.DictOf("kwargs", value.DictOf("name", m.order.Name, "host", address)))
	key, err := keys.NewPair(m.KeyBits) // its private half is never written on this machine
	if err == nil {
		err = m.install(machine, agents, key)
	}
	if err != nil {
		return err
	}
	undo, err := acceptKey(ctx, m.order.Master, m.ID, key)
	if err != nil {
		return fmt.Errorf("accept its key: %w", err)
	}
	if err := m.start(ctx, machine); err != nil {
		return errors.Join(err, undo())
	}
	m.order.Announce("deploy_script", m.order.Name+" has been deployed at "+address, value.DictOf("name", m.order.Name, "host", address))
	return nil
}

func (m *Minion) await(ctx context.Context) error {
	if m.Patience <= 0 {
		return nil
	}
	return driver.Await(ctx, "the minion to answer", "wait_for_minion_timeout", m.Patience, func() (bool, error) {
		if isUp, _ := IsConnected(ctx, m.order.Master, m.ID); !isUp { // the master may be restarting
			return false, nil
		}
		_, err := Run(ctx, m.order.Master, m.ID, ping, module.Args{})
		return err == nil, nil
	})
}

// Begin gives a deployed minion its first jobs, sync_after_install and start_action. The latter's return goes into result.
func (m *Minion) Begin(ctx context.Context, result *value.Dict) error {
	if m.Sync != "" && m.Sync != "False" {
		if _, err := Run(ctx, m.order.Master, m.ID, "saltutil.sync_"+strings.Replace(m.Sync, "True", "all", 1), module.Args{}); err != nil {
			return err
		}
	}
	words, err := shell.Split(m.StartAction)
	if err != nil || len(words) == 0 {
		return err
	}
	answer, err := Run(ctx, m.order.Master, m.ID, words[0], module.ParseArgs(words[1:], nil))
	result.Set("ret", value.DictOf(string(m.ID), value.OrNone(answer)))
	return err
}
