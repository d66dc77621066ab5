package docker

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"

	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/pyjson"
	"github.com/brine-cm/brine/internal/tlsclient"
	"github.com/brine-cm/brine/internal/value"
)

// engine is a client of the daemon.
type engine struct {
	env     *module.Env
	address string // such as unix:///var/run/docker.sock
	login   string // for the registry that a request concerns
}

func engineOf(env *module.Env) *engine {
	return &engine{env: env, address: cmp.Or(value.Text(env.Option("docker.url")), env.Host.Getenv("DOCKER_HOST"), "unix:///var/run/docker.sock")}
}

var errNotFound = errors.New("Docker does not know it")

const maxAnswer = 64 << 20

// route returns the way to the daemon, and what its URLs begin with.
func (e *engine) route() (transport *http.Transport, base string, err error) {
	transport = &http.Transport{DisableKeepAlives: true}
	scheme, place, _ := strings.Cut(e.address, "://")
	switch secure := scheme == "https" || e.env.Host.Getenv("DOCKER_TLS_VERIFY") != ""; {
	case scheme == "unix":
		transport.DialContext = func(ctx context.Context, _, _ string) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, "unix", "/"+strings.TrimPrefix(place, "/"))
		}
		return transport, "http://docker", nil
	case scheme != "tcp" && scheme != "http" && scheme != "https":
		return nil, "", errors.New("Brine reaches Docker only at a unix://, tcp://, http:// or https:// address")
	case !secure:
		return transport, "http://" + place, nil
	}
	var security tlsclient.Options
	if folder := cmp.Or(e.env.Host.Getenv("DOCKER_CERT_PATH"), e.configFolder()); e.env.Host.IsFile(folder + "/ca.pem") {
		security = tlsclient.Options{CABundle: folder + "/ca.pem", Cert: folder + "/cert.pem", Key: folder + "/key.pem"}
	}
	transport.TLSClientConfig, err = tlsclient.Config(security)
	return transport, "https://" + place, err
}

func (e *engine) configFolder() string {
	return cmp.Or(e.env.Host.Getenv("DOCKER_CONFIG"), cmp.Or(e.env.Host.Getenv("HOME"), "/root")+"/.docker")
}

// open makes a request, and returns the daemon's answer unless that is a refusal. The caller must close its body.
func (e *engine) open(ctx context.Context, method, target, contentType string, content io.Reader) (*http.Response, error) {
	transport, base, err := e.route()
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, method, base+target, content)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", contentType)
	if e.login != "" {
		request.Header.Set("X-Registry-Auth", e.login)
	}
	response, err := transport.RoundTrip(request)
	if err != nil {
		return nil, fmt.Errorf("cannot reach Docker: %w", err)
	}
	if response.StatusCode < http.StatusMultipleChoices || response.StatusCode == http.StatusNotModified {
		return response, nil
	}
	defer response.Body.Close()
	answer, _ := io.ReadAll(io.LimitReader(response.Body, maxAnswer)) // The status stands without its words.
	return nil, complaint(response.StatusCode, answer)
}

// upload is open for an answer that is read whole.
func (e *engine) upload(ctx context.Context, method, target, contentType string, content io.Reader) ([]byte, error) {
	response, err := e.open(ctx, method, target, contentType, content)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	return io.ReadAll(http.MaxBytesReader(nil, response.Body, maxAnswer))
}

// send is upload for a body that, if it is not nil, goes as JSON.
func (e *engine) send(ctx context.Context, method, target string, body *value.Dict) (content []byte, err error) {
	if body != nil {
		if content, err = pyjson.Append(nil, body, pyjson.Options{}); err != nil {
			return nil, err
		}
	}
	return e.upload(ctx, method, target, "application/json", bytes.NewReader(content))
}

func complaint(status int, answer []byte) error {
	var said struct{ Message string }
	if json.Unmarshal(answer, &said) != nil {
		said.Message = strings.TrimSpace(string(answer))
	}
	if status == http.StatusNotFound {
		return fmt.Errorf("%w: %s", errNotFound, said.Message)
	}
	return fmt.Errorf("Docker answered %d: %s", status, said.Message)
}

func (e *engine) do(ctx context.Context, method, target string, body *value.Dict) error {
	_, err := e.send(ctx, method, target, body)
	return err
}

func (e *engine) ask(ctx context.Context, method, target string, body *value.Dict) (value.Value, error) {
	answer, err := e.send(ctx, method, target, body)
	if err != nil {
		return nil, err
	}
	decoded, err := pyjson.LoadString(string(answer))
	if err != nil {
		return nil, errors.New("Docker's answer is not JSON") // The cause would quote it, secrets and all.
	}
	return decoded, nil
}

func (e *engine) object(ctx context.Context, method, target string, body *value.Dict) (*value.Dict, error) {
	answer, err := e.ask(ctx, method, target, body)
	object, isObject := answer.(*value.Dict)
	if err == nil && !isObject {
		err = errors.New("Docker's answer is not a JSON object")
	}
	return object, err
}

func (e *engine) objects(ctx context.Context, method, target string) (objects []*value.Dict, err error) {
	answer, err := e.ask(ctx, method, target, nil)
	for _, item := range value.Listify(answer) {
		if object, isObject := item.(*value.Dict); isObject {
			objects = append(objects, object)
		}
	}
	return objects, err
}

func (e *engine) describe(ctx context.Context, collection, name string) (*value.Dict, error) {
	target := pathOf(collection, name)
	if collection == "containers" || collection == "images" {
		target += "/json"
	}
	return e.object(ctx, http.MethodGet, target, nil)
}

// find is describe with nil for what does not exist. The daemon also matches the start of an id, which find does only for images.
func (e *engine) find(ctx context.Context, collection, name string) (*value.Dict, error) {
	found, err := e.describe(ctx, collection, name)
	switch {
	case errors.Is(err, errNotFound):
		return nil, nil
	case collection == "images", strings.TrimPrefix(found.Text("Name"), "/") == name, found.Text("Id") == name:
		return found, err
	}
	return nil, err
}

func pathOf(collection, name string) string { return "/" + collection + "/" + url.PathEscape(name) }
