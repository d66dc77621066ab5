package docs

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/brine-cm/brine/test/sandbox"
)

const commitTree = `git config --global user.name n; git config --global user.email n@example.com
	(cd /srv; git init -q; git add salt pillar; git commit -qm first)
`

func TestInspectionExamples(t *testing.T) {
	sandbox.Need(t, "git", "jq")
	page, err := os.ReadFile(root + "/docs/inspect.md")
	if err != nil {
		t.Fatal(err)
	}
	var script, want strings.Builder
	for _, block := range regexp.MustCompile("(?s)```console\n(.*?)```").FindAllStringSubmatch(string(page), -1) {
		for line := range strings.Lines(block[1]) {
			if command, isCommand := strings.CutPrefix(line, "$ "); isCommand {
				script.WriteString(command + "status=$?; [ $status = 0 ] || echo \"[$status]\"\n")
			} else {
				want.WriteString(line)
			}
		}
	}
	got, stderr := sandbox.Run(t, commitTree+"fleet_up web1 web2 web3; set -o pipefail\n"+script.String(), exampleFiles(string(page)))
	if got = regexp.MustCompile(`\d{4}-\d\d-\d\dT[\d:]+Z`).ReplaceAllString(got, "2030-01-01T00:00:00Z"); got != want.String() {
		t.Errorf("got:\n%s\nstderr:\n%s", got, stderr)
	}
}
