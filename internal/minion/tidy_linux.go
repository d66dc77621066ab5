package minion

import (
	"fmt"
	"os"
	"strings"

	"golang.org/x/sys/unix"
)

// unmapProgram lets go of the pages of its own binary that the process has touched, most of them only
// once. They stay in the page cache, from where those that are needed again come back without a read.
func unmapProgram() {
	maps, _ := os.ReadFile("/proc/self/smaps") // Without it, the pages stay.
	for _, span := range cleanSpans(string(maps)) {
		_, _, _ = unix.Syscall(unix.SYS_MADVISE, span.start, span.end-span.start, unix.MADV_DONTNEED)
	}
}

type span struct{ start, end uintptr }

// cleanSpans finds the read-only mappings of files in which no page was ever changed, as a loader's relocations would.
func cleanSpans(smaps string) (spans []span) {
	var current span
	var clean bool
	for line := range strings.Lines(smaps) {
		switch words := strings.Fields(line); {
		case len(words) < 2:
		case !strings.HasSuffix(words[0], ":"):
			_, err := fmt.Sscanf(words[0], "%x-%x", &current.start, &current.end)
			clean = err == nil && !strings.Contains(words[1], "w") && strings.Contains(line, " /")
		case words[0] == "Anonymous:", words[0] == "Swap:":
			if clean = clean && words[1] == "0"; clean && words[0] == "Swap:" { // The kernel lists it after the other.
				spans = append(spans, current)
			}
		}
	}
	return spans
}
