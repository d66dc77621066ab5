package api

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"net/http"
	"strconv"

	"github.com/brine-cm/brine/internal/api/dashboard"
	"github.com/brine-cm/brine/internal/inventory"
	"github.com/brine-cm/brine/internal/master/acl"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/wire"
)

func (s *server) hasDashboard() bool {
	return s.settings.Bool("dashboard") && s.settings.Bool("enable_sessions")
}

func (s *server) dashboardRoutes() []route {
	const get = http.MethodGet
	return []route{
		{get, "/ui/{file...}", open, serveDashboardFile},
		{get, "/ui/api/backends", open, func(x *exchange) error { return x.reply(value.Of(s.cfg.Dict("external_auth").Keys())) }},
		{get, "/ui/api/session", byToken, func(x *exchange) error { return x.reply(value.DictOf("user", x.session.User)) }},
		{get, "/ui/api/fleet", byToken, s.view(func(ctx context.Context, v dashboard.View, query func(string) string) (*value.Dict, error) {
			page, _ := strconv.Atoi(query("page"))
			return v.Fleet(ctx, query("q"), query("show"), page)
		})},
		{get, "/ui/api/minion", byToken, s.view(func(ctx context.Context, v dashboard.View, query func(string) string) (*value.Dict, error) {
			return v.Minion(ctx, wire.MinionID(query("id")))
		})},
		{get, "/ui/api/jobs", byToken, s.view(func(ctx context.Context, v dashboard.View, query func(string) string) (*value.Dict, error) {
			return v.Jobs(ctx, wire.MinionID(query("minion")), wire.JobID(query("before")))
		})},
		{get, "/ui/api/graph", byToken, s.view(func(ctx context.Context, v dashboard.View, query func(string) string) (*value.Dict, error) {
			return v.Graph(ctx, wire.JobID(query("jid")), wire.MinionID(query("minion")))
		})},
		{get, "/ui/api/keys", byToken, s.view(func(ctx context.Context, v dashboard.View, _ func(string) string) (*value.Dict, error) {
			return v.Keys(ctx)
		})},
		{get, "/ui/api/job", byToken, s.followJob},
		{http.MethodPost, "/ui/api/preview", byToken, s.previewTarget},
	}
}

func serveDashboardFile(x *exchange) error {
	name := cmp.Or(x.request.PathValue("file"), "index.html")
	if about, err := fs.Stat(dashboard.Files(), name); err != nil || about.IsDir() {
		return refuse(http.StatusNotFound, "There is no such file")
	}
	x.w.Header().Set("Content-Security-Policy", dashboard.Policy)
	http.ServeFileFS(x.w, x.request, dashboard.Files(), name)
	return nil
}

func (s *server) viewOf(x *exchange) dashboard.View {
	return dashboard.View{Inventory: inventory.Inventory{Config: s.cfg, Store: s.store}, User: acl.External(x.session)}
}

func (s *server) view(read func(ctx context.Context, v dashboard.View, query func(string) string) (*value.Dict, error)) func(*exchange) error {
	return func(x *exchange) error {
		answer, err := read(x.request.Context(), s.viewOf(x), x.request.URL.Query().Get)
		if errors.Is(err, dashboard.ErrQuery) {
			return badRequest("%w", err)
		} else if err != nil {
			return err
		}
		return x.reply(answer)
	}
}

func (s *server) followJob(x *exchange) error {
	ctx, cancel := context.WithDeadline(x.request.Context(), x.session.Expire)
	defer cancel()
	query := x.request.URL.Query()
	return s.viewOf(x).Follow(ctx, wire.JobID(query.Get("jid")), wire.MinionID(query.Get("minion")), func(summary *value.Dict) error {
		return x.stream("data: " + asJSON(summary) + "\n\n")
	})
}

// previewTarget names the minions that a chunk would go to, if the user may send it.
func (s *server) previewTarget(x *exchange) error {
	chunks, err := x.chunks()
	if err != nil {
		return err
	}
	request, err := s.requestOf(x.request.Context(), chunks[0])
	if err != nil {
		return err
	}
	selected, err := s.master.Resolve(x.request.Context(), request)
	if err != nil {
		return err
	}
	return x.reply(value.DictOf("minions", selected.Minions, "down", selected.Down))
}
