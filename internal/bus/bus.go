// Package bus carries requests from minions to their master, and notices back, over NATS.
//
// A minion may publish only under "up.TOKEN." and subscribe only under
// "down.TOKEN.", where TOKEN stands for its id. So a message's subject proves
// its sender, and the master answers only to a subject of that same minion.
package bus

import (
	"encoding/base64"
	"errors"
	"strings"

	"github.com/brine-cm/brine/internal/wire"
)

// Limits of a message, and the size of the chunks in which a large one travels.
const (
	MaxMessage = 256 << 20
	ChunkSize  = 640 << 10
)

// The headers of a chunked transfer. A request's chunks are sent one by one,
// each acknowledged; a response's are asked for one by one.
const (
	TransferHeader = "Transfer" // the transfer's id, chosen by the minion
	MoreHeader     = "More"     // further chunks follow
	NextHeader     = "Next"     // asks for the response's next chunk
	ErrorHeader    = "Error"    // the body is an error's text
	RetryHeader    = "Retry"    // that error may pass
	BusyHeader     = "Busy"     // that error is [ErrBusy]
)

// token is an id as one word of a subject, whatever characters it has.
func token(id wire.MinionID) string { return base64.RawURLEncoding.EncodeToString([]byte(id)) }

// Up returns the prefix of the subjects that a minion may publish to.
func Up(id wire.MinionID) string { return "up." + token(id) + "." }

// Down returns the prefix of the subjects that a minion may subscribe to.
func Down(id wire.MinionID) string { return "down." + token(id) + "." }

// NoticeSubject is where a minion hears of jobs.
func NoticeSubject(id wire.MinionID) string { return Down(id) + "jobs" }

// ParseUp returns the sender and the method of a request's subject.
func ParseUp(subject string) (id wire.MinionID, method string, err error) {
	word, method, _ := strings.Cut(strings.TrimPrefix(subject, "up."), ".")
	text, err := base64.RawURLEncoding.DecodeString(word)
	if err != nil {
		return "", "", err
	}
	id, err = wire.ParseMinionID(string(text))
	return id, method, err
}

// ErrBusy is the answer of a master that had no time for a request. The minion asks again for as long as it hears this.
var ErrBusy = errors.New("the master is busy")

// RemoteError is the master's refusal of a request.
type RemoteError struct {
	Text      string
	Temporary bool // trying again may succeed
}

func (e *RemoteError) Error() string { return e.Text }
