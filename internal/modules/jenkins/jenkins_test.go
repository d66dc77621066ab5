package jenkins

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/brine-cm/brine/internal/module/moduletest"
)

func TestAJobInAFolder(t *testing.T) {
	n := moduletest.New(t, Module())
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); password != "word" || r.URL.Path != "/job/team/job/a b/buildWithParameters" || r.FormValue("rev") != "7" {
			w.WriteHeader(http.StatusNotFound)
		}
	}))
	defer server.Close()
	n.Fill(n.Pillar, "jenkins: {url: '"+server.URL+"', user: ann, password: word}")
	n.Expect("jenkins.build_job team/a b, {rev: 7}", "True")
	n.Expect("jenkins.build_job other", "error: Job 'other' does not exist")
}

func TestAChangeThatWasSentElsewhereFails(t *testing.T) {
	n := moduletest.New(t, Module())
	routes := http.NewServeMux()
	routes.Handle("/job/a/enable", http.RedirectHandler("/job/a", http.StatusFound))
	routes.Handle("/job/a/disable", http.RedirectHandler("/new/job/a/disable", http.StatusMovedPermanently))
	server := httptest.NewServer(routes)
	defer server.Close()
	n.Fill(n.Pillar, "jenkins: {url: '"+server.URL+"'}")
	n.Expect("jenkins.enable_job a", "True")
	n.Expect("jenkins.disable_job a", "error: 301 Moved Permanently")
}
