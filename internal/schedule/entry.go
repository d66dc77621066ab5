package schedule

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/robfig/cron/v3"

	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/moment"
	"github.com/brine-cm/brine/internal/strptime"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/wire"
)

// Definition is an entry of the setting "schedule", as it is written.
type Definition struct {
	Name     string        `arg:"name" doc:"The name that the job's returns carry."`
	Function string        `arg:"function,alias=func,alias=fun" doc:"The function to run."`
	Args     []value.Value `arg:"args" doc:"Its arguments."`
	Keywords *value.Dict   `arg:"kwargs" doc:"Its keywords."`
	Enabled  bool          `arg:"enabled" default:"true" doc:"Whether it runs."`

	Seconds    float64     `arg:"seconds" doc:"Run at this interval, to which minutes, hours and days are added."`
	Minutes    float64     `arg:"minutes" doc:"See seconds."`
	Hours      float64     `arg:"hours" doc:"See seconds."`
	Days       float64     `arg:"days" doc:"See seconds."`
	When       []string    `arg:"when" doc:"Run at these times, such as 5:00pm or Monday 17:00."`
	Cron       string      `arg:"cron" doc:"Run at the times of this crontab expression."`
	Once       string      `arg:"once" doc:"Run once, at this time."`
	OnceFormat string      `arg:"once_fmt" doc:"The strptime format of once."`
	RunOnStart bool        `arg:"run_on_start" doc:"Also run when the entry is first loaded."`
	Splay      value.Value `arg:"splay" doc:"Wait up to this many seconds more, at random; or between start and end."`

	Range        *value.Dict   `arg:"range" doc:"Run only between start and end or, with invert, only outside."`
	SkipRange    *value.Dict   `arg:"skip_during_range" doc:"Do not run between start and end."`
	RunAfterSkip bool          `arg:"run_after_skip_range" doc:"Make up for a skipped run when that range ends."`
	After        string        `arg:"after" doc:"Run only after this time."`
	Until        string        `arg:"until" doc:"Run only until this time."`
	RunAt        []value.Value `arg:"run_explicit" doc:"Further times to run at, each with time and time_fmt."`
	SkipAt       []value.Value `arg:"skip_explicit" doc:"Times not to run at, in the same form."`
	MaxRunning   int           `arg:"maxrunning" default:"1" doc:"Skip a run while this many are under way."`
	Counted      bool          `arg:"jid_include" default:"true" doc:"Whether maxrunning applies."`
	DryRun       bool          `arg:"dry_run" doc:"Keep time, but never run."`

	ReturnJob       value.Value      `arg:"return_job" doc:"False keeps the return from the master."`
	Returners       module.CommaList `arg:"returner" doc:"Further places to send the return to."`
	ReturnerProfile string           `arg:"return_config" doc:"The prefix of the returner's settings."`
	ReturnerOptions *value.Dict      `arg:"return_kwargs" doc:"Options of the returner."`
	Metadata        *value.Dict      `arg:"metadata" doc:"Data to attach to the return."`
}

// Entry is a job of a schedule.
type Entry struct {
	Definition
	// Interval is the time between its runs, or 0 if it goes by the calendar.
	Interval time.Duration
	// Planned is, for a [Starter], the time that the run was due at before any splay.
	Planned time.Time

	times             []moment.Moment // of when and once
	cron              cron.Schedule
	extra             []moment.Moment
	skipped           []time.Time
	shortest, longest time.Duration // of the splay
	allowed, barred   *span
	after, until      *moment.Moment
}

// ExplicitFormat is the usual format of once, run_explicit and skip_explicit.
const ExplicitFormat = "%Y-%m-%dT%H:%M:%S"

// Parse reads an entry. whens gives names to times, and may be nil.
func Parse(name string, written value.Value, whens *value.Dict) (*Entry, error) {
	fields, ok := written.(*value.Dict)
	if !ok {
		return nil, fmt.Errorf("it must be a mapping, and is a %s", value.TypeName(written))
	}
	definition, err := module.BindAs[Definition]("schedule", fields)
	if err != nil {
		return nil, err
	}
	if definition.Function == "" {
		return nil, errors.New("it names no function")
	}
	e := &Entry{Definition: definition}
	e.Name = cmp.Or(e.Name, name)
	return e, errors.Join(e.readTimes(whens), e.readSplay(), e.readLimits())
}

// Call returns the arguments of the entry's function.
func (e *Entry) Call() module.Args { return module.Args{Positional: e.Args, Keywords: e.Keywords} }

// Job returns a job that runs the entry now.
func (e *Entry) Job() wire.Job {
	job := wire.NewJob(wire.NewCall(e.Function, e.Call()))
	job.Schedule = e.Name
	job.Unreported = !value.IsNone(e.ReturnJob) && !value.Truth(e.ReturnJob)
	job.Returners = wire.NewReturners(strings.Join(e.Returners, ","), e.ReturnerProfile, e.ReturnerOptions)
	if e.Metadata != nil {
		job.Metadata = wire.Pack(e.Metadata)
	}
	return job
}

func (e *Entry) readTimes(whens *value.Dict) (err error) {
	const minute, hour, day = 60, 60 * 60, 24 * 60 * 60
	e.Interval = module.Seconds(e.Seconds + e.Minutes*minute + e.Hours*hour + e.Days*day)
	kinds := 0
	for _, isSet := range []bool{e.Interval != 0, len(e.When) > 0, e.Cron != "", e.Once != ""} {
		if isSet {
			kinds++
		}
	}
	switch {
	case kinds > 1:
		return errors.New(`it can have only one of an interval ("seconds", "minutes", "hours", "days"), "when", "cron" and "once"`)
	case e.Interval < 0:
		return errors.New("its interval is below zero")
	case e.Cron != "":
		if e.cron, err = parseCron(e.Cron); err != nil {
			return fmt.Errorf("the cron expression '%s': %w", e.Cron, err)
		}
	case e.Once != "":
		once, err := parseOnce(e.Once, e.OnceFormat)
		e.times = []moment.Moment{once}
		return err
	}
	for _, text := range e.When {
		when, parseErr := moment.Parse(cmp.Or(whens.Text(text), text), time.Local)
		e.times, err = append(e.times, when), errors.Join(err, parseErr)
	}
	return err
}

func parseOnce(text, format string) (moment.Moment, error) {
	if format == "" { // YAML may have read it as a date, which prints another way
		return moment.Parse(text, time.Local)
	}
	at, err := strptime.Parse(format, text, time.Local)
	return moment.At(at), err
}

func (e *Entry) readSplay() error {
	bounds := value.DictOf("start", 1, "end", e.Splay)
	if written, ok := e.Splay.(*value.Dict); ok {
		bounds = written
	} else if !value.Truth(e.Splay) {
		return nil
	}
	start, startErr := value.ToFloat(bounds.Get("start"))
	end, endErr := value.ToFloat(bounds.Get("end"))
	e.shortest = module.Seconds(start)
	e.longest = module.Seconds(end)
	if startErr != nil || endErr != nil || end < start || start < 0 {
		return errors.New("splay must be a number of seconds, or have a start and a later end")
	}
	return nil
}

func (e *Entry) readLimits() error {
	var failures []error
	read := func(text string) *moment.Moment {
		if text == "" {
			return nil
		}
		m, err := moment.Parse(text, time.Local)
		failures = append(failures, err)
		return &m
	}
	readSpan := func(name string, written *value.Dict) *span {
		start := read(written.Text("start"))
		end := read(written.Text("end"))
		switch {
		case written.Len() == 0:
			return nil
		case start == nil || end == nil || (!end.Fixed().IsZero() && end.Fixed().Before(start.Fixed())):
			failures = append(failures, fmt.Errorf("%s must have a start and a later end", name))
			return nil
		}
		return &span{*start, *end, value.Truth(written.Get("invert"))}
	}
	readExplicit := func(item value.Value) moment.Moment {
		written, _ := item.(*value.Dict)
		m, err := parseOnce(cmp.Or(written.Text("time"), value.Text(item)), written.Text("time_fmt"))
		failures = append(failures, err)
		return m
	}
	e.after, e.until = read(e.After), read(e.Until)
	e.allowed, e.barred = readSpan("range", e.Range), readSpan("skip_during_range", e.SkipRange)
	for _, item := range e.RunAt {
		e.extra = append(e.extra, readExplicit(item))
	}
	for _, item := range e.SkipAt {
		e.skipped = append(e.skipped, readExplicit(item).Fixed())
	}
	return errors.Join(failures...)
}

// next returns the first regular time after now, or the zero time.
func (e *Entry) next(now time.Time) time.Time {
	switch {
	case e.Interval > 0:
		return now.Add(e.Interval)
	case e.cron != nil:
		return e.cron.Next(now)
	}
	return earliestAfter(e.times, now)
}

func earliestAfter(moments []moment.Moment, now time.Time) (first time.Time) {
	for _, m := range moments {
		first = earlier(first, m.After(now))
	}
	return first
}

// earlier takes the zero time for never.
func earlier(a, b time.Time) time.Time {
	if a.IsZero() || (!b.IsZero() && b.Before(a)) {
		return b
	}
	return a
}

func (e *Entry) splay() time.Duration { return e.shortest + rand.N(e.longest-e.shortest+1) }

// Why a run that is due does not happen, in Salt's words.
const (
	isDisabled    = "disabled"
	outOfRange    = "not_in_range"
	inSkipRange   = "in_skip_range"
	skipExplicit  = "skip_explicit"
	untilPassed   = "until_passed"
	afterAwaited  = "after_not_passed"
	tooManyActive = "maxrunning"
)

// obstacle tells why the run that is planned for a time does not happen now, or returns "".
func (e *Entry) obstacle(planned, now time.Time) string {
	for _, skipped := range e.skipped {
		if planned.Sub(skipped).Abs() < time.Second {
			return skipExplicit
		}
	}
	switch {
	case e.until != nil && !now.Before(e.until.AsOf(now)):
		return untilPassed
	case e.after != nil && !now.After(e.after.AsOf(now)):
		return afterAwaited
	case e.barred != nil && e.barred.holds(now):
		return inSkipRange
	case e.allowed != nil && !e.allowed.holds(now):
		return outOfRange
	}
	return ""
}
