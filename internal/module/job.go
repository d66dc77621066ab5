package module

import (
	"reflect"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

// Job is one call from an operator, with all that it calls in turn.
type Job struct {
	ID string
	// User is who published it, as the master tells: minion/ID for a peer. It is empty without a master.
	User string
	// OnProgress, if set, hears of each state of a run as it begins.
	OnProgress func(done, total int, stateID string)
	// OnResult, if set, hears of each state as it ends. Parallel states call it from their own goroutines.
	OnResult func(chunk *Chunk, result Result, took time.Duration)

	refresh atomic.Bool
	retcode atomic.Int64
	shared  sync.Map // reflect.Type to a pointer to that type
}

// NewJob returns a job with the given id.
func NewJob(id string) *Job { return &Job{ID: id} }

// SetRetcode marks the job as failed although its function returns data, as
// cmd.run does with a command's exit status.
func (j *Job) SetRetcode(code int) { j.retcode.Store(int64(code)) }

// Retcode returns what [Job.SetRetcode] last set, or 0.
func (j *Job) Retcode() int { return int(j.retcode.Load()) }

// RequestRefresh asks the minion that runs the job to load its grains and pillar again when the job ends.
func (j *Job) RequestRefresh() { j.refresh.Store(true) }

// WantsRefresh reports whether [Job.RequestRefresh] was called.
func (j *Job) WantsRefresh() bool { return j.refresh.Load() }

// Shared returns the job's one T, which starts as the zero value. A package keeps
// what it learns during a job, such as the installed packages, in a type of its own.
func Shared[T any](job *Job) *T {
	key := reflect.TypeFor[T]()
	found, ok := job.shared.Load(key)
	if !ok {
		found, _ = job.shared.LoadOrStore(key, new(T))
	}
	return found.(*T) //nolint:forcetypeassert // keyed by its type
}

// NewJobID returns an id in Salt's form: the time in UTC, to the microsecond.
func NewJobID(now time.Time) string {
	return strings.Replace(now.UTC().Format("20060102150405.000000"), ".", "", 1)
}
