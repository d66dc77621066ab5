package hosts

import (
	"testing"

	"github.com/brine-cm/brine/internal/module/moduletest"
)

func TestEditsKeepOtherLines(t *testing.T) {
	n := moduletest.New(t, Module())
	n.Fill(n.Config.Opts, "hosts.file: $DIR/hosts")
	n.Write("hosts", "# mine\r\n10.0.0.1 a # first\r\n10.0.0.1 b")
	n.Expect("hosts.add_host 10.0.0.1, c", "True")
	n.Expect("hosts.rm_host 10.0.0.1, b", "True")
	n.Expect("hosts.add_host nonsense, c", "error: Invalid IP Address")
	n.Expect("hosts.list_hosts", "{'comment-0': ['# mine'], '10.0.0.1': {'aliases': ['a', 'c'], 'comment': 'first'}}")
}
