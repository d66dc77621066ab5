package minion

import "runtime/debug"

// tidy gives back the memory that starting up, or a burst of jobs, has left.
func tidy() {
	debug.FreeOSMemory()
	unmapProgram()
}
