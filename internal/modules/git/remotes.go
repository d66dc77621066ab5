package git

import (
	"context"
	"fmt"
	"net/url"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/value"
)

type lsRemoteArgs struct {
	Cwd    string  `arg:"cwd" doc:"The repository's folder; not needed if remote is a URL."`
	Remote operand `arg:"remote" default:"origin" doc:"A remote or a URL."`
	Ref    operand `arg:"ref" doc:"A pattern of the refs to list."`
	options
	login
}

func lsRemote(ctx context.Context, env *module.Env, a lsRemoteArgs) (*value.Dict, error) {
	r, err := a.at(ctx, env, a.Cwd).reaching(string(a.Remote), a.login)
	if err != nil {
		return nil, err
	}
	return r.advertised(ctx, a.line(nil, a.Remote, a.Ref)...)
}

type remoteRefsArgs struct {
	URL   operand `arg:"url,required" doc:"The repository."`
	Heads bool    `arg:"heads" doc:"List branches."`
	Tags  bool    `arg:"tags" doc:"List tags."`
	caller
	login
	Filter operand `arg:"filter" doc:"A pattern of the refs to list."`
}

func remoteRefs(ctx context.Context, env *module.Env, a remoteRefsArgs) (*value.Dict, error) {
	var flags tool.Line
	flags.Flag("--heads", a.Heads)
	flags.Flag("--tags", a.Tags)
	return lsRemote(ctx, env, lsRemoteArgs{"/", a.URL, a.Filter, options{Opts: words(flags), caller: a.caller}, a.login})
}

type remotesOptions struct {
	caller
	Redact bool `arg:"redact_auth" default:"true" doc:"Hide the credentials in URLs."`
}

type remotesArgs struct {
	folder
	remotesOptions
}

func remotes(ctx context.Context, env *module.Env, a remotesArgs) (*value.Dict, error) {
	text, err := a.open(ctx, env, a.Cwd).git(ctx, "remote", "--verbose")
	if a.Redact {
		text = tool.Redact(text)
	}
	all := value.NewDict()
	for _, line := range tool.Lines(text) {
		name, rest, _ := strings.Cut(line, "\t")
		for _, direction := range []string{"fetch", "push"} {
			if address, _, ok := strings.Cut(rest, " ("+direction+")"); ok {
				all.Child(name).Set(direction, value.Str(address))
			}
		}
	}
	return all, err
}

type remoteGetArgs struct {
	folder
	Remote string `arg:"remote" default:"origin" doc:"The remote."`
	remotesOptions
}

func remoteGet(ctx context.Context, env *module.Env, a remoteGetArgs) (*value.Dict, error) {
	all, err := remotes(ctx, env, remotesArgs{a.folder, a.remotesOptions})
	if err == nil && !all.Has(a.Remote) {
		err = fmt.Errorf("Remote '%s' not present in git checkout located at %s", a.Remote, a.Cwd)
	}
	return all.Dict(a.Remote), err
}

type remoteSetArgs struct {
	folder
	URL    string `arg:"url,required" doc:"The remote's URL."`
	Remote string `arg:"remote" default:"origin" doc:"The remote."`
	caller
	HTTPSUser module.Secret `arg:"https_user" doc:"A user name to write into the URL."`
	HTTPSPass module.Secret `arg:"https_pass" doc:"A password to write into the URL."`
	PushURL   string        `arg:"push_url" doc:"Another URL to push to."`
	PushUser  module.Secret `arg:"push_https_user" doc:"A user name to write into push_url."`
	PushPass  module.Secret `arg:"push_https_pass" doc:"A password to write into push_url."`
}

func remoteSet(ctx context.Context, env *module.Env, w *host.Writer, a remoteSetArgs) (*value.Dict, error) {
	r := a.open(ctx, env, a.Cwd).writable(w)
	fetchURL, err := withLogin(a.URL, a.HTTPSUser, a.HTTPSPass)
	if err != nil {
		return nil, err
	}
	pushURL, err := withLogin(a.PushURL, a.PushUser, a.PushPass)
	if err != nil {
		return nil, err
	}
	if err := r.setRemote(ctx, a.Remote, fetchURL); err != nil {
		return nil, err
	}
	if key := "remote." + a.Remote + ".pushurl"; pushURL == "" {
		_, err = r.execute(ctx, false, "config", "--unset-all", key) // It may well have none.
	} else {
		err = r.do(ctx, "config", "--replace-all", key, pushURL)
	}
	if err != nil {
		return nil, err
	}
	return remoteGet(ctx, env, remoteGetArgs{a.folder, a.Remote, remotesOptions{a.caller, true}})
}

// withLogin writes a login into an HTTPS URL.
func withLogin(address string, user, password module.Secret) (string, error) {
	if user == "" && password == "" {
		return address, nil
	}
	parsed, err := url.Parse(address)
	if err != nil || parsed.Scheme != "https" {
		return "", errNotHTTPS
	}
	parsed.User = url.User(string(user))
	if password != "" {
		parsed.User = url.UserPassword(string(user), string(password))
	}
	return parsed.String(), nil
}
