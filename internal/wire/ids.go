package wire

import (
	"fmt"
	"strings"
	"sync/atomic"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/brine-cm/brine/internal/module"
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
