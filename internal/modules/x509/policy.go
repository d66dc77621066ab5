package x509

import (
	"cmp"
	"context"
	"crypto/x509"
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/brine-cm/brine/internal/bus"
	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/match"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/uplink"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/wire"
)

// keyElsewhere stands for the signing key of a ca_server, which never leaves it.
const keyElsewhere = "<ca_server>"

// serverPatience is how long a ca_server may take to answer.
const serverPatience = 30 * time.Second

type policyArgs struct {
	Server string `arg:"ca_server" doc:"The minion that has the policy and signs. The master's peer setting must allow x509.sign_remote_certificate."`
	Policy string `arg:"signing_policy,alias=signing_policy_name" doc:"A policy of x509_signing_policies, whose settings override those given."`
}

// find returns a copy of the policy. That of a ca_server lacks the key.
func (a policyArgs) find(ctx context.Context, env *module.Env) (*value.Dict, error) {
	if a.Policy == "" {
		return nil, errors.New("signing_policy must be specified")
	}
	if a.Server == "" {
		return ownPolicy(env, a.Policy)
	}
	answer, err := a.askServer(ctx, env, value.NewDict(), true)
	if err != nil {
		return nil, err
	}
	settings, err := module.AsDict(answer)
	if err != nil || !settings.Has("signing_cert") {
		return settings, err
	}
	issuer, err := sent(settings.Get("signing_cert")).certificate(env.Host)
	if err == nil {
		settings.Set("signing_cert", value.Str(format{}.encode(certificateLabel, issuer.Raw)))
	}
	return settings, err
}

func ownPolicy(env *module.Env, name string) (*value.Dict, error) {
	const key = "x509_signing_policies"
	found := env.Pillar.Dict(key).Get(name)
	if policies, ok := env.Option(key).(*value.Dict); ok && found == nil {
		found = policies.Get(name)
	}
	if found == nil {
		return nil, fmt.Errorf("%s has no policy '%s'", key, name)
	}
	settings, err := module.AsDict(found)
	return settings.Copy(), err
}

func getPolicy(ctx context.Context, env *module.Env, a policyArgs) (*value.Dict, error) {
	settings, err := a.find(ctx, env)
	if err != nil {
		return nil, err
	}
	settings.Delete("signing_private_key")
	settings.Delete("signing_private_key_passphrase")
	return settings, nil
}

// sent reads what another minion sent, as DER or as PEM. It is never a path on this machine.
func sent(v value.Value) material {
	if text := value.Text(v); strings.Contains(text, "-----BEGIN") {
		return material(text)
	}
	return material("b64:" + base64.StdEncoding.EncodeToString([]byte(value.Text(v))))
}

// askServer calls x509.sign_remote_certificate on the ca_server, and returns its data.
func (a policyArgs) askServer(ctx context.Context, env *module.Env, settings *value.Dict, onlyPolicy bool) (value.Value, error) {
	master := uplink.MasterOf(env)
	if master == nil {
		return nil, errors.New("A ca_server can be reached only through a master")
	}
	call := wire.NewCall("x509.sign_remote_certificate", module.Positional(a.Policy, settings, onlyPolicy))
	job := wire.Job{Calls: []wire.Call{call}, Target: wire.Pack(value.Str(a.Server)), TargetType: "glob"}
	returns, err := bus.Call(ctx, master, wire.PeerPublish, wire.PeerJob{Job: job, Timeout: serverPatience})
	if err != nil {
		return nil, fmt.Errorf("The master must let peers call x509.sign_remote_certificate on %s: %w", a.Server, err)
	}
	for _, id := range slices.Sorted(maps.Keys(returns)) {
		if returns[id].Missing != "" {
			continue
		}
		answer, _ := returns[id].Shown().(*value.Dict)
		if problems := value.Strings(answer.Get("errors")); len(problems) > 0 {
			return nil, errors.New("ca_server reported errors:\n" + strings.Join(problems, "\n"))
		} else if !answer.Has("data") {
			return nil, fmt.Errorf("Received invalid return value from ca_server: %s", value.Text(returns[id].Shown()))
		}
		return answer.Get("data"), nil
	}
	return nil, fmt.Errorf("The ca_server %s did not respond", a.Server)
}

// signRemotely sends the ca_server what was asked for, with only the public half of the key.
func (c certificateOptions) signRemotely(ctx context.Context, env *module.Env, o order) (*x509.Certificate, error) {
	settings := withoutOwnersSettings(c.Settings)
	if given := cmp.Or(o.PrivateKey, o.PublicKey); given != "" {
		key, err := given.publicKey(env.Host, o.Passphrase)
		if err != nil {
			return nil, err
		}
		text, err := publicPEM(key)
		settings.Set("public_key", value.Str(text))
		if err != nil {
			return nil, err
		}
	}
	if o.Request != "" {
		request, err := o.Request.request(env.Host)
		if err != nil {
			return nil, err
		}
		settings.Set("csr", value.Str(format{}.encode(requestLabel, request.Raw)))
	}
	answer, err := c.askServer(ctx, env, settings, false)
	if err != nil {
		return nil, err
	}
	return sent(answer).certificate(env.Host)
}

// withoutOwnersSettings drops what names a machine's own keys and folders, and so must not pass between minions.
func withoutOwnersSettings(settings *value.Dict) *value.Dict {
	rest := settings.Copy()
	for name := range strings.FieldsSeq("private_key private_key_passphrase public_key_passphrase " +
		"signing_private_key signing_private_key_passphrase signing_cert copypath prepend_cn") {
		rest.Delete(name)
	}
	return rest
}

type remoteArgs struct {
	module.Lenient
	Policy     string      `arg:"signing_policy,required" doc:"The policy."`
	Settings   *value.Dict `arg:"kwargs" doc:"What the peer asks for, as the arguments of x509.create_certificate."`
	OnlyPolicy bool        `arg:"get_signing_policy_only" doc:"Return the policy, without its key."`
}

func signForPeer(ctx context.Context, env *module.Env, w *host.Writer, a remoteArgs) (*value.Dict, error) {
	data, err := a.answer(ctx, env, w)
	if err != nil {
		env.Log.ErrorContext(ctx, fmt.Sprintf("Nothing was signed for %s: %v", env.Job.User, err))
		return value.DictOf("data", nil, "errors", []string{err.Error()}), nil
	}
	return value.DictOf("data", data, "errors", []string{}), nil
}

func (a remoteArgs) answer(ctx context.Context, env *module.Env, w *host.Writer) (value.Value, error) {
	imposed, err := ownPolicy(env, a.Policy)
	if err == nil && imposed.Has("minions") {
		err = checkPeer(ctx, env, w, value.Text(imposed.Delete("minions")))
	}
	if err != nil {
		return nil, err
	}
	if a.OnlyPolicy {
		issuer, err := material(imposed.Text("signing_cert")).certificate(env.Host)
		if err != nil {
			return nil, err
		}
		shown := withoutOwnersSettings(imposed)
		shown.Set("signing_cert", value.Bytes(issuer.Raw))
		return shown, nil
	}
	asked := withoutOwnersSettings(a.Settings)
	for _, name := range []string{"public_key", "csr"} {
		if value.Truth(asked.Get(name)) {
			asked.Set(name, value.Str(sent(asked.Get(name))))
		}
	}
	o, err := newOrder(asked, imposed)
	if err != nil {
		return nil, err
	}
	signed, err := o.sign(w)
	if err != nil {
		return nil, err
	}
	return value.Bytes(signed.Raw), nil
}

// checkPeer refuses a job's sender unless it is among the minions of a glob, or of a compound target that the master judges.
func checkPeer(ctx context.Context, env *module.Env, w *host.Writer, minions string) error {
	peer, isPeer := strings.CutPrefix(env.Job.User, "minion/")
	if !isPeer {
		return errors.New("minion sending this request could not be identified")
	}
	permitted := match.Glob(minions, peer)
	if strings.Contains(minions, "@") {
		arguments := value.DictOf("__kwarg__", true, "expr", minions, "minion_id", peer)
		answer, err := env.Act(ctx, w, "publish.runner", module.Positional("match.compound_matches", []any{arguments}))
		if err != nil {
			return err
		}
		permitted = value.Traverse(answer, "res", ":") == value.Str(peer)
	}
	if !permitted {
		return errors.New("minion not permitted to use specified signing policy")
	}
	return nil
}
