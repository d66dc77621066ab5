package drift

import (
	"time"

	"github.com/brine-cm/brine/internal/value"
)

// Status sums up a minion's drift.
type Status string

// The statuses.
const (
	Matches   Status = "matches"
	Differs   Status = "differs"
	Broken    Status = "error" // its latest run gave no results
	Unchecked Status = "unchecked"
)

// Status sums up the minion's drift.
func (m Minion) Status() Status {
	switch {
	case m.Checked.IsZero():
		return Unchecked
	case m.Error != "":
		return Broken
	case len(m.States) > 0:
		return Differs
	}
	return Matches
}

// Value implements [value.Valuer].
func (m Minion) Value() value.Value {
	d := value.DictOf("minion", m.ID, "status", m.Status(), "checked", nil, "jid", m.Job, "error", m.Error)
	states := value.NewList()
	if !m.Checked.IsZero() {
		d.Set("checked", value.Str(m.Checked.Format(time.RFC3339)))
	}
	for _, s := range m.States {
		states.Append(value.DictOf(
			"id", s.ID, "function", s.Function, "name", s.Name, "sls", s.SLS, "since", s.Since.Format(time.RFC3339),
			"failed", s.Failed, "comment", s.Comment, "changes", s.Changes.Dict().Copy(),
		))
	}
	d.Set("states", states)
	return d
}
