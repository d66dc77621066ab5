package docs

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/brine-cm/brine/internal/shell"
	"github.com/brine-cm/brine/test/sandbox"
)

// follow returns a script that types each command of a page, and prints those that fail. Like a reader,
// it says yes to a question, and tries again while a daemon is starting.
func follow(page string) string {
	script := "typed() { eval \"$1\" <<<y >>/tmp/shown 2>&1; }\n"
	for _, block := range regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllStringSubmatch(contents("docs/"+page), -1) {
		for command := range strings.Lines(block[1]) {
			script += "patiently 30 typed " + shell.Quote(command) + "\n"
		}
	}
	return script
}

func TestPagesCanBeFollowed(t *testing.T) {
	for page, c := range map[string]struct{ before, after, want string }{
		"first-steps.md": {"", "cat /etc/motd; grep ^Succeeded /tmp/shown", "Welcome to node1\nSucceeded: 1 (unchanged=1, changed=1)\nSucceeded: 1 (changed=1)\nSucceeded: 1\n"},
		"states.md":      {"", "cat /etc/shop/shop.conf; wc -l </var/log/shop-changes", "port = 8081\n2\n"},
		"fleet.md":       {"echo web1 >/etc/salt/minion_id; echo 127.0.0.1 salt.example.com >>/etc/hosts", "cat /etc/motd", "Hello\n"},
		"security.md":    {"master_up", "grep -c $(grep -o '..:..:.*' /tmp/shown | head -n 1) /tmp/shown", "2\n"},
	} {
		t.Run(page, func(t *testing.T) {
			t.Parallel()
			files, _ := example(t, page)
			if got, stderr := sandbox.Run(t, c.before+"\n"+follow(page)+c.after+"; cat /tmp/shown >&2", files); got != c.want {
				t.Errorf("got:\n%s\nstderr:\n%s", got, stderr)
			}
		})
	}
}

func TestTheContributorsStatePassesItsTest(t *testing.T) {
	t.Parallel()
	dir, replaced := t.TempDir(), map[string]string{}
	write := func(name string, text []byte) string {
		if err := os.WriteFile(filepath.Join(dir, name), text, 0o600); err != nil {
			t.Fatal(err)
		}
		return filepath.Join(dir, name)
	}
	for _, block := range regexp.MustCompile("(?s)```go\n// (\\S+)\n(.*?)```").FindAllStringSubmatch(contents("docs/contributing.md"), -1) {
		replaced[block[1]] = write(filepath.Base(block[1]), []byte(block[2]))
	}
	overlay, _ := json.Marshal(map[string]any{"Replace": replaced})
	build := exec.CommandContext(t.Context(), "go", "test", "-c", "-vet=off", "-overlay", write("overlay.json", overlay), "-o", dir+"/test", "./internal/modules/motd")
	build.Dir = root
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	if out, err := exec.CommandContext(t.Context(), dir+"/test", "-test.v").CombinedOutput(); err != nil || !strings.Contains(string(out), "--- PASS") {
		t.Errorf("%v\n%s", err, out)
	}
}
