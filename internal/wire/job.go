// Package wire holds what masters, minions and commands say to each other and
// keep on disk. Messages are JSON, with values as [Data]. A reader ignores
// fields that it does not know, so fields may be added but never changed.
package wire

import (
	"errors"

	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
)

// Job is work for minions.
type Job struct {
	ID         JobID  `json:"jid,omitempty"`
	Calls      []Call `json:"calls"` // several make a compound job, whose return is a mapping by function
	Target     Data   `json:"tgt"`
	TargetType string `json:"tgt_type"`
	User       string `json:"user"`
	Metadata   Data   `json:"metadata,omitempty"`

	Returners  Returners `json:"returners,omitzero"`
	Schedule   string    `json:"schedule,omitempty"`   // the entry that began it
	Unreported bool      `json:"unreported,omitempty"` // the master gets no return
}

// Returners are the places, besides the master, to which a minion sends a job's return.
type Returners struct {
	Names   string `json:"names,omitempty"`   // joined by commas
	Profile string `json:"profile,omitempty"` // the prefix of the settings to use in place of the usual ones
	Options Data   `json:"options,omitempty"` // these win over any settings
}

// NewReturners packs a choice of returners.
func NewReturners(names, profile string, options *value.Dict) Returners {
	r := Returners{Names: names, Profile: profile}
	if options.Len() > 0 {
		r.Options = Pack(options)
	}
	return r
}

// NewJob returns a job that begins now.
func NewJob(calls ...Call) Job { return Job{ID: NewJobID(), Calls: calls} }

// IsPing reports whether the job only asks for a sign of life, which is safe to give twice.
func (j Job) IsPing() bool { return len(j.Calls) == 1 && j.Calls[0].Function == "test.ping" }

// Call is one function with its arguments.
type Call struct {
	Function   string  `json:"fun"`
	Positional Data    `json:"args,omitempty"`
	Keywords   Data    `json:"kwargs,omitempty"`
	Secrets    Secrets `json:"secrets,omitempty"`
}

// NewCall packs a call.
func NewCall(function string, args module.Args) Call {
	return Call{function, Pack(value.Tuple(args.Positional)), Pack(args.Keywords.Copy()), secretArguments(function, args)}
}

// Args unpacks the arguments.
func (c Call) Args() (module.Args, error) {
	positional, listErr := c.Positional.Unpack()
	keywords, dictErr := c.Keywords.Unpack()
	mapping, _ := keywords.(*value.Dict)
	return module.Args{Positional: value.Listify(positional), Keywords: mapping, Origin: module.FromCommandLine}, errors.Join(listErr, dictErr)
}

// Describe gives the job in Salt's form, with the keys jid, fun, arg, tgt, tgt_type and user, and without its secrets.
func (j Job) Describe() *value.Dict { return j.Public().Unmasked() }

// Unmasked is [Job.Describe] for the one who is to run the job.
func (j Job) Unmasked() *value.Dict {
	functions, arguments := value.NewList(), value.NewList()
	for _, call := range j.Calls {
		args, _ := call.Args() // what is malformed is shown as empty
		list := value.NewList(args.Positional...)
		if args.Keywords.Len() > 0 {
			marked := value.DictOf("__kwarg__", true)
			marked.Update(args.Keywords)
			list.Append(marked)
		}
		functions.Append(value.Str(call.Function))
		arguments.Append(list)
	}
	target, _ := j.Target.Unpack()
	d := value.DictOf("jid", j.ID, "fun", functions, "arg", arguments, "tgt", target, "tgt_type", j.TargetType, "user", j.User)
	if len(j.Calls) == 1 {
		d.Update(value.DictOf("fun", functions.Items[0], "arg", arguments.Items[0]))
	}
	if metadata, _ := j.Metadata.Unpack(); !value.IsNone(metadata) {
		d.Set("metadata", metadata)
	}
	return d
}
