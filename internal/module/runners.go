package module

import (
	"context"

	"github.com/brine-cm/brine/internal/value"
)

// Runners runs the functions that belong to the master's machine.
type Runners interface {
	// Run returns an error only if the call could not be made. A function that fails is a result.
	Run(ctx context.Context, call RunnerCall) (RunnerResult, error)
}

// RunnerCall is one use of a runner, or of a wheel function.
type RunnerCall struct {
	Wheel    bool
	Function string
	Args     Args
	// Saltenv is given to a function that takes one, unless Args has its own.
	Saltenv string
	// DryRun shows to the function as the setting "test".
	DryRun bool
	// Incidental is set for a call that is part of another job, and so gets no events and no record.
	Incidental bool
}

// Label names the function as events and the job store do, such as "runner.jobs.active".
func (c RunnerCall) Label() string {
	if c.Wheel {
		return "wheel." + c.Function
	}
	return "runner." + c.Function
}

// RunnerResult is what became of a [RunnerCall].
type RunnerResult struct {
	JobID     string
	Value     value.Value // nil if the function gave no answer
	Outputter string
	Retcode   int
	// Problems say what failed, and for which machine. If there are any, Retcode is not 0.
	Problems []string
}

// Failed reports whether the function failed, in whole or in part.
func (r RunnerResult) Failed() bool { return r.Retcode != 0 }

// Shown is the answer or, as in Salt, the failure's text in its place.
func (r RunnerResult) Shown() value.Value {
	if r.Value == nil && len(r.Problems) > 0 {
		return value.Str(r.Problems[0])
	}
	return value.OrNone(r.Value)
}
