// Package saltify is the driver for machines that exist already. Making one means giving it a minion,
// and the provider's machines are the minions that it has deployed.
package saltify

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"net/netip"
	"slices"
	"time"

	"github.com/brine-cm/brine/internal/cloud/deploy"
	"github.com/brine-cm/brine/internal/cloud/driver"
	"github.com/brine-cm/brine/internal/control"
	"github.com/brine-cm/brine/internal/inventory"
	"github.com/brine-cm/brine/internal/match"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/shell"
	"github.com/brine-cm/brine/internal/store"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/wire"
)

// Kind returns the driver.
func Kind() driver.Kind { return driver.Kind{Open: open} }

type settings struct {
	RemovesConfig module.Switch `arg:"remove_config_on_destroy" default:"true"`
	ShutsDown     module.Switch `arg:"shutdown_on_destroy"`
	_             struct{}      `arg:"wake_on_lan_mac,unsupported"`
	Other         *value.Dict   `arg:"**kwargs"`
}

type fleet struct{ driver.Provider }

func open(_ context.Context, provider driver.Provider) (driver.Driver, error) {
	return &fleet{provider}, nil
}

// Close implements [driver.Driver]. There is no session to end.
func (*fleet) Close(context.Context) {}

// List goes by the grains that the master has kept, so that a machine that is down can still be destroyed.
func (f *fleet) List(ctx context.Context, _ bool) (machines []driver.Machine, err error) {
	kept, err := store.OpenFor(ctx, f.Master)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, kept.Close()) }()
	// Without a master, none is up.
	presence, _ := control.ClientOf(f.Master).Resolve(ctx, control.NewRequest(f.Master, "glob", value.Str("*"), wire.Call{Function: "test.ping"}))
	everyone := inventory.Target{Kind: "glob", Expression: value.Str("*"), WithFacts: true}
	err = inventory.Inventory{Config: f.Master, Store: kept}.Each(ctx, everyone, func(minion match.Subject) error {
		if id := wire.MinionID(minion.ID); minion.Grains.Dict("salt-cloud").Text("provider") == f.Alias+":saltify" {
			machines = append(machines, describe(minion, slices.Contains(presence.Minions, id) && !slices.Contains(presence.Down, id)))
		}
		return nil
	})
	return machines, err
}

const running = "running"

func describe(minion match.Subject, isUp bool) driver.Machine {
	private, public, state := []string{}, []string{}, "disconnected"
	for _, text := range slices.Concat(value.Strings(minion.Grains.Get("ipv4")), value.Strings(minion.Grains.Get("ipv6"))) {
		if address, err := netip.ParseAddr(text); err == nil && address.IsGlobalUnicast() && !address.IsPrivate() {
			public = append(public, text)
		} else if !address.IsLoopback() {
			private = append(private, text)
		}
	}
	if isUp {
		state = running
	}
	summary := value.DictOf("id", minion.ID, "image", value.OrNone(minion.Grains.Dict("salt-cloud").Get("profile")),
		"private_ips", private, "public_ips", public, "size", "", "state", state)
	details := minion.Grains.Copy()
	details.Update(summary)
	return driver.Machine{Name: minion.ID, ID: minion.ID, Summary: summary, Details: details}
}

// Plan implements [driver.Driver]. Without deploy, making a machine only tries its login.
func (f *fleet) Plan(_ context.Context, order driver.Order) (driver.Blueprint, error) {
	_, err := module.BindAs[settings]("the profile", order.Settings)
	access, accessErr := deploy.ReadAccess(order.Settings, nil, false)
	host := cmp.Or(order.Settings.Text("ssh_host"), order.Name)
	return driver.Blueprint{
		Adopts:  true,
		Address: func(context.Context, driver.Machine) (string, error) { return host, nil },
		Build: func(ctx context.Context) (driver.Machine, error) {
			if !module.IsOn(order.Settings.Get("deploy")) {
				machine, err := access.Open(ctx, host)
				if err != nil {
					return driver.Machine{}, err
				}
				machine.Close()
			}
			return driver.Machine{Name: order.Name, ID: order.Name}, nil
		},
	}, cmp.Or(err, accessErr)
}

func (f *fleet) run(ctx context.Context, machine driver.Machine, function string, arguments ...any) (value.Value, error) {
	return deploy.Run(ctx, f.Master, wire.MinionID(machine.ID), function, module.Positional(arguments...))
}

// Destroy leaves the machine without a minion. Its key is the caller's to remove.
func (f *fleet) Destroy(ctx context.Context, machine driver.Machine) (value.Value, error) {
	written := f.Settings.Copy()
	written.Update(f.Profiles[machine.Summary.Text("image")])
	s, err := module.BindAs[settings]("the profile", written)
	report := value.DictOf("Destroyed", machine.Name+" was destroyed.")
	if err != nil || !bool(s.RemovesConfig || s.ShutsDown) {
		return report, err
	}
	if machine.Summary.Text("state") != running {
		f.Log.WarnContext(ctx, machine.Name+" is not connected, so only its key is removed")
		return report, nil
	}
	if s.ShutsDown {
		_, err = f.run(ctx, machine, "system.shutdown", "+1") // in a minute, so that the minion can still answer
	}
	if err == nil && s.RemovesConfig {
		err = f.removeConfig(ctx, machine)
	}
	return report, err
}

// removeConfig also stops the minion, once it has answered, or it would offer its key again.
func (f *fleet) removeConfig(ctx context.Context, machine driver.Machine) error {
	// The job's own process is the shell's parent. One that is the minion itself never ends, hence the count.
	const retire = `[ ! -d /run/systemd/system ] || systemctl -q disable salt-minion || exit
rm -f "$1" "$2/minion.pem" "$2/minion.pub" "$2/minion_master.pub" && pid=$(cat "$3") || exit
(for second in 1 2 3 4 5 6 7 8 9 10; do kill -0 "$PPID" || break; sleep 1; done; sleep 1; kill "$pid") >/dev/null 2>&1 &`
	words := []string{"/bin/sh", "-c", retire, "sh"}
	for _, setting := range []string{"conf_file", "pki_dir", "pidfile"} {
		path, err := f.run(ctx, machine, "config.get", setting)
		if err != nil {
			return err
		}
		words = append(words, value.Text(path))
	}
	if _, err := f.run(ctx, machine, "cmd.run", shell.Join(words...)); err != nil {
		return err
	}
	const patience = 15 * time.Second // after that, taking its key cuts it off
	for began := time.Now(); time.Since(began) < patience && module.Sleep(ctx, 100*time.Millisecond) == nil; {
		if isUp, _ := deploy.IsConnected(ctx, f.Master, wire.MinionID(machine.ID)); !isUp {
			break
		}
	}
	return nil
}

// Actions implements [driver.Driver].
func (f *fleet) Actions() map[string]driver.Action {
	return map[string]driver.Action{
		"show_instance": driver.NewAction(driver.Looks, func(_ context.Context, machine driver.Machine, _ module.NoArgs) (*value.Dict, error) {
			return value.DictOf(machine.Name, machine.Summary), nil
		}),
		"reboot": driver.NewAction(driver.Changes, func(ctx context.Context, machine driver.Machine, _ module.NoArgs) (*value.Dict, error) {
			answer, err := f.run(ctx, machine, "system.reboot")
			return value.DictOf(machine.Name, value.OrNone(answer)), err
		}),
	}
}

// Functions implements [driver.Driver].
func (f *fleet) Functions() map[string]driver.Function {
	return map[string]driver.Function{
		"avail_locations": driver.Constant(value.NewDict()),
		"avail_sizes":     driver.Constant(value.NewDict()),
		"avail_images":    driver.Constant(value.DictOf("Profiles", slices.Sorted(maps.Keys(f.Profiles)))),
	}
}
