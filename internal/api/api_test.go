package api

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/fstest"
	"time"

	"github.com/coder/websocket"

	"github.com/brine-cm/brine/internal/store"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/wire"
)

const (
	get, post = http.MethodGet, http.MethodPost
	ping      = "client=local&tgt=web1&fun=test.ping"
	ann       = "eauth=sharedsecret&password=correct-horse&username="
	oldJob    = "20260101000000000000"
)

// A new route is tried without a change here, and must refuse unless it is listed.
func TestEveryRouteRefuses(t *testing.T) {
	needNothing := []string{"GET /{$}", "GET /index", "GET /run", "GET /login", "GET /app", "GET /app/{rest...}", "GET /ui/{file...}", "GET /ui/api/backends"}
	needPassword := []string{"POST /login", "POST /token"}
	// These are for anyone who can log in. The streams and lists show each user only what is theirs.
	needNoGrant := []string{
		"POST /logout", "GET /stats", "POST /hook", "POST /hook/{tag...}", "GET /events", "GET /ws", "GET /ws/{token}",
		"GET /ui/api/session", "GET /ui/api/fleet", "GET /ui/api/jobs",
	}
	s := newSite(t, "")
	s.addMinion("web1", "web")
	must(t, s.store.AddJob(wire.Job{ID: oldJob, User: "root"}, []store.Target{{Minion: "web1", Stage: store.Missing, Return: wire.Return{Missing: "Away"}}}))
	expired := s.token("ops", time.Nanosecond)
	for _, r := range s.routes() {
		name := r.method + " " + r.path
		if isOpen := slices.Contains(needNothing, name); isOpen != (r.access == open) {
			t.Errorf("%s is open: %v", name, !isOpen)
		} else if isOpen {
			continue
		}
		try := func(token string) answer {
			path := strings.NewReplacer("{$}", "", "{mid}", "web1", "{jid}", oldJob, "{tag...}", "a", "{token}", token).Replace(r.path)
			form := map[string]string{"POST /keys": "mid=new", "POST /login": ann + "nobody", "POST /token": ann + "nobody"}[name]
			if form == "" && r.method == post {
				form = ping
			}
			return s.ask(r.method, path+"?id=web1&minion=web1&jid="+oldJob, form, tokenHeader, token)
		}
		t.Run(name, func(t *testing.T) {
			for _, token := range []string{"", "0123456789abcdef", expired} {
				try(token).expect(t, http.StatusUnauthorized)
			}
			if got := try(s.token("guest", 0)); (got.status == http.StatusUnauthorized) == slices.Contains(needNoGrant, name) {
				t.Errorf("without the permission: %d %s", got.status, got.text)
			}
			if got := try(s.token("ops", 0)); (got.status == http.StatusUnauthorized) != slices.Contains(needPassword, name) || got.status >= 500 {
				t.Errorf("with the permission: %d %s", got.status, got.text)
			}
		})
	}
}

func TestEveryClientRefuses(t *testing.T) {
	s := newSite(t, "")
	s.addMinion("web1", "web")
	for name := range s.clients() {
		chunk := "tgt=web1&fun=key.delete&arg=web1&client=" + name
		for _, credentials := range []string{"", "&token=", "&token=0123", "&" + ann + "guest", "&eauth=sharedsecret&username=ops"} {
			s.ask(post, "/run", chunk+credentials).expect(t, http.StatusUnauthorized)
		}
	}
	if jobs, err := s.store.Jobs(t.Context()); len(jobs) > 0 || err != nil {
		t.Errorf("there are jobs: %v, %v", jobs, err)
	}
	s.ask(post, "/run", "client=ssh&tgt=*&fun=test.ping&ssh_options=x&"+ann+"ops").expect(t, http.StatusBadRequest, "ssh_options")
	audit, err := os.ReadFile(filepath.Join(s.cfg.Text("root_dir"), "var/log/salt/audit"))
	if want := `"user":"guest","eauth":"sharedsecret","from":"127.0.0.1","action":"run","fun":["wheel.key.delete"],"refused":`; !strings.Contains(string(audit), want) {
		t.Errorf("the audit record is %s: %v", audit, err)
	}
}

func TestClientsOnTheMaster(t *testing.T) {
	s := newSite(t, "")
	s.addMinion("web1", "web")
	ops := []string{tokenHeader, s.token("ops", 0)}
	s.ask(post, "/", "client=runner&fun=test.arg&arg=a=1&b=c&full_return=true", ops...).expect(t, http.StatusOK, `"kwargs": {"a": 1, "b": "c"}`, `"user": "ops"`)
	s.ask(post, "/", "client=runner&fun=test.sleep&arg=2&timeout=0.01", ops...).expect(t, http.StatusGatewayTimeout)
	s.ask(post, "/", "client=wheel_async&fun=key.list_all", ops...).expect(t, http.StatusOK, `"tag": "salt/wheel/`)
	s.ask(post, "/", ping, ops...).expect(t, http.StatusOK, `[{"web1": false}]`)
	s.ask(post, "/", "client=runner&fun=no.such", ops...).expect(t, http.StatusBadRequest, "no.such")
	s.ask(post, "/", ping+"&tgt_type=nonsense", ops...).expect(t, http.StatusBadRequest, "tgt_type")
	s.ask(post, "/", ping+"&ret_kwargs=/tmp/returns", ops...).expect(t, http.StatusBadRequest, "ret_kwargs")
	s.ask(post, "/", ping+"&ret_kwargs={tag: api}", ops...).expect(t, http.StatusOK)
	s.ask(get, "/keys", "", ops...).expect(t, http.StatusOK, `"minions": ["web1"]`)
	s.ask(post, "/keys", "mid=web1", ops...).expect(t, http.StatusConflict)
	s.ask(post, "/token", ann+"ops").expect(t, http.StatusOK, `"name": "ops"`)
}

func TestOwnFilesAndTheAccessLog(t *testing.T) {
	dir := t.TempDir()
	must(t, os.CopyFS(dir, fstest.MapFS{"web/index.html": {Data: []byte("own page")}, "secret": {Data: []byte("marker")}}))
	s := newSite(t, fmt.Sprintf("app: %[1]s/web/index.html, static: %[1]s/web, log_access_file: %[1]s/access", dir))
	s.ask(get, "/", "", "Accept", "text/html,*/*;q=0.8").expect(t, http.StatusOK, "own page")
	s.ask(get, "/static/index.html", "").expect(t, http.StatusOK, "own page")
	s.ask(get, "/static/..%2Fsecret", "").expect(t, http.StatusNotFound)
	s.ask(get, "/ws/0123abcd", "").expect(t, http.StatusUnauthorized)
	s.ask(get, "/login", "").expect(t, http.StatusOK) // on the same connection, and so after that was logged
	if log, err := os.ReadFile(filepath.Join(dir, "access")); !strings.Contains(string(log), "GET /ws/{token} 401") || strings.Contains(string(log), "0123abcd") {
		t.Errorf("the log is %s: %v", log, err)
	}
}

func TestACookieCountsOnlyFromItsOwnSite(t *testing.T) {
	s := newSite(t, "")
	cookie := s.ask(post, "/login", ann+"ops").header.Get("Set-Cookie")
	if !strings.HasSuffix(cookie, "HttpOnly; SameSite=Strict") {
		t.Errorf("the cookie is %s", cookie)
	}
	cookie, _, _ = strings.Cut(cookie, ";")
	for _, forged := range [][]string{{"Origin", "http://other.invalid"}, {"Sec-Fetch-Site", "cross-site"}, {"Sec-Fetch-Site", "same-site"}} {
		s.ask(post, "/", ping, append(forged, "Cookie", cookie)...).expect(t, http.StatusUnauthorized)
		s.ask(get, "/minions", "", append(forged, "Cookie", cookie)...).expect(t, http.StatusUnauthorized)
		if set := s.ask(post, "/login", ann+"ops", forged...).header.Get("Set-Cookie"); set != "" {
			t.Errorf("a login with %q set a cookie", forged)
		}
	}
	s.ask(post, "/", ping, "Cookie", cookie, "Origin", s.url).expect(t, http.StatusOK)
}

func TestLimits(t *testing.T) {
	s := newSite(t, "max_request_body_size: 200, root_prefix: /salt/, api_acl: {users: {ops: [127.0.0.1], '*': [192.0.2.1]}}")
	s.ask(post, "/salt", ping+strings.Repeat("&", 200), tokenHeader, s.token("ops", 0)).expect(t, http.StatusRequestEntityTooLarge, "max_request_body_size")
	s.ask(post, "/salt/login", ann+"guest").expect(t, http.StatusUnauthorized, "api_acl")
	s.ask(post, "/salt/run", ping+"&"+ann+"web").expect(t, http.StatusUnauthorized, "api_acl")
	s.ask(post, "/salt/login/", ann+"ops").expect(t, http.StatusOK)
	for range 10 {
		s.ask(post, "/salt/login", "eauth=sharedsecret&username=ops&password=50%;").expect(t, http.StatusUnauthorized)
	}
	s.ask(post, "/salt/login", ann+"ops").expect(t, http.StatusTooManyRequests)
	newSite(t, "authorized_ips: [192.0.2.1]").ask(get, "/", "", "Remote-Addr", "192.0.2.1").expect(t, http.StatusForbidden)
}

func TestASocketHearsHooksUntilLogout(t *testing.T) {
	s := newSite(t, "")
	token := s.token("ops", 0)
	socket, _, err := websocket.Dial(t.Context(), s.url+"/ws/"+token, nil) //nolint:bodyclose // the socket owns it
	must(t, err)
	must(t, socket.Write(t.Context(), websocket.MessageText, []byte("websocket client ready")))
	heard := make(chan string)
	go func() {
		defer close(heard)
		for _, text, err := socket.Read(t.Context()); err == nil; _, text, err = socket.Read(t.Context()) {
			heard <- string(text)
		}
	}()
	var text string
	for text == "" { // until the socket is listening
		s.ask(post, "/hook/ci", "a=b", tokenHeader, token).expect(t, http.StatusOK)
		select {
		case text = <-heard:
		case <-time.After(100 * time.Millisecond):
		}
	}
	if !strings.HasPrefix(text, `data: {"tag": "salt/netapi/hook/ci"`) || strings.Contains(text, token) {
		t.Errorf("it heard %s", text)
	}
	s.ask(post, "/logout", "", tokenHeader, token).expect(t, http.StatusOK)
	for text := range heard {
		t.Log(text)
	}
}

func TestTheDashboardShowsWhatIsGranted(t *testing.T) {
	s := newSite(t, "")
	s.addMinion("web1", "web")
	s.addMinion("db1", "db")
	must(t, s.store.AddJob(wire.Job{ID: oldJob, User: "root"}, nil))
	ops, web := s.token("ops", 0), s.token("web", 0)
	s.ask(get, "/ui/api/fleet", "", tokenHeader, web).expect(t, http.StatusOK, `"total": 1`, `"web1"`)
	s.ask(get, "/ui/api/fleet?q=I@secret:hunter*", "", tokenHeader, ops).expect(t, http.StatusOK, `"total": 2`, `"unseen": 2`)
	s.ask(get, "/ui/api/fleet?q=I@secret:hunter*", "", tokenHeader, web).expect(t, http.StatusOK, `"total": 0`)
	s.ask(get, "/ui/api/fleet?q=web*+and", "", tokenHeader, ops).expect(t, http.StatusBadRequest)
	s.ask(get, "/ui/api/jobs", "", tokenHeader, ops).expect(t, http.StatusOK, oldJob)
	s.ask(get, "/ui/api/jobs", "", tokenHeader, web).expect(t, http.StatusOK, `"jobs": []`)
	if got := s.ask(get, "/ui/api/minion?id=web1", "", tokenHeader, web); got.status != http.StatusOK || strings.Contains(got.text, "grains") {
		t.Errorf("without grains.items: %v", got)
	}
}

func BenchmarkFleetOf10000(b *testing.B) {
	s := newSite(b, "")
	var adding sync.WaitGroup
	for part := range 100 {
		adding.Go(func() {
			for i := range 100 {
				s.addMinion(wire.MinionID(fmt.Sprintf("web%d-%d", part, i)), "web")
			}
		})
	}
	adding.Wait()
	token := s.token("ops", 0)
	for _, target := range []string{"*", "G@role:web"} {
		b.Run(target, func(b *testing.B) {
			for b.Loop() {
				s.ask(get, "/ui/api/fleet?q="+target, "", tokenHeader, token).expect(b, http.StatusOK, `"total": 10000`)
			}
		})
	}
}

func TestASocketWithFormatEventsIsSentJobs(t *testing.T) {
	s := newSite(t, "")
	s.addMinion("web1", "web")
	token := s.token("ops", 0)
	socket, _, err := websocket.Dial(t.Context(), s.url+"/ws/"+token+"?format_events", nil) //nolint:bodyclose // the socket owns it
	must(t, err)
	defer socket.CloseNow() //nolint:errcheck // the test is over
	heard := make(chan string, 1)
	go func() {
		_, text, _ := socket.Read(t.Context())
		heard <- string(text)
	}()
	for len(heard) == 0 { // until the socket is listening
		s.ask(post, "/minions", ping, tokenHeader, token).expect(t, http.StatusAccepted)
		time.Sleep(100 * time.Millisecond)
	}
	if text := <-heard; !strings.HasPrefix(text, `{"jobs": `) || !strings.Contains(text, `"fun": "test.ping"`) {
		t.Errorf("it heard %s", text)
	}
}

func TestAnOverviewFollowsJobsAndMinions(t *testing.T) {
	o := newOverview()
	hear := func(tag string, data ...any) string {
		must(t, o.hear(wire.Event{Tag: tag, Data: wire.Pack(value.DictOf(data...))}))
		return strings.Join(o.news(), "\n")
	}
	for _, step := range [][2]string{
		{hear("salt/job/1/new", "fun", "grains.items", "minions", []string{"a", "b"}), `"b": {"success": false}}, "state": "running"`},
		{hear("salt/job/1/ret/a", "fun", "grains.items", "return", value.DictOf("os", "X")), `{"minions": [{"grains": {"os": "X"}, "id": "a"}]}`},
		{hear("salt/job/1/ret/b", "return", 1), `"state": "complete"`},
		{hear("salt/key", "act", "delete", "id", "a"), `{"minions": []}`},
		{hear("salt/presence/present", "present", []string{"b"}), `{"minions": [{"id": "b"}]}`},
	} {
		if !strings.Contains(step[0], step[1]) {
			t.Errorf("%s lacks %s", step[0], step[1])
		}
	}
}
