package module

import (
	"context"
	"fmt"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/value"
)

// Result is a state's verdict.
type Result int

// The results. Salt writes them True, False and None.
const (
	Succeeded Result = iota
	Failed
	Pending // a dry run found work to do
)

// Value implements [value.Valuer].
func (r Result) Value() value.Value {
	if r == Pending {
		return value.None
	}
	return value.Bool(r == Succeeded)
}

// Outcome is what a state reports.
type Outcome struct {
	Result   Result
	Name     value.Value // replaces the state's name in the report; usually nil
	Comment  string
	Changes  *value.Dict
	Warnings []string
	Extra    *value.Dict // further keys of the report; usually nil
	Parts    []Part      // usually nil
	// LeavesWatch says that the changes are not what a watch asks for, so that mod_watch must still run.
	LeavesWatch bool
}

// Part is the work of another state function within a state. It is listed as a
// result of its own, as Salt's sub_state_run is, and no requisite sees it.
type Part struct {
	Module, Function string
	Outcome
}

// Step changes the machine. It adds to out.Changes what it really changed, also
// when it then fails, and may reword out.Comment. An error ends the plan and
// fails the state, with the error's text as the comment.
type Step func(ctx context.Context, w *host.Writer, out *Outcome) error

// Plan is what a state found, and would do about it. Salt words a dry run and a
// real one differently, so a plan carries both.
type Plan struct {
	// Comment is reported when there is nothing to do, or all of it was done.
	Comment string
	// Steps do the work. Without any, the state succeeds with no changes.
	Steps []Step

	// Pending and Changes are what a dry run reports of a plan that has steps.
	Pending string
	Changes *value.Dict
	// Preview, if set, may amend what a dry run or a prereq reports. It is for a
	// prediction that costs work, or whose result is not [Pending].
	Preview func(ctx context.Context, out *Outcome) error
	// Creates tells later plans of a dry run what the steps would have made.
	Creates []Thing

	Name        value.Value // see [Outcome.Name]
	Warnings    []string
	LeavesWatch bool // see [Outcome.LeavesWatch]
}

// Unchanged is the plan of a state that has nothing to do.
func Unchanged(format string, args ...any) Plan {
	return Plan{Comment: fmt.Sprintf(format, args...)}
}

// Do adds a step that learns its changes by running.
func (p *Plan) Do(step Step) { p.Steps = append(p.Steps, step) }

// Predict adds a change to what a dry run reports. change is anything that [value.Of] converts.
func (p *Plan) Predict(key string, change any) {
	if p.Changes == nil {
		p.Changes = value.NewDict()
	}
	p.Changes.Set(key, value.Of(change))
}

// Add adds a step whose change is known beforehand: a dry run predicts it, and
// a real run reports it once do has succeeded.
func (p *Plan) Add(key string, change any, do func(context.Context, *host.Writer) error) {
	p.Predict(key, change)
	p.Do(func(ctx context.Context, w *host.Writer, out *Outcome) error {
		if err := do(ctx, w); err != nil {
			return err
		}
		out.Changes.Set(key, value.Of(change))
		return nil
	})
}

// Apply runs the steps.
func (p *Plan) Apply(ctx context.Context, w *host.Writer) Outcome {
	out := Outcome{Name: p.Name, Comment: p.Comment, Changes: value.NewDict(), Warnings: p.Warnings, LeavesWatch: p.LeavesWatch}
	for _, step := range p.Steps {
		if err := step(ctx, w, &out); err != nil {
			out.Result, out.Comment = Failed, err.Error()
			break
		}
	}
	return out
}

// DryRun reports what [Plan.Apply] would do.
func (p *Plan) DryRun(ctx context.Context) Outcome {
	out := Outcome{Name: p.Name, Comment: p.Comment, Changes: value.NewDict(), Warnings: p.Warnings, LeavesWatch: p.LeavesWatch}
	if len(p.Steps) > 0 {
		out.Result = Pending
		out.Comment = p.Pending
		out.Changes = p.Changes.Copy()
	}
	if p.Preview != nil {
		if err := p.Preview(ctx, &out); err != nil {
			out.Result, out.Comment = Failed, err.Error()
		}
	}
	return out
}

// Thing is something that one state creates and a later one may need.
type Thing struct {
	Kind ThingKind
	Name string
}

// ThingKind is the kind of a [Thing].
type ThingKind int

// The kinds of things.
const (
	UserThing ThingKind = iota
	GroupThing
	FileThing
	FolderThing
	PackageThing
)
