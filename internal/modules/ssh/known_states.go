package ssh

import (
	"context"
	"fmt"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/value"
)

type hostNameArgs struct {
	Name string `arg:"name,required" doc:"The host."`
	whoseArgs
}

type knownHostArgs struct {
	hostNameArgs
	hostKeyArgs
}

func planKnownHost(ctx context.Context, env *module.Env, a knownHostArgs) (module.Plan, error) {
	set := setHostArgs{a.whoseArgs, hostArg{a.Name}, a.hostKeyArgs}
	path := a.path(a.User)
	known, err := set.open(ctx, env)
	if err != nil {
		return module.Plan{}, err
	}
	plan := module.Plan{Comment: fmt.Sprintf("%s already exists in %s", a.Name, path)}
	switch set.pin().need(known.keys) {
	case needsAdding:
		plan.Pending = fmt.Sprintf("Key for %s is set to be added to %s", a.Name, path)
	case needsUpdating:
		plan.Pending = fmt.Sprintf("Key for %s is set to be updated in %s", a.Name, path)
	default: // Only a real run asks the host whether keys that nothing pins are still its own.
		plan.Preview = func(_ context.Context, out *module.Outcome) error {
			out.Result = module.Succeeded
			out.Comment = fmt.Sprintf("Host %s is already in %s", a.Name, path)
			return nil
		}
	}
	plan.Do(func(ctx context.Context, w *host.Writer, out *module.Outcome) error {
		keys, err := set.update(ctx, env, w, known)
		if err == nil && len(keys) > 0 {
			out.Comment = a.saved(keys[0], path)
			out.Changes = value.DictOf("old", keysOrNone(known.keys), "new", keys)
		}
		return err
	})
	return plan, nil
}

func (a knownHostArgs) saved(key knownKey, path string) string {
	switch {
	case a.Key != "":
		return fmt.Sprintf("%s's key saved to %s (key: %s)", a.Name, path, key.Key)
	case a.Fingerprint != "":
		return fmt.Sprintf("%s's key saved to %s (fingerprint: %s)", a.Name, path, key.Fingerprint)
	case a.Kind != "":
		return fmt.Sprintf("%s's %s key saved to %s (key: %s)", a.Name, a.Kind, path, key.Key)
	}
	return fmt.Sprintf("%s's key(s) saved to %s", a.Name, path)
}

type unknownHostArgs struct {
	hostNameArgs
	knownFileArg
}

func planUnknownHost(ctx context.Context, env *module.Env, a unknownHostArgs) (module.Plan, error) {
	known, err := lookupArgs{whoseArgs: a.whoseArgs, hostArg: hostArg{a.Name}, knownFileArg: a.knownFileArg}.open(ctx, env)
	if err != nil || len(known.keys) == 0 {
		return module.Unchanged("Host is already absent"), err
	}
	return tool.OneStep(fmt.Sprintf("Key for %s is set to be removed from %s", a.Name, a.path(a.User)), known.forget(""),
		value.DictOf("old", known.keys, "new", nil), known.save), nil
}
