package engine

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/secret"
	"github.com/brine-cm/brine/internal/value"
)

// Report is what became of one state.
type Report struct {
	module.Outcome
	Chunk     *module.Chunk
	RunNumber int
	Started   time.Time
	Duration  time.Duration

	Skipped  bool // onchanges or onfail did not fire
	Guarded  bool // onlyif, unless or creates held it back
	Parallel bool

	handled bool // it failed, and a state with "onfail_stop: False" made up for that
}

func newReport(chunk *module.Chunk) *Report { return &Report{Chunk: chunk, Started: time.Now()} }

// Value gives the report as Salt returns it.
func (r *Report) Value() value.Value {
	d := value.NewDictSize(9)
	d.Set("name", r.Chunk.Data.Get("name"))
	if r.Name != nil {
		d.Set("name", r.Name)
	}
	if name, isText := d.Get("name").(value.Str); isText && strings.Contains(string(name), "@") {
		d.Set("name", value.Str(module.RedactURLs(string(name))))
	}
	d.Set("changes", value.Of(r.Changes))
	d.Set("result", r.Result.Value())
	d.Set("comment", value.Str(module.RedactURLs(r.Comment)))
	if len(r.Warnings) > 0 {
		d.Set("warnings", value.Of(r.Warnings))
	}
	d.Update(r.Extra)
	if r.Skipped {
		d.Set("__state_ran__", value.False)
	}
	if r.Guarded {
		d.Set("skip_watch", value.True)
	}
	if r.Parallel {
		d.Set("__parallel__", value.True)
	}
	d.Set("__sls__", r.Chunk.Data.Get("__sls__"))
	d.Set("__run_num__", value.Int(r.RunNumber))
	if !r.Started.IsZero() {
		d.Set("start_time", value.Str(r.Started.Format("15:04:05.000000")))
		d.Set("duration", value.Float(r.Duration.Microseconds())/1000)
	}
	d.Set("__id__", value.Str(module.RedactURLs(r.Chunk.ID)))
	return secret.MaskDict(d)
}

// key is the state's key in the results, without secrets or the credentials of any URL, and with mark after its ID.
func (r *Report) key(mark string) string {
	return r.Chunk.Module + "_|-" + hide(r.Chunk.ID) + mark + "_|-" + hide(r.Chunk.Name()) + "_|-" + r.Chunk.Function
}

func hide(text string) string { return secret.Mask(module.RedactURLs(text)) }

// Results are the reports of a run, in the order in which the states began.
type Results []*Report

// Failed reports whether the run as a whole failed.
func (results Results) Failed() bool {
	return slices.ContainsFunc(results, func(r *Report) bool { return r.Result == module.Failed && !r.handled })
}

// Value gives the results as Salt returns them.
func (results Results) Value() value.Value {
	d := value.NewDictSize(len(results))
	for _, r := range results {
		key := r.key("")
		if d.Has(key) && key != r.Chunk.Tag() { // Two states may differ only in what is hidden.
			key = r.key(" #" + strconv.Itoa(r.RunNumber))
		}
		d.Set(key, r.Value())
	}
	return d
}

// Eventful leaves out the states that succeeded without a change.
func (results Results) Eventful() Results {
	return slices.DeleteFunc(slices.Clone(results), func(r *Report) bool { return r.Result == module.Succeeded && r.Changes.Len() == 0 })
}
