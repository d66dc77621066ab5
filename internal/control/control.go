// Package control is how commands talk to a daemon on their own machine: over a
// Unix socket, whose peer credentials name the user. A connection carries one
// [Request], and then [Update]s until it closes, each a line of JSON.
package control

import (
	"time"

	"github.com/brine-cm/brine/internal/wire"
)

// Action is what a request asks for.
type Action string

// What a master does.
const (
	Resolve     Action = "resolve"      // name the minions that Job would go to
	Publish     Action = "publish"      // send Job
	Watch       Action = "watch"        // follow the job with Job's id
	KeysChanged Action = "keys-changed" // cut off the minions whose keys are gone, and fire Events
	RunRunner   Action = "run"          // call Runner
	Record      Action = "record"       // keep Job, which a runner was, with Return
	Reactions   Action = "reactions"    // apply Edit to the reactor's rules, and answer with them
	Login       Action = "login"        // check Credentials, and answer with a Session
	Identify    Action = "identify"     // answer with the Session of Bearer
	Logout      Action = "logout"       // end it
	RunOverSSH  Action = "ssh"          // run Job on a roster's machines, for Bearer
)

// What a minion does.
const (
	Edit      Action = "edit"       // apply Edit, and answer with the Table
	StartJob  Action = "start-job"  // run the entry of the schedule that Edit names
	JobStatus Action = "job-status" // tell about that entry

	MasterInUse Action = "master" // answer with Master
)

// What both do.
const (
	Fire   Action = "fire"   // put Events on the bus
	Listen Action = "listen" // send the events whose tags match Pattern
)

// Request is what a command asks of a daemon.
type Request struct {
	Action Action   `json:"action"`
	Job    wire.Job `json:"job"`

	Delimiter string `json:"delimiter,omitempty"` // between the keys of a grain or pillar target
	// KeepsID has the job go under Job's id, which the asker chose, in place of a new one.
	KeepsID bool `json:"keeps_id,omitempty"`
	// Only, if not nil, limits the job to those of the target's minions, for a batch or a subset.
	Only []wire.MinionID `json:"only,omitzero"`
	// Patience is how long a connected minion may take to claim the job, or one that was running it to come back.
	Patience time.Duration `json:"patience,omitempty"`
	// Queue is how long the job waits for a minion that is not connected.
	Queue time.Duration `json:"queue,omitempty"`

	Events  []wire.Event     `json:"events,omitempty"`
	Pattern string           `json:"pattern,omitempty"`
	Runner  *wire.RunnerCall `json:"runner,omitempty"`
	// Detached runs Runner in the background, and answers with its job's id.
	Detached bool         `json:"detached,omitempty"`
	Return   *wire.Return `json:"return,omitempty"`
	Edit     TableEdit    `json:"edit,omitzero"`

	// Bearer, if set, is the user of external_auth who asks, in place of the peer. See [WithBearer].
	Bearer      *Bearer      `json:"bearer,omitempty"`
	Credentials *Credentials `json:"credentials,omitempty"`
}

// Update is one thing that a daemon has to say.
type Update struct {
	Error    string `json:"error,omitempty"`
	Denied   bool   `json:"denied,omitempty"` // the error is for want of permission
	Finished bool   `json:"finished,omitempty"`

	JobID   wire.JobID      `json:"jid,omitempty"`
	Minions []wire.MinionID `json:"minions,omitempty"`
	Down    []wire.MinionID `json:"down,omitempty"` // those of Minions that are not connected
	// Addresses are where the others connect from.
	Addresses map[wire.MinionID]string `json:"addresses,omitempty"`

	Minion   wire.MinionID  `json:"minion,omitempty"`
	Return   *wire.Return   `json:"return,omitempty"`
	Progress *wire.Progress `json:"progress,omitempty"`

	Event  *wire.Event        `json:"event,omitempty"`
	Runner *wire.RunnerResult `json:"runner,omitempty"`
	Table  Table              `json:"table,omitzero"`

	Master string `json:"master,omitempty"` // the address to which a minion is connected, if any

	Session   *Session `json:"session,omitempty"`
	Throttled bool     `json:"throttled,omitempty"` // the error is [ErrThrottled]
}

// TableEdit changes one of the settings that a daemon lets be changed while it runs, such as its schedule.
type TableEdit struct {
	Table  string    `json:"table,omitempty"`
	Entry  string    `json:"entry,omitempty"`  // "" changes nothing
	Value  wire.Data `json:"value,omitempty"`  // empty removes the entry
	Pillar bool      `json:"pillar,omitempty"` // the entry is one that came from pillar
}

// Table is such a setting: the daemon's own entries, which win, and those from its pillar.
type Table struct {
	Own    wire.Data `json:"own,omitempty"`
	Pillar wire.Data `json:"pillar,omitempty"`
}

// MaxRequest bounds a request.
const MaxRequest = 64 << 20
