package wire

import (
	"io/fs"
	"time"
)

// Method is a request that a minion may make of its master, typed by what it sends and gets.
// No request names its sender: the master takes that from the connection.
type Method[Request, Response any] string

// The methods.
const (
	Hello    Method[HelloRequest, Empty]           = "hello"
	Settings Method[Empty, Data]                   = "settings"
	Claim    Method[JobID, ClaimResponse]          = "claim"
	Deliver  Method[Delivery, Empty]               = "deliver"
	Advance  Method[Progress, Empty]               = "progress"
	Pillar   Method[PillarRequest, PillarResponse] = "pillar"
	Tops     Method[Data, Data]                    = "tops"   // from the sender's grains to its SLS files by environment
	Revoke   Method[Empty, Empty]                  = "revoke" // the sender's own key
	Envs     Method[Empty, []string]               = "envs"
	Stat     Method[StatRequest, Manifest]         = "stat"
	List     Method[Path, Manifest]                = "list"
	Read     Method[ReadRequest, []byte]           = "read"
	Fire     Method[Event, Empty]                  = "event"
	Clock    Method[Empty, time.Time]              = "clock"

	MineSend    Method[MineUpdate, Empty]            = "mine-send"
	MineGet     Method[MineQuery, MineAnswer]        = "mine-get"
	PeerPublish Method[PeerJob, map[MinionID]Return] = "peer-publish"
	PeerRun     Method[RunnerCall, RunnerResult]     = "peer-run"
	Push        Method[PushedPart, Empty]            = "push"
)

// IsRepeatable reports whether a request does no harm if it is made twice. One
// that is not may also take any length of time.
func IsRepeatable(method string) bool {
	return method != string(PeerPublish) && method != string(PeerRun)
}

// Empty is a request or response that says nothing.
type Empty struct{}

// HelloRequest begins a minion's session, after which it is sent jobs.
type HelloRequest struct {
	// Holding is the jobs that the minion is running or has a return of. Any other
	// that it has claimed is lost.
	Holding []JobID `json:"holding"`
	// Connection is the bus's id of the connection that listens for jobs.
	Connection uint64 `json:"connection"`
}

// Notice tells a minion that there is a job to claim.
type Notice struct {
	ID JobID `json:"jid"`
	// Inline is the job itself, if it changes nothing and so needs no claim.
	Inline *Job `json:"inline,omitempty"`
}

// ClaimResponse lets a minion run a job. Job is nil if it has been withdrawn or has run.
type ClaimResponse struct {
	Job *Job `json:"job"`
}

// Delivery is a minion's return. Its answer means that the master has committed it.
type Delivery struct {
	Job    Job    `json:"job"` // whole, for a job of salt-call or of another master
	Return Return `json:"return"`
}

// Progress is how far a state run has come.
type Progress struct {
	Job   JobID  `json:"jid"`
	Done  int    `json:"done"`
	Total int    `json:"total"`
	State string `json:"state"` // the ID of the one that is running
}

// PillarRequest asks for the sender's own pillar.
type PillarRequest struct {
	Grains    Data   `json:"grains"`
	Saltenv   string `json:"saltenv,omitempty"`
	Pillarenv string `json:"pillarenv,omitempty"`
	Override  Data   `json:"override,omitempty"`
	// Remember makes the grains and this pillar what the master matches targets against.
	Remember bool `json:"remember,omitempty"`
}

// PillarResponse is a pillar. If there are errors, it is only for showing.
type PillarResponse struct {
	Pillar  Data     `json:"pillar"`
	Errors  []string `json:"errors,omitempty"`
	Secrets Secrets  `json:"secrets,omitempty"`
}

// Path is a file or folder of the file server.
type Path struct {
	Saltenv string `json:"saltenv"`
	Path    string `json:"path"`
}

// StatRequest asks about a file and, unless Alone is set, about those near it.
type StatRequest struct {
	Path
	Alone bool `json:"alone,omitempty"`
}

// Manifest describes files.
type Manifest struct {
	Files map[string]FileEntry `json:"files"`
	// Whole, if set, is a folder of which Files has every file.
	Whole   string            `json:"whole,omitempty"`
	Folders []string          `json:"folders,omitempty"`
	Links   map[string]string `json:"links,omitempty"`
}

// FileEntry describes a file. That of one that was not asked for may be empty.
type FileEntry struct {
	SHA256  string      `json:"sha256,omitempty"`
	Size    int64       `json:"size,omitempty"`
	Mode    fs.FileMode `json:"mode,omitempty"`
	ModTime time.Time   `json:"mtime,omitzero"`
}

// UnknownSize is the size of a file whose server does not say.
const UnknownSize = -1

// ReadSize is the most of a file that one [ReadRequest] gets.
const ReadSize = 384 << 10 // 512 KiB once encoded

// ReadRequest asks for part of a file.
type ReadRequest struct {
	Path
	Offset int64 `json:"offset"`
}

// Event is something that is announced under a tag.
type Event struct {
	Tag  string `json:"tag"`
	Data Data   `json:"data"`
	// Flat asks the master to show a minion's data as it is, and not under the key "data".
	Flat bool `json:"flat,omitempty"`
}

// PushedPart is part of a file that a minion sends to its master. The first has the offset 0.
type PushedPart struct {
	Path    string `json:"path"`
	Offset  int64  `json:"offset"`
	Content []byte `json:"content"`
	IsLast  bool   `json:"last,omitempty"`
}
