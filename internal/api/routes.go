package api

import (
	"cmp"
	"fmt"
	"net"
	"net/http"
	"slices"
	"strings"
)

// access is what a route asks of its caller. The zero value is a token.
type access int

const (
	byToken       access = iota
	byURLToken           // which may also be in the URL, since a browser's streams cannot set headers
	byCredentials        // in the body, which the handler takes to the master
	open
)

type route struct {
	method, path string
	access       access
	serve        func(*exchange) error
}

func (s *server) routes() []route {
	unless := func(setting string) access {
		if s.settings.Bool(setting) {
			return open
		}
		return byToken
	}
	const get, post = http.MethodGet, http.MethodPost
	hook := s.settings.Text("webhook_url")
	routes := []route{
		{get, "/{$}", open, s.welcome},
		{get, "/index", open, s.welcome},
		{get, "/run", open, s.welcome},
		{post, "/{$}", byToken, s.runChunks},
		{post, "/run", byCredentials, s.runChunks},
		{post, "/token", byCredentials, s.makeTokens},
		{get, "/keys", byToken, s.listKeys},
		{get, "/keys/{mid}", byToken, s.listKeys},
		{post, "/keys", byCredentials, s.generateKey},
		{get, "/events", byURLToken, s.streamEvents},
		{get, "/ws", byURLToken, s.socketEvents},
		{get, "/ws/{token}", byURLToken, s.socketEvents},
		{post, hook, unless("webhook_disable_auth"), s.fireHook},
		{post, hook + "/{tag...}", unless("webhook_disable_auth"), s.fireHook},
		{get, "/stats", unless("stats_disable_auth"), s.stats},
	}
	if s.settings.Bool("enable_sessions") {
		routes = append(routes, []route{
			{get, "/login", open, s.askForLogin},
			{post, "/login", byCredentials, s.login},
			{post, "/logout", byToken, s.logout},
			{get, "/minions", byToken, s.listMinions},
			{get, "/minions/{mid}", byToken, s.listMinions},
			{post, "/minions", byToken, s.startJobs},
			{get, "/jobs", byToken, s.listJobs},
			{get, "/jobs/{jid}", byToken, s.showJob},
		}...)
	}
	return append(routes, s.pageRoutes()...)
}

func (s *server) handler() http.Handler {
	mux := http.NewServeMux()
	prefix := s.settings.Text("root_prefix")
	for _, r := range s.routes() {
		handle := func(w http.ResponseWriter, request *http.Request) { s.dispatch(r, w, request) }
		mux.HandleFunc(r.method+" "+prefix+r.path, handle)
		if r.path == "/{$}" && prefix != "" {
			mux.HandleFunc(r.method+" "+prefix, handle)
		} else if !strings.HasSuffix(r.path, "}") && !strings.HasPrefix(r.path, s.settings.Text("webhook_url")) && r.access != open {
			mux.HandleFunc(r.method+" "+prefix+r.path+"/{$}", handle) // CherryPy takes a last slash
		}
	}
	return http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		header := w.Header()
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Content-Security-Policy", "default-src 'none'; frame-ancestors 'none'")
		header.Set("Referrer-Policy", "no-referrer")
		header.Set("Cache-Control", "no-store")
		// Without Allow-Credentials, so another site's script needs a token of its own.
		header.Set("Access-Control-Allow-Origin", "*")
		header.Set("Access-Control-Expose-Headers", tokenHeader)
		switch allowed := s.settings.Strings("authorized_ips"); {
		case len(allowed) > 0 && !slices.Contains(allowed, addressOf(request)):
			http.Error(w, "Bad IP", http.StatusForbidden)
		case request.Method == http.MethodOptions:
			header.Set("Access-Control-Allow-Methods", "GET, POST")
			header.Set("Access-Control-Allow-Headers", "Content-Type, X-Auth-Token, X-Requested-With")
			header.Set("Access-Control-Max-Age", "1400")
		default:
			mux.ServeHTTP(w, request)
		}
	})
}

func addressOf(request *http.Request) string {
	address, _, _ := net.SplitHostPort(request.RemoteAddr)
	return address
}

// dispatch is the one way to a handler.
func (s *server) dispatch(r route, w http.ResponseWriter, request *http.Request) {
	s.counts.total.Add(1)
	s.counts.current.Add(1)
	defer s.counts.current.Add(-1)
	x := &exchange{w: w, request: request, status: http.StatusOK, bodyLimit: s.settings.Int("max_request_body_size")}
	if r.access == byURLToken {
		x.showToken(cmp.Or(x.parameter("token"), x.parameter("salt_token"), tokenOf(request)))
	} else {
		x.showToken(tokenOf(request)) // even if it is empty: then the master refuses whatever is asked
	}
	var err error
	if r.access == byToken || r.access == byURLToken {
		x.session, err = s.master.Identify(x.request.Context())
	}
	if err == nil {
		err = r.serve(x)
	}
	if err != nil && request.Context().Err() == nil {
		s.fail(x, err)
	}
	// The pattern, since a URL may hold a token.
	s.access.InfoContext(request.Context(), fmt.Sprintf("%s %q %s %d", addressOf(request), x.user(), request.Pattern, x.status))
}
