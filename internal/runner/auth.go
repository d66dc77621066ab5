package runner

import (
	"context"
	"errors"

	"github.com/brine-cm/brine/internal/control"
	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/secret"
	"github.com/brine-cm/brine/internal/value"
)

func authFunctions() []*module.Function {
	return []*module.Function{
		module.Action("auth.mk_token", "Log a user of external_auth in, and return the token.", makeToken),
		module.Action("auth.del_token", "End a token, and tell whether it was valid.", deleteToken),
	}
}

type makeTokenArgs struct {
	Backend  string        `arg:"eauth,required" doc:"The backend of external_auth."`
	Username string        `arg:"username,required" doc:"The user."`
	Password module.Secret `arg:"password,required" doc:"The user's password."`
	Lifetime float64       `arg:"token_expire" doc:"The seconds that it lasts, if token_expire_user_override allows."`
}

func makeToken(ctx context.Context, env *module.Env, _ *host.Writer, a makeTokenArgs) (*value.Dict, error) {
	credentials := control.Credentials{Backend: a.Backend, Username: a.Username, Password: a.Password, Lifetime: module.Seconds(a.Lifetime)}
	session, err := master(env).Login(ctx, credentials, "")
	if err != nil {
		return nil, err
	}
	secret.Note(value.Str(session.Token))
	return session.Describe(), nil
}

type deleteTokenArgs struct {
	Token module.Secret `arg:"token,required" doc:"The token."`
}

func deleteToken(ctx context.Context, env *module.Env, _ *host.Writer, a deleteTokenArgs) (bool, error) {
	err := master(env).Logout(control.WithBearer(ctx, &control.Bearer{Token: a.Token}))
	if errors.Is(err, control.ErrDenied) {
		return false, nil
	}
	return err == nil, err
}
