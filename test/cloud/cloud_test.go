// Package cloud holds every driver to one suite, through the built binaries: vmware against
// govmomi's simulator, ec2 against moto, and saltify against a real sshd.
package cloud

import (
	_ "embed"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/brine-cm/brine/test/sandbox"
)

func TestMain(m *testing.M) { sandbox.Main(m) }

//go:embed suite.sh
var suite string

const want = `dry run: 0 [] []
create: 0 ["web1"] KEYS
again: 1 says: web1 already exists under lab:DRIVER
show: 0 true
unknown action: 1 says: does not support
unanswered question: 1 ["web1"] KEYS
dry destroy: 0 ["web1"] KEYS
destroy: 0 [] []
throttled: 0 ["web2"]
timeout: 1 says: timed out
refused: 1 says: web4 was not
keys: []
hides: correct-horse
hides: wrong-horse
`

func TestEveryDriver(t *testing.T) {
	for name, needs := range map[string]string{"vmware": "vsphere-sim", "ec2": "moto_server", "saltify": "sshd"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			sandbox.Need(t, needs)
			words := strings.NewReplacer("DRIVER", name, "KEYS", "[]")
			if name == "saltify" {
				words = strings.NewReplacer("DRIVER", name, "KEYS", `["web1"]`)
			}
			got, stderr := sandbox.Run(t, "driver="+name+"\n"+suite, nil)
			if diff := cmp.Diff(words.Replace(want), got); diff != "" {
				t.Errorf("(-want +got):\n%s\n%s", diff, stderr)
			}
		})
	}
}
