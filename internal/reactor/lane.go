package reactor

import (
	"context"
	"sync"
)

// lane runs tasks in the order that they came, some at a time. It has goroutines only while it has work.
type lane struct {
	places  chan struct{} // one for each task that waits or runs
	workers sync.WaitGroup

	mu      sync.Mutex
	waiting []func()
	free    int
}

func newLane(workers, backlog int) *lane {
	return &lane{places: make(chan struct{}, workers+backlog), free: workers}
}

// add waits while the backlog is full.
func (l *lane) add(ctx context.Context, task func()) {
	select {
	case l.places <- struct{}{}:
	case <-ctx.Done():
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.waiting = append(l.waiting, task)
	if l.free > 0 {
		l.free--
		l.workers.Go(l.work)
	}
}

func (l *lane) work() {
	for task := l.take(); task != nil; task = l.take() {
		task()
		<-l.places
	}
}

// take returns nil to a worker that is no longer needed.
func (l *lane) take() (task func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.waiting) == 0 {
		l.free++
		return nil
	}
	task = l.waiting[0]
	l.waiting[0] = nil // so that it can be collected
	l.waiting = l.waiting[1:]
	return task
}

func (l *lane) wait() { l.workers.Wait() }
