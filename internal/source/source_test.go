package source

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/module/moduletest"
	"github.com/brine-cm/brine/internal/value"
)

const toolMD5 = "39ab32c5aeb56c9f5ae17f073ce31023" // Of "tool".

func newEnv(t *testing.T, settings ...any) *module.Env {
	t.Helper()
	t.Setenv("AWS_EC2_METADATA_DISABLED", "true")
	env := moduletest.New(t).Env
	env.Config.Opts.Update(value.DictOf(settings...))
	return env
}

func serve(t *testing.T, handler http.HandlerFunc) *httptest.Server {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server
}

// fetch returns the text of a source, or that of the error.
func fetch(t *testing.T, env *module.Env, address string, options Options) string {
	t.Helper()
	s, err := Find(t.Context(), env, value.Str(address), "base", options)
	if err != nil {
		return err.Error()
	}
	local, err := s.Fetch(t.Context())
	if err != nil {
		return err.Error()
	}
	text, _ := os.ReadFile(local)
	return string(text)
}

func expectText(t *testing.T, got string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(got, part) {
			t.Errorf("%q lacks %q", got, part)
		}
	}
	if strings.Contains(got, "hunter2") {
		t.Errorf("%q shows a secret", got)
	}
}

func TestOnlyAWholeAndRightDownloadIsCached(t *testing.T) {
	var requests atomic.Int32
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		switch r.URL.Path {
		case "/moved":
			http.Redirect(w, r, "/tool", http.StatusFound)
		case "/short":
			w.Header().Set("Content-Length", "100")
		}
		fmt.Fprint(w, "tool")
	})
	env := newEnv(t)
	expectText(t, fetch(t, env, server.URL+"/short", Options{SkipVerify: true}), "unexpected EOF")
	expectText(t, fetch(t, env, server.URL+"/tool", Options{Hash: strings.Repeat("0", 32)}), "does not match", toolMD5)
	if left := env.Host.Glob(env.Config.CachePath("extrn_files/*/*/*")); len(left) > 0 {
		t.Errorf("failed downloads left %v", left)
	}
	requests.Store(0)
	for range 2 {
		if got := fetch(t, env, server.URL+"/moved", Options{Hash: "md5=" + toolMD5}); got != "tool" || requests.Load() != 2 {
			t.Errorf("got %q after %d requests", got, requests.Load())
		}
	}
}

func TestETagSparesTheBody(t *testing.T) {
	var version, bodies atomic.Int32
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		tag := fmt.Sprintf(`"%d"`, version.Load())
		w.Header().Set("ETag", tag)
		if r.Header.Get("If-None-Match") == tag {
			w.WriteHeader(http.StatusNotModified)
			return
		}
		fmt.Fprint(w, version.Load(), bodies.Add(1))
	})
	env := newEnv(t)
	for i, want := range []string{"0 1", "0 1", "1 2"} {
		version.Store(int32(i / 2))
		if got := fetch(t, env, server.URL, Options{UseETag: true}); got != want {
			t.Errorf("fetch %d gave %q, want %q", i, got, want)
		}
	}
}

func TestProxyAndTLS(t *testing.T) {
	proxy := serve(t, func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, r.Header.Get("Proxy-Authorization")) })
	origin := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "direct") }))
	defer origin.Close()
	host, port, _ := net.SplitHostPort(proxy.Listener.Addr().String())
	env := newEnv(t, "proxy_host", host, "proxy_port", port, "proxy_username", "u", "proxy_password", "p")
	expectText(t, fetch(t, env, "http://"+origin.Listener.Addr().String(), Options{SkipVerify: true}), "Basic dTpw")

	env.Config.Opts.Set("no_proxy", value.Of([]string{host}))
	expectText(t, fetch(t, env, origin.URL, Options{SkipVerify: true}), "certificate")
	expectText(t, fetch(t, env, origin.URL, Options{SkipVerify: true, SkipTLS: true}), "direct")
}

func TestErrorsHoldNoSecret(t *testing.T) {
	refusing := serve(t, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusForbidden) }).Listener.Addr().String()
	gone := httptest.NewServer(nil)
	gone.Close()
	closed := gone.Listener.Addr().String()
	for address, cause := range map[string]string{
		"http://u:hunter2@" + refusing + "/a?token=hunter2": "403",
		"http://hunter2@" + closed + "/a?hunter2":           "refused",
		"ftp://u:hunter2@" + closed + "/a":                  "refused",
		"http://u:hunter2/x@" + closed + "/a":               "not a valid URL",
		"http://u:hunter2#x@" + closed + "/a":               "not a valid URL",
		"swift://u:hunter2@bucket/a":                        "unsupported scheme",
	} {
		expectText(t, fetch(t, newEnv(t), address, Options{SkipVerify: true}), cause)
	}
}

func TestCacheEntriesAreApart(t *testing.T) {
	env, seen := newEnv(t), map[string]string{}
	for _, address := range []string{"http://a/x", "https://a/x", "http://a/x?1", "http://a/../../x", "salt://x", "salt://x?saltenv=dev", "/x", "salt://../../y"} {
		location, _ := Parse(address, "base")
		path := CachePath(env, location)
		if seen[path] != "" || !strings.HasPrefix(path, env.Config.CachePath()+"/") {
			t.Errorf("%s is cached at %s, as is %q", address, path, seen[path])
		}
		seen[path] = address
	}
}

func TestFindChecksum(t *testing.T) {
	one := strings.Repeat("1", 32)
	two := strings.Repeat("A", 40)
	three := strings.Repeat("3", 64)
	text := "# sums\r\n" + one + "  my-tool\r\n" + two + " *dist/tool\r\nSHA256 (other) = " + three
	for name, want := range map[string]string{"/x/tool": strings.ToLower(two), "other": three, "none": one} {
		if got := FindChecksum(text, "", "", "", name); got.Hex != want {
			t.Errorf("the checksum of %s is %v, want %s", name, got, want)
		}
	}
}

func TestS3TakesTheInstanceRole(t *testing.T) {
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, map[string]string{
			"/latest/api/token":                              "session",
			"/latest/meta-data/iam/security-credentials/":    "web",
			"/latest/meta-data/iam/security-credentials/web": `{"AccessKeyId": "ROLE", "SecretAccessKey": "hunter2", "Token": "T"}`,
			"/latest/meta-data/placement/region":             "eu-north-1",
			"/bucket/a b+":                                   r.RequestURI + r.Header.Get("Authorization"),
		}[r.URL.Path])
	})
	env := newEnv(t, "s3.service_url", server.Listener.Addr().String(), "s3.path_style", true, "s3.https_enable", false)
	expectText(t, fetch(t, env, "s3://bucket/a b+", Options{SkipVerify: true}), "s3.keyid")

	t.Setenv("AWS_EC2_METADATA_SERVICE_ENDPOINT", server.URL)
	t.Setenv("AWS_EC2_METADATA_DISABLED", "false")
	expectText(t, fetch(t, env, "s3://bucket/a b+", Options{SkipVerify: true}),
		"/bucket/a%20b%2B", "Credential=ROLE/", "/eu-north-1/s3/", "x-amz-security-token")
}
