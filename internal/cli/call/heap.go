package call

import (
	"os"
	"runtime"
	"runtime/debug"
)

// Go first collects when the heap is 4 MiB times the percentage. Most runs end
// before 16 MiB, and never pay for a collection; a larger one then keeps its heap in proportion.
const (
	firstGCPercent = 400
	laterGCPercent = 150
)

// paceCollector suits the garbage collector to a short run, unless the user has set it.
func paceCollector() {
	if os.Getenv("GOGC") != "" {
		return
	}
	debug.SetGCPercent(firstGCPercent)
	// The first collection finds this garbage. It holds a pointer so that it is not packed in with others.
	runtime.AddCleanup(new(*byte), func(percent int) { debug.SetGCPercent(percent) }, laterGCPercent)
}
