package wire

import (
	"github.com/brine-cm/brine/internal/secret"
	"github.com/brine-cm/brine/internal/value"
)

// NotConnected begins the [Return.Missing] of a minion that never got the job.
const NotConnected = "Not connected"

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
