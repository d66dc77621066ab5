package python

import (
	"context"
	"io"

	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
)

// Origin is what Python is told of how its job began.
type Origin struct {
	// Function is the one that the operator called.
	Function string
	// Keywords are offered to that function. It gets those that it names, and with **kwargs each __pub_*.
	Keywords *value.Dict
	// User is a runner's __user__.
	User string
	// Stdout, if set, gets what a plug-in prints. Otherwise standard error does, to keep it out of JSON that a script reads.
	Stdout io.Writer
	// OnEvent, if set, takes the events of a runner's __jid_event__.
	OnEvent func(ctx context.Context, tag string, data *value.Dict) error
}

// OriginOf returns a job's Origin, for its owner to fill in before any Python runs.
func OriginOf(job *module.Job) *Origin { return module.Shared[Origin](job) }

// Publish names the function that the operator called, and describes the job to it.
func (o *Origin) Publish(function string, args module.Args, job *value.Dict) {
	arguments := value.NewList(args.Positional...).Items
	if args.Keywords.Len() > 0 {
		arguments = append(arguments[:len(arguments):len(arguments)], args.Keywords)
	}
	o.Function = function
	o.Keywords = value.DictOf("__pub_fun", function, "__pub_arg", value.NewList(arguments...))
	for name, item := range job.Named() {
		o.Keywords.Set("__pub_"+name, item)
	}
}

// take returns the keywords for a call of a function: none, unless this is the operator's own call.
func (o *Origin) take(function string) *value.Dict {
	if o.Function != function {
		return value.NewDict()
	}
	o.Function = ""
	return o.Keywords.Copy()
}
