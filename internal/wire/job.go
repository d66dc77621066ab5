// Package wire holds what masters, minions and commands say to each other and
// keep on disk. Messages are JSON, with values as [Data]. A reader ignores
// fields that it does not know, so fields may be added but never changed.
package wire

import (
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/secret"
	"github.com/brine-cm/brine/internal/value"
)

// MinionID names a minion. One that was parsed or decoded is safe as a file name.
type MinionID string

// ParseMinionID checks an id.
func ParseMinionID(text string) (MinionID, error) {
	const longestName = 255
	if text == "" || len(text) > longestName || !utf8.ValidString(text) || strings.HasPrefix(text, ".") ||
		strings.ContainsAny(text, `/\`) || strings.ContainsFunc(text, unicode.IsControl) {
		return "", fmt.Errorf("%.80q is not a valid minion id", text)
	}
	return MinionID(text), nil
}

// UnmarshalText implements encoding.TextUnmarshaler.
func (id *MinionID) UnmarshalText(text []byte) (err error) {
	*id, err = ParseMinionID(string(text))
	return err
}

// JobID names a job. One that was parsed or decoded is twenty digits.
type JobID string

// ParseJobID checks an id.
func ParseJobID(text string) (JobID, error) {
	if len(text) != len("20060102150405000000") || strings.Trim(text, "0123456789") != "" {
		return "", fmt.Errorf("%.80q is not a job id", text)
	}
	return JobID(text), nil
}

// UnmarshalText implements encoding.TextUnmarshaler.
func (id *JobID) UnmarshalText(text []byte) (err error) {
	*id, err = ParseJobID(string(text))
	return err
}

// Next returns the id of a microsecond later.
func (id JobID) Next() JobID { return JobID(module.NewJobID(id.Time().Add(time.Microsecond))) }

// Time returns when the job began, or the zero time for an id that a minion made up.
func (id JobID) Time() time.Time {
	const wholeSeconds = len("20060102150405")
	at, _ := time.Parse("20060102150405.000000", string(id[:wholeSeconds]+"."+id[wholeSeconds:]))
	return at
}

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

var lastJobTime atomic.Int64

// NewJobID returns an id that is later than any other of this process.
func NewJobID() JobID {
	for {
		last := lastJobTime.Load()
		if now := max(time.Now().UnixMicro(), last+1); lastJobTime.CompareAndSwap(last, now) {
			return JobID(module.NewJobID(time.UnixMicro(now)))
		}
	}
}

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

// Return is what became of a job on one minion.
type Return struct {
	Value     Data   `json:"return,omitempty"`
	Retcode   int    `json:"retcode"`
	Outputter string `json:"out,omitempty"`
	// Missing, if set, is why there is no value.
	Missing string `json:"missing,omitempty"`
	// Masked, if set, is Value without its secrets. Value is then only for the one who asked and is waiting.
	Masked  Data    `json:"masked,omitempty"`
	Secrets Secrets `json:"secrets,omitempty"`
}

// NewReturn packs what a function gave.
func NewReturn(result value.Value, retcode int, outputter string) Return {
	r := Return{Value: Pack(result), Retcode: retcode, Outputter: outputter}
	if masked, hasSecret := secret.MaskValue(result); hasSecret {
		r.Masked, r.Secrets = Pack(masked), SecretsIn(result)
	}
	return r
}

// Public is the return as it is kept and announced.
func (r Return) Public() Return {
	if r.Masked != nil {
		r.Value = r.Masked
	}
	r.Masked, r.Secrets = nil, nil
	return r
}

// Shown is the value to show. That of a missing return begins with the words that scripts look for.
func (r Return) Shown() value.Value {
	v, err := r.Value.Unpack()
	switch {
	case r.Missing != "":
		return value.Str("Minion did not return. [" + r.Missing + "]")
	case err != nil:
		return value.Str("The minion's return is " + err.Error())
	}
	return v
}

// Failed reports whether the job failed on the minion, or did not run there.
func (r Return) Failed() bool { return r.Retcode != 0 || r.Missing != "" }

// InFull gives the return in the form that full_return asks for.
func (r Return) InFull(id JobID) *value.Dict {
	if r.Missing != "" {
		return value.DictOf("failed", true, "ret", r.Shown(), "retcode", 1)
	}
	full := value.DictOf("ret", r.Shown(), "retcode", r.Retcode, "jid", id)
	if r.Outputter != "" {
		full.Set("out", value.Str(r.Outputter))
	}
	return full
}

// Describe gives a minion's return in the form that Salt's events and returners have.
func (r Return) Describe(job Job, minion MinionID) *value.Dict {
	about := job.Describe()
	d := value.DictOf("id", minion, "jid", job.ID, "fun", about.Get("fun"), "fun_args", about.Get("arg"),
		"return", r.Public().Shown(), "retcode", r.Retcode, "success", !r.Failed())
	if r.Missing != "" {
		d.Set("retcode", value.Int(1))
	}
	for _, field := range []struct{ key, text string }{{"out", r.Outputter}, {"schedule", job.Schedule}, {"user", job.User}} {
		if field.text != "" {
			d.Set(field.key, value.Str(field.text))
		}
	}
	if about.Has("metadata") {
		d.Set("metadata", about.Get("metadata"))
	}
	return d
}
