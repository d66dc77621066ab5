package status

import (
	"testing"

	"github.com/brine-cm/brine/internal/module/moduletest"
)

func TestProcesses(t *testing.T) {
	n := moduletest.New(t, PS())
	n.Fill(n.Grains, "kernel: Linux")
	if !n.Host.Exists("/proc/1/stat") {
		t.Skip("it needs /proc")
	}
	n.Expect("ps.proc_info 1, [pid, ppid]", "{'pid': 1, 'ppid': 0}")
	n.Expect("ps.pgrep no-such-program", "None")
	n.Expect("ps.network_io_counters nosuch0", "False")
}
