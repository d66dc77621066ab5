package match_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/brine-cm/brine/internal/config"
	"github.com/brine-cm/brine/internal/match"
	"github.com/brine-cm/brine/internal/value"
)

func TestRanges(t *testing.T) {
	var asked atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		asked.Add(1)
		if r.RequestURI != "/range/list?%25web%20%26" {
			w.Header().Set("Rangeexception", "NOCLUSTER")
		}
		fmt.Fprint(w, "web1\r\nweb2.example.test\n")
	}))
	defer server.Close()
	ranges := match.RangesOf(t.Context(), &config.Config{Opts: value.DictOf("range_server", server.Listener.Addr().String())})
	for id, want := range map[string]bool{"web1": true, "web2": true, "db1": false} {
		subject := match.Subject{ID: id, Grains: value.DictOf("fqdn", id+".example.test"), Ranges: ranges}
		if got, err := subject.Matches("range", value.Str("%web &")); got != want || err != nil {
			t.Errorf("%s: got %v, %v", id, got, err)
		}
	}
	if asked.Load() != 1 {
		t.Errorf("the server was asked %d times for one expression", asked.Load())
	}
	got, err := match.Subject{ID: "web1", Ranges: ranges}.Matches("compound", value.Str("not R@%nothing"))
	if got || err == nil || !strings.Contains(err.Error(), "NOCLUSTER") {
		t.Errorf("an unknown cluster gave %v, %v", got, err)
	}
}
