package returner

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/brine-cm/brine/internal/module/moduletest"
	httpmodule "github.com/brine-cm/brine/internal/modules/http"
	"github.com/brine-cm/brine/internal/value"
)

func TestAProfileAndOverridesChooseTheFile(t *testing.T) {
	n := moduletest.New(t)
	n.Fill(n.Config.Opts, "{rawfile_json: {filename: $DIR/usual}, other.rawfile_json.filename: $DIR/profile}")
	for _, c := range []struct{ profile, overrides, file string }{{"", "{}", "usual"}, {"other", "{}", "profile"}, {"other", "filename: $DIR/own", "own"}} {
		err := Send(t.Context(), n.Env, []string{"rawfile_json"}, c.profile, n.Fill(value.NewDict(), c.overrides), value.DictOf("id", "é"))
		if text, _ := os.ReadFile(n.Dir + "/" + c.file); err != nil || string(text) != `{"id": "é"}`+"\n" {
			t.Errorf("%s holds %q, %v", c.file, text, err)
		}
	}
}

func TestAWebhookGetsEachEventAndItsRefusalIsAFailure(t *testing.T) {
	received := make(chan string, 10)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		received <- r.Header.Get("Content-Type") + " " + r.Header.Get("X-Key") + " " + string(body)
		if strings.Contains(string(body), "bad") {
			w.WriteHeader(http.StatusForbidden)
		}
	}))
	defer server.Close()
	n := moduletest.New(t, httpmodule.Module())
	n.Fill(n.Config.Opts, "webhook: {url: '"+server.URL+"', headers: {X-Key: k}}")
	err := SendEvents(t.Context(), n.Env, []string{"webhook", "absent"}, []*value.Dict{value.DictOf("tag", "good"), value.DictOf("tag", "bad")})
	if got := <-received; got != `application/json k {"tag": "good"}` {
		t.Errorf("the server got %s", got)
	}
	if err == nil || !strings.Contains(err.Error(), "403") || !strings.Contains(err.Error(), "'absent'") {
		t.Errorf("got %v", err)
	}
}
