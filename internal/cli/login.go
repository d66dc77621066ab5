package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/brine-cm/brine/internal/config"
	"github.com/brine-cm/brine/internal/control"
	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
)

// AddLoginFlags adds the flags that [Flags.LogIn] reads.
func (f *Flags) AddLoginFlags() {
	f.StringP("auth", "a", "", "Log in through this `BACKEND` of external_auth.")
	f.Alias("auth", "eauth", "external-auth")
	f.BoolP("make-token", "T", false, "With --auth, keep a token in token_file, which later commands use.")
	f.String("username", "", "With --auth, the user's `NAME`. A terminal is asked for it otherwise.")
	f.String("password", "", "With --auth, the `PASSWORD`. A terminal is asked for it otherwise.")
}

// LogIn returns the context in which to ask the master: that of the user whom the flags
// name, or of a kept token, or else ctx itself. The caller must call logOut.
func (f *Flags) LogIn(ctx context.Context, cfg *config.Config) (_ context.Context, logOut func(), err error) {
	master, stay := control.ClientOf(cfg), func() {}
	if f.Text("auth") == "" {
		if f.IsOn("make-token") {
			return nil, nil, f.in.UsageError(errors.New("--make-token needs --auth"))
		}
		return withKeptToken(ctx, cfg), stay, nil
	}
	credentials, err := f.credentials(ctx)
	if err != nil {
		return nil, nil, err
	}
	session, err := master.Login(ctx, credentials, "")
	if err != nil {
		return nil, nil, err
	}
	ctx = control.WithBearer(ctx, &control.Bearer{Token: session.Token})
	if f.IsOn("make-token") {
		return ctx, stay, host.New().WriteText(tokenFile(cfg), string(session.Token), host.Attributes{Mode: new(host.Mode(0o600))})
	}
	return ctx, func() { _ = master.Logout(ctx) }, nil // a token that is left expires
}

func (f *Flags) credentials(ctx context.Context) (control.Credentials, error) {
	_, ask := NewTerminal(f.in)
	answers := map[string]string{}
	for _, name := range []string{"username", "password"} {
		var err error
		answers[name] = f.Text(name)
		switch {
		case answers[name] != "":
		case ask == nil:
			err = f.in.UsageError(fmt.Errorf("--auth needs --%s, or a terminal to ask", name))
		default:
			answers[name], err = ask(ctx, name+": ", name == "password")
		}
		if err != nil {
			return control.Credentials{}, err
		}
	}
	return control.Credentials{Backend: f.Text("auth"), Username: answers["username"], Password: module.Secret(answers["password"])}, nil
}

// withKeptToken leaves root as it is, and an account whose token has expired with what publisher_acl grants it.
func withKeptToken(ctx context.Context, cfg *config.Config) context.Context {
	token, err := os.ReadFile(tokenFile(cfg))
	if err != nil || os.Geteuid() == 0 {
		return ctx
	}
	asBearer := control.WithBearer(ctx, &control.Bearer{Token: module.Secret(strings.TrimSpace(string(token)))})
	if _, err := control.ClientOf(cfg).Identify(asBearer); err != nil {
		return ctx
	}
	return asBearer
}

func tokenFile(cfg *config.Config) string { return config.ExpandHome(cfg.Text("token_file")) }
