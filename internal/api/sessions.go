package api

import (
	"cmp"
	"net/http"
	"slices"

	"github.com/brine-cm/brine/internal/control"
	"github.com/brine-cm/brine/internal/master/acl"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
)

const (
	tokenHeader = "X-Auth-Token"
	cookieName  = "session_id"
)

// tokenOf takes a cookie only from a request that no other site made the browser send.
func tokenOf(request *http.Request) string {
	if token := request.Header.Get(tokenHeader); token != "" {
		return token
	}
	if cookie, err := request.Cookie(cookieName); err == nil && !isCrossOrigin(request) {
		return cookie.Value
	}
	return ""
}

// isCrossOrigin judges every method as a POST, since a GET of /minions runs a job and one of /ws reads events.
func isCrossOrigin(request *http.Request) bool {
	asPost := *request
	asPost.Method = http.MethodPost
	return http.NewCrossOriginProtection().Check(&asPost) != nil
}

func (s *server) setCookie(x *exchange, token string, maxAge int) {
	if isCrossOrigin(x.request) { // or another site could log a visitor in as someone else
		return
	}
	http.SetCookie(x.w, &http.Cookie{
		Name: cookieName, Value: token, Path: cmp.Or(s.settings.Text("root_prefix"), "/"), MaxAge: maxAge,
		HttpOnly: true, SameSite: http.SameSiteStrictMode, Secure: x.request.TLS != nil || x.request.Header.Get("X-Forwarded-Proto") == "https",
	})
}

// textOf reads a field that YAML may have taken for a number.
func textOf(chunk *value.Dict, name string) string {
	if value.IsNone(chunk.Get(name)) {
		return ""
	}
	return value.String(chunk.Get(name))
}

// begin logs in with a chunk's credentials, if api_acl lets the user come from the client's address.
func (s *server) begin(x *exchange, chunk *value.Dict) (*control.Session, error) {
	lifetime, _ := value.ToFloat(value.OrNone(chunk.Get("token_expire")))
	credentials := control.Credentials{
		Backend: textOf(chunk, "eauth"), Username: textOf(chunk, "username"), Password: module.Secret(textOf(chunk, "password")), Lifetime: module.Seconds(lifetime),
	}
	address := addressOf(x.request)
	if users := s.settings.Dict("api_acl").Dict("users"); users.Len() > 0 {
		allowed := value.Strings(cmp.Or(users.Get(credentials.Username), users.Get("*")))
		if !slices.Contains(allowed, address) && !slices.Contains(allowed, "*") {
			return nil, refuse(http.StatusUnauthorized, "api_acl does not let this user log in from %s", address)
		}
	}
	return s.master.Login(x.request.Context(), credentials, address)
}

// asSenderOf calls do as the user whose credentials or token a chunk has, unless the route has a session already.
func (s *server) asSenderOf(x *exchange, chunk *value.Dict, do func() error) error {
	if x.session != nil {
		return do()
	}
	if chunk.Has("eauth") && !chunk.Has("token") {
		session, err := s.begin(x, chunk)
		if err != nil {
			return err
		}
		x.showToken(string(session.Token))
		defer func() { _ = s.master.Logout(x.request.Context()) }() // a token that is left expires
		return do()
	}
	x.showToken(cmp.Or(textOf(chunk, "token"), tokenOf(x.request)))
	if _, err := s.master.Identify(x.request.Context()); err != nil {
		return err
	}
	return do()
}

func (s *server) askForLogin(x *exchange) error {
	x.w.Header().Set("WWW-Authenticate", "Session")
	return x.reply(value.DictOf("status", nil, "return", "Please log in"))
}

func (x *exchange) credentials() ([]*value.Dict, error) {
	x.bodyLimit = min(cmp.Or(x.bodyLimit, openBodyLimit), openBodyLimit)
	return x.chunks()
}

func (s *server) login(x *exchange) error {
	chunks, err := x.credentials()
	if err != nil {
		return err
	}
	if x.session, err = s.begin(x, chunks[0]); err != nil {
		return err
	}
	session, token := x.session, string(x.session.Token)
	x.w.Header().Set(tokenHeader, token)
	s.setCookie(x, token, int(session.Expire.Sub(session.Start).Seconds()))
	return x.reply(returned(value.DictOf(
		"token", token, "expire", seconds(session.Expire), "start", seconds(session.Start), "user", session.User, "eauth", session.Backend, "perms", sortedGrants(session),
	)))
}

// sortedGrants has each grant once: the patterns, and then the mappings.
func sortedGrants(session *control.Session) []value.Value {
	order := func(grant value.Value) string {
		if pattern, ok := grant.(value.Str); ok {
			return "0" + string(pattern)
		}
		return "1" + value.Repr(grant)
	}
	grants := acl.External(session).Grants
	slices.SortFunc(grants, func(a, b value.Value) int { return cmp.Compare(order(a), order(b)) })
	return slices.CompactFunc(grants, value.Equal)
}

func (s *server) makeTokens(x *exchange) error {
	chunks, err := x.credentials()
	if err != nil {
		return err
	}
	tokens := value.NewList()
	for _, chunk := range chunks {
		if !chunk.Has("username") || !chunk.Has("password") || !chunk.Has("eauth") {
			return badRequest(`Require "username", "password", and "eauth" params`)
		}
		session, err := s.begin(x, chunk)
		if err != nil {
			return err
		}
		tokens.Append(session.Describe())
	}
	return x.reply(tokens)
}

func (s *server) logout(x *exchange) error {
	if err := s.master.Logout(x.request.Context()); err != nil {
		return err
	}
	s.setCookie(x, "", -1)
	return x.reply(value.DictOf("return", "Your token has been cleared"))
}
