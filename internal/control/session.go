package control

import (
	"context"
	"errors"
	"time"

	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/wire"
)

// ErrThrottled is the answer to a login after too many have failed.
var ErrThrottled = errors.New("Too many logins have failed (eauth_failures_per_minute); try again in a minute")

// Credentials are what a user of external_auth logs in with.
type Credentials struct {
	Backend  string        `json:"eauth"`
	Username string        `json:"username"`
	Password module.Secret `json:"password"`
	// Lifetime counts only as token_expire_user_override allows.
	Lifetime time.Duration `json:"lifetime,omitempty"`
}

// Session is a login that has succeeded.
type Session struct {
	Token   module.Secret `json:"token,omitempty"`
	Backend string        `json:"eauth"`
	User    string        `json:"user"`
	Groups  []string      `json:"groups,omitempty"`
	Start   time.Time     `json:"start"`
	Expire  time.Time     `json:"expire"`
	Grants  wire.Data     `json:"grants,omitempty"` // a list, as external_auth has it now
}

// Describe gives the session in the form of Salt's tokens.
func (s *Session) Describe() *value.Dict {
	seconds := func(t time.Time) float64 { return float64(t.UnixMicro()) / 1e6 }
	token := value.DictOf("start", seconds(s.Start), "expire", seconds(s.Expire), "name", s.User, "eauth", s.Backend, "token", string(s.Token))
	if len(s.Groups) > 0 {
		token.Set("groups", value.Of(s.Groups))
	}
	return token
}

// Bearer is someone who shows a token.
type Bearer struct {
	Token module.Secret `json:"token"`
	// Address is where a client of the API is. The master believes only a privileged peer.
	Address string `json:"address,omitempty"`
}

type bearerKey struct{}

// WithBearer returns a context whose requests have the bearer's permissions, and none of this process's.
// With nil, they are the process's own again.
func WithBearer(ctx context.Context, bearer *Bearer) context.Context {
	return context.WithValue(ctx, bearerKey{}, bearer)
}

// HasBearer reports whether requests in ctx are made for a user of external_auth.
func HasBearer(ctx context.Context) bool { return bearerOf(ctx) != nil }

func bearerOf(ctx context.Context) *Bearer {
	bearer, _ := ctx.Value(bearerKey{}).(*Bearer)
	return bearer
}

// Login trades credentials for a session. address is as in [Bearer].
func (c Client) Login(ctx context.Context, credentials Credentials, address string) (*Session, error) {
	answer, err := c.Ask(WithBearer(ctx, &Bearer{Address: address}), Request{Action: Login, Credentials: &credentials})
	return answer.Session, err
}

// Identify returns the session of the bearer in ctx.
func (c Client) Identify(ctx context.Context) (*Session, error) {
	answer, err := c.Ask(ctx, Request{Action: Identify})
	return answer.Session, err
}

// Logout ends the session of the bearer in ctx, even if ctx has ended.
func (c Client) Logout(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 10*time.Second)
	defer cancel()
	_, err := c.Ask(ctx, Request{Action: Logout})
	return err
}
