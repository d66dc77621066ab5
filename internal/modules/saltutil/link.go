package saltutil

import (
	"cmp"
	"context"
	"errors"
	"net"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/brine-cm/brine/internal/bus"
	"github.com/brine-cm/brine/internal/control"
	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/keys"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/uplink"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/wire"
)

// linkFunctions are about the minion's key and its way to a master.
func linkFunctions() []*module.Function {
	return []*module.Function{
		module.Query("key.finger", "Return the fingerprint of the minion's key.", finger("minion.pub")),
		module.Query("key.finger_master", "Return the fingerprint of the master's key, as the minion knows it.", finger("minion_master.pub")),
		module.Action("saltutil.revoke_auth", "Have the master delete this minion's key.", revokeAuth),
		module.Action("saltutil.regen_keys", "Make a new key, and forget the master's. The minion must then restart, and be accepted again.", regenerateKeys),
		module.Query("status.master", "Return whether the running minion is connected to a master.", isConnectedTo),
		module.Query("status.ping_master", "Return whether a master's port can be reached.", pingMaster),
	}
}

type fingerArgs struct {
	HashType string `arg:"hash_type" doc:"The hash to use, in place of the setting."`
}

func finger(name string) func(context.Context, *module.Env, fingerArgs) (string, error) {
	return func(_ context.Context, env *module.Env, a fingerArgs) (string, error) {
		text, err := os.ReadFile(filepath.Join(env.Config.Text("pki_dir"), name))
		if err != nil {
			return "", err
		}
		return keys.Fingerprint(string(text), cmp.Or(a.HashType, env.Config.Text("hash_type")))
	}
}

type revokeArgs struct {
	_ struct{} `arg:"preserve_minion_cache,unsupported"`
}

func revokeAuth(ctx context.Context, env *module.Env, _ *host.Writer, _ revokeArgs) (bool, error) {
	master := uplink.MasterOf(env)
	if master == nil {
		return false, errors.New("there is no master")
	}
	_, err := bus.Call(ctx, master, wire.Revoke, wire.Empty{})
	return true, err
}

func regenerateKeys(_ context.Context, env *module.Env, w *host.Writer, _ module.NoArgs) (value.Value, error) {
	dir := env.Config.Text("pki_dir")
	for _, name := range []string{"minion.pem", "minion.pub", "minion_master.pub"} {
		if err := w.RemoveAll(filepath.Join(dir, name)); err != nil {
			return nil, err
		}
	}
	return value.None, keys.Generate(dir, "minion", env.Config.Int("keysize"))
}

type connectedArgs struct {
	Master string   `arg:"master" doc:"The master's name or address."`
	_      struct{} `arg:"connected,inert"`
}

func isConnectedTo(ctx context.Context, env *module.Env, a connectedArgs) (value.Value, error) {
	wanted := addressesOf(ctx, uplink.Address(env.Config, a.Master))
	if len(wanted) == 0 {
		return value.None, nil
	}
	answer, err := control.ClientOf(env.Config).Ask(ctx, control.Request{Action: control.MasterInUse})
	if errors.Is(err, control.ErrUnreachable) {
		return value.False, nil
	}
	return value.Bool(slices.ContainsFunc(addressesOf(ctx, answer.Master), func(address string) bool { return slices.Contains(wanted, address) })), err
}

// addressesOf resolves the host of a host and port. A name that is unknown has none.
func addressesOf(ctx context.Context, master string) (addresses []string) {
	name, port, _ := net.SplitHostPort(master)
	hosts, _ := net.DefaultResolver.LookupHost(ctx, name)
	for _, address := range hosts {
		addresses = append(addresses, net.JoinHostPort(address, port))
	}
	return addresses
}

type pingArgs struct {
	Master string `arg:"master,required" doc:"The master's name or address."`
}

func pingMaster(ctx context.Context, env *module.Env, a pingArgs) (bool, error) {
	if a.Master == "" {
		return false, nil
	}
	dialer := net.Dialer{Timeout: time.Duration(max(env.Config.Int("auth_timeout"), 1)) * time.Second}
	conn, err := dialer.DialContext(ctx, "tcp", uplink.Address(env.Config, a.Master))
	if err != nil {
		return false, ctx.Err()
	}
	return true, conn.Close()
}
