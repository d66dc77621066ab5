// Package docker holds the states for Docker's images, networks and containers, over the Engine API.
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
	"github.com/brine-cm/brine/internal/value"
)

// Module returns the docker module.
func Module() module.Module {
	return module.Module{States: []*module.State{
		module.DefineState("docker_image.present", "Keep an image pulled.", planImagePresent),
		module.DefineState("docker_image.absent", "Keep images away.", planImageAbsent),
		module.DefineState("docker_network.present", "Keep a network.", planNetworkPresent),
		module.DefineState("docker_network.absent", "Keep a network away.", planNetworkAbsent),
		module.DefineState("docker_container.running", "Keep a container running, as specified.", planRunning),
		module.DefineState("docker_container.stopped", "Keep containers stopped.", planStopped),
		module.DefineState("docker_container.absent", "Keep a container away.", planContainerAbsent),
		module.DefineState("docker_container.mod_watch", "Replace or signal a container when a watched state changes.", planWatch),
	}}
}

// engine is a client of the daemon at an address such as unix:///var/run/docker.sock.
type engine string

func engineOf(env *module.Env) engine {
	if address := value.OrNone(env.Option("docker.url")); value.Truth(address) {
		return engine(value.Text(address))
	}
	return engine(cmp.Or(env.Host.Getenv("DOCKER_HOST"), "unix:///var/run/docker.sock"))
}

var errNotFound = errors.New("Docker does not know it")

const maxAnswer = 64 << 20

// send returns the daemon's answer to a request whose body, if not nil, goes as JSON.
func (e engine) send(ctx context.Context, method, path string, body any) ([]byte, error) {
	socket, isUnix := strings.CutPrefix(string(e), "unix://")
	if !isUnix {
		return nil, errors.New("Brine reaches Docker only at a unix:// address")
	}
	var content bytes.Buffer
	if body != nil {
		if err := json.NewEncoder(&content).Encode(body); err != nil {
			return nil, err
		}
	}
	request, err := http.NewRequestWithContext(ctx, method, "http://docker"+path, &content)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	transport := http.Transport{DisableKeepAlives: true, DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, "unix", "/"+strings.TrimPrefix(socket, "/"))
	}}
	response, err := transport.RoundTrip(request)
	if err != nil {
		return nil, fmt.Errorf("cannot reach Docker: %w", err)
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(http.MaxBytesReader(nil, response.Body, maxAnswer))
	return answer, cmp.Or(err, complaint(response.StatusCode, answer))
}

func complaint(status int, answer []byte) error {
	if status < http.StatusMultipleChoices || status == http.StatusNotModified {
		return nil
	}
	var said struct{ Message string }
	if json.Unmarshal(answer, &said) != nil {
		said.Message = strings.TrimSpace(string(answer))
	}
	if status == http.StatusNotFound {
		return fmt.Errorf("%w: %s", errNotFound, said.Message)
	}
	return fmt.Errorf("Docker answered %d: %s", status, said.Message)
}

func (e engine) do(ctx context.Context, method, path string, body any) error {
	_, err := e.send(ctx, method, path, body)
	return err
}

func ask[T any](ctx context.Context, e engine, method, path string, body any) (*T, error) {
	answer, err := e.send(ctx, method, path, body)
	if err != nil {
		return nil, err
	}
	var decoded T
	if err := json.Unmarshal(answer, &decoded); err != nil {
		return nil, fmt.Errorf("cannot read Docker's answer: %w", err)
	}
	return &decoded, nil
}

// inspect returns nil for what does not exist.
func inspect[T any](ctx context.Context, e engine, path string) (*T, error) {
	found, err := ask[T](ctx, e, http.MethodGet, path, nil)
	if errors.Is(err, errNotFound) {
		return nil, nil
	}
	return found, err
}

func pathOf(collection, name string) string { return "/" + collection + "/" + url.PathEscape(name) }

// pairs is a mapping, or a list of mappings and of texts such as NAME=value.
type pairs map[string]string

// BindValue implements [module.Binder].
func (p *pairs) BindValue(v value.Value) error {
	*p = pairs{}
	for _, item := range listOf(v) {
		if mapping, isMapping := item.(*value.Dict); isMapping {
			for name, text := range mapping.Named() {
				(*p)[name] = value.Text(text)
			}
		} else {
			name, text, _ := strings.Cut(value.Text(item), "=")
			(*p)[name] = text
		}
	}
	return nil
}

func listOf(v value.Value) []value.Value {
	if text, isText := v.(value.Str); isText {
		return value.Listify(value.Of(strings.Split(string(text), ",")))
	}
	return value.Listify(v)
}
