// Package layers checks the shape of the code: where imports point, and what declarations hold.
package layers

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

const root = "github.com/brine-cm/brine/"

// layers are the packages under internal/, top first. A package may import its
// own layer and those below. docs/architecture.md shows the same table.
var layers = [][]string{
	{"cli"},
	{"master", "minion", "runner", "inspect", "ssh", "cloud", "api"},
	{"node", "doctor"},
	{"modules"},
	{"schedule", "reactor", "beacon", "returner"},
	{"uplink", "control", "event", "inventory", "drift", "store", "spool", "bus", "saltwire", "keys", "wire"},
	{"state", "render", "pillar", "python", "fileserver", "source", "grains", "match", "output"},
	{"module", "host", "config", "logging", "secret", "metrics", "tlsclient", "backoff", "version"},
	{"jinja", "yaml", "pyjson", "pyre", "strptime", "moment", "shell", "charset", "value", "diag"},
}

func layerOf(path string) (layer int, internal bool) {
	rest, internal := strings.CutPrefix(path, root+"internal/")
	top, _, _ := strings.Cut(rest, "/")
	return slices.IndexFunc(layers, func(names []string) bool { return slices.Contains(names, top) }), internal
}

// goList returns a line of words for each package.
func goList(t *testing.T, args ...string) [][]string {
	t.Helper()
	out, err := exec.CommandContext(t.Context(), "go", append([]string{"list"}, args...)...).Output()
	if err != nil {
		t.Fatal(err)
	}
	var lines [][]string
	for line := range strings.Lines(string(out)) {
		lines = append(lines, strings.Fields(line))
	}
	return lines
}

func imports(t *testing.T, pattern string) [][]string {
	t.Helper()
	return goList(t, "-f", `{{.ImportPath}} {{join .Imports " "}}`, root+pattern)
}

func TestImportsPointDown(t *testing.T) {
	for _, line := range imports(t, "internal/...") {
		own, _ := layerOf(line[0])
		if own < 0 {
			t.Errorf("%s is in no layer", line[0])
		}
		for _, imported := range line[1:] {
			if layer, internal := layerOf(imported); internal && layer >= 0 && layer < own {
				t.Errorf("%s imports %s, which is above it", line[0], imported)
			}
		}
	}
}

// A module that started a process itself could act in a dry run. The linter keeps it from writing files.
func TestModulesRunProgramsThroughHost(t *testing.T) {
	for _, line := range imports(t, "internal/modules/...") {
		if slices.Contains(line[1:], "os/exec") {
			t.Errorf("%s imports os/exec", line[0])
		}
	}
}

func TestAgentLinksNoServerCode(t *testing.T) {
	// A template package stops the linker from pruning methods, which doubles the binary.
	banned := []string{"text/template", "html/template", "testing", "github.com/nats-io/nats-server", "modernc.org/sqlite", "github.com/aws", root + "internal/api", "github.com/vmware/govmomi"}
	for _, line := range goList(t, "-deps", root+"cmd/brine-agent") {
		if slices.ContainsFunc(banned, func(path string) bool { return line[0] == path || strings.HasPrefix(line[0], path+"/") }) {
			t.Errorf("brine-agent links %s", line[0])
		}
	}
}
