package api

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/brine-cm/brine/internal/config"
	"github.com/brine-cm/brine/internal/control"
	"github.com/brine-cm/brine/internal/keys"
	"github.com/brine-cm/brine/internal/master"
	"github.com/brine-cm/brine/internal/master/pool"
	"github.com/brine-cm/brine/internal/master/worker"
	"github.com/brine-cm/brine/internal/store"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/wire"
)

func TestMain(m *testing.M) {
	if len(os.Args) == 2 && os.Args[1] == pool.WorkerCommand { // the master starts its own program
		_ = worker.Work(context.Background(), os.Stdin, os.Stdout, io.Discard)
		return
	}
	m.Run()
}

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

const masterSettings = `root_dir: %s
interface: 127.0.0.1
ret_port: %d
timeout: 0
gather_job_timeout: 0
sharedsecret: correct-horse
token_expire_user_override: True
netapi_enable_clients: [local, local_async, local_batch, local_subset, ssh, runner, runner_async, wheel, wheel_async]
external_auth:
  sharedsecret:
    ops: ['.*', '@runner', '@wheel']
    guest: [test.version]
    web: [{'G@role:web': [test.ping]}]
rest_cherrypy: {disable_ssl: True, %s}
`

// site is a real master with the API before it. Its minions have keys and grains, and never connect.
type site struct {
	*server
	tb  testing.TB
	url string
}

func newSite(tb testing.TB, apiSettings string) site {
	tb.Helper()
	dir, err := os.MkdirTemp("", "api") // short enough for a socket's path
	must(tb, err)
	tb.Cleanup(func() { must(tb, os.RemoveAll(dir)) })
	free, err := net.Listen("tcp", "127.0.0.1:0")
	must(tb, err)
	must(tb, free.Close())
	must(tb, os.WriteFile(filepath.Join(dir, "master"), fmt.Appendf(nil, masterSettings, dir, free.Addr().(*net.TCPAddr).Port, apiSettings), 0o600))
	cfg, _, err := config.LoadMaster(dir, nil)
	must(tb, err)
	log, ended := slog.New(slog.DiscardHandler), make(chan error, 1)
	go func() { ended <- master.Run(tb.Context(), cfg, log) }()
	tb.Cleanup(func() { <-ended })
	for range 600 {
		if control.ClientOf(cfg).Fire(tb.Context(), "probe", nil) == nil {
			break
		}
		time.Sleep(50 * time.Millisecond)
	}
	s, err := newServer(tb.Context(), cfg, log)
	must(tb, err)
	web := httptest.NewServer(s.handler())
	tb.Cleanup(func() {
		web.Close()
		must(tb, s.store.Close())
	})
	return site{s, tb, web.URL}
}

func (s site) addMinion(id wire.MinionID, role string) {
	must(s.tb, keys.Folder(s.cfg.Text("pki_dir")).Write(id, keys.Accepted, "key"))
	must(s.tb, s.store.SetFacts(id, store.Facts{Grains: wire.Pack(value.DictOf("role", role)), Pillar: wire.Pack(value.DictOf("secret", "hunter2"))}))
}

func (s site) token(user string, lifetime time.Duration) string {
	session, err := s.master.Login(s.tb.Context(), control.Credentials{
		Backend:  "sharedsecret",
		Username: user,
		Password: "correct-horse",
		Lifetime: lifetime,
	}, "")
	must(s.tb, err)
	return string(session.Token)
}

type answer struct {
	status int
	header http.Header
	text   string
}

// ask sends a form. headers are names and values by turns. A stream of events is left unread.
func (s site) ask(method, path, form string, headers ...string) answer {
	request, err := http.NewRequestWithContext(s.tb.Context(), method, s.url+path, strings.NewReader(form))
	must(s.tb, err)
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	response, err := http.DefaultClient.Do(request)
	must(s.tb, err)
	defer response.Body.Close()
	var text []byte
	if !strings.HasPrefix(path, "/events") {
		text, err = io.ReadAll(response.Body)
		must(s.tb, err)
	}
	return answer{response.StatusCode, response.Header, string(text)}
}

func (a answer) expect(tb testing.TB, status int, parts ...string) {
	tb.Helper()
	if a.status != status {
		tb.Errorf("got %d, want %d: %.300s", a.status, status, a.text)
	}
	for _, part := range parts {
		if !strings.Contains(a.text, part) {
			tb.Errorf("%.600s lacks %s", a.text, part)
		}
	}
}
