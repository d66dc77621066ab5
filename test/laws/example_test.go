package laws

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/brine-cm/brine/internal/diag"
	"github.com/brine-cm/brine/internal/pyjson"
	"github.com/brine-cm/brine/internal/shell"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/yaml"
)

// example is one entry of a file in examples/. README.md describes its keys.
type example struct {
	function string
	*value.Dict
}

var exampleKeys = []string{"args", "setup", "files", "needs", "fails", "check", "observe", "ignore", "watch", "kind", "predicts"}

func loadExamples(t *testing.T) []example {
	t.Helper()
	paths, _ := filepath.Glob("examples/*.yaml")
	var examples []example
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		data, err := yaml.Load(&diag.Source{Name: path, Text: string(text)})
		if err != nil {
			t.Fatal(err)
		}
		byFunction, _ := data.(*value.Dict)
		for function, entries := range byFunction.Named() {
			if strings.HasPrefix(function, ".") {
				continue // a holder of YAML anchors
			}
			for _, entry := range value.Listify(entries) {
				fields, _ := entry.(*value.Dict)
				for key := range fields.Named() {
					if !slices.Contains(exampleKeys, key) {
						t.Fatalf("%s: an example of %s has the unknown key %q", path, function, key)
					}
				}
				examples = append(examples, example{function, fields})
			}
		}
	}
	return examples
}

const (
	toolComplaint = "the tool's own complaint"
	sectionMark   = "\n@@section@@ "
)

func (e example) files(t *testing.T) map[string]string {
	t.Helper()
	arguments, states := value.NewList(), value.NewDict()
	for name, v := range e.Dict.Dict("args").Named() {
		arguments.Append(value.DictOf(name, v))
	}
	if value.Truth(e.Get("watch")) {
		states.Set("trigger", value.Str("test.succeed_with_changes"))
		arguments.Append(value.DictOf("watch", []string{"trigger"}))
	}
	states.Set("example", value.DictOf(e.function, arguments))
	sls, err := pyjson.Dump(states, pyjson.Options{})
	if err != nil {
		t.Fatal(err)
	}
	files := map[string]string{"/srv/salt/example.sls": "#!json\n" + sls}
	for path, text := range e.Dict.Dict("files").Named() {
		files[path] = value.Text(text)
	}
	return files
}

// prelude defines the steps of the script. Caches and package indexes may change in any run.
const prelude = `
section() { printf '\n@@section@@ %s\n' "$1"; }
disk() {
  { find /.written /tmp /run -mindepth 1 \( -type d -printf '%p %m %U:%G\n' -o -printf '%p %y %m %U:%G %s %T@ %l\n' \)
    observe; } | sed 's|^/.written||' | grep -vE "^($ignored)" | LC_ALL=C sort
}
# A step starts from the last one's picture of the disk, unless that is unset.
step() {
  local name=$1 before=${picture-$(disk)}
  shift
  section "$name"
  salt-call --local --out=json state.apply example "$@" </dev/null
  section "$name disk"
  picture=$(disk)
  diff <(echo "$before") <(echo "$picture")
}
# break_tool TOOL [WORDS]: until mend_tool, calls of TOOL whose arguments hold WORDS fail.
break_tool() {
  mkdir -p /.case/broken
  printf '#!/bin/bash\n[[ "$*" == *%q* ]] || exec %q "$@"\necho %q >&2\nexit 1\n' \
    "${*:2}" "$(command -v "$1")" "$complaint" >"/.case/broken/$1"
  chmod 755 "/.case/broken/$1"
  PATH=/.case/broken:$PATH
}
mend_tool() { rm -r /.case/broken; }
`

var alwaysIgnored = []string{"/var/cache", "/var/log/salt", "/var/lib/apt/lists", "/etc/salt/minion_id", `/\.`, "/var ", "/var/lib ", "/var/lib/apt ", "/var/log "}

func (e example) script() string {
	var script strings.Builder
	line := func(format string, args ...any) { fmt.Fprintf(&script, format+"\n", args...) }
	line("ignored=%s", shell.Quote(strings.Join(append(value.Strings(e.Get("ignore")), alwaysIgnored...), "|")))
	line("complaint=%s", shell.Quote(toolComplaint))
	line("observe() {\n:\n%s\n}%s", e.Text("observe"), prelude)
	for path, text := range e.Dict.Dict("files").Named() {
		if strings.HasPrefix(value.Text(text), "#!") {
			line("chmod 755 %s", shell.Quote(path))
		}
	}
	line("set -e\n{\n:\n%s\n} >&2\nset +e", e.Text("setup"))
	line("step dry test=True")
	if tool := e.Text("fails"); tool != "" {
		line("break_tool %s\nstep broken\nmend_tool", shell.Join(strings.Fields(tool)...))
	}
	line("step real")
	line("section check\n(set -e\n%s\n) >&2\necho $?", e.Text("check"))
	if e.Has("check") {
		line("unset picture")
	}
	line("step 'second dry' test=True\nstep second")
	return script.String()
}
