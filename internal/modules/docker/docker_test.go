package docker

import (
	"fmt"
	"net"
	"net/http"
	"path/filepath"
	"testing"

	"github.com/brine-cm/brine/internal/module/moduletest"
)

// mock returns a node whose daemon gives these answers, and 404 to anything else.
func mock(t *testing.T, answers map[string]string) *moduletest.Node {
	t.Helper()
	n := moduletest.New(t, Module())
	listener, err := net.Listen("unix", filepath.Join(n.Dir, "mock"))
	if err != nil {
		t.Fatal(err)
	}
	server := &http.Server{Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		answer, known := answers[r.Method+" "+r.URL.String()]
		if !known {
			w.WriteHeader(http.StatusNotFound)
			answer = fmt.Sprintf(`{"message": "%s %s"}`, r.Method, r.URL)
		}
		fmt.Fprint(w, answer)
	})}
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(func() { server.Close() })
	n.Fill(n.Config.Opts, "{docker.url: 'unix://$DIR/mock'}")
	return n
}

func TestAContainerIsComparedOverItsImage(t *testing.T) {
	n := mock(t, map[string]string{
		"GET /images/app/json": `{"Id": "sha256:1", "Config": {"Cmd": ["serve"], "Env": ["PATH=/bin", "KEY=none"], "Labels": {"by": "us"}}}`,
		"GET /containers/web/json": `{"Id": "c1", "Name": "/web", "Image": "sha256:1", "State": {"Running": true},
			"Config": {"Cmd": ["serve"], "Env": ["KEY=old", "PATH=/bin"], "Labels": {"by": "us"}},
			"HostConfig": {"NetworkMode": "default", "RestartPolicy": {"Name": "no"}, "PortBindings": {"80/tcp": [{"HostIp": "", "HostPort": "8080"}]}}}`,
	})
	const state = "docker_container.running name: web, image: app, port_bindings: ['8080:80'], "
	n.ExpectState(state+"environment: [KEY=old]", "True | Container 'web' is already configured as specified | {}")
	n.ExpectDryRun(state+"env: {KEY: new}",
		"None | Container 'web' would be replaced | {'container': {'Config': {'Env': {'old': '<redacted>', 'new': '<redacted>'}}}}")
	n.ExpectState(state+"force: true", "False | Docker does not know it: POST /containers/create | {}")
	n.ExpectState(state+"privileged: true", "error: privileged")
	n.ExpectState("docker_container.running name: web, image: app, publish: 80-90", "error: no ranges")
	n.ExpectState("docker_container.absent name: web", "error: set force to True")
}

func TestAPullThatFailsHalfway(t *testing.T) {
	n := mock(t, map[string]string{"POST /images/create?fromImage=app%3Alatest": `{"status": "Pulling"} {"error": "no space left"}`})
	n.ExpectState("docker_image.present name: app", "False | Encountered error pulling app:latest: no space left | {}")
	n.ExpectState("docker_image.present name: app, build: /src", "error: build")
}
