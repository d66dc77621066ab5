package jenkins

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/pyjson"
	"github.com/brine-cm/brine/internal/source"
	"github.com/brine-cm/brine/internal/tlsclient"
	"github.com/brine-cm/brine/internal/value"
)

var errNotFound = errors.New("Jenkins does not know it")

const maxAnswer = 64 << 20

// request is a call of the server that jenkins.url names.
type request struct {
	method, target    string
	contentType, body string
}

func setting(env *module.Env, name string) string {
	return cmp.Or(value.Text(env.Option("jenkins."+name)), value.Text(env.Option("jenkins:"+name)))
}

// send returns the answer's text and headers. A change goes with a crumb, where the server issues them.
func (r request) send(ctx context.Context, env *module.Env) (string, http.Header, error) {
	client, err := source.HTTPClient(env.Config, tlsclient.Options{})
	if err != nil {
		return "", nil, err
	}
	header := http.Header{}
	if r.method == http.MethodPost {
		// The redirect that follows a change would be asked without its session.
		client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
		header.Set("Content-Type", cmp.Or(r.contentType, "application/x-www-form-urlencoded"))
		if err := addCrumb(ctx, env, header); err != nil {
			return "", nil, err
		}
	}
	return r.exchange(ctx, env, client, header)
}

func addCrumb(ctx context.Context, env *module.Env, header http.Header) error {
	text, answered, err := request{method: http.MethodGet, target: "/crumbIssuer/api/json"}.send(ctx, env)
	if errors.Is(err, errNotFound) {
		return nil
	}
	var issued struct{ Crumb, CrumbRequestField string }
	if err = cmp.Or(err, json.Unmarshal([]byte(text), &issued)); err != nil {
		return err
	}
	header.Set(issued.CrumbRequestField, issued.Crumb)
	for _, cookie := range (&http.Response{Header: answered}).Cookies() { // A crumb holds for one session.
		(&http.Request{Header: header}).AddCookie(cookie)
	}
	return nil
}

func (r request) exchange(ctx context.Context, env *module.Env, client *http.Client, header http.Header) (string, http.Header, error) {
	base := strings.TrimSuffix(setting(env, "url"), "/")
	if _, err := source.ParseURL(base); err != nil || base == "" {
		return "", nil, cmp.Or(err, errors.New("No Jenkins URL found."))
	}
	prepared, err := http.NewRequestWithContext(ctx, r.method, base+r.target, strings.NewReader(r.body))
	if err != nil {
		return "", nil, err
	}
	prepared.Header = header
	if setting(env, "user") != "" {
		prepared.SetBasicAuth(setting(env, "user"), setting(env, "password"))
	}
	response, err := source.Send(client, prepared)
	if err != nil {
		return "", nil, fmt.Errorf("cannot reach Jenkins: %w", err)
	}
	defer response.Body.Close()
	text, err := io.ReadAll(http.MaxBytesReader(nil, response.Body, maxAnswer))
	switch {
	case response.StatusCode == http.StatusNotFound:
		err = errNotFound
	case slices.Contains([]int{http.StatusMovedPermanently, http.StatusTemporaryRedirect, http.StatusPermanentRedirect}, response.StatusCode):
		err = fmt.Errorf("Jenkins answered %s, and changed nothing: set jenkins.url to its own address", response.Status) // A change ends in 302 or 303.
	case response.StatusCode >= http.StatusBadRequest:
		err = errors.New(strings.TrimSpace("Jenkins answered " + response.Status + " " + response.Header.Get("X-Error")))
	}
	return string(text), response.Header, err
}

func describe(ctx context.Context, env *module.Env, place, query string) (*value.Dict, error) {
	text, _, err := request{method: http.MethodGet, target: place + "/api/json" + query}.send(ctx, env)
	if err != nil {
		return nil, err
	}
	decoded, err := pyjson.LoadString(text)
	described, _ := decoded.(*value.Dict)
	return described, err
}
