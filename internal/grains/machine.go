package grains

import (
	"context"
	"os"
	"strings"
	"time"

	"github.com/brine-cm/brine/internal/host"
)

// probeTimeout keeps a tool that hangs on a sick disk from stalling every run.
const probeTimeout = 30 * time.Second

// realMachine is the machine that this process runs on.
type realMachine struct {
	ctx  context.Context // Lazy grains outlive the call that made them.
	host *host.Reader
}

func (m realMachine) read(path string) string {
	text, _ := m.host.ReadText(path)
	return text
}

func (m realMachine) list(folder string) []string {
	entries, _ := m.host.ReadDir(folder)
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name()
	}
	return names
}

func (m realMachine) exists(path string) bool { return m.host.Exists(path) }

func (m realMachine) isChroot() bool {
	own, ownErr := m.host.Stat("/")
	first, firstErr := m.host.Stat("/proc/1/root/.")
	return ownErr == nil && firstErr == nil && !os.SameFile(own, first)
}

func (m realMachine) which(program string) string { return m.host.Which(program) }

func (m realMachine) run(argv ...string) (string, bool) {
	out, err := m.host.Output(m.ctx, host.Command{Args: argv, Timeout: probeTimeout})
	return strings.TrimSpace(out), err == nil
}
