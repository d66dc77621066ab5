package reactor

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/wire"
)

// Kind is where a reaction runs.
type Kind string

// The kinds.
const (
	Local  Kind = "local" // on the minions of a target
	Runner Kind = "runner"
	Wheel  Kind = "wheel"
	Caller Kind = "caller" // on the machine of the reactor
)

// Reaction is one thing to do about an event.
type Reaction struct {
	File string   `json:"file"`
	ID   string   `json:"id"`
	Kind Kind     `json:"kind"`
	Job  wire.Job `json:"job"` // it has one call, and for Local a target
	// Delimiter is between the keys of a grain or pillar target.
	Delimiter string `json:"delimiter,omitempty"`
	// Order is its place among the reactions to one event: the lowest comes first.
	Order float64 `json:"order"`

	stray []value.Value // the names of the fields that mean nothing
}

// Function returns the name of what it calls.
func (r Reaction) Function() string { return r.Job.Calls[0].Function }

// parse reads a declaration such as "local.state.apply", with its list of fields.
func parse(declared string, written value.Value) (Reaction, error) {
	fields, err := module.AsDict(written)
	if err != nil {
		return Reaction{}, fmt.Errorf("the arguments of %s: %w", declared, err)
	}
	fields = fields.Copy()
	kind, function, _ := strings.Cut(declared, ".")
	if kind == "cmd" { // its old name
		kind = string(Local)
	}
	reaction := Reaction{Kind: Kind(kind), Order: orderOf(fields.Delete("order"))}
	args, err := takeArgs(fields)
	switch reaction.Kind {
	case Local:
		err = errors.Join(err, reaction.readTarget(fields))
	case Runner, Wheel, Caller:
		args.Keywords.Update(fields)
	default:
		err = fmt.Errorf("%s is not a reaction: it must begin with local, runner, wheel or caller", declared)
	}
	reaction.Job.Calls = []wire.Call{wire.NewCall(function, args)}
	return reaction, err
}

// orderOf reads the field "order". A reaction without one follows those with a number, and a negative one counts back from "last".
func orderOf(written value.Value) float64 {
	const unordered, last = 1e9, 2e9
	number, isNumber := value.AsFloat(written)
	switch {
	case isNumber && number < 0:
		return last + number
	case isNumber:
		return number
	case value.Text(written) == "first":
		return 0
	case value.Text(written) == "last":
		return last
	}
	return unordered
}

// compareReactions puts those of one order as Salt does: by their kinds, IDs and functions, run together.
func compareReactions(a, b Reaction) int {
	label := func(r Reaction) string { return string(r.Kind) + r.ID + r.Function() }
	return cmp.Or(cmp.Compare(a.Order, b.Order), strings.Compare(label(a), label(b)))
}

// takeArgs removes the function's arguments from fields: "args", or the older "arg" and "kwarg".
func takeArgs(fields *value.Dict) (args module.Args, err error) {
	args = module.ParseValues(value.Listify(fields.Delete("arg")))
	for _, written := range []value.Value{fields.Delete("kwarg"), fields.Delete("args")} {
		if value.IsNone(written) {
			continue
		}
		if keywords, dictErr := module.AsDict(written); dictErr == nil {
			args.Keywords.Update(keywords)
		} else if items, isList := value.Sequence(written); isList {
			args.Positional = append(args.Positional, items...)
		} else {
			err = fmt.Errorf("args and kwarg must be a list or a mapping: %w", dictErr)
		}
	}
	return args, err
}

type targetFields struct {
	Target          value.Value `arg:"tgt,required" doc:"The minions."`
	Kind            string      `arg:"tgt_type,alias=expr_form" default:"glob" doc:"The matcher that reads the target."`
	Delimiter       string      `arg:"delimiter" doc:"What is between the keys of a grain or pillar target."`
	Returners       string      `arg:"ret" doc:"Returners, joined by commas."`
	ReturnerProfile string      `arg:"ret_config" doc:"The prefix of their settings."`
	ReturnerOptions *value.Dict `arg:"ret_kwargs" doc:"Their options."`
	Metadata        value.Value `arg:"metadata" doc:"Data to attach to the job."`
	_               struct{}    `arg:"name,inert"`
	_               struct{}    `arg:"timeout,inert"`
	Stray           *value.Dict `arg:"**kwargs"`

	// To pass over these, as Salt does, would do more than was meant.
	_ struct{} `arg:"batch,unsupported"`
	_ struct{} `arg:"subset,unsupported"`
	_ struct{} `arg:"test,unsupported"`
}

func (r *Reaction) readTarget(fields *value.Dict) error {
	a, err := module.BindAs[targetFields]("a local reaction", fields)
	r.Job.Target = wire.Pack(a.Target)
	r.Job.TargetType = a.Kind
	r.Delimiter = a.Delimiter
	r.stray = a.Stray.Keys()
	r.Job.Returners = wire.NewReturners(a.Returners, a.ReturnerProfile, a.ReturnerOptions)
	if a.Metadata != nil {
		r.Job.Metadata = wire.Pack(a.Metadata)
	}
	return err
}
