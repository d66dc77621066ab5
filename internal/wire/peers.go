package wire

import (
	"time"

	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
)

// MineUpdate changes what the sender has published in the mine: first Clear, then Delete, then Set.
type MineUpdate struct {
	Clear  bool        `json:"clear,omitempty"`
	Delete []string    `json:"delete,omitempty"`
	Set    []MineEntry `json:"set,omitempty"`
}

// MineEntry is one published result.
type MineEntry struct {
	Name    string  `json:"name"`
	Value   Data    `json:"value"`
	Secrets Secrets `json:"secrets,omitempty"`
	// Readers, if not empty, is a target that selects the only minions that may see it.
	Readers     Data   `json:"readers,omitempty"`
	ReadersType string `json:"readers_type,omitempty"`
}

// MineQuery asks what minions have published.
type MineQuery struct {
	Target     Data     `json:"tgt"`
	TargetType string   `json:"tgt_type"`
	Names      []string `json:"names"`
	Reach
}

// MineAnswer is what a [MineQuery] finds.
type MineAnswer struct {
	Found   Data    `json:"found"` // by name, and then by minion
	Secrets Secrets `json:"secrets,omitempty"`
}

// Reach tells the controller of salt-ssh which machines a request is about. A master has only its minions, and ignores it.
type Reach struct {
	Roster      string `json:"roster,omitempty"` // in place of the operator's
	SkipsRoster bool   `json:"skip_roster,omitempty"`
	WithMinions bool   `json:"with_minions,omitempty"`
}

// PeerJob is a job that one minion asks to have run on others.
type PeerJob struct {
	Job     Job           `json:"job"`
	Timeout time.Duration `json:"timeout"`
	Reach
}

// RunnerCall is a [module.RunnerCall], packed.
type RunnerCall struct {
	Call
	Wheel      bool   `json:"wheel,omitempty"`
	Saltenv    string `json:"saltenv,omitempty"`
	DryRun     bool   `json:"dry_run,omitempty"`
	Incidental bool   `json:"incidental,omitempty"`
}

// PackRunnerCall packs a call.
func PackRunnerCall(c module.RunnerCall) RunnerCall {
	return RunnerCall{NewCall(c.Function, c.Args), c.Wheel, c.Saltenv, c.DryRun, c.Incidental}
}

// Unpack returns the call.
func (c RunnerCall) Unpack() (module.RunnerCall, error) {
	args, err := c.Args()
	return module.RunnerCall{Wheel: c.Wheel, Function: c.Function, Args: args, Saltenv: c.Saltenv, DryRun: c.DryRun, Incidental: c.Incidental}, err
}

// RunnerResult is a [module.RunnerResult], packed.
type RunnerResult struct {
	JobID     string   `json:"jid,omitempty"`
	Value     Data     `json:"return,omitempty"`
	Outputter string   `json:"out,omitempty"`
	Retcode   int      `json:"retcode"`
	Problems  []string `json:"problems,omitempty"`
	Secrets   Secrets  `json:"secrets,omitempty"`
}

// PackRunnerResult packs a result.
func PackRunnerResult(r module.RunnerResult) RunnerResult {
	packed := RunnerResult{JobID: r.JobID, Outputter: r.Outputter, Retcode: r.Retcode, Problems: r.Problems}
	if r.Value != nil {
		packed.Value, packed.Secrets = Pack(r.Value), SecretsIn(r.Value)
	}
	return packed
}

// Unpack returns the result.
func (r RunnerResult) Unpack() (result module.RunnerResult, err error) {
	result = module.RunnerResult{JobID: r.JobID, Outputter: r.Outputter, Retcode: r.Retcode, Problems: r.Problems}
	if len(r.Value) > 0 {
		result.Value, err = r.Value.Unpack()
	}
	return result, err
}

// ShapeMine leaves out the level of names from the answer to a [MineQuery], if it was asked for by a single one.
func ShapeMine(found *value.Dict, asked value.Value) *value.Dict {
	names := value.CommaList(asked)
	if _, isList := value.Sequence(asked); isList || len(names) != 1 {
		return found
	}
	return found.Dict(names[0]).Copy()
}
