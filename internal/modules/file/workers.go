package file

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// Past a few workers the kernel's path look-ups contend, and a few files are not worth a thread.
const (
	mostWorkers    = 4
	filesPerWorker = 32
)

// workersFor returns how many goroutines should compare that many files.
func workersFor(files int) int {
	return max(1, min(mostWorkers, runtime.GOMAXPROCS(0), files/filesPerWorker))
}

// sideBySide calls do once with each index below count, on several goroutines.
// A panic in do goes on in the caller, where the engine reports it.
func sideBySide(workers, count int, do func(index int)) {
	var (
		taken   atomic.Int64
		running sync.WaitGroup
	)
	panics := make(chan any, workers)
	for range workers {
		running.Go(func() {
			defer func() {
				if problem := recover(); problem != nil {
					panics <- problem
				}
			}()
			for next := int(taken.Add(1)); next <= count; next = int(taken.Add(1)) {
				do(next - 1)
			}
		})
	}
	running.Wait()
	if len(panics) > 0 {
		panic(<-panics)
	}
}
