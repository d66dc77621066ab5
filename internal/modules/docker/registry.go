package docker

import (
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/pyjson"
	"github.com/brine-cm/brine/internal/value"
)

const hub = "https://index.docker.io/v1/"

// registryOf returns the host that an image's name or a registry's address stands for.
func registryOf(name string) string {
	_, address, found := strings.Cut(name, "://")
	if found {
		name = address + "/"
	}
	first, _, hasPath := strings.Cut(name, "/")
	if !hasPath || first == "docker.io" || (first != "localhost" && !strings.ContainsAny(first, ".:")) {
		return "index.docker.io"
	}
	return first
}

// registries returns the logins under docker-registries and every key that ends in -docker-registries.
func registries(env *module.Env) *value.Dict {
	all := value.NewDict()
	for _, settings := range []*value.Dict{env.Pillar, env.Config.Opts} {
		for _, key := range settings.Keys() {
			if name := value.Text(key); strings.HasSuffix("-"+name, "-docker-registries") {
				all.Update(settings.Dict(name))
			}
		}
	}
	return all
}

// loginFor finds the user and password for an image: in the pillar, or else where "docker login" keeps them.
func (e *engine) loginFor(ctx context.Context, image string) (user, password string) {
	registry, configured := registryOf(image), registries(e.env)
	for address := range configured.Named() {
		if registryOf(address+"/") == registry {
			return configured.Dict(address).Text("username"), configured.Dict(address).Text("password")
		}
	}
	var saved struct {
		Auths       map[string]struct{ Auth []byte }
		CredsStore  string
		CredHelpers map[string]string
	}
	text, _ := e.env.Host.ReadFile(e.configFolder() + "/config.json") // Without a login, the registry says if it needs one.
	_ = json.Unmarshal(text, &saved)
	for address, entry := range saved.Auths {
		if user, password, found := strings.Cut(string(entry.Auth), ":"); found && registryOf(address+"/") == registry {
			return user, password
		}
	}
	var kept struct{ Username, Secret string }
	if helper := cmp.Or(saved.CredHelpers[registry], saved.CredsStore); helper != "" {
		command := host.Cmd("docker-credential-"+helper, "get")
		command.Stdin = strings.NewReader(strings.Replace(registry, registryOf(hub), hub, 1))
		out, _ := e.env.Host.Output(ctx, command) // It fails for a registry that it does not know.
		_ = json.Unmarshal([]byte(out), &kept)
	}
	return kept.Username, kept.Secret
}

// signedInFor returns a client whose requests carry the login for an image's registry.
func (e *engine) signedInFor(ctx context.Context, image string) (*engine, error) {
	user, password := e.loginFor(ctx, image)
	if user == "" {
		return e, nil
	}
	text, err := pyjson.Append(nil, value.DictOf("username", user, "password", password, "serveraddress", registryOf(image)), pyjson.Options{})
	return &engine{e.env, e.address, base64.URLEncoding.EncodeToString(text)}, err
}

// client is a command of Docker's own program, for this daemon.
func (e *engine) client(words ...string) host.Command {
	return host.Command{Args: append([]string{"docker"}, words...), Env: []string{"DOCKER_HOST=" + e.address}}
}

type loginArgs struct {
	Registries []string `arg:"*registries" doc:"Registries under docker-registries, where hub is Docker's. By default, all."`
}

func login(ctx context.Context, env *module.Env, w *host.Writer, a loginArgs) (*value.Dict, error) {
	configured, results := registries(env), value.NewDict()
	if len(a.Registries) == 0 {
		a.Registries = value.Strings(value.NewList(configured.Keys()...))
	}
	for _, registry := range a.Registries {
		account := configured.Dict(registry)
		if account == nil {
			return nil, fmt.Errorf("No match found for registry '%s'", registry)
		}
		command := engineOf(env).client("login", "--password-stdin", "--username="+account.Text("username"))
		if !strings.EqualFold(registry, "hub") {
			command.Args = append(command.Args, "--", registry)
		}
		command.Stdin = strings.NewReader(account.Text("password"))
		if err := w.Do(ctx, command); err != nil {
			return nil, err
		}
		results.Set(registry, value.True)
	}
	return value.DictOf("retcode", 0, "Errors", []string{}, "Results", results), nil
}
