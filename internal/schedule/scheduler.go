// Package schedule runs jobs at set times, for masters and minions alike.
package schedule

import (
	"context"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/brine-cm/brine/internal/value"
)

// IsOption reports whether a key of the setting "schedule" applies to all its entries, and is not one itself.
func IsOption(key string) bool {
	return slices.Contains([]string{"enabled", "splay", "skip_function", "skip_during_range"}, key)
}

// Starter begins an entry's job without waiting for it, and calls done when it has ended.
type Starter func(entry Entry, done func())

// Scheduler keeps the times of a schedule. It is safe for concurrent use.
type Scheduler struct {
	log   *slog.Logger
	start Starter
	wake  chan struct{}

	mu           sync.Mutex
	timers       map[string]*timer
	running      map[string]int // by the entry's name
	isOff        bool
	skipFunction string
}

// timer is an entry, with its times.
type timer struct {
	written value.Value
	entry   *Entry // nil if it is malformed
	problem error

	planned, due time.Time // of the next regular run, before and after its splay
	extraDue     time.Time
	isStarting   bool // run_on_start is yet to happen
	lastRun      time.Time
	lastSkipped  time.Time
	skipReason   string
}

// New returns a scheduler with no entries.
func New(log *slog.Logger, start Starter) *Scheduler {
	return &Scheduler{log: log, start: start, wake: make(chan struct{}, 1), timers: map[string]*timer{}, running: map[string]int{}}
}

// Set replaces the schedule. An entry that has not changed keeps its times, and one that is
// malformed is logged and left out. whens gives names to times, and may be nil.
func (s *Scheduler) Set(schedule, whens *value.Dict) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.isOff = schedule.Has("enabled") && !value.Truth(schedule.Get("enabled"))
	s.skipFunction = schedule.Text("skip_function")
	previous := s.timers
	s.timers = map[string]*timer{}
	for name, written := range schedule.Named() {
		if IsOption(name) {
			continue
		}
		written = withOptions(written, schedule)
		if t := previous[name]; t != nil && value.Equal(t.written, written) {
			s.timers[name] = t
		} else {
			s.timers[name] = s.newTimer(name, written, whens, t)
		}
	}
	select {
	case s.wake <- struct{}{}:
	default:
	}
}

func withOptions(written value.Value, schedule *value.Dict) value.Value {
	fields, ok := value.DeepCopy(written).(*value.Dict)
	if !ok {
		return written
	}
	for _, option := range []string{"splay", "skip_during_range"} {
		if schedule.Has(option) && !fields.Has(option) {
			fields.Set(option, schedule.Get(option))
		}
	}
	return fields
}

func (s *Scheduler) newTimer(name string, written value.Value, whens *value.Dict, former *timer) *timer {
	entry, err := Parse(name, written, whens)
	if err != nil {
		s.log.Error(fmt.Sprintf("The scheduled job %s will not run: %v", name, err))
		return &timer{written: written, problem: err}
	}
	now := time.Now()
	t := &timer{written: written, entry: entry, isStarting: entry.RunOnStart, extraDue: earliestAfter(entry.extra, now)}
	t.plan(now)
	if former != nil && former.entry != nil {
		t.isStarting, t.lastRun = former.isStarting, former.lastRun
		if entry.Interval > 0 && entry.Interval == former.entry.Interval { // or frequent edits would keep it from ever running
			t.planned, t.due = former.planned, former.due
		}
	}
	return t
}

func (t *timer) plan(now time.Time) {
	if t.planned = t.entry.next(now); t.planned.IsZero() {
		t.due = time.Time{}
	} else {
		t.due = t.planned.Add(t.entry.splay())
	}
}

// Run starts the jobs as they fall due, until ctx ends.
func (s *Scheduler) Run(ctx context.Context) {
	const longestSleep = time.Minute // timers do not follow a clock that is set, or a machine that sleeps
	for {
		var alarm <-chan time.Time
		if next := s.startDue(time.Now()); !next.IsZero() {
			alarm = time.After(min(time.Until(next), longestSleep))
		}
		select {
		case <-ctx.Done():
			return
		case <-s.wake:
		case <-alarm:
		}
	}
}

// startDue returns when to look again, or the zero time.
func (s *Scheduler) startDue(now time.Time) (next time.Time) {
	s.mu.Lock()
	defer s.mu.Unlock()
	isDue := func(at time.Time) bool { return !at.IsZero() && !at.After(now) }
	for _, name := range slices.Sorted(maps.Keys(s.timers)) {
		t := s.timers[name]
		if t.entry == nil {
			continue
		}
		planned := t.planned
		isRegular := isDue(t.due)
		isExtra := isDue(t.extraDue)
		if isRegular {
			t.plan(now)
		}
		if isExtra {
			planned = t.extraDue
			t.extraDue = earliestAfter(t.entry.extra, now)
		}
		if t.isStarting {
			t.isStarting = false
			s.attempt(t, "", now, now)
		} else if isRegular || isExtra {
			s.attempt(t, t.entry.obstacle(planned, now), planned, now)
		}
		next = earlier(next, earlier(t.due, t.extraDue))
	}
	return next
}

func (s *Scheduler) attempt(t *timer, obstacle string, planned, now time.Time) {
	entry := *t.entry
	entry.Planned = planned
	if obstacle == inSkipRange && entry.RunAfterSkip {
		t.extraDue = earlier(t.extraDue, entry.barred.end.After(now).Add(time.Second))
	}
	if s.skipFunction != "" && slices.Contains([]string{inSkipRange, outOfRange, skipExplicit}, obstacle) {
		entry.Function, entry.Args, entry.Keywords, obstacle = s.skipFunction, nil, nil, ""
	}
	switch {
	case s.isOff || !entry.Enabled:
		obstacle = isDisabled
	case obstacle == "" && entry.Counted && s.running[entry.Name] >= max(entry.MaxRunning, 1):
		obstacle = tooManyActive
		s.log.Warn(fmt.Sprintf("The scheduled job %s is skipped: its last run has not ended, and maxrunning is %d", entry.Name, entry.MaxRunning))
	}
	t.skipReason = obstacle
	if obstacle != "" {
		t.lastSkipped = now
	} else if t.lastRun = now; !entry.DryRun {
		s.begin(entry)
	}
}

func (s *Scheduler) begin(entry Entry) { go s.start(entry, s.count(entry.Name)) }

func (s *Scheduler) count(name string) (done func()) {
	s.running[name]++
	return sync.OnceFunc(func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.running[name]--
		if s.running[name] == 0 {
			delete(s.running, name)
		}
	})
}

// Adopt counts towards maxrunning a job that was started before this scheduler was.
func (s *Scheduler) Adopt(name string) (done func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.count(name)
}

// StartNow begins an entry's job, whatever its times and limits.
func (s *Scheduler) StartNow(name string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch t := s.timers[name]; {
	case t == nil:
		return fmt.Errorf("Job %s does not exist.", name)
	case t.problem != nil:
		return fmt.Errorf("Job %s cannot run: %w", name, t.problem)
	default:
		t.lastRun = time.Now()
		s.begin(*t.entry)
		return nil
	}
}

// Status returns an entry with what has become of it, under Salt's keys. Times are in RFC 3339.
func (s *Scheduler) Status(name string) *value.Dict {
	s.mu.Lock()
	defer s.mu.Unlock()
	t := s.timers[name]
	if t == nil {
		return value.NewDict()
	}
	fields, _ := t.written.(*value.Dict)
	status := fields.Copy()
	for key, at := range map[string]time.Time{"_next_fire_time": earlier(t.due, t.extraDue), "_last_run": t.lastRun, "_skipped_time": t.lastSkipped} {
		if !at.IsZero() {
			status.Set(key, value.Str(at.Format(time.RFC3339)))
		}
	}
	if t.skipReason != "" {
		status.Update(value.DictOf("_skipped", true, "_skip_reason", t.skipReason))
	}
	if t.problem != nil {
		status.Set("_error", value.Str(t.problem.Error()))
	}
	return status
}
