package docker

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/brine-cm/brine/internal/module/moduletest"
)

// mock returns a node whose daemon gives these answers, and 404 to anything else.
func mock(t *testing.T, answers map[string]string) *moduletest.Node {
	t.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		login, _ := base64.URLEncoding.DecodeString(r.Header.Get("X-Registry-Auth"))
		request := strings.TrimSpace(r.Method + " " + r.URL.RequestURI() + " " + string(login))
		answer, known := answers[request]
		if !known {
			w.WriteHeader(http.StatusNotFound)
			answer = fmt.Sprintf(`{"message": %q}`, request)
		}
		fmt.Fprint(w, answer)
	}))
	t.Cleanup(server.Close)
	n := moduletest.New(t, Module())
	n.Fill(n.Config.Opts, "docker.url: '"+server.URL+"'")
	return n
}

func TestComparingWithDockersDescription(t *testing.T) {
	n := mock(t, map[string]string{
		"GET /images/app/json": `{"Id": "i1", "Config": {"Cmd": ["serve"], "Env": ["PATH=/bin"], "Labels": null}}`,
		"GET /containers/web/json": `{"Id": "c1", "Name": "/web", "Image": "i1", "State": {"Running": true},
			"Config": {"Hostname": "c1", "Cmd": ["serve"], "Env": ["KEY=old", "PATH=/bin"], "ExposedPorts": {"80/tcp": {}}},
			"HostConfig": {"NetworkMode": "default", "RestartPolicy": {"Name": "no"}, "ShmSize": 67108864, "Memory": 1048576,
				"Links": ["/db:/web/store"], "PortBindings": {"80/tcp": [{"HostIp": "", "HostPort": "8080"}]}}}`,
	})
	const state = "docker_container.running name: web, image: app, port_bindings: ['8080:80'], links: ['db:store'], "
	const same = state + "environment: [KEY=old], mem_limit: 1m"
	const replaced = "None | Container 'web' would be replaced | {'container': "
	n.ExpectState(same, "True | Container 'web' is already configured as specified | {}")
	n.ExpectDryRun(state+"mem_limit: 1m, env: {KEY: new}", replaced+"{'Config': {'Env': {'old': '<redacted>', 'new': '<redacted>'}}}}")
	n.ExpectDryRun(state+"env: KEY=old", replaced+"{'HostConfig': {'Memory': {'old': 1048576, 'new': None}}}}")
	n.ExpectDryRun(same+", privileged: true", replaced+"{'HostConfig': {'Privileged': {'old': None, 'new': True}}}}")
	n.ExpectState(same+", force: true", "False | Docker does not know it: POST /containers/create?name= | {}")
	n.ExpectState(same+", privleged: true", "error: privleged")
	n.ExpectState("docker_container.running name: web, image: app, publish: '80-90:80'", "error: ranges of equal length")
	n.ExpectState("docker_container.absent name: web", "error: set force to True")
	n.Expect("docker.state web", "'running'")
	n.Expect("docker.exists db", "False")
}

func TestAPullThatFailsHalfway(t *testing.T) {
	n := mock(t, map[string]string{
		`POST /images/create?fromImage=r.test%2Fapp%3Alatest {"username": "ann", "password": "word", "serveraddress": "r.test"}`: `{"status": "Pulling"} {"error": "no space left"}`,
	})
	n.Fill(n.Pillar, "docker-registries: {'https://r.test/v1/': {username: ann, password: word}}")
	n.ExpectState("docker_image.present name: r.test/app", "False | Encountered error pulling r.test/app:latest: no space left | {}")
}

func TestRunningACommand(t *testing.T) {
	n := mock(t, map[string]string{
		"POST /containers/web/exec": `{"Id": "e1"}`,
		"POST /exec/e1/start":       "\x01\x00\x00\x00\x00\x00\x00\x03ok\n\x02\x00\x00\x00\x00\x00\x00\x02no",
		"GET /exec/e1/json":         `{"Pid": 7, "ExitCode": 2}`,
	})
	n.Expect("docker.run_all web, check", "{'pid': 7, 'retcode': 2, 'stdout': 'ok', 'stderr': 'no'}")
}

func TestSwarm(t *testing.T) {
	n := mock(t, map[string]string{"GET /swarm": `{"JoinTokens": {"Worker": "w"}}`, "DELETE /nodes/n1?force=true": ""})
	n.Expect("swarm.swarm_tokens", "{'Worker': 'w'}")
	n.Expect("swarm.remove_node n1, 'True'", "True")
}

func TestRegistriesAndProcesses(t *testing.T) {
	const login = `{"username": "ann", "password": "p w", "serveraddress": "hub.test"}`
	n := mock(t, map[string]string{
		"GET /containers/web/top":                         `{"Titles": ["PID", "CMD"], "Processes": [["1", "serve -d"]]}`,
		"POST /images/hub.test%2Fapp/push?tag=1 " + login: `{"status": "Pushed", "id": "l1"} {"error": "denied"}`,
	})
	n.Fill(n.Pillar, "docker-registries: {hub.test: {username: ann, password: p w}}")
	n.Program("docker", `[ "$* $(cat)" = 'login --password-stdin --username=ann -- hub.test p w' ]`)
	n.Expect("docker.top web", "[{'PID': '1', 'CMD': 'serve -d'}]")
	n.Expect("docker.push 'hub.test/app:1'", "error: pushing hub.test/app:1: denied")
	n.Expect("docker.login", "{'retcode': 0, 'Errors': [], 'Results': {'hub.test': True}}")
}

func TestBuildArgumentsStayOffTheCommandLine(t *testing.T) {
	n := mock(t, nil)
	n.Program("docker", `echo "$* with $TOKEN" >&2; exit 1`)
	n.Expect("docker.build /src, =: {buildargs: {TOKEN: word, HOME: /app}}", "error: --build-arg=TOKEN --build-arg=HOME=/app -- /src with word")
}

func TestAContainerThatRemovesItselfIsAwaited(t *testing.T) {
	var isGone atomic.Bool
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case isGone.Load():
			w.WriteHeader(http.StatusNotFound)
		case r.FormValue("condition") == "removed":
			isGone.Store(true)
		case r.Method == http.MethodDelete:
			http.Error(w, "removal is already in progress", http.StatusConflict)
		default:
			fmt.Fprint(w, `{"Id": "c1", "State": {"Running": true}, "HostConfig": {"AutoRemove": true}}`)
		}
	}))
	defer server.Close()
	n := moduletest.New(t, Module())
	n.Fill(n.Config.Opts, "docker.url: '"+server.URL+"'")
	n.Expect("docker.rm web, =: {stop: true}", "['c1']")
}

func TestARefusedCopyMakesNoFolder(t *testing.T) {
	n := mock(t, map[string]string{"GET /containers/web/archive?path=%2Fa": "no archive", "GET /containers/web/export": ""})
	t.Chdir(n.Dir)
	n.Expect("docker.copy_from web, /a, $DIR/new/a, =: {makedirs: true}", "error: EOF")
	n.Expect("docker.export web, new/a.tar, =: {makedirs: true}", "error: absolute")
	if n.Host.Exists("new") {
		t.Error("it made the folder")
	}
}
